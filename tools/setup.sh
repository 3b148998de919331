# shellcheck shell=bash
# Installing what a job needs, and building.

BUILD_PACKAGES=(ca-certificates ccache clang-19 cmake lld-19 llvm-19 make ninja-build pkgconf doctest-dev libcli11-dev
  libflatbuffers-dev libprotozero-dev libstb-dev nlohmann-json3-dev opencl-c-headers)
export THIMBLE=build/release/bin/thimble

say() { printf '==> %s\n' "$*"; }

fail() {
  printf 'dev: %s\n' "$*" >&2
  exit 1
}

# Installs those of the named Debian packages that are missing.
need_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian, so nothing is installed. The job needs what these Debian packages hold: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "there is no sudo here. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing Debian packages: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" \
    >/dev/null
}

# For x86-64 hosts.
need_wine() {
  if command -v dpkg >/dev/null && ! dpkg --print-foreign-architectures | grep -qx i386; then
    say "Adding Debian's i386 architecture, for 32-bit wine"
    if ((EUID == 0)); then dpkg --add-architecture i386; else sudo dpkg --add-architecture i386; fi
  fi
  need_packages wine wine64 wine32:i386
}

# Makes build/venv/$1 hold what tools/requirements/$1.txt lists.
need_venv() {
  local venv=build/venv/$1 wanted
  wanted=$(pwd && cat "tools/requirements/$1.txt" tools/requirements/bench.txt)
  [[ -x $venv/bin/python && $(cat "$venv/installed" 2>/dev/null) == "$wanted" ]] && return
  need_packages python3 python3-venv
  say "Installing the Python packages of tools/requirements/$1.txt into $venv"
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --no-compile --requirement "tools/requirements/$1.txt"
  printf '%s\n' "$wanted" >"$venv/installed"
}

configure() {
  need_packages "${BUILD_PACKAGES[@]}"
  cmake --preset "$1" |
    sed -nE 's/^-- ((Fetching|Passing over) .*)/==> \1/p'
}

# Arguments: a preset, and any targets to build instead of all.
build() {
  local targets=("${@:2}")
  configure "$1"
  say "Building in build/$1"
  cmake --build --preset "$1" --parallel "$(nproc)" ${targets:+--target "${targets[@]}"}
}
