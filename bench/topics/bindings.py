"""What a call costs from each language, over the same call through the C ABI.

Each script in bench/calls builds a program that takes MODEL ELEMENTS. A call sets the input to that many ones, runs,
and reads the output's first element. The program warms up for a second, times 200 rounds of 1000 calls, and prints the
fastest round's nanoseconds per call.
"""

import subprocess
import textwrap
from pathlib import Path

from bench import machine, markdown
from bench.options import ROOT
from bench.thimble import BUILD
from bench.topics import run_topic

LANGUAGES = {"Python": "python", "C#": "dotnet", "Java": "java"}
# A model of tests/bindings/make_models.cc, and the floats that it is given.
CASES = {
    "64 B in, 64 B out": ("add_one", 16),
    "256 KB in, 256 KB out": ("add_one", 1 << 16),
    "64 MB in, 64 B out": ("head", 1 << 24),
}
LIMIT_MICROSECONDS = 3


def output_of(*command: str | Path, folder: Path = ROOT) -> str:
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        raise ValueError(f"{' '.join(map(str, command))} failed\n{done.stdout}")
    return done.stdout


def measure(cache: Path) -> str:
    models = cache.resolve() / "bindings"
    models.mkdir(exist_ok=True)
    output_of("cmake", "--build", BUILD, "--target", "thimble-binding-models")
    output_of(BUILD / "bin" / "thimble-binding-models", folder=models)
    commands = {
        name: output_of(ROOT / "bench/calls" / name, BUILD.resolve()).splitlines()
        for name in ("c", *LANGUAGES.values())
    }

    def microseconds(script: str, model: str, elements: int) -> float:
        return float(output_of(*commands[script], models / f"{model}.thimble", str(elements))) / 1000

    rows = []
    extras: list[float] = []
    for title, case in CASES.items():
        base = microseconds("c", *case)
        over = {language: microseconds(script, *case) - base for language, script in LANGUAGES.items()}
        extras += over.values()
        rows.append({"Tensors": title, "C ABI": f"{base:.2f}"} | {name: f"{cost:+.2f}" for name, cost in over.items()})
    verdict = "within" if max(extras) <= LIMIT_MICROSECONDS else "not all within"
    legend = f"Microseconds on one thread ({machine.processor()}): {verdict} the limit of {LIMIT_MICROSECONDS}."
    return f"{markdown.table(rows)}\n\n{textwrap.fill(legend, 120)}"


if __name__ == "__main__":
    run_topic("bindings", "Times a call from Python, C# and Java.", measure, ROOT / "docs" / "bindings.md")
