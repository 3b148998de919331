"""Running the command and the tools that read what it builds."""

import os
import platform
import re
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
BUILD = Path(os.environ.get("THIMBLE", ROOT / "build/release/bin/thimble")).resolve().parent.parent
IS_X86 = platform.machine() == "x86_64"
needs_wine = pytest.mark.skipif(not IS_X86, reason="wine needs an x86-64 host")

ANDROID = {"arm64-v8a": "AArch64", "armeabi-v7a": "ARM", "x86": "Intel 80386", "x86_64": "X86-64"}
CHECKED_MODELS = ("conv", "mixed", "mobilenet_float", "mobilenet_int8", "switch_lookup_pool")

# Each emulated CPU's target, and the instruction sets that it has.
CPUS = {
    "cortex-a53": ("linux-arm64", "neon"),
    "cortex-a76": ("linux-arm64", "neon, neondot"),
    "max": ("linux-arm64", "neon, neondot, neonmatrix"),
    "cortex-a15": ("linux-armv7", "portable, neon"),
    "Nehalem": ("linux-x86_64", "sse2, sse4"),
}


def run(*command, status=0, env=None, **options):
    words = [str(word) for word in command]
    environment = os.environ | {name: str(value) for name, value in (env or {}).items()}
    done = subprocess.run(words, capture_output=True, text=True, env=environment, check=False, **options)
    assert done.returncode == status, f"{words}\n{done.stdout}\n{done.stderr}"
    return done


def qemu(cpu):
    name, triple = {
        "linux-arm64": ("aarch64", "aarch64-linux-gnu"),
        "linux-armv7": ("arm", "arm-linux-gnueabihf"),
        "linux-x86_64": ("x86_64", "x86_64-linux-gnu"),
    }[CPUS[cpu][0]]
    return [f"qemu-{name}", "-cpu", cpu, *([] if name == platform.machine() else ["-L", f"/usr/{triple}"])]


def wine():
    prefix = Path(os.environ["THIMBLE_CACHE_DIR"]) / "tailor/wine"
    prefix.mkdir(parents=True, exist_ok=True)
    settings = ["LC_ALL=C.UTF-8", "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml,winedbg.exe="]
    return ["env", f"WINEPREFIX={prefix}", *settings, "wine"]


class Thimble:
    def __init__(self, prefix):
        self.prefix = prefix
        self.program = prefix / "bin/thimble"

    def tailor(self, *arguments, **options):
        return run(self.program, "tailor", *arguments, **options)


def symbols(library, *flags):
    lines = run("llvm-nm-19", "--just-symbol-name", *flags, library).stdout.splitlines()
    return {line for line in lines if line and not line.endswith(":")}


def c_abi(out):
    headers = "".join(path.read_text() for path in (out / "include/thimble").glob("*.h"))
    return set(re.findall(r"^THIMBLE_API .*?(thimble_\w+)\(", headers, re.MULTILINE))


def allowed_imports(name):
    """As (library, function) pairs."""
    lines = [line.split() for line in (ROOT / f"kit/imports/{name}.txt").read_text().splitlines() if line[0] != "#"]
    return {(library, function.partition("@")[0]) for library, *functions in lines for function in functions}


def check_android_headers(file, abi):
    headers = run("llvm-readelf-19", "--file-header", "--segments", "--dynamic", file).stdout
    assert re.search(f"Machine: .*{ANDROID[abi]}$", headers, re.MULTILINE)
    assert set(re.findall(r"^ +LOAD .* (\w+)$", headers, re.MULTILINE)) == {"0x4000"}
    assert set(re.findall(r"NEEDED.*\[(.*)\]", headers)) <= {"libc.so", "libm.so", "libthimble.so"}
    assert not re.search("TEXTREL|INIT_ARRAY|RWE", headers)


def check_android_library(library, abi, exports):
    check_android_headers(library, abi)
    assert symbols(library, "--dynamic", "--defined-only") == exports
    assert symbols(library, "--dynamic", "--undefined-only") <= {name for _, name in allowed_imports("android")}


def snapshot(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}
