"""Points Playwright's fixtures (`page`, `context`, `new_context`) at the Chromium on PATH."""

import shutil

import pytest
from playwright.sync_api import expect

# On a busy machine, a page can take longer than the default five seconds.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Browser tests need `chromium` on PATH.")
    return {**browser_type_launch_args, "executable_path": chromium}
