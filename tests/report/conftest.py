import shutil

import pytest


@pytest.fixture(scope="session")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=path, args=["--disable-background-networking"]
        )
        yield browser
        browser.close()


@pytest.fixture
def visit(chromium):
    """Open a folder's report. Any console error, dialog or request for more than a file fails."""
    context = chromium.new_context(viewport={"width": 1400, "height": 1000}, offline=True)
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))

    def open_report(folder, fragment=""):
        page.goto((folder / "report.html").as_uri() + fragment)
        page.wait_for_selector("#browser:not([aria-busy=true])", state="attached")
        return page

    open_report.faults = faults
    yield open_report
    context.close()
    assert faults == []
