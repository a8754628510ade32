"""Finding a Chromium for the browser tests, and fetching one if there is none."""

import getpass
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


def _installed(playwright):
    found = [os.environ.get("CHROMIUM"), *map(shutil.which, _NAMES)]
    found.append(playwright.chromium.executable_path)
    return next((path for path in found if path and Path(path).exists()), None)


def _fetch():
    """Debian's package where we may install it, since that brings its libraries too."""
    if Path("/etc/debian_version").exists() and os.geteuid() == 0:
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        subprocess.run(["apt-get", "install", "-qq", "--yes", "chromium"], check=True)
    else:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)


def launch(playwright):
    with FileLock(Path(tempfile.gettempdir(), f"nn-playground-{getpass.getuser()}.lock")):
        if not _installed(playwright):  # Tests run in several processes, and one fetch will do.
            _fetch()
    return playwright.chromium.launch(executable_path=_installed(playwright))
