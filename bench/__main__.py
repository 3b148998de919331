"""Times Thimble beside its peers, having checked each one's answers. Run nothing else meanwhile."""

import argparse
import os
import sys
from fnmatch import fnmatch
from pathlib import Path

from bench import report
from bench.cases import SUITE, Case
from bench.measure import Effort, measure

ROOT = Path(__file__).resolve().parent.parent
WRITE_HELP = f"unless something failed, put the tables after {report.BEGIN} in this page (default: docs/performance.md)"


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev bench", description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", metavar="MODEL", help="part of a name, or a glob; by default the whole suite")
    add("--models", type=Path, default=ROOT.parent / "shared" / "models", metavar="DIR", help="holds FORMAT/NAME/")
    add("--threads", type=int, nargs="+", default=[1, 2], metavar="N", help="default: 1 2")
    add("--rounds", type=int, default=7, help="turns that each engine takes (default: 7)")
    add("--seconds", type=float, default=0.15, help="length of a turn (default: 0.15)")
    add("--starts", type=int, default=3, help="fresh processes for the cold start (default: 3)")
    add("--write", type=Path, nargs="?", const=ROOT / "docs" / "performance.md", metavar="PAGE", help=WRITE_HELP)
    options = parser.parse_args()
    if min(*options.threads, options.rounds, options.seconds, options.starts) <= 0:
        parser.error("counts and times must be above zero")
    options.names = [name for name in SUITE if any(fnmatch(name, f"*{part}*") for part in options.patterns or [""])]
    if not options.names:
        parser.error(f"no model matches; the suite is {', '.join(SUITE)}")
    return options


def main(options: argparse.Namespace) -> list[str]:
    """Returns what went wrong."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # NumPy's own threads would spin in each fresh worker
    cases = [Case.read(options.models / name) for name in options.names]
    if options.write:
        report.split_page(options.write)
    results, faults = [], []
    for case in cases:
        for threads in options.threads:
            print(f"{case.name}, threads: {threads}", file=sys.stderr)
            starts = options.starts if threads == min(options.threads) else 1
            try:
                results.append(measure(case, threads, Effort(starts, options.rounds, options.seconds)))
            except RuntimeError as error:
                faults.append(f"{case.name}: {error}")
    faults += [f"{result.model}: Thimble's answer is wrong" for result in results if not result.thimble_is_right]
    if results:
        text = report.markdown(results, Effort(options.starts, options.rounds, options.seconds))
        print(text)
        if options.write and not faults:
            report.write_into(options.write, text)
    return faults


if __name__ == "__main__":
    try:
        sys.exit("\n".join(main(parse())) or None)
    except (OSError, ValueError) as error:
        sys.exit(f"bench: {error}")
