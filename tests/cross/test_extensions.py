"""Custom operators and plug-ins in a library that is tailored for the host."""

import pytest
from tailoring import ROOT, run, symbols

EXAMPLES = ROOT / "examples"
CLIENT = r"""
#include <stdio.h>
#include <thimble/thimble.h>
int main(int argc, char** argv) {
  const thimble_session_options options = {sizeof(options), .backends = "Sample,cpu", .backend_path = argv[2]};
  thimble_model* model;
  thimble_session* session;
  static float picture[32 * 32];
  const thimble_tensor input = {THIMBLE_FLOAT32, 4, (int64_t[]){1, 32, 32, 1}, picture, sizeof(picture)};
  thimble_status* status = thimble_model_open(argv[1], NULL, &model);
  if (status == NULL) status = thimble_session_create(model, &options, &session);
  if (status == NULL) status = thimble_session_set_input(session, 0, &input);
  if (status == NULL) status = thimble_session_run(session);
  puts(status != NULL ? thimble_status_message(status) : "ran");
}
"""


def loadable(thimble, source, library):
    run("clang-19", "-shared", "-fPIC", "-I", thimble.prefix / "include", EXAMPLES / source, "-o", library)
    return library


def test_an_app_registers_its_operators(thimble, tmp_path):
    library = loadable(thimble, "custom_operator/repeat.c", tmp_path / "librepeat.so")
    out, build = tmp_path / "out", tmp_path / "build"
    tailored = thimble.tailor(EXAMPLES / "custom_operator/repeat.onnx", "--custom-ops", library, "--check", "-o", out)
    assert "repeat: not run" in tailored.stderr
    compilers = {"CC": "clang-19", "CXX": "clang++-19"}
    run(
        "cmake", "-GNinja", "-S", EXAMPLES / "custom_operator", "-B", build, f"-DThimble_DIR={out}/cmake", env=compilers
    )
    run("cmake", "--build", build)
    for program in ("repeat-c", "repeat-cpp"):
        assert run(build / program, out / "models/repeat.thimble").stdout == "1 1 1 2 2 2 \n"


@pytest.mark.parametrize(("flags", "answer"), [(["--plugins"], "ran\n"), ([], "tailored without --plugins\n")])
def test_plugins_are_there_only_if_asked_for(thimble, tmp_path, flags, answer):
    loadable(thimble, "plugin/sample_backend.c", tmp_path / "Example_Sample_backend.so")
    thimble.tailor(EXAMPLES / "digits/digits.tflite", *flags, "-o", tmp_path)
    library, client = tmp_path / "host/lib/libthimble.so", tmp_path / "client"
    run(
        "clang-19",
        "-I",
        tmp_path / "include",
        library,
        f"-Wl,-rpath,{library.parent}",
        "-xc",
        "-",
        "-o",
        client,
        input=CLIENT,
    )
    assert run(client, tmp_path / "models/digits.thimble", tmp_path).stdout.endswith(answer)
    names = symbols(library.with_suffix(".a"), "--demangle")
    assert ("dlopen" in names) == bool(flags)
    assert not [name for name in names if "CustomCall" in name]
