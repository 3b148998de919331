"""What the command does when things are missing, fail, or happen at once."""

import os
import shutil
import signal
import subprocess
import wave
from concurrent.futures import ThreadPoolExecutor

import pytest
from tailoring import HERE, ROOT, run, snapshot


def test_missing_tools_are_named_before_any_work(thimble, models, tmp_path):
    failed = thimble.tailor(models["add"], "--target", "android", "-o", tmp_path / "out", env={"PATH": "/-"}, status=1)
    assert "apt-get install clang-19 cmake libc++-19-dev lld-19 llvm-19 ninja-build" in failed.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--target", "andriod"], 'no target "andriod"'),
        (["--target", "../up", "--toolchain", "file"], "cannot name"),
        (["--target", "ios", "--toolchain", "file"], "one target"),
        (["--app-container"], "Windows target"),
    ],
)
def test_wrong_calls(thimble, models, tmp_path, arguments, cause):
    assert cause in thimble.tailor(models["add"], *arguments, "-o", tmp_path, status=2).stderr


def test_two_models_of_one_name_are_refused(thimble, models, tmp_path):
    shutil.copy(models["conv"], tmp_path / "add.thimble")
    assert (
        'called "add" too' in thimble.tailor(models["add"], tmp_path / "add.thimble", "-o", tmp_path, status=1).stderr
    )


def test_a_failed_run_leaves_the_earlier_output_whole(thimble, models, tmp_path):
    out = tmp_path / "out"
    thimble.tailor(models["add"], "-o", out)
    (out / "models/conv.thimble").mkdir()
    before = snapshot(out)
    (tmp_path / "cut.thimble").write_bytes(models["conv"].read_bytes()[:100])
    (tmp_path / "broken.cmake").write_text("message(FATAL_ERROR unplugged)")
    for arguments, cause in [
        ([tmp_path / "cut.thimble"], "cut.thimble"),
        ([models["mixed"], "--toolchain", tmp_path / "broken.cmake"], "unplugged"),
        ([models["conv"]], "is a folder"),
    ]:
        assert cause in thimble.tailor(*arguments, "-o", out, status=1).stderr
        assert snapshot(out) == before


def test_the_users_own_files_and_other_targets_stay(thimble, models, tmp_path):
    (tmp_path / "include").mkdir()
    (tmp_path / "include/mine.h").write_text("mine")
    thimble.tailor(models["add"], "--target", "android-arm64-v8a", "-o", tmp_path)
    assert "android-arm64-v8a was tailored to other models" in thimble.tailor(models["conv"], "-o", tmp_path).stderr
    assert (tmp_path / "include/mine.h").read_text() == "mine"
    assert (tmp_path / "android-arm64-v8a/lib/libthimble.so").exists()


def test_runs_that_share_a_cache_get_their_own_kernels(thimble, models, tmp_path):
    def tailor(name):
        return thimble.tailor(models[name], "--check", "-o", tmp_path / name).stdout

    with ThreadPoolExecutor() as pool:
        assert all("passed" in report for report in pool.map(tailor, ("add", "conv", "mixed")))


def test_a_killed_run_spoils_nothing(thimble, models, tmp_path):
    thimble.tailor(models["add"], "-o", tmp_path)
    command = [thimble.program, "tailor", models["mixed"], "-o", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as doomed:
        next(line for line in doomed.stderr if "linking" in line)
        os.killpg(doomed.pid, signal.SIGKILL)
    assert "add: passed" in run(tmp_path / "host/bin/thimble-selftest").stdout
    assert "passed" in thimble.tailor(models["mixed"], "--check", "-o", tmp_path).stdout
    assert not (tmp_path / ".thimble-staging").exists()


def test_the_selftest_notices_wrong_answers(thimble, models, tmp_path):
    thimble.tailor(models["conv"], "-o", tmp_path)
    shutil.copy(models["conv_retrained"], tmp_path / "models/conv.thimble")
    assert "differs from the reference" in run(tmp_path / "host/bin/thimble-selftest", status=1).stdout


def test_a_model_that_refuses_made_up_inputs_runs_on_a_sample(thimble, models, tmp_path):
    with wave.open(str(tmp_path / "sound.wav"), "wb") as sound:
        sound.setparams((1, 2, 16000, 0, "NONE", ""))
        sound.writeframes(bytes(range(200)))

    def tailor(*flags, **options):
        return thimble.tailor(models["add"], models["wav"], *flags, "--check", "-o", "out", cwd=tmp_path, **options)

    assert "but only opened some models" in tailor().stdout
    assert "wav: passed" in tailor("--sample", "file=sound.wav").stderr
    for sample, cause in [
        ("sound.wav", "say which input"),
        ("fiel=sound.wav", 'no model has an input named "fiel"'),
        (f"file={ROOT / 'README.md'}", "not a WAV file"),
    ]:
        assert cause in tailor("--sample", sample, status=1).stderr


@pytest.mark.parametrize("library", ["Thimble::thimble", "Thimble::thimble-static"])
def test_the_cmake_package(thimble, models, tmp_path, library):
    out, app = tmp_path / "my output", tmp_path / "app"
    thimble.tailor(models["add"], "-o", out)
    run("cmake", "-GNinja", "-S", HERE / "app", "-B", app, f"-DCMAKE_PREFIX_PATH={out}", f"-DLIBRARY={library}")
    run("cmake", "--build", app)
    assert run(app / "client", out / "models/add.thimble", "", 1).stdout == "3\n"


def test_a_gnu_toolchain_file(thimble, models, tmp_path):
    chosen = [models["conv"], models["mixed"]]
    flags = ["--toolchain", HERE / "gnu-armv7.cmake", "--target", "my-board", "--embed", "--check"]
    assert "ran under qemu-arm and passed" in thimble.tailor(*chosen, *flags, "-o", tmp_path).stdout
    assert "GCC" in run("llvm-readelf-19", "-p", ".comment", tmp_path / "my-board/lib/libthimble.so").stdout


@pytest.mark.parametrize(("says", "status"), [("self-test passed", 0), ("self-test failed: wrong", 1)])
def test_a_phone_gets_the_selftest_and_is_cleaned_up(thimble, models, tmp_path, says, status):
    (tmp_path / "tmp").mkdir()
    phone = {"PHONE": tmp_path, "PHONE_SAYS": says, "PHONE_STATUS": status}
    targets = ["--target", "android-armeabi-v7a", "android-arm64-v8a"]
    done = thimble.tailor(models["add"], *targets, "--check", "-o", tmp_path / "my output", env=phone, status=status)
    assert says in done.stderr
    if status == 0:
        assert "only built: the device runs arm64-v8a,armeabi\n" in done.stdout
        assert "ran on a device and passed" in done.stdout
    needed = ["android-arm64-v8a/bin/thimble-selftest", "android-arm64-v8a/lib/libthimble.so", "models/add.thimble"]
    assert {f"./{name}" for name in [*needed, "selftest.recording"]} <= set((tmp_path / "pushed").read_text().split())
    assert (tmp_path / "log").read_text().endswith("shell chmod\nshell rm\n")
    assert not list((tmp_path / "tmp").iterdir())
