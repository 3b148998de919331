"""Results as Markdown."""

import platform
import re
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean, median

from bench.measure import STARTED, TIMED, Effort, Result

BEGIN, END = "<!-- bench:begin -->", "<!-- bench:end -->"
WRONG = "†"


def _number(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def _ratio(value: float | None) -> str:
    return "none" if value is None else f"{value:.2f}×"


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))


def _latency_table(results: list[Result]) -> str:
    rows = []
    for threads in sorted({result.threads for result in results}):
        group = [result for result in results if result.threads == threads]
        for result in group:
            times = [_number(result.latency(kind)) + ("" if result.samples[kind].is_right else WRONG) for kind in TIMED]
            rows.append([result.model, str(threads), *times, _ratio(result.speed_up())])
        if ratios := [ratio for result in group if (ratio := result.speed_up())]:
            mean = f"**{_ratio(geometric_mean(ratios))}**"
            rows.append([f"**Geometric mean of {len(ratios)}**", str(threads), *[""] * len(TIMED), mean])
    return _table(["Model", "Threads", *(f"{kind.name} (ms)" for kind in TIMED), "Speed-up"], rows)


def _start_table(results: list[Result]) -> str:
    def row(result: Result) -> list[str]:
        starts = [result.samples[kind].starts for kind in STARTED]
        times = [median(start.milliseconds for start in each) for each in starts]
        memory = [median(start.added_megabytes for start in each) for each in starts]
        return [result.model, *map(_number, times + memory)]

    return _table(["Model", *(f"{kind.name} ({unit})" for unit in ("ms", "MB") for kind in STARTED)], map(row, results))


def _processor() -> str:
    names = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return str(names[0]) if names else platform.machine()


def markdown(results: list[Result], effort: Effort) -> str:
    versions = ", ".join(f"{kind.name} {kind().version()}" for kind in TIMED)
    fewest = min(result.threads for result in results)
    parts = [
        f"{_processor()}; {versions}.",
        f"Latency, as the median of {effort.rounds} alternating rounds of {effort.seconds:g} s each. "
        "The speed-up is the fastest peer's time over Thimble's.",
        _latency_table(results),
        f"Cold start, from opening the model to its first result, and the peak memory that this adds to the process, "
        f"weights included. Medians of {effort.starts} fresh processes with {fewest} thread{'s' * (fewest > 1)}; "
        '"compiled" starts from a `.thimble` file.',
        _start_table([result for result in results if result.threads == fewest]),
    ]
    if not all(result.samples[kind].is_right for result in results for kind in TIMED):
        parts.insert(3, f"{WRONG} A wrong answer, which counts in no ratio.")
    return "\n\n".join(parts)


def split_page(page: Path) -> tuple[str, str]:
    """The text up to and including the first marker, and from the second on."""
    match = re.fullmatch(f"(.*?{BEGIN}).*?({END}.*)", page.read_text(), re.DOTALL)
    if match is None:
        raise ValueError(f"{page} needs the lines {BEGIN} and {END}")
    return match[1], match[2]


def write_into(page: Path, text: str) -> None:
    before, after = split_page(page)
    page.write_text(f"{before}\n\n{text}\n\n{after}")
