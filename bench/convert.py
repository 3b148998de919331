"""Has each engine convert a model, and keeps what the peers made."""

import json
import shutil
import sys
from pathlib import Path

from bench.cases import Case
from bench.engine import Engine
from bench.forks import Failure, Forks
from bench.thimble import Thimble


def converted(kind: type[Engine], case: Case, cache: Path, forks: Forks) -> Path:
    """Raises a Failure if the engine cannot convert the model, which is remembered too."""
    folder = cache / "converted" / f"{kind.__name__}-{kind.version()}" / case.name
    record = folder / "outcome.json"
    # Thimble changes while its version does not.
    if issubclass(kind, Thimble) or not record.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        if kind.converter_modules:
            print(f"Converting {case.name} for {kind.name}", file=sys.stderr)
        try:
            outcome = {"model": str(forks.call(kind.converter_modules, kind.convert, case, folder))}
        except Failure as failure:
            outcome = {"failure": str(failure)}
        record.write_text(json.dumps(outcome))
    outcome = json.loads(record.read_text())
    if "failure" in outcome:
        raise Failure(outcome["failure"])
    return Path(outcome["model"])
