"""The key derivations that `hashlib` takes from OpenSSL."""

import hashlib
import hmac
from typing import NoReturn

from ..core.errors import UnsupportedError


def install() -> None:
    vars(hashlib).update(pbkdf2_hmac=pbkdf2_hmac, scrypt=scrypt)


def pbkdf2_hmac(hash_name: str, password: bytes, salt: bytes, iterations: int, dklen: int | None = None) -> bytes:
    """RFC 8018, section 5.2."""
    size = hashlib.new(hash_name).digest_size
    length = size if dklen is None else dklen
    if iterations < 1 or length < 1:
        raise ValueError("the iterations and the key's length must be greater than 0")
    key = b""
    while len(key) < length:
        link = bytes(salt) + (len(key) // size + 1).to_bytes(4)
        block = 0
        for _ in range(iterations):
            link = hmac.digest(password, link, hash_name)
            block ^= int.from_bytes(link)
        key += block.to_bytes(size)
    return key[:length]


def scrypt(*_args: object, **_kwargs: object) -> NoReturn:
    raise UnsupportedError("`hashlib.scrypt`", "derive the key in a provider or a granted command")
