"""What the benchmark needs of a runtime."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from bench.cases import Array, Case


class Engine(ABC):
    """The constructor loads the runtime's library, which is not timed. It runs in a process of its own."""

    name: ClassVar[str]

    @staticmethod
    def convert(case: Case, scratch: Path) -> Path:
        """The model in a format that this runtime reads."""
        return case.model

    @abstractmethod
    def version(self) -> str: ...

    @abstractmethod
    def open(self, model: Path, inputs: dict[str, Array], threads: int) -> Callable[[], object]:
        """Loads the model and sets its inputs. The result runs it once and does nothing else."""

    @abstractmethod
    def output(self, name: str) -> Array:
        """Of the last run."""
