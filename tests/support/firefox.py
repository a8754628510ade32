"""The system's own Firefox, through WebDriver BiDi: with Playwright, or bare for its history."""

import json
import re
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

import websocket

PATH = shutil.which("firefox") or shutil.which("firefox-esr")


def launch(playwright):
    return playwright.firefox.launch(channel="moz-firefox", executable_path=PATH)


class FirefoxPage:
    """The few methods of a Playwright page that the navigation test uses."""

    def __init__(self, url):
        self._socket = websocket.create_connection(f"{url}/session", 30, suppress_origin=True)
        self._ids, self.faults = count(), []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._tab = {"context": self._call("browsingContext.create", type="tab")["context"]}

    def _call(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv())).get("id") != number:
            if message.get("params", {}).get("type") == "javascript":
                self.faults.append(message["params"]["text"])
        if "error" in message:
            raise RuntimeError(message["message"])
        return message["result"]

    def goto(self, url):
        self._call("browsingContext.navigate", url=url, wait="complete", **self._tab)

    def evaluate(self, expression):
        answer = self._call(
            "script.evaluate",
            expression=expression,
            target=self._tab,
            awaitPromise=True,
            userActivation=True,
        )
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return answer["result"].get("value")


@contextmanager
def firefox_page(profile):
    flags = "--headless", "--no-remote", "--remote-debugging-port=0", "--profile", str(profile)
    with subprocess.Popen(
        [PATH, *flags], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            url = next(
                found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line))
            )
            yield FirefoxPage(url)
        finally:
            process.terminate()
