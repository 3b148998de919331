"""The jars and the AAR, published to a local repository and used from a new Maven project."""

import io
import os
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from tailoring import ANDROID, BUILD, ROOT, c_abi, check_android_library, run, symbols, wine

CONSUMER = Path(__file__).parent / "java"
DIGITS = ROOT / "examples/digits/digits.tflite"
# Not the user's own, where an AAR that they tailored may be.
REPOSITORY = BUILD / "java/repository"
MAVEN_FLAGS = [f"-Dmaven.repo.local={REPOSITORY}"]
# DJL would otherwise ask the cloud's metadata address where it runs.
os.environ |= {"DJL_OFFLINE": "true", "OPT_OUT_TRACKING": "true", "LC_ALL": "C.UTF-8"}
os.environ["MAVEN_OPTS"] = f"-XX:TieredStopAtLevel=1 {os.environ.get('MAVEN_OPTS', '')}"


def tailor(*arguments, **options):
    return run(BUILD / "bin/thimble", "tailor", *arguments, **options)


def checked(done):
    """-Xcheck:jni only prints some of what it finds."""
    assert not re.search("in native method|JNI local refs|VM warning", done.stdout + done.stderr), done
    return done.stdout


def maven_test(project, *flags):
    shutil.rmtree(project / "target/surefire-reports", ignore_errors=True)
    output = checked(run("mvn", "--batch-mode", "--no-transfer-progress", *MAVEN_FLAGS, *flags, "test", cwd=project))
    assert not [path.read_text() for path in project.glob("target/surefire-reports/*.dump*")]
    print(re.findall(r"Tests run: [1-9].*", output)[-1])


def java(project, *arguments, **options):
    return run("java", "-Xcheck:jni", "-XX:TieredStopAtLevel=1", *arguments, cwd=project, timeout=300, **options)


def class_path(*entries):
    return ["-cp", os.pathsep.join(map(str, entries))]


def as_class(name, code):
    imports = "".join(re.findall(r"^import .*\n", code, re.MULTILINE))
    body = code.replace(imports, "")
    return f"{imports}public class {name} {{ public static void main(String[] a) throws Exception {{\n{body}}}}}\n"


@pytest.fixture(scope="module")
def android(tmp_path_factory):
    out = tmp_path_factory.mktemp("android") / "模型 é's $out"
    done = tailor(DIGITS, "--target", "android", "-o", out)
    assert f"thimble.aar, for {', '.join(ANDROID)}" in done.stdout
    shutil.unpack_archive(out / "thimble.aar", out / "unpacked", "zip")
    return out


@pytest.fixture(scope="module")
def project(tmp_path_factory, android, models, plugins, example):
    shutil.rmtree(REPOSITORY / "dev/thimble", ignore_errors=True)
    run(ROOT / "bindings/java/publish", BUILD, android / "thimble.aar", *MAVEN_FLAGS)
    project = shutil.copytree(CONSUMER, tmp_path_factory.mktemp("java") / "project")
    shutil.copytree(models, project / "models")
    sources = shutil.copytree(ROOT / "examples/android/src/main/java", project / "src/main/java")
    (sources / "Example.java").write_text(as_class("Example", example("java.md", "java")))
    classifying = re.search(r"```java\n([^`]*Criteria[^`]*)```", (ROOT / "docs/djl.md").read_text())[1]
    (sources / "Classify.java").write_text(as_class("Classify", classifying))
    shutil.copy(DIGITS, project)
    shutil.copy(ROOT / "examples/digits/seven.png", project / "picture.png")
    shutil.copy(CONSUMER / "src/test/resources/classifier.pt", project)
    (project / "synset.txt").write_text("a\nb\nc\nd\ne\n")
    shutil.copy(android / "models/digits.thimble", project / "models")
    maven_test(project, f"-Dplugins={plugins()}")
    return project


@pytest.fixture(scope="module")
def for_djl(tmp_path_factory):
    out = tmp_path_factory.mktemp("djl")
    sources = [CONSUMER / f"src/test/resources/{name}.pt" for name in ("classifier", "stylist")]
    tailor(*sources, "--djl", "--target", "host", "-o", out)
    return out


def published(artifact, extension):
    (path,) = REPOSITORY.glob(f"dev/thimble/{artifact}/*/*.{extension}")
    return path


def test_the_example_runs_on_the_published_jar(project):
    assert checked(java(project, *class_path("target/classes", published("thimble", "jar")), "Example")) == "true\n"


def test_djl_runs_on_a_library_tailored_for_it(project, for_djl):
    flags = [f"-Dthimble.library={for_djl}/host/lib/libthimble.so", f"-Dmodels={for_djl}/models", "-Dpredictions=1000"]
    maven_test(project, "-Dtest=DjlAnswersTest,DjlEngineTest", *flags)


