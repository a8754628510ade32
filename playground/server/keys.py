"""Who owns a stored link or a room.

The page makes up a secret key, and the public id is a hash of it. So any process can tell the
owner from the key alone, and a room outlives a restart with nothing written down.
"""

import base64
import hashlib
import re


def public_id(key: str) -> str:
    """Sixteen letters and digits: 80 bits, and easy to read out."""
    return base64.b32encode(hashlib.sha256(key.encode()).digest()[:10]).decode().lower()


def next_key(key: str, body: bytes) -> str:
    """For another link, when `key` owns one already. Only the holder of `key` can work it out."""
    return hashlib.sha256(key.encode() + body).hexdigest()[:32]


def is_id(text: str) -> bool:
    return re.fullmatch("[a-z2-7]{16}", text) is not None
