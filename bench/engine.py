"""What the benchmark needs of a runtime."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import ClassVar

from bench.cases import Array, Case

Run = Callable[[], object]


class Engine(ABC):
    """The constructor loads the runtime's library, which is not timed. Any exception means "cannot run this model"."""

    name: ClassVar[str]
    package: ClassVar[str]  # on PyPI
    # These are imported once, by a server that the engine's processes are forked from.
    modules: ClassVar[tuple[str, ...]] = ()
    converter_modules: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def version(cls) -> str:
        return metadata.version(cls.package)

    @staticmethod
    @abstractmethod
    def convert(case: Case, folder: Path) -> Path:
        """The model in a format that this runtime reads, written to the folder if need be."""

    @abstractmethod
    def open(self, model: Path, case: Case, threads: int) -> Run:
        """Loads the model and sets its inputs. The result runs it once and does nothing else."""

    @abstractmethod
    def outputs(self, case: Case) -> list[Array]:
        """Of the last run, in the case's order."""
