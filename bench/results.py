"""The raw measurements, and the JSON file that keeps them between runs."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import median

import cattrs


@dataclass(frozen=True)
class Start:
    """From opening the model to its first result."""

    milliseconds: float
    added_megabytes: float
    is_right: bool


@dataclass
class Samples:
    """Of one engine, on one model, with one number of threads."""

    sitting: str
    failure: str = ""
    starts: list[Start] = field(default_factory=list)
    rounds: list[float] = field(default_factory=list)

    @property
    def is_right(self) -> bool:
        return not self.failure and all(start.is_right for start in self.starts)

    @property
    def latency(self) -> float:
        return median(self.rounds)

    @property
    def start(self) -> float:
        return median(start.milliseconds for start in self.starts)

    @property
    def memory(self) -> float:
        return median(start.added_megabytes for start in self.starts)


@dataclass(frozen=True)
class Cost:
    multiplies: int | None  # unknown where they depend on data
    weight_megabytes: float


@dataclass
class ModelResults:
    framework: str
    arithmetic: str
    cost: Cost | None = None
    samples: dict[int, dict[str, Samples]] = field(default_factory=dict)  # by threads and engine


@dataclass(frozen=True)
class Sitting:
    """One call of ./dev bench."""

    began: str
    starts: int
    rounds: int
    seconds: float
    peaks: dict[int, dict[str, float]]  # GMAC/s, by threads and arithmetic


@dataclass
class Results:
    processor: str
    versions: dict[str, str] = field(default_factory=dict)
    sittings: dict[str, Sitting] = field(default_factory=dict)
    models: dict[str, ModelResults] = field(default_factory=dict)

    @staticmethod
    def read(path: Path) -> "Results":
        results: Results = cattrs.structure(json.loads(path.read_text()), Results)
        return results

    def write(self, path: Path) -> None:
        draft = path.with_suffix(".part")
        draft.write_text(json.dumps(asdict(self), indent=1))
        draft.replace(path)
