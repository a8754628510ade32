"""A session's surroundings with no server: one thread, as in a browser's worker."""

import base64
import json
from math import inf
from time import perf_counter

from playground.formats.address import parse_address
from playground.live.host import Host
from playground.live.player import Player
from playground.live.session import Session
from tests.support.client import read_frame


class Clock:
    skipped = 0

    def __call__(self):
        return perf_counter() + self.skipped


def player_at(address, now=perf_counter):
    return Player.start(parse_address(address)[0], Host(now))


def as_base64(data):
    return base64.b64encode(data).decode()


class Page:
    """It talks to a session directly, and keeps what the real page keeps."""

    def __init__(self, address="play=0", host=None, **opening):
        self.host = host or Host(Clock())
        self.clock = self.host.now
        self.session, self.parts, self.records = Session(self.host), {}, {}
        self.problems = self.send("open", address=address, **opening)

    @property
    def history(self):
        return self.session.tab.player.history

    @property
    def run(self):
        return self.history.run

    @property
    def timeline(self):
        return self.parts["timeline"]

    def send(self, type_, **fields):
        self.session.receive(json.dumps({"type": type_, **fields}))
        self.hear()
        return self.parts.get("reply", {}).get("problems")

    def set(self, **values):
        assert self.send("set", values=values) == []

    def train(self, epochs):
        """For this many epochs or until it stops, and then pause."""
        self.send("play")
        end = self.run.epoch + epochs
        while self.run.is_training and self.run.epoch < end:
            self.history.advance(end - self.run.epoch, 20_000_000)
        self.send("pause")
        return self

    def settle(self, is_over=lambda: False, seconds=60):
        """Let the session work, on a clock that skips its waits, until it rests or `is_over`."""
        end = self.clock() + seconds
        while True:
            wait = self.session.work()
            self.session.outbox.pulled(1)
            self.hear()
            if wait == inf or is_over():
                return self
            self.clock.skipped += wait and wait + 0.1
            assert self.clock() < end, self.parts["progress"]

    def hear(self):
        for data in self.session.next_messages():
            frame = read_frame(data)
            self.parts |= frame
            if saved := frame.get("history"):
                gone = self.records if saved["isWhole"] else saved["dropped"]
                self.records = {name: it for name, it in self.records.items() if name not in gone}
                self.records |= {name: it for name, it in saved.items() if hasattr(it, "dtype")}

    @property
    def archive(self):
        return {name: as_base64(data) for name, data in self.records.items()}

    def reloaded(self, **more):
        """A page on a new session, which has only what this one was sent."""
        return Page(
            self.parts["tab"]["address"],
            self.host,
            settings=self.parts["setup"]["address"],
            context=self.parts["tab"]["context"],
            snapshot=as_base64(self.parts["snapshot"]["bytes"]),
            history=self.archive,
            rewound_to=self.timeline["at"],
            **more,
        )
