"""Estimates the share of the multiply peak that arm64's main loops reach, with llvm-mca. Nothing is timed."""

import re
import subprocess
from pathlib import Path

from bench.markdown import Row, table
from bench.options import ROOT
from bench.thimble import BUILD
from bench.topics import run_topic

TARGET = "aarch64-linux-gnu"
# LLVM gives the Cortex-A76 an A57's pipelines. The Neoverse N1 is an A76 for servers, and has a model of its own.
CORES = {
    "Cortex-A55": "cortex-a55",
    "Cortex-A76": "neoverse-n1",
    "Cortex-A510": "cortex-a510",
    "Cortex-A710": "cortex-a710",
}
# Each kernel's source, its instruction set, and the instruction that multiplies.
KERNELS = {
    "Float convolution": ("conv_float", "neon", "fmla"),
    "Float16 convolution": ("arm64/conv_half", "neondot", "fmla"),
    "8-bit convolution, Armv8.0": ("conv_dot", "neon", "smlal2?"),
    "8-bit convolution, `sdot`": ("conv_dot", "neondot", "sdot"),
    "8-bit convolution, `smmla`": ("arm64/conv_matrix", "neonmatrix", "smmla"),
    "Float depthwise 3×3": ("depthwise_float", "neon", "fmla"),
    "8-bit depthwise 3×3, `sdot`": ("depthwise_dot", "neondot", "sdot"),
}
ARCHITECTURES = {"neon": "armv8-a", "neondot": "armv8.2-a+dotprod+fp16", "neonmatrix": "armv8.2-a+dotprod+i8mm"}
# The functions whose loops count: the full tile, and a 3x3 window of stride 1.
FUNCTIONS = "multiply_tiles.*Li6ELi4E|slide.*Li[13]ELi3ELi1E"
ITERATIONS = 200


def assembly(source: str, isa: str) -> str:
    flags = ["-std=c++20", "-O2", "-ffp-contract=off", "-DHWY_COMPILE_ONLY_STATIC", f"-march={ARCHITECTURES[isa]}"]
    flags += [f"-DTHIMBLE_ISA={isa}", "-DTHIMBLE_HIGHWAY_TARGET=HWY_ALL_NEON"]
    flags += [] if isa == "neon" else ["-DTHIMBLE_ISA_NEONDOT"]
    flags += [f"-I{folder}" for folder in (ROOT / "include", ROOT / "src", BUILD / "headers" / "highway")]
    path = ROOT / "src" / "backends" / "cpu" / "kernels" / f"{source}.cc"
    return subprocess.check_output(["clang++-19", f"--target={TARGET}", "-S", "-o-", *flags, path], text=True)


def loops(function: str) -> list[list[str]]:
    """The instructions of each innermost loop, from its label to the first branch back to it."""
    pattern = r"^(\.LBB\w+):[^\n]*(?:\n +//[^\n]*)*?This Inner Loop Header.*?\t\1$"
    bodies = (match[0] for match in re.finditer(pattern, function, re.MULTILINE | re.DOTALL))
    return [re.findall(r"^\t[a-z].*", body, re.MULTILINE) for body in bodies]


def cycles(instructions: list[str], core: str) -> float | None:
    """None if the core lacks one of them."""
    command = ["llvm-mca-19", f"-mtriple={TARGET}", f"-mcpu={core}", f"-iterations={ITERATIONS}"]
    done = subprocess.run(command, input="\n".join(instructions), text=True, capture_output=True, check=False)
    total = re.search(r"Total Cycles: +(\d+)", done.stdout)
    return int(total[1]) / ITERATIONS if total and "error" not in done.stderr else None


def row(name: str, source: str, isa: str, multiply: str) -> Row:
    def multiplies(loop: list[str]) -> list[str]:
        return [line for line in loop if re.match(rf"\t{multiply}\t", line)]

    functions = re.split(r"^(?=_Z\w+:)", assembly(source, isa), flags=re.MULTILINE)
    wanted = (each for each in functions if re.search(FUNCTIONS, each.partition(":")[0]))
    loop = max((loop for each in wanted for loop in loops(each)), key=lambda loop: len(multiplies(loop)))
    # The peak is that of the same instruction on sums that do not wait for each other.
    independent = [re.sub(r"v\d+", "v0", multiplies(loop)[0]).replace("v0", f"v{index}", 1) for index in range(1, 25)]

    def share(core: str) -> str:
        taken, ideal = cycles(loop, core), cycles(independent, core)
        return f"{100 * ideal / len(independent) * len(multiplies(loop)) / taken:.0f}%" if taken and ideal else "–"

    counts = {
        "Multiplies": len(multiplies(loop)),
        "Instructions": len(loop),
        "Spills": sum("[sp" in line for line in loop),
    }
    return {
        "Loop": name,
        **{what: str(count) for what, count in counts.items()},
        **{title: share(core) for title, core in CORES.items()},
    }


def measure(_cache: Path) -> str:
    return table([row(name, *kernel) for name, kernel in KERNELS.items()])


if __name__ == "__main__":
    run_topic("arm", __doc__, measure)
