"""A public address for this computer's server, through one of Cloudflare's quick tunnels."""

import os
import re
import shutil
import subprocess
import sys
from collections import deque
from threading import Event, Thread

import segno

from playground.errors import InputError

_SECONDS_TO_OPEN = 60
# The address stands alone in a box. Other lines name Cloudflare's own addresses.
_ADDRESS = re.compile(r"\|\s+(https://[\w.-]+)\s+\|")
_CONNECTED = "Registered tunnel connection"
_DOWNLOADS = "https://github.com/cloudflare/cloudflared/releases"
_INSTALLERS = {
    "darwin": "run `brew install cloudflared`",
    "win32": "run `winget install --id Cloudflare.cloudflared`",
}


class Tunnel:
    def __init__(self) -> None:
        if not (program := shutil.which("cloudflared")):
            how = _INSTALLERS.get(sys.platform, f"get your system's package from {_DOWNLOADS}")
            raise InputError(
                f"--share needs Cloudflare's free program cloudflared. To install it, {how}"
            )
        self._program, self._owner = program, os.getpid()
        self._process: subprocess.Popen[str] | None = None
        self._last_lines: deque[str] = deque(maxlen=3)
        self._address, self._is_open, self._has_news = "", False, Event()

    def open(self, local_url: str) -> str:
        """Returns the public address, once Cloudflare is connected to it."""
        print("Opening a tunnel through Cloudflare.", flush=True)
        # Someone's own configuration could point the tunnel at other servers of theirs.
        options = "--config", "", "--no-autoupdate", "--url", local_url.removesuffix("/")
        self._process = subprocess.Popen(
            [self._program, "tunnel", *options],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env={name: it for name, it in os.environ.items() if not name.startswith("TUNNEL_")},
        )
        Thread(target=self._read_log, args=(self._process,), daemon=True).start()
        has_ended = self._has_news.wait(_SECONDS_TO_OPEN)
        if not self._is_open:
            self.close()
            what = "stopped" if has_ended else f"opened no tunnel in {_SECONDS_TO_OPEN} seconds"
            raise InputError(f"cloudflared {what}. {self._last_words()}")
        print(f"Anyone can open {self._address} until you stop the playground.")
        segno.make(self._address, micro=False).terminal(compact=True, border=2)
        return self._address

    def close(self) -> None:
        """Asked politely, cloudflared would keep the address open for 30 seconds more."""
        self._is_open = False
        if self._process and os.getpid() == self._owner:  # gunicorn's workers come here too.
            self._process.kill()

    def _read_log(self, process: subprocess.Popen[str]) -> None:
        """It goes on to the end, because a full pipe would stall the tunnel."""
        for line in process.stdout or ():
            self._last_lines.append(line.strip())
            if match := _ADDRESS.search(line):
                self._address = match[1]
            if self._address and _CONNECTED in line and not self._has_news.is_set():
                self._is_open = True
                self._has_news.set()
        if self._is_open:
            print(
                f"cloudflared has stopped, so {self._address} no longer opens. "
                "Start the playground again to get a new address.",
                flush=True,
            )
        self._has_news.set()

    def _last_words(self) -> str:
        return "\n".join(["It last said:", *self._last_lines]) if self._last_lines else ""
