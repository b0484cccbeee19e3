"""Points Playwright's fixtures (`page`, `context`, `new_context`) at the Chromium on PATH."""

import shutil

import pytest
from playwright.sync_api import expect

PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")  # the lightest first

# On a busy machine, a page can take longer than the default five seconds.
expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    chromium = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if not chromium:
        pytest.skip("Browser tests need `chromium` on PATH.")
    return {**browser_type_launch_args, "executable_path": chromium}
