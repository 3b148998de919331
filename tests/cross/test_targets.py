"""Each target's output runs where something here can run it, and has the right headers, imports and exports."""

import plistlib
import re

import pytest
from tailoring import (
    ANDROID,
    CHECKED_MODELS,
    CPUS,
    allowed_imports,
    c_abi,
    check_android_headers,
    check_android_library,
    needs_wine,
    qemu,
    run,
    symbols,
    wine,
)

WINDOWS = {"windows-x86": "i686", "windows-x64": "x86_64"}


@pytest.mark.parametrize("cpu", CPUS)
def test_linux_uses_just_the_instruction_sets_of_the_cpu(tailored, cpu):
    target, isas = CPUS[cpu]
    out, done = tailored(target)
    assert "and passed" in done.stdout
    lines = run(*qemu(cpu), out / target / "bin/thimble-selftest").stdout.splitlines()
    assert lines[:-1] == [f"{name}: passed ({isas})" for name in CHECKED_MODELS]
    assert symbols(out / target / "lib/libthimble.so", "--dynamic", "--defined-only") == c_abi(out)


@pytest.mark.parametrize("target", ["linux-x86_64", "linux-arm64", "linux-armv7", "android", "ios-arm64", "windows"])
def test_every_kernel_links_with_the_allowed_imports(thimble, tmp_path, target):
    thimble.tailor("--all-ops", "--target", target, "-o", tmp_path)
    assert list(tmp_path.glob(f"{target}*/lib/*thimble.*"))


def test_the_user_can_cap_the_instruction_set(tailored):
    selftest = tailored("linux-arm64")[0] / "linux-arm64/bin/thimble-selftest"
    assert "conv: passed (neon)" in run(*qemu("max"), selftest, env={"THIMBLE_MAX_ISA": "neon"}).stdout


@pytest.mark.parametrize("abi", ANDROID)
def test_android(tailored, abi):
    out, done = tailored("android")
    assert done.stdout.count("only built: adb reaches no device") == len(ANDROID)
    check_android_library(out / f"android-{abi}/lib/libthimble.so", abi, c_abi(out))
    check_android_headers(out / f"android-{abi}/bin/thimble-selftest", abi)


@pytest.mark.parametrize(
    ("identifier", "platform"), [("ios-arm64", "ios"), ("ios-arm64_x86_64-simulator", "iossimulator")]
)
def test_ios(tailored, tmp_path, identifier, platform):
    out, done = tailored("ios")
    assert done.stdout.count("only built") == 2
    listed = plistlib.loads((out / "Thimble.xcframework/Info.plist").read_bytes())["AvailableLibraries"]
    (entry,) = (entry for entry in listed if entry["LibraryIdentifier"] == identifier)
    assert ("SupportedPlatformVariant" in entry) == (platform == "iossimulator")
    folder = out / "Thimble.xcframework" / identifier
    library = folder / entry["LibraryPath"]
    commands = run("llvm-objdump-19", "--macho", "--private-headers", "--arch=all", library).stdout
    assert {cpu.lower() for cpu in re.findall(r"MH_MAGIC_64 +(\w+)", commands)} == set(entry["SupportedArchitectures"])
    assert set(re.findall(r"platform (\w+)", commands)) == {platform}
    assert symbols(library, "--arch=all", "--defined-only", "--extern-only") == {f"_{name}" for name in c_abi(out)}
    assert symbols(library, "--arch=all", "--undefined-only") <= {f"_{name}" for _, name in allowed_imports("ios")}

    (tmp_path / "app.m").write_text("@import Thimble;\nconst char* version(void) { return thimble_version(); }\n")
    flags = ["--target=arm64-apple-ios13.0", "-ffreestanding", "-fmodules", f"-fmodules-cache-path={tmp_path}"]
    run("clang-19", *flags, "-I", folder / entry["HeadersPath"], "-fsyntax-only", tmp_path / "app.m")


def read_dll(path):
    return run("llvm-readobj-19", "--file-headers", "--coff-imports", "--coff-exports", path).stdout


@pytest.mark.parametrize("target", WINDOWS)
def test_windows_imports_and_exports(tailored, target):
    out = tailored("windows")[0]
    text = read_dll(out / target / "lib/thimble.dll")
    blocks = re.findall(r"Import {\n +Name: (\S+)(.*?)}", text, re.DOTALL)
    imports = {(dll, name) for dll, block in blocks for name in re.findall(r"Symbol: (\w+)", block)}
    assert imports and imports <= allowed_imports("windows")
    assert set(re.findall(r"Export {\n.*\n +Name: (\w+)", text)) == c_abi(out)
    assert "APPCONTAINER" not in text


@pytest.mark.parametrize("cpu", WINDOWS.values())
def test_the_windows_list_is_within_what_mingw_offers_uwp_apps(cpu):
    offered = set().union(*(symbols(f"/usr/{cpu}-w64-mingw32/lib/lib{name}.a") for name in ("windowsapp", "ucrtapp")))
    prefix = "__imp__" if cpu == "i686" else "__imp_"
    names = {name.removeprefix(prefix).partition("@")[0] for name in offered if name.startswith(prefix)}
    only_64_bit = {"ceilf", "cosf", "expf", "floorf", "logf", "sinf", "tanhf"} if cpu == "i686" else set()
    assert {name for _, name in allowed_imports("windows")} - names <= only_64_bit


def test_app_container(thimble, models, tmp_path):
    thimble.tailor(models["add"], "--target", "windows-x64", "--app-container", "--embed", "-o", tmp_path)
    assert "APPCONTAINER" in read_dll(tmp_path / "windows-x64/lib/thimble.dll")


@needs_wine
def test_windows_selftests_pass_in_a_folder_that_the_code_page_cannot_spell(tailored):
    done = tailored("windows")[1]
    assert done.stdout.count("ran under wine and passed") == len(WINDOWS)
    assert all(f"{target}: {name}: passed" in done.stderr for target in WINDOWS for name in CHECKED_MODELS)


@needs_wine
@pytest.mark.parametrize("target", WINDOWS)
def test_an_msvc_style_link_takes_the_import_library(tailored, tmp_path, target):
    out = tailored("windows")[0]
    source = "#include <thimble/thimble.h>\nint start(void) { return (int)thimble_type_size(THIMBLE_INT64); }\n"
    (tmp_path / "app.c").write_text(source)
    flags = [f"--target={WINDOWS[target]}-pc-windows-msvc", "-ffreestanding", "-I", out / "include"]
    run("clang-19", *flags, "-c", "app.c", "-o", "app.obj", cwd=tmp_path)
    library = out / target / "lib"
    run("lld-link-19", "-entry:start", "-subsystem:console", "app.obj", library / "thimble.lib", cwd=tmp_path)
    (tmp_path / "thimble.dll").write_bytes((library / "thimble.dll").read_bytes())
    run(*wine(), tmp_path / "app.exe", status=8)
