"""A tailored library holds what its models need and no more. These run on the host."""

import re
import shlex

import pytest
from tailoring import HERE, ROOT, run, symbols

CLIENT = HERE / "app/client.c"


def client_of(out, *flags, library="libthimble.so"):
    program, folder = out / "client", out / "host/lib"
    run(
        "clang-19",
        CLIENT,
        "-I",
        out / "include",
        folder / library,
        "-lm",
        f"-Wl,-rpath,{folder}",
        *flags,
        "-o",
        program,
    )
    return program


@pytest.fixture(scope="module")
def full_client(thimble, tmp_path_factory):
    folder = tmp_path_factory.mktemp("full")
    (folder / "thimble").mkdir()
    (folder / "thimble/embedded.h").write_text("#include <thimble/thimble.h>\n")
    library = next(thimble.prefix.rglob("libthimble.so"))
    flags = ["-DFULL_LIBRARY", "-I", folder, "-I", thimble.prefix / "include", f"-Wl,-rpath,{library.parent}"]
    run("clang-19", CLIENT, *flags, library, "-o", folder / "client")
    return folder / "client"


def test_it_equals_the_full_library_at_each_instruction_set_and_size(thimble, models, full_client, tmp_path):
    checked = thimble.tailor(models["conv"], "--target", "host", "--check", "-o", tmp_path)
    client = client_of(tmp_path)
    for isa in re.search(r"conv: passed \((.*)\)", checked.stderr)[1].split(", "):
        for side in (1, 5, 40):
            for model in (models["conv"], models["conv_retrained"]):
                values = run(client, model, isa, side).stdout
                assert len(values.split()) == side * side * 24
                assert values == run(full_client, model, isa, side).stdout


def test_a_foreign_model_is_refused_with_a_command_that_works(thimble, models, tmp_path):
    thimble.tailor(models["conv"], "--target", "host", "-o", tmp_path)
    client = client_of(tmp_path)
    message = run(client, models["mobilenet_int8"], "", 1, status=1).stderr
    assert message.startswith("code 3: ")
    assert all(message.count(kernel) == 1 for kernel in ("Conv (int8)", "Softmax (int8)", "Reduce (int8)"))

    command = re.search("`thimble (.*)`", message)[1].replace("MODEL", shlex.quote(str(models["mobilenet_int8"])))
    run("sh", "-c", f"{shlex.quote(str(thimble.program))} {command.replace('DIR', '.')}", cwd=tmp_path)
    assert len(run(client, models["mobilenet_int8"], "", 1).stdout.split()) == 1000
    assert len(run(client, models["conv"], "", 1).stdout.split()) == 24


def test_a_source_file_is_compiled_and_is_not_opened_as_it_is(thimble, tmp_path):
    source = ROOT / "examples/digits/digits.tflite"
    assert "ran natively and passed" in thimble.tailor(source, "--check", "-o", tmp_path).stdout
    client = client_of(tmp_path)
    assert sum(map(float, run(client, tmp_path / "models/digits.thimble", "", 1).stdout.split())) == pytest.approx(1)
    assert "not a .thimble file" in run(client, source, "", 1, status=1).stderr


def test_one_addition_links_statically_and_holds_nothing_else(thimble, models, tmp_path):
    thimble.tailor(models["add"], "--target", "host", "-o", tmp_path)
    archive = tmp_path / "host/lib/libthimble.a"
    assert run(client_of(tmp_path, "-Wl,--gc-sections", library=archive.name), models["add"], "", 1).stdout == "3\n"

    names = symbols(archive, "--defined-only", "--demangle")
    assert any("infer_binary" in name for name in names)
    assert not [name for name in names if re.search(r"conv(?!ert)|_q8|softmax|tflite|tensorflow", name, re.IGNORECASE)]
    assert all(name.startswith("thimble_") for name in symbols(archive, "--defined-only", "--extern-only"))
    assert (tmp_path / "host/lib/libthimble.so").stat().st_size <= 90_000


def test_embedded_models_need_no_files_and_their_names_stay_text(thimble, models, tmp_path):
    name = 'a "b" \\ ??) %s é'
    for source in ("conv", "conv_retrained"):
        model, out = tmp_path / f"{name}.thimble", tmp_path / "out"
        model.write_bytes(models[source].read_bytes())
        thimble.tailor(models["add"], model, "--embed", "--check", "-o", out)
        model.unlink()
        (out / "models").rename(tmp_path / source)
        client = client_of(out)
        assert run(client, f"@{name}", "", 3).stdout == run(client, models[source], "", 3).stdout
        assert run(client, "@add", "", 1).stdout == "3\n"
        run(out / "host/bin/thimble-selftest")


@pytest.mark.parametrize(
    ("arguments", "limit"), [(["mobilenet_float"], 120_000), (["mobilenet_int8"], 150_000), (["--all-ops"], 1_500_000)]
)
def test_android_size(thimble, models, tmp_path, arguments, limit):
    thimble.tailor(*(models.get(word, word) for word in arguments), "--target", "android-arm64-v8a", "-o", tmp_path)
    size = (tmp_path / "android-arm64-v8a/lib/libthimble.so").stat().st_size
    assert f"libthimble.so: {size} bytes" in (tmp_path / "android-arm64-v8a/size.txt").read_text()
    assert size <= limit
