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
    """Without this flag, V8 parses Plotly twice in every tab. Benchmarks leave V8 as it comes."""
    return launch(playwright, "--js-flags=--no-enable-lazy-source-positions")
