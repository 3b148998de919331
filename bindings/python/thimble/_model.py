"""Opening a model."""

import logging
import mmap
import os
from collections.abc import Sequence
from typing import Self, TypeAlias

from thimble import _core
from thimble._errors import Error
from thimble._tensors import describe
from thimble._text import Path, encode, encode_path

Contents: TypeAlias = bytes | bytearray | memoryview | mmap.mmap

LOGGER = logging.getLogger("thimble")
# By the C ABI's level.
LOG_LEVELS = (logging.DEBUG, logging.INFO, logging.WARNING)


def _log(level: int, message: bytes) -> None:
    LOGGER.log(LOG_LEVELS[level], "%s", message.decode(errors="backslashreplace"))


def _unchanging(contents: Contents) -> memoryview:
    view = memoryview(contents)
    return view if view.readonly and view.c_contiguous else memoryview(view.tobytes())


def _encode_names(names: str | Sequence[str]) -> list[bytes]:
    return [encode(name) for name in ([names] if isinstance(names, str) else names)]


class Model:
    """A model of any format, from a path or from the file's contents. Any number of threads may share it.

    `signature` chooses among the model's signatures. `inputs` and `outputs` name tensors to feed and fetch, in that
    order, in place of the model's own.
    """

    def __init__(
        self,
        source: Path | Contents,
        *,
        signature: str | None = None,
        inputs: str | Sequence[str] = (),
        outputs: str | Sequence[str] = (),
    ) -> None:
        native = _core.Model(
            encode_path(source) if isinstance(source, str | os.PathLike) else _unchanging(source),
            None if signature is None else encode(signature),
            _encode_names(inputs),
            _encode_names(outputs),
            _log,
            # A message that nobody wants should not have to wait for the GIL.
            sum(not LOGGER.isEnabledFor(level) for level in LOG_LEVELS),
        )
        self._native: _core.Model | None = native
        self.inputs = tuple(describe(*port) for port in native.inputs())
        self.outputs = tuple(describe(*port) for port in native.outputs())

    def input_index(self, name: str) -> int:
        """The place of the input that has this name, or has it in the signature."""
        return self._opened().find_input(encode(name))

    def output_index(self, name: str) -> int:
        """The place of the output that has this name, or has it in the signature."""
        return self._opened().find_output(encode(name))

    def close(self) -> None:
        """Lets go of the model. Its sessions go on working."""
        self._native = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _opened(self) -> _core.Model:
        native = self._native
        if native is None:
            raise Error("the model is closed")
        return native
