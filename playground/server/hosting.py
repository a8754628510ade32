"""How a server is to be run: its flags and environment, checked before anything starts."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from math import inf
from urllib.parse import urlsplit

from playground.errors import InputError, refusal
from playground.reach import is_loopback


@dataclass(frozen=True)
class Limits:
    """For one process. The variable PLAYGROUND_SOCKETS sets `sockets`, and so on."""

    sockets: float = inf
    sockets_per_address: float = inf
    messages_per_second: float = 600
    run_mb: float = inf
    memory_mb: float = inf
    stored_mb: float = inf
    stored_mb_per_address_hour: float = inf
    idle_seconds: float = inf
    table_mb: float = 200
    cpu: float = inf
    """The share of one core that all runs together may use."""

    def overridden(self, environment: Mapping[str, str]) -> Limits:
        changes = {}
        for limit in fields(self):
            variable = f"PLAYGROUND_{limit.name.upper()}"
            if text := environment.get(variable):
                if not re.fullmatch(r"\d*\.?\d+|inf", text) or float(text) == 0:
                    raise refusal(variable, text, "a number above 0, or inf")
                changes[limit.name] = float(text)
        return replace(self, **changes)


# A school has one address for all its classes, so one address may take most of the places.
PUBLIC_LIMITS = Limits(
    sockets=500,
    sockets_per_address=400,
    messages_per_second=400,
    run_mb=16,
    memory_mb=500,
    stored_mb=500,
    stored_mb_per_address_hour=50,
    idle_seconds=1800,
    table_mb=10,
    cpu=0.95,
)


@dataclass(frozen=True)
class Hosting:
    host: str = "127.0.0.1"
    public_url: str | None = None
    trusted_proxies: int = 0
    production: bool = False
    workers: int = 1
    environment: Mapping[str, str] = field(default_factory=lambda: os.environ, repr=False)

    def __post_init__(self) -> None:
        pattern = r"https?://([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?(/[\w.~-]+)*/?"
        if self.public_url is not None and not re.fullmatch(pattern, self.public_url, re.ASCII):
            example = "an address such as https://example.org or https://example.org/playground"
            raise refusal("--public-url", self.public_url, example)
        if self.workers > 1 and not self.production:
            raise InputError("--workers needs --production.")
        if self.workers > 1 and not self.redis_url:
            raise InputError(
                f"With {self.workers} workers and no REDIS_URL, a teacher and the class could "
                "land in different processes. Set REDIS_URL, or use one worker."
            )
        _ = self.limits  # A bad variable should stop the start, not the first visit.

    @property
    def is_public(self) -> bool:
        others_can_reach = self.public_url or self.trusted_proxies or not is_loopback(self.host)
        return bool(others_can_reach) or self.production

    @cached_property
    def limits(self) -> Limits:
        return (PUBLIC_LIMITS if self.is_public else Limits()).overridden(self.environment)

    @property
    def prefix(self) -> str:
        return urlsplit(self.public_url or "").path.rstrip("/")

    @property
    def database_url(self) -> str | None:
        return self.environment.get("DATABASE_URL") or None

    @property
    def redis_url(self) -> str | None:
        return self.environment.get("REDIS_URL") or None
