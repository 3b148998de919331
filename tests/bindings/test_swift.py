"""The Swift package that tailoring writes for iOS, with its wrapper built for Linux around a host library."""

import json
import shutil
from pathlib import Path

import pytest
from tailoring import BUILD, run


@pytest.fixture(scope="module")
def folder(tmp_path_factory, models):
    """Holds out/, and the wrapper as a module and a static library."""
    folder = tmp_path_factory.mktemp("swift")
    sources = [*models.glob("*.thimble"), models / "digits.tflite"]
    run(BUILD / "bin/thimble", "tailor", *sources, "--embed", "--target", "host", "ios-arm64", "-o", folder / "out")
    wrapper = (folder / "out/ThimbleKit/Sources/ThimbleKit").glob("*.swift")
    compile_in(folder, *wrapper, "-wmo", "-module-name", "ThimbleKit", "-emit-module", "-emit-library", "-static")
    return folder


def compile_in(folder, *arguments):
    headers = "out/ThimbleKit/Thimble.xcframework/ios-arm64/Headers"
    run("swiftc", "-O", "-warnings-as-errors", "-I", headers, *arguments, cwd=folder)


def output_of(folder, *arguments):
    compile_in(folder, "main.swift", "-I", ".", "libThimbleKit.a", "out/host/lib/libthimble.a", "-o", "program")
    return run(folder / "program", *arguments, cwd=folder, timeout=300).stdout


def test_the_manifest_names_what_the_package_holds(folder):
    package = folder / "out/ThimbleKit"
    targets = json.loads(run("swift", "package", "dump-package", cwd=package).stdout)["targets"]
    assert [(target["name"], target["type"]) for target in targets] == [
        ("Thimble", "binary"),
        ("ThimbleKit", "regular"),
    ]
    assert (package / targets[0]["path"] / "Info.plist").exists()


def test_the_example(folder, example):
    (folder / "main.swift").write_text(example("ios.md", "swift"))
    assert output_of(folder) == "1\n"


def test_the_interface(folder, models):
    shutil.copy(Path(__file__).with_name("swift") / "main.swift", folder)
    assert output_of(folder, models) == "passed\n"
