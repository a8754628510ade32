"""The real `playground` command, as a child process."""

import os
import re
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil

COMMAND = (sys.executable, "-m", "playground")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def megabytes(process, field):
    """One of the sizes that Linux keeps for a process, such as VmHWM, its peak."""
    line = Path(f"/proc/{process.pid}/status").read_text().partition(f"{field}:")[2]
    return int(line.split()[0]) * 1024 / 1e6


class Server:
    def __init__(self, *arguments, env=None, command=COMMAND, cwd=None):
        self._command, self._cwd = command, cwd
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._env = {
            **os.environ,
            **dict.fromkeys(["PORT", "PUBLIC_URL", "TRUSTED_PROXIES", "REDIS_URL"], ""),
            "DATABASE_URL": f"sqlite:///{self._folder.name}/links.sqlite",
            **(env or {}),
        }
        self._env.pop("_RJEM_MALLOC_CONF", None)  # Importing Polars has set it in this process.
        self._arguments = arguments
        self.launch(*arguments)

    def launch(self, *arguments):
        self.output = ""
        self.process = subprocess.Popen(
            [*self._command, "--no-browser", *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=self._env,
            cwd=self._cwd,
        )

    def wait_for(self, pattern):
        while not (match := re.search(pattern, self.output)):
            line = self.process.stdout.readline()
            assert line, f"The server ended without saying {pattern!r}:\n{self.output}"
            self.output += line
        return match

    def ready(self):
        self.url = self.wait_for(r"ready at (\S+)")[1]
        self.port = urlsplit(self.url).port
        return self

    def processes(self):
        master = psutil.Process(self.process.pid)
        return [master, *master.children(recursive=True)]

    def kill(self):
        """As kill -9, of gunicorn's workers too."""
        with suppress(psutil.NoSuchProcess):
            psutil.Process(self.process.pid).suspend()  # Or it could start a child meanwhile.
            for process in self.processes():
                process.kill()
        self.output += self.process.communicate()[0]

    def restart(self):
        self.launch(*self._arguments, "--port", str(self.port))
        self.ready()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            self.kill()
        self._folder.cleanup()
