"""Finding a Chromium for the browser tests. If there is none, Playwright downloads its own."""

import getpass
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

_NAMES = (
    "chromium-headless-shell",  # It opens a tab with half the processor time of the full browser.
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
)


def _installed(playwright):
    found = [os.environ.get("CHROMIUM"), *map(shutil.which, _NAMES)]
    found.append(playwright.chromium.executable_path)
    return next((path for path in found if path and Path(path).exists()), None)


def path(playwright):
    with FileLock(Path(tempfile.gettempdir(), f"nn-playground-{getpass.getuser()}.lock")):
        if not _installed(playwright):  # Tests run in several processes, and one download will do.
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
    found = _installed(playwright)
    assert found, "These tests need a Chromium. Install one, or give its path in $CHROMIUM."
    return found


def launch(playwright, *flags):
    return playwright.chromium.launch(executable_path=path(playwright), args=flags)


def launch_for_tests(playwright):
    """Tabs here are too short-lived to repay V8 for parsing twice, optimising, or saving memory.

    Benchmarks leave the browser as it comes.
    """
    v8 = (
        "--js-flags=--no-enable-lazy-source-positions --liftoff-only --no-maglev "
        "--max-optimized-bytecode-size=0 --single-threaded-gc --min-semi-space-size=32 "
        "--initial-old-space-size=200"
    )
    return launch(playwright, v8, "--process-per-site")


class WarmProfile:
    """A blank page keeps one process alive, so that new tabs find Plotly already compiled."""

    def __init__(self, browser, url):
        self.context, self._origin = browser.new_context(), url.rstrip("/")
        blank = self.context.new_page()
        blank.route("**", lambda route: route.fulfill(body=""))
        blank.goto(url)
        self._devtools = self.context.new_cdp_session(blank)

    def clear(self):
        for page in self.context.pages[1:]:
            page.close()
        everything = {"origin": self._origin, "storageTypes": "all"}
        self._devtools.send("Storage.clearDataForOrigin", everything)
