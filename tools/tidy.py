"""Runs clang-tidy on each source once, skipping those that passed before. Usage: tidy.py BUILD_FOLDER FILE..."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CLANG_TIDY = "clang-tidy-19"
ROOT = Path(__file__).resolve().parent.parent
PASSED = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache")).expanduser() / "thimble" / "tidy"
# Kernels are compiled once for each instruction set, and checked for just one.
CHECKED_ISAS = ("-DTHIMBLE_ISA=avx2", "-DTHIMBLE_ISA=neon")


@dataclass(frozen=True)
class Unit:
    source: Path
    compiler: str
    flags: tuple[str, ...]


def read_units(build: Path) -> list[Unit]:
    units: dict[Path, Unit] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        # The -Xclang flags name a precompiled header, which may not be built yet.
        compiler, *flags = shlex.split(re.sub(r' -Xclang ("[^"]*"|\S+)', "", entry["command"]))
        unit = Unit(Path(entry["file"]), compiler, tuple(flags[: flags.index("-o")]))
        is_generated = unit.source.is_relative_to(build)
        if not is_generated and (unit.source not in units or any(isa in flags for isa in CHECKED_ISAS)):
            units[unit.source] = unit
    return list(units.values())


def files_read(unit: Unit) -> list[Path]:
    rule = subprocess.run([unit.compiler, *unit.flags, "-M", unit.source], capture_output=True, text=True, check=False)
    return [Path(name) for name in shlex.split(rule.stdout.replace("\\\n", ""))[1:]] or [unit.source]


@cache
def content_hash(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()


@cache
def tidy_version() -> bytes:
    return subprocess.run([CLANG_TIDY, "--version"], capture_output=True, check=True).stdout


def fingerprint(unit: Unit, inputs: list[Path]) -> str:
    """The same wherever the checkout lies."""
    settings = [path for folder in unit.source.parents if (path := folder / ".clang-tidy").exists()]
    command = repr(unit).replace(str(ROOT), "").encode()
    return hashlib.sha256(b"".join([tidy_version(), command, *map(content_hash, settings + inputs)])).hexdigest()


def passes(unit: Unit, inputs: list[Path]) -> bool:
    stamp = PASSED / fingerprint(unit, inputs)
    if stamp.exists():
        return True
    command = [CLANG_TIDY, "--quiet", str(unit.source), "--", *unit.flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout or done.stderr, end="", flush=True)
        return False
    stamp.touch()
    return True


def covering(files: set[Path], inputs: dict[Unit, list[Path]]) -> list[Unit]:
    """The sources among `files`, and for each header that those do not read, one source that does."""
    chosen = [unit for unit in inputs if unit.source in files]
    unread = files.difference(*(inputs[unit] for unit in chosen))
    for unit, paths in inputs.items():
        if unread.intersection(paths):
            chosen.append(unit)
            unread.difference_update(paths)
    return chosen


def main(build: str, *names: str) -> bool:
    PASSED.mkdir(parents=True, exist_ok=True)
    files = {Path(name).resolve() for name in names}
    units = read_units(Path(build).resolve())
    if not any(path.suffix in (".h", ".hpp") for path in files):
        units = [unit for unit in units if unit.source in files]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        inputs = dict(zip(units, pool.map(files_read, units), strict=True))
        results = list(pool.map(lambda unit: passes(unit, inputs[unit]), covering(files, inputs)))
    print(f"clang-tidy: {sum(results)} of {len(results)} sources are clean")
    return all(results)


if __name__ == "__main__":
    sys.exit(0 if main(*sys.argv[1:]) else 1)
