"""The processor, and how fast it can multiply."""

import json
import os
import platform
import re
import subprocess
from pathlib import Path


def processor() -> str:
    names = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return str(names[0]) if names else platform.machine()


def peaks(thread_counts: list[int], folder: Path) -> dict[int, dict[str, float]]:
    """GMAC/s by threads and arithmetic. Each count is measured, since two threads may share one core."""
    program = folder / "peak"
    native = "-march=native" if platform.machine() == "x86_64" else "-mcpu=native"
    flags = ["-std=c++20", "-O2", "-ffp-contract=fast", native]
    source = Path(__file__).with_name("peak.cc")
    subprocess.run([os.environ.get("CXX", "clang++-19"), *flags, source, "-o", program], check=True)

    def total(threads: int) -> dict[str, float]:
        copies = [subprocess.Popen([program], stdout=subprocess.PIPE) for _ in range(threads)]
        rates = [json.loads(copy.communicate()[0]) for copy in copies]
        return {arithmetic: sum(rate[arithmetic] for rate in rates) for arithmetic in rates[0]}

    return {threads: total(threads) for threads in thread_counts}
