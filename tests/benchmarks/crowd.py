"""Simulated pages, which pull, reconnect and resume as the real one does."""

import asyncio
import base64
import json
import random
import time
from contextlib import suppress

import numpy as np
import websockets

from playground.data.builtin.catalogue import DATASETS
from playground.packing import unpack

LEARNER = "data=xor-cloud&layers=4,2&play=1"
GREEDY = f"data=xor-cloud&layers={','.join(['128'] * 12)}&speed=max&play=1"
WINDOW = 12


def mixed_class(count, seed):
    """Addresses for a class in which everyone has picked their own data and shape."""
    chance = random.Random(seed)
    names = [name for name in DATASETS if name not in ("draw", "table")]
    for number in range(count):
        sizes = chance.choices([1, 2, 3, 4, 6, 8, 12, 16], k=chance.randint(1, 3))
        layers = f"&layers={','.join(map(str, sizes))}" if chance.random() < 0.7 else ""
        yield f"data={chance.choice(names)}{layers}&seed={number}&stop=never&play=1"


def pull(frames):
    return f'{{"type":"pull","frames":{frames}}}'


def _parts(data):
    """Skips the checks of `unpack`, which would take the server's processor time."""
    parts, at = {}, 0
    while at < len(data):
        end = at + 4 + int.from_bytes(data[at : at + 4], "little")
        header = json.loads(data[at + 4 : end])
        parts[header["values"]["part"]] = header["values"]
        at = end + sum(-(-int(kind[1]) * n // 4) * 4 for kind, n in header["arrays"].values())
    return parts


class Page:
    def __init__(self, url, address):
        self._url, self._address = f"ws{url[4:]}ws", address
        self._snapshot, self._sent, self._replies = None, 0, {}
        self._pulled_at = 0
        self.parts, self.epoch, self.resumed_at = {}, 0, 0
        self.opened = asyncio.Event()
        self.start_counting()
        self.errors = []

    def start_counting(self):
        self.frames, self.largest_frame, self.latencies = 0, 0, []
        self.first_epoch = self.epoch
        self._framed_at, self._longest_gap = time.perf_counter(), 0

    @property
    def longest_gap(self):
        """In seconds, between frames that moved the epoch on."""
        return max(self._longest_gap, time.perf_counter() - self._framed_at)

    async def visit(self):
        """Until cancelled."""
        while True:
            try:
                options = {
                    "max_size": None,
                    "ping_interval": None,
                    "compression": None,
                    "proxy": None,
                }
                async with websockets.connect(
                    self._url, close_timeout=0.1, **options
                ) as self.socket:
                    await self._converse()
            except (OSError, websockets.WebSocketException) as error:
                self.errors.append(repr(error))
            self.opened.clear()
            await asyncio.sleep(random.uniform(0.5, 1))

    async def _converse(self):
        opening = {"type": "open", "address": self._address}
        if self._snapshot:
            snapshot = base64.b64encode(unpack(self._snapshot)[0]["bytes"]).decode()
            opening |= {"snapshot": snapshot, "settings": self._address, "epoch": self.epoch}
        await self.socket.send(json.dumps(opening))
        await self.socket.send(pull(WINDOW))
        owed = WINDOW
        async for data in self.socket:
            parts = _parts(data)
            if "snapshot" in parts:
                self._snapshot = data
                continue
            self._note(parts, len(data))
            owed -= "reply" not in parts
            if owed < WINDOW:
                # As static/sources/live.js does, on a display of 60 frames a second.
                since = time.perf_counter() - self._pulled_at
                frames = 8 if since > 0.025 else 1
                if since < 1 / 60:
                    await asyncio.sleep(1 / 60 - since)
                owed, self._pulled_at = owed + frames, time.perf_counter()
                await self.socket.send(pull(frames))
        self.errors.append("The server closed the socket.")

    def _note(self, parts, size):
        self.parts |= parts
        if "data" not in parts or self.opened.is_set():  # The first frame brings the points too.
            self.largest_frame = max(self.largest_frame, size)
        if (epoch := parts.get("progress", {}).get("epoch", self.epoch)) != self.epoch:
            self.epoch, self.frames = epoch, self.frames + 1
            self._longest_gap, self._framed_at = self.longest_gap, time.perf_counter()
        if reply := parts.get("reply"):
            self.errors += reply["problems"]
            if not self.opened.is_set():
                self.resumed_at = self.epoch
            self.opened.set()
            if waiter := self._replies.pop(reply["applied"], None):
                waiter.set()

    async def command(self, type, **fields):
        await self.opened.wait()
        self._sent += 1
        answered = self._replies[self._sent] = asyncio.Event()
        start = time.perf_counter()
        with suppress(websockets.ConnectionClosed, TimeoutError):
            await self.socket.send(json.dumps({"type": type, "id": self._sent, **fields}))
            async with asyncio.timeout(20):  # `wait_for` can swallow a cancellation.
                await answered.wait()
        self.latencies.append(1000 * (time.perf_counter() - start))

    async def fiddle(self):
        """Change the learning rate about every two seconds."""
        while True:
            await asyncio.sleep(random.uniform(0, 4))
            await self.command("set", values={"learning_rate": random.choice([0.01, 0.03])})

    async def thrash(self):
        """Reshape as fast as the server answers."""
        while True:
            for size in 100, 128:
                await self.command("resize", layer=5, size=size)


async def stall(url):
    """Keep asking for large frames, and never read one."""
    with suppress(OSError, websockets.WebSocketException):
        async with websockets.connect(f"ws{url[4:]}ws", close_timeout=0.1, proxy=None) as socket:
            socket.transport.pause_reading()
            await socket.send(json.dumps({"type": "open", "address": GREEDY}))
            while True:
                await socket.send(pull(1))
                await asyncio.sleep(1 / 60)


class Crowd:
    """Runs pages and their habits until the block ends."""

    def __init__(self, url):
        self._url, self._tasks = url, []

    def start(self, coroutine):
        self._tasks.append(asyncio.create_task(coroutine))

    async def join(self, count, address, habit=None):
        """`address` may be a list, with one for each page."""
        addresses = [address] * count if isinstance(address, str) else address
        pages = [Page(self._url, each) for each in addresses]
        for page in pages:
            self.start(page.visit())
            if habit:
                self.start(habit(page))
            await asyncio.sleep(0.005)
        await asyncio.wait_for(asyncio.gather(*(page.opened.wait() for page in pages)), 60)
        return pages

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks, timeout=10)


async def observe(pages, seconds):
    """After the server has settled: the slowest page's frames a second, and the p95 of replies."""
    await asyncio.sleep(2)
    for page in pages:
        page.start_counting()
    await asyncio.sleep(seconds)
    latencies = [latency for page in pages for latency in page.latencies]
    return min(page.frames for page in pages) / seconds, np.percentile(latencies or [0], 95)
