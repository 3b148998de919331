from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# The name, type, dimensions, scale and zero point.
_Port: TypeAlias = tuple[bytes, str, list[int] | None, float, int]

def version() -> str: ...

class Model:
    def __init__(
        self,
        source: bytes | memoryview,
        signature: bytes | None,
        inputs: list[bytes],
        outputs: list[bytes],
        log: Callable[[int, bytes], None],
        log_level: int,
    ) -> None: ...
    def inputs(self) -> list[_Port]: ...
    def outputs(self) -> list[_Port]: ...
    def find_input(self, name: bytes, /) -> int: ...
    def find_output(self, name: bytes, /) -> int: ...

class Session:
    def __init__(
        self,
        model: Model,
        input_dtypes: list[np.dtype[Any]],
        output_dtypes: list[np.dtype[Any]],
        convert: Callable[[int, object], NDArray[Any]],
        backends: bytes | None,
        threads: int,
        max_isa: bytes | None,
        backend_path: bytes | None,
        cache_dir: bytes | None,
        fp16: bool,
        tuning: int,
        memory_limit: int,
    ) -> None: ...
    def run(self, values: tuple[object, ...], /) -> tuple[NDArray[Any], ...]: ...
    def cancel(self) -> None: ...
    def reset(self) -> None: ...
