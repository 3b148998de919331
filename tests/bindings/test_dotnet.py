"""New projects take the tailored package from a folder feed, and run it on each .NET that there is here."""

import os
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from tailoring import BUILD, IS_X86, ROOT, needs_wine, run, wine

HERE = Path(__file__).parent
THIMBLE = BUILD / "bin/thimble"
RUNTIMES = Path(os.environ["THIMBLE_DOTNET_DIR"])
EVERYWHERE = ("ModelChecks", "TensorChecks", "ThreadChecks")
QUIET_BUILD = ("--disable-build-servers", "-maxcpucount:1")
NATIVE_FILES = {
    "runtimes/win-x86/native/thimble.dll": "windows-x86/lib/thimble.dll",
    "runtimes/win-x64/native/thimble.dll": "windows-x64/lib/thimble.dll",
    f"runtimes/linux-{'x64' if IS_X86 else 'arm64'}/native/libthimble.so": "host/lib/libthimble.so",
}


def tailor(models, *arguments, **options):
    sources = [*models.glob("*.thimble"), models / "digits.tflite"]
    return run(THIMBLE, "tailor", *sources, "--embed", "--plugins", *arguments, **options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, models, example):
    """Holds out/, and the nuget.config of the docs."""
    folder = tmp_path_factory.mktemp("dotnet") / "模型 é"
    done = tailor(models, "--target", "host", "windows", "--nuget", "-o", folder / "out")
    assert Path(done.stdout.splitlines()[-1]).parent == folder / "out/nuget"
    (folder / "nuget.config").write_text(example("dotnet.md", "xml"))
    os.environ["NUGET_PACKAGES"] = str(folder / "packages")
    return folder


@pytest.fixture(scope="module")
def checks(folder):
    """The programs of dotnet/, for current .NET and for netstandard2.0."""
    project = shutil.copytree(HERE / "dotnet", folder / "checks")
    run("dotnet", "build", "--configuration", "Release", *QUIET_BUILD, cwd=project)
    current, standard = sorted(project.glob("bin/Release/*/Checks.dll"))
    return current, standard


def require_passes(done, bits):
    print(done.stdout)
    assert re.search(rf"^{bits}-bit: [1-9]\d* passed, 0 failed", done.stdout, re.MULTILINE)


def test_the_package_holds_each_library_and_depends_on_nothing(folder):
    (path,) = folder.glob("out/nuget/*.nupkg")
    with zipfile.ZipFile(path) as package:
        assert {name for name in package.namelist() if name.startswith("runtimes")} == set(NATIVE_FILES)
        assert all(package.read(name) == (folder / "out" / file).read_bytes() for name, file in NATIVE_FILES.items())
        assert "lib/netstandard2.0/Thimble.Net.dll" in package.namelist()
        assert b"<dependency " not in package.read("Thimble.Tailored.nuspec")


def test_the_example_runs_in_a_new_project(folder, example):
    run("dotnet", "new", "console", "--no-restore", "--no-update-check", "--output", "app", cwd=folder)
    run("dotnet", "add", "app", "package", "Thimble.Tailored", cwd=folder)
    (folder / "app/Program.cs").write_text(example("dotnet.md", "csharp"))
    assert run("dotnet", "run", "--project", "app", "--disable-build-servers", cwd=folder).stdout == "1\n"


def test_on_linux(checks, models, plugins):
    require_passes(run("dotnet", checks[0], models, plugins(), *EVERYWHERE, "SpanChecks", timeout=300), 64)


def test_with_the_whole_library(checks, models, tmp_path):
    app = shutil.copytree(checks[0].parent, tmp_path / "app")
    (library,) = app.glob("runtimes/linux-*/native/libthimble.so")
    shutil.copy(BUILD / "lib/libthimble.so", library)
    require_passes(run("dotnet", app / "Checks.dll", models, "", "WholeLibraryChecks"), 64)


@needs_wine
def test_against_the_x64_dll_under_wine(checks, models, plugins):
    # Each assembly imports mscoree. Wine is first set up without it, or it would offer to download its own Mono.
    run(*wine(), "cmd", "/c", "exit")
    with_mscoree = [word.replace("mscoree,", "") for word in wine()]
    dotnet = RUNTIMES / "windows/dotnet/dotnet.exe"
    command = ["env", "-u", "DOTNET_ROOT", *with_mscoree, dotnet]
    paths = [f"Z:{path}" for path in (checks[0], models, plugins("x86_64-w64-mingw32"))]
    require_passes(run(*command, *paths, *EVERYWHERE, "SpanChecks", timeout=300), 64)


@needs_wine
def test_the_x86_dll_takes_a_32_bit_clients_calls(folder, models, tmp_path):
    (path,) = folder.glob("out/nuget/*.nupkg")
    files = shutil.copytree(models, tmp_path / models.name)
    with zipfile.ZipFile(path) as package:
        (files / "thimble.dll").write_bytes(package.read("runtimes/win-x86/native/thimble.dll"))
    flags = ["--target=i686-w64-mingw32", "-fuse-ld=lld", "-static", "-I", ROOT / "include"]
    run("clang-19", *flags, HERE / "client32.c", "-o", tmp_path / "client.exe")
    assert run(*wine(), "client.exe", cwd=tmp_path).stdout == "42 in code page 1252\n"


@pytest.mark.skipif(not IS_X86, reason="i386 Mono needs an x86-64 host")
def test_netstandard_in_a_32_bit_process(checks, models, plugins, tmp_path):
    tailor(models, "--toolchain", HERE / "linux-i386.cmake", "-o", tmp_path)
    mono = RUNTIMES / "mono"
    settings = {
        "LD_LIBRARY_PATH": f"{tmp_path / 'custom/lib'}:{mono / 'usr/lib'}",
        "MONO_CFG_DIR": mono / "etc",
        "LC_ALL": "C.UTF-8",
    }
    command = [mono / "usr/bin/mono-sgen", checks[1], models, plugins("i686-linux-gnu")]
    require_passes(run(*command, *EVERYWHERE, env=settings, timeout=300), 32)


def test_wrong_calls_are_refused_before_anything_is_built(models, tmp_path):
    done = tailor(models, "--target", "ios", "--nuget", "-o", tmp_path / "out", status=2)
    assert "--nuget needs a Linux, Android or Windows target" in done.stderr
    (tmp_path / "dotnet").symlink_to(shutil.which("false"))
    done = tailor(models, "--nuget", "-o", tmp_path / "out", status=1, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert "--nuget needs the .NET SDK" in done.stderr
    assert not (tmp_path / "out").exists()
