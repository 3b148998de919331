"""Prepares the models, measures them, and reports."""

import os
import sys
from argparse import Namespace
from datetime import UTC, datetime
from pathlib import Path
from subprocess import CalledProcessError

from bench import chart, machine, markdown, report, suite, thimble
from bench.cases import Case
from bench.convert import converted
from bench.engine import Engine
from bench.forks import Failure, Forks
from bench.measure import measure
from bench.options import parse
from bench.peers import PEERS
from bench.results import ModelResults, Results, Samples, Sitting
from bench.thimble import CompiledThimble, Thimble

# A model for each engine, or why there is none.
Conversions = dict[type[Engine], Path | Failure]


def prepare(options: Namespace, forks: Forks) -> list[tuple[Case, Conversions]]:
    def attempt(kind: type[Engine], case: Case) -> Path | Failure:
        try:
            return converted(kind, case, options.cache, forks)
        except Failure as failure:
            return failure

    engines: list[type[Engine]] = [CompiledThimble, Thimble, *(PEERS[peer] for peer in options.peers)]
    cases = [suite.load(name, options.models, options.cache, forks) for name in options.names]
    return [(case, {kind: attempt(kind, case) for kind in engines}) for case in cases]


def measure_all(options: Namespace, prepared: list[tuple[Case, Conversions]], forks: Forks) -> None:
    """Merges each model's samples into the results file as soon as it has them."""
    results = Results.read(options.results) if options.results.exists() else Results(machine.processor())
    if results.processor != machine.processor():
        raise ValueError(f"{options.results} is from another processor; remove it, or name another with --results")
    began, peaks = datetime.now(UTC).isoformat(), machine.peaks(options.threads, options.cache)
    sitting = results.sittings[began] = Sitting(began, options.starts, options.rounds, options.seconds, peaks)
    results.versions[Thimble.name] = Thimble.version()
    results.versions |= {PEERS[peer].name: PEERS[peer].version() for peer in options.peers}
    for case, conversions in prepared:
        print(f"Measuring {case.name}", file=sys.stderr)
        fresh = ModelResults(case.framework, "int8" if case.is_quantized else "float")
        model = results.models.setdefault(case.name, fresh)
        if isinstance(conversions[CompiledThimble], Path):
            model.cost = thimble.cost(case)
        files = {kind: file for kind, file in conversions.items() if isinstance(file, Path)}
        refused = {kind.name: Samples(began, str(why)) for kind, why in conversions.items() if kind not in files}
        for threads in options.threads:
            model.samples.setdefault(threads, {}).update(refused | measure(case, files, threads, sitting, forks))
        results.write(options.results)


def faults(results: Results) -> list[str]:
    found = (
        f"{engine}, on {name}: {own.failure or 'the answer is wrong'}"
        for name, model in results.models.items()
        for samples in model.samples.values()
        for engine, own in samples.items()
        if engine in (Thimble.name, CompiledThimble.name) and not own.is_right
    )
    return sorted(set(found))


def main(options: Namespace) -> list[str]:
    """Returns what Thimble got wrong."""
    if options.write:
        markdown.split_page(options.write)
    if not options.report:
        os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy's own threads would spin in each worker
        os.environ["PYTHONWARNINGS"] = "ignore:resource_tracker"  # killed converters leave their semaphores to it
        for folder in (options.cache, options.results.parent):
            folder.mkdir(parents=True, exist_ok=True)
        forks = Forks(options.cache / "log.txt")
        prepared = prepare(options, forks)
        if options.prepare:
            return []
        measure_all(options, prepared, forks)
    results = Results.read(options.results)
    wrong = faults(results)
    page = options.write if not wrong else None
    picture = (page or options.results).with_suffix(".svg")
    chart.draw(results, picture)
    text = report.markdown(results, picture.name)
    print(report.failures(results), text, sep="\n\n")
    if page:
        markdown.write_into(page, text)
    return wrong


if __name__ == "__main__":
    try:
        sys.exit("\n".join(main(parse())) or None)
    except (OSError, ValueError, Failure, CalledProcessError) as error:
        sys.exit(f"bench: {error}")
