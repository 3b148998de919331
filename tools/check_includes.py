"""Checks that includes under src/ point one way. Usage: check_includes.py FILE..."""

import re
import sys
from pathlib import Path

RUNTIME = ("base", "ops", "runtime", "backends", "api")
# A folder may include itself and those before it.
LAYERS = (*RUNTIME, "graph", "optimize", "import", "delegate", "cli")
SAME_LAYER = {"tailor": "cli"}
FILE_FORMATS = ("runtime/format.h", "flatbuffers/", "protozero/")
HEAVY_HEADERS = ("string", "vector", "map", "unordered_map", "set", "deque", "iostream", "sstream", "thread", "mutex")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def fault(folder: str, header: str) -> str | None:
    layer, target = (SAME_LAYER.get(name, name) for name in (folder, header.partition("/")[0]))
    if layer not in LAYERS:
        return f"src/{layer} has no place in LAYERS"
    if ".." in header.split("/"):
        return "paths start at src/"
    if target in LAYERS and LAYERS.index(target) > LAYERS.index(layer):
        return f"{layer} comes before {target}"
    if layer == "import" and target == "backends":
        return "no importer knows a backend"
    if layer in ("ops", "backends") and header.startswith(FILE_FORMATS):
        return "no kernel knows a file format"
    if layer in RUNTIME and header in HEAVY_HEADERS:
        return "the runtime needs no C++ runtime library"
    return None


def faults_in(path: Path) -> list[str]:
    return [
        f"{path}:{number}: may not include {match[1]}: {reason}"
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if (match := INCLUDE.match(line)) and (reason := fault(path.parts[1], match[1]))
    ]


if __name__ == "__main__":
    sys.exit("\n".join(line for name in sys.argv[1:] for line in faults_in(Path(name))) or None)
