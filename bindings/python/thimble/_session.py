"""Running a model."""

from collections.abc import Sequence
from functools import partial
from operator import index as whole_number
from typing import Any, NamedTuple, Self

from numpy.typing import ArrayLike, NDArray

from thimble import _core
from thimble._errors import Error
from thimble._model import Model
from thimble._tensors import as_input
from thimble._text import Path, encode, encode_path


class _Natives(NamedTuple):
    model: _core.Model
    session: _core.Session


def _count(option: str, value: int, bits: int) -> int:
    if not 0 <= whole_number(value) < 2**bits:
        raise Error(f"{option} cannot be {value}")
    return whole_number(value)


class Session:
    """The buffers and state for running one model. It serves one thread at a time.

    `backends` are names in order of preference, and `threads` counts the caller's. `max_isa` is the highest instruction
    set to use. `backend_path` is the folder of plug-ins, and `cache_dir` the one where a GPU backend keeps programs.
    `fp16` allows 16-bit arithmetic. `tuning`, from 1 to 3, has a GPU backend time its kernels. `memory_limit` is in
    bytes.
    """

    def __init__(
        self,
        model: Model,
        *,
        backends: str | Sequence[str] = "cpu",
        threads: int = 1,
        max_isa: str | None = None,
        backend_path: Path | None = None,
        cache_dir: Path | None = None,
        fp16: bool = False,
        tuning: int = 0,
        memory_limit: int | None = None,
    ) -> None:
        if not isinstance(model, Model):
            raise TypeError(f"a Session is made from a thimble.Model, not from {type(model).__name__}")
        opened = model._opened()
        session = _core.Session(
            opened,
            [info.dtype for info in model.inputs],
            [info.dtype for info in model.outputs],
            partial(as_input, model.inputs),
            encode(backends if isinstance(backends, str) else ",".join(backends)),
            _count("threads", threads, 31),
            None if max_isa is None else encode(max_isa),
            None if backend_path is None else encode_path(backend_path),
            None if cache_dir is None else encode_path(cache_dir),
            bool(fp16),
            _count("tuning", tuning, 31),
            _count("memory_limit", memory_limit or 0, 64),
        )
        self._natives: _Natives | None = _Natives(opened, session)
        self._names = [info.name for info in model.inputs]
        # For each way of calling that has been seen: which argument each input is.
        self._orders: dict[tuple[object, ...], list[int]] = {}

    def run(self, /, *inputs: ArrayLike | dict[str, Any], **named_inputs: ArrayLike) -> tuple[NDArray[Any], ...]:
        """Runs the model on all its inputs, given by place, by name or in one dict, and returns its outputs in order.

        Other threads run meanwhile. The arrays that it returns are the caller's: no later run changes them.
        """
        natives = self._opened()
        if len(inputs) == 1 and isinstance(inputs[0], dict):
            return self.run(**inputs[0], **named_inputs)
        if named_inputs or len(inputs) != len(self._names):
            call = (len(inputs), *named_inputs)
            order = self._orders.get(call)
            if order is None:
                order = self._orders[call] = self._match(natives.model, len(inputs), list(named_inputs))
            inputs = tuple(map((*inputs, *named_inputs.values()).__getitem__, order))
        return natives.session.run(inputs)

    def cancel(self) -> None:
        """May be called from any thread. A run that is under way soon raises an Error with Code.CANCELLED."""
        natives = self._natives
        if natives is not None:
            natives.session.cancel()

    def reset(self) -> None:
        """Returns variables and recurrent state to their first values."""
        self._opened().session.reset()

    def close(self) -> None:
        """Frees the session, once any run that is under way has ended. Its results stay valid."""
        self._natives = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _opened(self) -> _Natives:
        natives = self._natives
        if natives is None:
            raise Error("the session is closed")
        return natives

    def _match(self, model: _core.Model, unnamed: int, names: list[str]) -> list[int]:
        if unnamed > len(self._names):
            raise Error(f"{unnamed} inputs are given, but the model takes {len(self._names)}")
        given = [*range(unnamed), *(model.find_input(encode(name)) for name in names)]
        for index, name in enumerate(self._names):
            if given.count(index) != 1:
                raise Error(f'input "{name}" is {"given twice" if index in given else "not given"}')
        return [given.index(index) for index in range(len(self._names))]
