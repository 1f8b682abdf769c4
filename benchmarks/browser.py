"""Opens a report in headless Chromium, and notes every complaint and every request."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
DESKTOP, PHONE = (1280, 860), (375, 740)


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        yield browser


@contextlib.contextmanager
def opened(
    browser: Browser, file: str | Path, size: tuple[int, int] = DESKTOP, scheme: str = "light"
) -> Iterator[Page]:
    """Fails at the end if the page logged an error, or asked for anything outside its own folder."""
    faults, folder = [], Path(file).parent.as_uri()
    with browser.new_context(viewport={"width": size[0], "height": size[1]}, color_scheme=scheme) as context:
        page = context.new_page()
        page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda request: request.url.startswith(folder) or faults.append(request.url))
        page.goto(Path(file).as_uri())
        yield page
    assert not faults, faults
