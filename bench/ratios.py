"""How Thimble compares on one model. A figure is None where one side has no right answer."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.results import ModelResults, Results, Samples
from bench.suite import SUITE
from bench.thimble import CompiledThimble, Thimble


def _ratio(theirs: float | None, ours: float | None) -> float | None:
    return theirs / ours if theirs is not None and ours is not None and min(theirs, ours) > 0 else None


@dataclass(frozen=True)
class Comparison:
    results: Results
    model: ModelResults
    threads: int

    @property
    def samples(self) -> dict[str, Samples]:
        return self.model.samples.get(self.threads, {})

    def of(self, engine: str, figure: Callable[[Samples], float]) -> float | None:
        own = self.samples.get(engine)
        return figure(own) if own and own.is_right else None

    def best_peer(self, figure: Callable[[Samples], float]) -> float | None:
        peers = (own for engine, own in self.samples.items() if engine not in (Thimble.name, CompiledThimble.name))
        return min((figure(own) for own in peers if own.is_right), default=None)

    @property
    def latency(self) -> float | None:
        return self.of(Thimble.name, lambda own: own.latency)

    def over_fastest(self) -> float | None:
        return _ratio(self.best_peer(lambda own: own.latency), self.latency)

    def over_framework(self) -> float | None:
        return _ratio(self.of(self.model.framework, lambda own: own.latency), self.latency)

    def share_of_peak(self) -> float | None:
        if not (self.latency and self.model.cost and self.model.cost.multiplies):
            return None
        peak = self.results.sittings[self.samples[Thimble.name].sitting].peaks[self.threads][self.model.arithmetic]
        return self.model.cost.multiplies / (self.latency * 1e6) / peak

    def source_start_ratio(self) -> float | None:
        return _ratio(self.best_peer(lambda own: own.start), self.of(Thimble.name, lambda own: own.start))

    def compiled_start_ratio(self) -> float | None:
        """With one steady run taken off both sides."""
        if (latency := self.latency) is None:
            return None
        ours = self.of(CompiledThimble.name, lambda own: own.start - latency)
        return _ratio(self.best_peer(lambda own: own.start - own.latency), ours)

    def memory_ratio(self) -> float | None:
        """With one copy of the weights taken off both sides."""
        if (cost := self.model.cost) is None:
            return None

        def beyond_weights(own: Samples) -> float:
            return own.memory - cost.weight_megabytes

        return _ratio(self.best_peer(beyond_weights), self.of(CompiledThimble.name, beyond_weights))


def comparisons(results: Results) -> dict[str, list[Comparison]]:
    """For each model in the suite's order, one for each number of threads, fewest first."""
    counts = sorted({threads for model in results.models.values() for threads in model.samples})
    names = [name for name in SUITE if name in results.models]
    return {name: [Comparison(results, results.models[name], threads) for threads in counts] for name in names}
