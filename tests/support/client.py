"""A page's side of the socket protocol."""

import base64
import json
import secrets

import websocket

from playground.packing import unpack


def read_frame(data):
    parts, at = {}, 0
    while at < len(data):
        fields, at = unpack(data, at)
        parts[fields["part"]] = fields
    return parts


def address_of(link):
    """What the page opens when it is loaded at this link."""
    return link.split("#")[1] if "#" in link else f"stored={link.rsplit('/', 1)[1]}"


class Client:
    def __init__(self, url, **options):
        self.socket = websocket.create_connection(f"ws{url[4:]}ws", timeout=30, **options)
        self.parts = {}
        self._sent = 0

    def receive(self):
        """The next frame. Snapshots come between frames."""
        while True:
            frame = read_frame(self.socket.recv())
            self.parts |= frame
            if "snapshot" not in frame:
                return frame

    def command(self, type, **fields):
        """Send a command, and return the problems in its answer."""
        self._sent += 1
        self.socket.send(json.dumps({"type": type, "id": self._sent, **fields}))
        while self.receive().get("reply", {}).get("applied") != self._sent:
            pass
        return self.parts["reply"]["problems"]

    def upload(self, data, name="fruit.csv", **fields):
        """Send a file, and return what the server makes of it."""
        assert self.command("upload", name=name, size=len(data), **fields) == []
        for start in range(0, len(data), 2**20):
            if self.parts["upload"]["state"] == "arriving":
                self.socket.send_binary(data[start : start + 2**20])
                self.receive()
        return self.read_upload()

    def read_upload(self):
        while self.parts["upload"]["state"] in ("arriving", "reading"):
            self.receive()
        return self.parts["upload"]

    def export(self, suffix, **options):
        self.parts.pop("download", None)
        assert self.command("export", format=suffix, **options) == []
        while "download" not in self.parts:
            assert not self.receive().get("reply", {}).get("problems")
        return self.parts["download"]["bytes"].tobytes()

    def share(self, **options):
        assert self.command("share", **{"key": secrets.token_hex(16), **options}) == []
        return self.parts["share"]

    def present(self, key=None):
        """Open a room, and return the address at which to watch it."""
        assert self.command("present", key=key or secrets.token_hex(16)) == []
        return self.parts["invitation"]["url"].split("#")[1]

    def wait_for(self, part, **wanted):
        while any(self.parts.get(part, {}).get(name) != wanted[name] for name in wanted):
            self.pull()

    def close_code(self):
        while (frame := self.socket.recv_frame()).opcode != websocket.ABNF.OPCODE_CLOSE:
            pass
        return int.from_bytes(frame.data[:2])

    def pull(self):
        self.socket.send('{"type":"pull"}')
        return self.receive()

    def pull_until(self, condition):
        while not condition(self.progress):
            self.pull()

    @property
    def progress(self):
        return self.parts["progress"]

    @property
    def snapshot(self):
        return base64.b64encode(self.parts["snapshot"]["bytes"]).decode()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close(timeout=0)
        self.socket.shutdown()