def test_djl_says_what_a_library_without_its_operators_needs(project, tmp_path):
    tailor(CONSUMER / "src/test/resources/classifier.pt", "--jni", "-o", tmp_path)
    shutil.copy(tmp_path / "models/classifier.thimble", tmp_path / "classifier.pt")
    for name in ("picture.png", "synset.txt"):
        shutil.copy(project / name, tmp_path)
    report = (project / "target/surefire-reports").glob("TEST-*DjlEngineTest.xml")
    jars = re.search(r'"surefire.test.class.path" value="(.*?)"', next(report).read_text())[1]
    assert '"className"' in checked(java(project, "-cp", jars, "Classify"))
    library = f"-Dthimble.library={tmp_path}/host/lib/libthimble.so"
    assert "again with --djl" in java(tmp_path, library, "-cp", jars, "Classify", status=1).stderr


def test_the_aars_classes_load_a_library_as_android_does(project, android, tmp_path):
    tailor(DIGITS, "--jni", "--embed", "-o", tmp_path)
    paths = class_path(project / "target/classes", project / "target/test-classes", android / "unpacked/classes.jar")
    assert checked(java(project, f"-Djava.library.path={tmp_path}/host/lib", *paths, "consumer.App")) == "1\n"

    tailor(DIGITS, "-o", tmp_path)
    failed = java(project, f"-Djava.library.path={tmp_path}/host/lib", *paths, "consumer.App", status=1)
    assert "`thimble tailor --jni`" in failed.stderr


def test_the_aar_is_whole_and_is_published(project, android):
    with zipfile.ZipFile(published("thimble-android", "aar")) as aar:
        libraries = {f"jni/{abi}/libthimble.so" for abi in ANDROID}
        assert set(aar.namelist()) == {"AndroidManifest.xml", "R.txt", "classes.jar", "proguard.txt"} | libraries
        assert all(aar.read(name) == (android / "unpacked" / name).read_bytes() for name in aar.namelist())
        with zipfile.ZipFile(io.BytesIO(aar.read("classes.jar"))) as classes:
            in_aar = set(classes.namelist())
    with zipfile.ZipFile(published("thimble", "jar")) as jar:
        assert in_aar >= {name for name in jar.namelist() if name.endswith(".class") and "package-info" not in name}


def test_the_aars_libraries_export_its_native_methods_and_suit_android(android):
    classes = android / "unpacked/classes.jar"
    with zipfile.ZipFile(classes) as jar:
        names = [name.removesuffix(".class") for name in jar.namelist()]
    listing = run("javap", "-private", "-cp", classes, *names).stdout
    natives = {
        f"Java_{owner.replace('.', '_')}_{method}"
        for owner, body in re.findall(r"class ([\w.$]+).*?{(.*?)^}", listing, re.DOTALL | re.MULTILINE)
        for method in re.findall(r" native .* (\w+)\(", body)
    }
    assert natives
    for abi in ANDROID:
        check_android_library(android / f"unpacked/jni/{abi}/libthimble.so", abi, c_abi(android) | natives)
    assert symbols(BUILD / "lib/libthimble_jni.so", "--dynamic", "--defined-only") == natives


def test_mobilenet_keeps_to_its_size_with_the_jni_inside(tmp_path):
    run(BUILD / "bin/thimble-cross-models", cwd=tmp_path)
    tailor("mobilenet_float.thimble", "--jni", "--target", "android-arm64-v8a", "-o", "out", cwd=tmp_path)
    with zipfile.ZipFile(tmp_path / "out/thimble.aar") as aar:
        library = aar.read("jni/arm64-v8a/libthimble.so")
    assert library == (tmp_path / "out/android-arm64-v8a/lib/libthimble.so").read_bytes()
    assert len(library) <= 120_000


def test_without_a_jdk_the_libraries_are_still_written(tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/javac").write_text("#!/bin/sh\necho Unable to locate a Java Runtime\nexit 1\n")
    (tmp_path / "bin/javac").chmod(0o755)
    done = tailor(DIGITS, "--target", "android-x86", "-o", tmp_path / "out", env={"JAVA_HOME": tmp_path})
    assert "thimble.aar is not written" in done.stderr and "Unable to locate" in done.stderr
    assert (tmp_path / "out/android-x86/lib/libthimble.so").exists()
    assert not list(tmp_path.glob("out/**/*aar*"))


@pytest.mark.skipif("THIMBLE_WINDOWS_JDK" not in os.environ, reason="`./dev test java_windows` runs this")
def test_windows_opens_a_model_and_a_library_by_paths_that_its_code_page_cannot_spell(project, tmp_path):
    tailor(DIGITS, "--jni", "--embed", "--target", "windows-x64", "-o", tmp_path)
    paths = ";".join(map(str, ["target/classes", "target/test-classes", published("thimble", "jar")]))
    program = Path(os.environ["THIMBLE_WINDOWS_JDK"]) / "bin/java.exe"
    arguments = ["-Xcheck:jni", "-cp", paths, "consumer.App", tmp_path / "windows-x64/lib/thimble.dll"]
    assert checked(run(*wine(), program, *arguments, cwd=project, timeout=300)) == "1\n"
