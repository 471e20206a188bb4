"""The workbench as its command starts it, and a user's moves on its page."""

import subprocess
import sys
from contextlib import contextmanager
from types import SimpleNamespace

from playwright.sync_api import expect

PATIENCE_MS = 180_000  # the first run compiles
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def serving(folder, *options):
    line = [sys.executable, "-m", "bluegreen", "open", str(folder), "--no-browser", *options]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield SimpleNamespace(address=process.stdout.readline().strip(), process=process)
        finally:
            process.kill()


@contextmanager
def visiting(browser, address):
    """Insists that the page raises no error, and asks no other server for anything."""
    page = browser.new_page(viewport={"width": 1366, "height": 720})
    page.set_default_timeout(PATIENCE_MS)
    own = (address.partition("?")[0], "data:", "blob:")
    problems = []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("request", lambda request: None if request.url.startswith(own) else problems.append(request.url))
    page.on("console", lambda message: problems.append(message.text) if "Security Policy" in message.text else None)
    page.goto(address)
    try:
        yield page
    finally:
        page.close()
    assert problems == []


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def go_to(page, step):
    page.click(f'nav a[href="#{step}"]')


def fill(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")


def saved(page):
    expect(page.locator(".activity")).to_have_text("Saved")


def hand_over(page, *paths):
    page.locator("input[type=file]").first.set_input_files(paths)


def use(page, name, role=None):
    offer = page.get_by_role("listitem", name=f"inputs/{name}")
    if role:
        offer.get_by_role("combobox").select_option(label=role)
    button(offer, "Use").click()
    expect(offer).to_have_count(0)
