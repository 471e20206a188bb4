"""How soon the workbench answers, in Chromium: python benchmarks/workbench.py [NAME OF A CASE]"""

import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
from cases import OUT
from inputs import DATA, photo, photo_map
from playwright.sync_api import sync_playwright
from speed import COMMAND, clear

from bluegreen.files import user_cache
from bluegreen.landcover.ready.describer import CLASSES

REPEATS = 7
LONG_MS = 900_000
ANSWERS = """
window.answered = {};
const plain = Response.prototype.json;
Response.prototype.json = async function () {
    const reply = await plain.call(this);
    const note = () => (answered[this.url.split("/").at(-1)] ??= Date.now());
    if (reply.status === "done") requestAnimationFrame(() => setTimeout(note));
    return reply;
};
"""
TILES = "performance.getEntriesByType('resource').filter((each) => each.name.includes('/tiles/'))"
FRAMES = """() => {
    window.frames_ms = [];
    const note = (now) => { frames_ms.push(now); requestAnimationFrame(note); };
    requestAnimationFrame(note);
}"""


def row(name, seconds):
    seconds = np.atleast_1d(seconds)
    print(f"| {name} | {np.median(seconds):.2f} | {seconds.max():.2f} |", flush=True)


@contextmanager
def opened(browser, study, step):
    clear()
    OUT.mkdir(parents=True, exist_ok=True)
    (OUT / "study.toml").write_text(study)
    page = browser.new_page(viewport={"width": 1366, "height": 720}, bypass_csp=True)
    page.set_default_timeout(LONG_MS)
    page.add_init_script(f"{ANSWERS} performance.setResourceTimingBufferSize(1e5)")
    page.start = time.perf_counter()
    line = [*COMMAND, "open", OUT, "--no-browser"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            page.goto(f"{server.stdout.readline().strip()}#{step}")
            yield page
        finally:
            page.close()
            server.kill()


def until(page, selector):
    page.wait_for_selector(selector)
    return time.perf_counter() - page.start


def until_tiles(page):
    page.wait_for_function(f"{TILES}.length")
    return time.perf_counter() - page.start


def rest(page):
    for _ in range(2):
        page.wait_for_selector(".busy, .spinner, [aria-busy=true]", state="detached")
        page.wait_for_timeout(1200)


def effect(page, questions, action):
    """From the action to the frame that shows each question's new answer."""
    rest(page)
    page.evaluate("answered = {}")
    start = page.evaluate("Date.now()")
    action()
    page.wait_for_function("(names) => names.every((name) => name in answered)", arg=questions)
    return [(page.evaluate("(name) => answered[name]", name) - start) / 1000 for name in questions]


def philadelphia(browser):
    study = (DATA.parent / "studies" / "philadelphia.toml").read_text().replace("../data", DATA.as_posix())
    with opened(browser, study, "data") as page:
        row("Philadelphia: the page, from the command", until(page, ".panel .card"))
        row("Philadelphia: its map, from the command", until_tiles(page))
        judge_and_draw(page, "Philadelphia")


def large_map(browser):
    names = ", ".join(f'{value} = "{name}"' for value, name in CLASSES.items())
    study = f'landcover.years.2024 = "{photo_map(10_000).as_posix()}"\nclasses.names = {{ {names} }}'
    with opened(browser, study, "data") as page:
        judge_and_draw(page, "100 megapixels")


def judge_and_draw(page, name):
    page.click('nav a[href="#grade"]')
    page.get_by_role("button", name="Experts’ weights").click()
    row(f"{name}: the first grades, from the command", until(page, ".side .figure"))
    choices = page.locator(".scale input")
    row(f"{name}: a judgement", [effect(page, ["grades"], choices.nth(each).click) for each in range(REPEATS)])
    page.click('nav a[href="#design"]')
    rest(page)
    for _ in range(4):
        page.get_by_role("button", name="Zoom in").click()
        page.wait_for_timeout(300)

    def site(number):
        left = 400 + 90 * (number % 6)
        top = 200 + 120 * (number // 6)
        rest(page)
        for corner in ((left, top), (left + 40, top), (left + 40, top + 40), (left, top + 40)):
            page.mouse.click(*corner, delay=50)
        return effect(page, ["layouts", "gains"], lambda: page.mouse.click(left, top))

    laid_out, measured = np.transpose([site(number) for number in range(REPEATS)])
    row(f"{name}: a drawn site's layout and cost", laid_out)
    row(f"{name}: its gains and grade", measured)


def samples(browser):
    with opened(browser, f'imagery.years.2024 = "{photo(10_000).as_posix()}"', "map") as page:
        row("100 megapixels: the live map's first tile, from the command", until(page, "text=Where it is least sure"))
        rest(page)
        start = time.perf_counter()
        page.get_by_role("button", name="Correct it").click()
        page.wait_for_selector(".toolbar")
        row("100 megapixels: taking examples from the map", time.perf_counter() - start)
        page.get_by_role("button", name="Zoom in").click()
        clicks = [lambda each=each: page.mouse.click(780 + 25 * each, 330 + 15 * each) for each in range(REPEATS)]
        row("100 megapixels: a sample", [effect(page, ["patch"], click) for click in clicks])


def panning(browser):
    shutil.rmtree(user_cache() / "pyramids", ignore_errors=True)
    with opened(browser, f'imagery.years.2024 = "{photo(31_623).as_posix()}"', "data") as page:
        row("1 gigapixel: the whole image, from the command", until_tiles(page))
        page.evaluate(FRAMES)
        for zoom in ("1:8", "1:2", "1:1"):
            for _ in range({"1:8": 3, "1:2": 2, "1:1": 1}[zoom]):
                page.get_by_role("button", name="Zoom in").click()
                page.wait_for_timeout(500)
            page.evaluate("frames_ms.length = 0; performance.clearResourceTimings()")
            for _ in range(3):
                page.mouse.move(1200, 500)
                page.mouse.down()
                page.mouse.move(500, 300, steps=40)
                page.mouse.up()
            row(f"1 gigapixel at {zoom}: a frame while panning", np.diff(page.evaluate("frames_ms")) / 1000)
            row(
                f"1 gigapixel at {zoom}: a tile",
                np.array(page.evaluate(f"{TILES}.map((each) => each.duration)")) / 1000,
            )


if __name__ == "__main__":
    print("| What is waited for | Median s | Worst s |\n| --- | --- | --- |")
    with sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for case in (philadelphia, large_map, samples, panning):
            if case.__name__ in sys.argv or len(sys.argv) == 1:
                case(chromium)
