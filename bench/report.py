"""Results as Markdown."""

import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable
from statistics import geometric_mean

from bench.markdown import number, table
from bench.peers import PEERS
from bench.ratios import Comparison, comparisons
from bench.results import Results, Samples
from bench.thimble import CompiledThimble, Thimble

WRONG, CANNOT, UNKNOWN = "†", "no", "–"
Ratio = Callable[[Comparison], float | None]
MEANS: dict[str, Ratio] = {
    "The fastest peer's latency": Comparison.over_fastest,
    "The latency of the model's own framework": Comparison.over_framework,
}
START_MEANS: dict[str, Ratio] = {
    "The best peer's start, against the source file": Comparison.source_start_ratio,
    "The best peer's start, against `.thimble`, less one steady run on both sides": Comparison.compiled_start_ratio,
    "The leanest peer's memory, against `.thimble`, less the weights on both sides": Comparison.memory_ratio,
}


def _cell(values: Iterable[float | None], form: Callable[[float], str] = number) -> str:
    return " / ".join(UNKNOWN if value is None else form(value) for value in values)


def _latency_cell(engine: str, row: list[Comparison]) -> str:
    def text(comparison: Comparison) -> str:
        own = comparison.samples.get(engine)
        if own is None or own.failure:
            return CANNOT if own else UNKNOWN
        if not own.is_right:
            return number(own.latency) + WRONG
        is_fastest_peer = own.latency == comparison.best_peer(lambda peer: peer.latency)
        return f"**{number(own.latency)}**" if is_fastest_peer else number(own.latency)

    texts = [text(comparison) for comparison in row]
    return texts[0] if set(texts) in ({CANNOT}, {UNKNOWN}) else " / ".join(texts)


def _start_cell(comparison: Comparison, figure: Callable[[Samples], float]) -> str:
    ours = (comparison.of(kind.name, figure) for kind in (CompiledThimble, Thimble))
    return _cell([*ours, comparison.best_peer(figure)])


def _cells(name: str, row: list[Comparison], engines: list[str]) -> dict[str, str]:
    return {
        "Model": name,
        "× fastest": _cell(map(Comparison.over_fastest, row), "{:.2f}".format),
        "× own": _cell(map(Comparison.over_framework, row), "{:.2f}".format),
        "% of peak": _cell(map(Comparison.share_of_peak, row), lambda share: f"{100 * share:.0f}"),
        **{engine: _latency_cell(engine, row) for engine in engines},
        "Start (ms)": _start_cell(row[0], lambda own: own.start),
        "Memory (MB)": _start_cell(row[0], lambda own: own.memory),
    }


def _means(rows: list[list[Comparison]]) -> str:
    def mean(ratio: Ratio, column: Iterable[Comparison]) -> str:
        known = [value for value in map(ratio, column) if value is not None]
        return f"**{geometric_mean(known):.2f}×** ({len(known)} models)" if known else UNKNOWN

    columns = list(zip(*rows, strict=True))
    lines = [f"- {text}: {' / '.join(mean(ratio, column) for column in columns)}" for text, ratio in MEANS.items()]
    return "\n".join(lines + [f"- {text}: {mean(ratio, columns[0])}" for text, ratio in START_MEANS.items()])


def _setting(results: Results, threads: list[int]) -> str:
    used = {
        own.sitting for model in results.models.values() for each in model.samples.values() for own in each.values()
    }
    last = results.sittings[max(used)]
    peaks = " and ".join(
        f"{_cell(rates[arithmetic] for rates in last.peaks.values())} GMAC/s in {arithmetic}"
        for arithmetic in ("float", "int8")
    )
    versions = ", ".join(f"{engine} {version}" for engine, version in results.versions.items())
    merged = f" The figures are merged from {len(used)} runs; this describes the last." if len(used) > 1 else ""
    return (
        f"Threads: {' / '.join(map(str, threads))}. {results.processor}, with a measured "
        f"peak of {peaks}. {versions}. Latencies are medians of {last.rounds} alternating rounds of "
        f"{last.seconds:g} s, and starts of {last.starts} fresh processes.{merged}"
    )


def _legend(threads: int) -> str:
    return (
        "× fastest and × own are Thimble's speed over that of the fastest right peer, which is in bold, and of the "
        f"model's own framework. An engine's column is its latency in ms. `{CANNOT}`: it cannot run the "
        f"model. {WRONG}: its answer is outside the model's limit, and counts in no ratio. The share of the peak "
        "counts the multiplies that define the model, so a kernel that saves some can pass 100. Start is from opening "
        "the model to its first result, and memory is the peak that this adds to the process, weights included; both "
        "are for Thimble from `.thimble` / Thimble from the source file / the best right peer, with "
        f"{threads} thread{'s' * (threads > 1)}."
    )


def failures(results: Results) -> str:
    """Why each engine cannot run what it cannot."""
    models: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for name, model in results.models.items():
        for samples in model.samples.values():
            for engine, own in samples.items():
                if own.failure:
                    models[engine, textwrap.shorten(own.failure, 200)][name] = None
    return "\n".join(f"{engine}, on {', '.join(names)}: {why}" for (engine, why), names in sorted(models.items()))


def markdown(results: Results, chart: str) -> str:
    rows = comparisons(results)
    threads = [comparison.threads for comparison in next(iter(rows.values()))]
    engines = [Thimble.name, *(peer.name for peer in PEERS.values() if peer.name in results.versions)]
    parts = [
        f"![Thimble's speed over that of the fastest peer, for each model]({chart})",
        textwrap.fill(_setting(results, threads), 120, break_on_hyphens=False),
        "As geometric means of a peer's figure over Thimble's, where both are above zero:",
        _means(list(rows.values())),
        table([_cells(name, row, engines) for name, row in rows.items()]),
        textwrap.fill(_legend(threads[0]), 120),
    ]
    return "\n\n".join(parts)
