"""Carrying rooms' events between processes, over Redis's publish and subscribe."""

import logging
from contextlib import suppress
from queue import Full, Queue
from threading import Thread
from time import sleep

import numpy as np
import redis

from playground.errors import InputError
from playground.packing import pack, unpack
from playground.server.rooms.registry import Event, Rooms

log = logging.getLogger("playground")

_CHANNEL = "nn-playground:rooms:2"
_MOST_QUEUED = 100


def _encode(event: Event) -> bytes:
    packets = event.get("packets", {})
    arrays = {f"packet {name}": np.frombuffer(data, np.uint8) for name, data in packets.items()}
    return pack({**event, "packets": list(packets), **arrays})


def _decode(data: bytes) -> Event:
    event, _ = unpack(data)
    return event | {
        "packets": {name: event[f"packet {name}"].tobytes() for name in event["packets"]}
    }


def connect(rooms: Rooms, url: str) -> None:
    """Events lost while Redis is down are no harm: a gap makes viewers ask for a whole frame."""
    try:
        client = redis.Redis.from_url(url, socket_timeout=5, health_check_interval=20)
        client.ping()
    except (redis.RedisError, ValueError) as error:
        raise InputError(f"Cannot use REDIS_URL: {error}") from None
    outbox: Queue[Event] = Queue(_MOST_QUEUED)

    def enqueue(event: Event) -> None:
        with suppress(Full):
            outbox.put_nowait(event)

    def send() -> None:
        while True:
            with suppress(redis.RedisError):
                client.publish(_CHANNEL, _encode(outbox.get()))

    def listen() -> None:
        while True:
            try:
                with client.pubsub(ignore_subscribe_messages=True) as events:
                    events.subscribe(_CHANNEL)
                    while True:
                        if message := events.get_message(timeout=5):
                            rooms.hear(_decode(message["data"]))
            except redis.RedisError as error:
                log.warning(
                    "Lost Redis (%s); rooms are split until it is back.", type(error).__name__
                )
                sleep(1)

    rooms.relay = enqueue
    for job in send, listen:
        Thread(target=job, daemon=True).start()
