"""Who can open an address: this computer, its local network, or anyone."""

from contextlib import suppress
from ipaddress import ip_address
from typing import Literal
from urllib.parse import urlsplit

Reach = Literal["computer", "network", "anyone"]


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def reach_of(url: str) -> Reach:
    name = urlsplit(url).hostname or ""
    if is_loopback(name):
        return "computer"
    is_private = name.endswith(".local") or "." not in name.replace(":", ".")
    with suppress(ValueError):
        is_private = not ip_address(name).is_global
    return "network" if is_private else "anyone"
