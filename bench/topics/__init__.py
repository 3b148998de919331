"""The benchmarks beside the main suite. `./dev bench NAME` runs the module of that name."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from bench import markdown, telemetry
from bench.options import WORK


def run_topic(name: str, about: str, measure: Callable[[Path], str], page: Path = markdown.PERFORMANCE_PAGE) -> None:
    """Prints the Markdown that `measure` makes, given a folder to keep models in."""
    parser = argparse.ArgumentParser(f"./dev bench {name}", description=about)
    parser.add_argument("--cache", type=Path, default=WORK, metavar="DIR", help="for generated models (build/bench)")
    parser.add_argument("--write", action="store_true", help=f"update docs/{page.name}")
    options = parser.parse_args()
    telemetry.switch_off()
    options.cache.mkdir(parents=True, exist_ok=True)
    try:
        text = measure(options.cache)
        print(text)
        if options.write:
            markdown.write_into(page, text, name)
    except (OSError, ValueError) as error:
        sys.exit(f"bench: {error}")
