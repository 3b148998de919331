# shellcheck shell=bash
# Installing what the Python, Java, .NET and Swift packages need, and their suites.

export THIMBLE_DOTNET_DIR=$PWD/build/dotnet

need_java() {
  command -v javac >/dev/null || need_packages default-jdk-headless
  command -v mvn >/dev/null || need_packages maven
}

# Arguments: a folder, and then an AAR relative to it, if there is one, and any flags for Maven.
publish_to_maven() {
  need_java
  need_packages libc++-19-dev
  build release thimble-cli thimble-jni
  (cd "$1" && "$OLDPWD/bindings/java/publish" "$OLDPWD/build/release" "${@:2}")
}

# Puts the SDK on the PATH, with all that would call out switched off.
need_dotnet() {
  local prefix=$THIMBLE_DOTNET_DIR/sdk
  export DOTNET_ROOT=$prefix/lib/dotnet DOTNET_CLI_HOME=$THIMBLE_DOTNET_DIR/home DOTNET_NOLOGO=1 DOTNET_LTTNG=0 \
    DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK=1 \
    DOTNET_GENERATE_ASPNET_CERTIFICATE=0 NUGET_CERT_REVOCATION_MODE=offline
  PATH=$DOTNET_ROOT:$PATH
  [[ ! -x $DOTNET_ROOT/dotnet ]] || return 0
  command -v micromamba >/dev/null || fail "the .NET SDK comes from conda-forge, which needs micromamba on the PATH"
  say "Installing the .NET SDK into $prefix"
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge dotnet-sdk=10
}

# .NET for 64-bit Windows, and Mono for 32-bit Linux.
need_other_dotnets() {
  local windows=$THIMBLE_DOTNET_DIR/windows mono=$THIMBLE_DOTNET_DIR/mono
  need_wine
  need_packages g++-mingw-w64-{i686,x86-64}-posix libstdc++-12-dev-i386-cross
  [[ -f $windows/dotnet/dotnet.exe ]] ||
    micromamba create --yes --quiet --no-deps --platform win-64 --prefix "$windows" --channel conda-forge \
      dotnet-runtime=10
  [[ ! -x $mono/usr/bin/mono-sgen ]] || return 0
  # Installed, it would replace any 64-bit Mono. Only mono-devel has netstandard.dll.
  say "Unpacking Debian's Mono for i386 into $mono"
  mkdir -p "$mono"
  (
    cd "$mono" || exit
    apt-get download -qq mono-devel libmono-{corlib4.5-dll,system4.0-cil,system-core4.0-cil} \
      mono-runtime-{common,sgen}:i386
    for package in *.deb; do dpkg-deb --extract "$package" .; done
  )
}

# Arguments: which of tests/bindings/test_*.py to run, and targets to build besides the command and the models.
test_binding() {
  need_packages libc++-19-dev python3-pytest
  build release thimble-cli thimble-binding-models "${@:2}"
  THIMBLE=$PWD/$THIMBLE /usr/bin/python3 -m pytest -p no:cacheprovider -o pythonpath=tests/cross -rsP \
    "tests/bindings/test_$1.py"
}

suite_python() {
  need_packages git python3-dev python3-venv
  need_pocl
  test_binding python
}

suite_java() {
  need_java
  need_pocl
  test_binding java thimble-jni thimble-cross-models
}

# Not among SUITES: it adds one test, and a JDK of 300 MB.
suite_java_windows() {
  local prefix=$PWD/build/java-windows
  local -x THIMBLE_WINDOWS_JDK=$prefix/Library/lib/jvm
  need_wine
  [[ -d $THIMBLE_WINDOWS_JDK ]] ||
    micromamba create --yes --quiet --no-deps --platform win-64 --prefix "$prefix" --channel conda-forge openjdk=17
  suite_java
}

suite_dotnet() {
  need_dotnet
  [[ $(uname -m) != x86_64 ]] || need_other_dotnets
  need_pocl
  test_binding dotnet thimble-shared
}

# Not among SUITES: Debian 12 has no Swift.
suite_swift() {
  command -v swiftc >/dev/null || fail "the swift suite needs swiftc on the PATH. Debian 13 has it in swiftlang"
  test_binding swift
}
