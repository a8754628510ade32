"""The page, as a test or a benchmark uses it."""

import re

from playwright.sync_api import expect

SERVER_DOWN = "WebSocket connection to", "ERR_CONNECTION_"


class Tab:
    def __init__(self, page, url, fragment, waits=True):
        self.page, self.faults, self.forgiven = page, [], []
        origin = "/".join(url.split("/")[:3])
        self.status, self.network = page.locator("#status"), page.locator("#network")
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", self._note_message)
        page.on("request", lambda request: self._note_request(request, origin))
        page.goto(f"{url}#{fragment}" if fragment else url)
        if waits:
            self.wait_until_drawn()

    def _note_message(self, message):
        if message.type in ("error", "warning"):
            self.faults.append(message.text)

    def _note_request(self, request, origin):
        if not request.url.startswith((origin, "data:", "blob:")):
            self.faults.append(f"Asked for {request.url}")

    def forgive(self, *words):
        """For what the browser itself logs, such as each attempt to reach a server that is down."""
        self.forgiven.extend(words)

    def share_link(self):
        return self.link("#share-link")

    def give_hand_ins(self, text):
        file = {"name": "links.txt", "mimeType": "text/plain", "buffer": text.encode()}
        self.page.get_by_label("Hand-ins to mark").set_input_files(file)

    def link(self, selector):
        link = self.page.locator(selector)
        expect(link).to_have_value(re.compile("^http"))
        return link.input_value()

    def wait_until_drawn(self):
        self.page.wait_for_selector("#network[data-layer-sizes].js-plotly-plot")
        self.page.wait_for_selector("#loading", state="hidden")  # A static site is now live.

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def download(self, name):
        with self.page.expect_download() as waiting:
            self.press(name)
        return waiting.value

    def choose(self, name, value):
        self.page.get_by_role("combobox", name=name, exact=True).select_option(value)

    def slider(self, layer=1):
        return self.page.get_by_role("slider", name=f"Hidden layer {layer} size")

    def along(self, share, layer=1):
        """The point at this share of a slider's track."""
        box = self.slider(layer).bounding_box()
        return box["x"] + 8 + share * (box["width"] - 16), box["y"] + box["height"] / 2

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    @property
    def epoch(self):
        return int(self.text("#epoch"))

    @property
    def fragment(self):
        return self.page.evaluate("location.hash.slice(1)")

    def expect_state(self, state):
        expect(self.status).to_have_attribute("data-state", state)

    def expect_sizes(self, sizes):
        expect(self.network).to_have_attribute("data-layer-sizes", sizes)

    def expect_text(self, selector, text):
        expect(self.page.locator(selector)).to_have_text(text)

    def expect_fragment(self, fragment):
        self.page.wait_for_function("wanted => location.hash.slice(1) === wanted", arg=fragment)

    def wait_for_epoch(self, least):
        self.page.wait_for_function(
            "least => Number(document.querySelector('#epoch').textContent) >= least", arg=least
        )
