"""Names and paths as the C ABI takes them."""

import os
from typing import TypeAlias

from thimble._errors import Error

Path: TypeAlias = str | os.PathLike[str]


def _terminable(text: bytes) -> bytes:
    if b"\0" in text:
        raise Error(f"{decode(text)!r} holds a NUL character, which no name or path can")
    return text


def encode(name: str) -> bytes:
    return _terminable(str.encode(name, errors="surrogateescape"))


def encode_path(path: Path) -> bytes:
    return _terminable(os.fsencode(path))


def decode(name: bytes) -> str:
    """A file's names need not be UTF-8, and must still find their tensors."""
    return name.decode(errors="surrogateescape")
