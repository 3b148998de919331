"""The command line."""

import argparse
from fnmatch import fnmatch
from pathlib import Path

from bench.markdown import PERFORMANCE_PAGE
from bench.peers import PEERS
from bench.suite import SUITE

ROOT = Path(__file__).resolve().parent.parent
MODELS = (ROOT.parent / "shared" / "models").resolve()
WORK = ROOT / "build" / "bench"
ABOUT = "Times Thimble beside its peers, having checked each one's answers. Run nothing else meanwhile."


def _path(text: str) -> Path:
    return Path(text).resolve()


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev bench", description=ABOUT)
    add = parser.add_argument
    add("patterns", nargs="*", metavar="MODEL", help="part of a name, or a glob; by default the whole suite")
    add("--peers", nargs="*", choices=PEERS, default=list(PEERS), metavar="PEER", help=f"any of {', '.join(PEERS)}")
    add("--threads", type=int, nargs="+", default=[1, 2], metavar="N", help="default: 1 2")
    add("--rounds", type=int, default=5, help="turns that each engine takes (default: %(default)s)")
    add("--seconds", type=float, default=0.1, help="length of a turn (default: %(default)s)")
    add("--starts", type=int, default=3, help="fresh processes for the cold start (default: %(default)s)")
    add("--models", type=_path, default=MODELS, metavar="DIR", help="holds FORMAT/NAME/")
    add("--cache", type=_path, default=WORK, metavar="DIR", help="for generated and converted models (build/bench)")
    add("--results", type=_path, default=WORK / "results.json", metavar="FILE", help="raw results to merge into")
    add(
        "--write",
        type=_path,
        nargs="?",
        const=PERFORMANCE_PAGE,
        metavar="PAGE",
        help="update docs/performance.md, or this page",
    )
    only = parser.add_mutually_exclusive_group().add_argument
    only("--prepare", action="store_true", help="only generate and convert the models")
    only("--report", action="store_true", help="only report the results that are kept")
    options = parser.parse_args()
    if min(*options.threads, options.rounds, options.seconds, options.starts) <= 0:
        parser.error("counts and times must be above zero")
    options.threads = sorted(set(options.threads))
    options.names = [name for name in SUITE if any(fnmatch(name, f"*{part}*") for part in options.patterns or [""])]
    if not options.names:
        parser.error(f"no model matches; the suite is {', '.join(SUITE)}")
    return options
