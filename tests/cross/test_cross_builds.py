"""The ordinary build, cross-compiled. With --whole, the library, the command and all unit tests too."""

import shutil
from functools import cache

import pytest
from tailoring import BUILD, CPUS, IS_X86, ROOT, needs_wine, qemu, run, wine

LINUX = {"linux-arm64": "cortex-a76", "linux-armv7": "cortex-a15"}
WINDOWS = [pytest.param(target, marks=needs_wine) for target in ("windows-x86", "windows-x64")]


@cache
def cross_build(target, *programs):
    folder = BUILD.parent / target
    settings = ["-DCMAKE_BUILD_TYPE=Quick"]
    settings += [f"-D{line}" for line in (BUILD / "CMakeCache.txt").read_text().splitlines() if is_dependency(line)]
    run(
        "cmake",
        "-GNinja",
        "-S",
        ROOT,
        "-B",
        folder,
        "--toolchain",
        ROOT / f"cmake/toolchains/{target}.cmake",
        *settings,
    )
    run("cmake", "--build", folder, "--target", *programs)
    return folder / "bin"


def is_dependency(setting):
    return setting.startswith("THIMBLE_") and "_DIR:PATH=" in setting


def assert_passed(done):
    assert "Status: SUCCESS" in done.stdout
    assert "test cases: 0 " not in " ".join(done.stdout.split())


@pytest.mark.parametrize("cpu", CPUS)
def test_kernel_properties_under_qemu(cpu):
    target = CPUS[cpu][0]
    if target in LINUX:
        program = cross_build(target, "thimble-kernel-tests") / "thimble-kernel-tests"
    elif IS_X86:
        run("cmake", "--build", BUILD, "--target", "thimble-tests")
        program = BUILD / "bin/thimble-tests"
    else:
        pytest.skip("there is no x86-64 build on this host")
    assert_passed(run(*qemu(cpu), program, "--source-file=*unit/backends/*"))


@pytest.mark.usefixtures("thimble")
@pytest.mark.parametrize("target", WINDOWS)
def test_kernel_properties_under_wine(target):
    assert_passed(run(*wine(), cross_build(target, "thimble-kernel-tests") / "thimble-kernel-tests.exe"))


@pytest.mark.usefixtures("thimble")
@pytest.mark.parametrize("target", [*LINUX, *WINDOWS])
def test_the_whole_build(request, tmp_path, target):
    if not request.config.getoption("--whole"):
        pytest.skip("it takes minutes, so it needs --whole")
    folder = cross_build(target, "all")
    assert (folder.parent / "lib/libthimble_delegate.so").exists() == (target in LINUX)
    emulator, suffix = (qemu(LINUX[target]), "") if target in LINUX else (wine(), ".exe")
    assert_passed(run(*emulator, folder / f"thimble-tests{suffix}", cwd=ROOT))
    digits = shutil.copytree(ROOT / "examples/digits", tmp_path / "模型 é").name
    arguments = [f"{digits}/digits.tflite", "--input", f"{digits}/seven.png", "--labels", f"{digits}/labels.txt"]
    assert "seven (" in run(*emulator, folder / f"thimble{suffix}", "run", *arguments, cwd=tmp_path).stdout
