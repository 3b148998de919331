"""Thimble's own kind of error."""

from enum import IntEnum


class Code(IntEnum):
    """What went wrong, as the C ABI numbers it."""

    INVALID_ARGUMENT = 1
    INVALID_MODEL = 2
    UNSUPPORTED = 3
    IO_ERROR = 4
    OUT_OF_MEMORY = 5
    INTERNAL = 6
    CANCELLED = 7


class Error(Exception):
    """A failure, with the runtime's message and its `code`."""

    def __init__(self, message: str, code: int = Code.INVALID_ARGUMENT) -> None:
        super().__init__(message)
        self.code = Code(code)
