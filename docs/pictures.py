"""Takes the tutorial's pictures, on the synthetic demo town: python docs/pictures.py"""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from pages import button, go_to, serving, visiting

PICTURES = Path(__file__).with_name("pictures")


def settle(page):
    for _ in range(2):
        page.wait_for_timeout(1200)
        page.wait_for_selector(".busy, .spinner, [aria-busy=true]", state="detached")


def take(page, name):
    settle(page)
    page.screenshot(path=PICTURES / f"{name}.jpg", quality=72)


def zoom(page, x, y, turns):
    page.mouse.move(x, y)
    for _ in range(turns):
        page.mouse.wheel(0, -300)
        page.wait_for_timeout(500)


def walk(page):
    page.get_by_text("The study is kept in").evaluate("(line) => line.remove()")
    take(page, "start")
    button(page, "Open the demo").click()
    page.get_by_role("button", name="Yearbook table").click()
    take(page, "data")
    go_to(page, "map")
    settle(page)
    zoom(page, 860, 380, 1)
    take(page, "map")
    go_to(page, "check")
    take(page, "check")
    go_to(page, "grade")
    button(page, "Experts’ weights").click()
    take(page, "grade")
    go_to(page, "design")
    settle(page)
    zoom(page, 620, 330, 1)
    for corner in ((560, 290), (680, 270), (700, 370), (580, 395), (560, 290)):
        page.mouse.click(*corner, delay=80)
    take(page, "design")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        with serving(Path(folder) / "city") as server, visiting(browser, server.address) as page:
            walk(page)
