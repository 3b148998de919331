# shellcheck shell=bash
# ./dev lint. Every check runs, even after one has failed.

# Arguments: a regular expression and a command. Runs the command on those of `files` that match, if any do.
check_files() {
  local matching
  mapfile -t matching < <(printf '%s\n' "${files[@]}" | grep -E "$1")
  ((${#matching[@]})) || return 0
  say "${*:2}"
  "${@:2}" "${matching[@]}" || failed=1
}

# build/release leaves the module out, since it needs Python's, NumPy's and nanobind's headers.
tidy_python_module() {
  need_packages python3-dev
  cmake --preset release -B build/python-lint -DTHIMBLE_BUILD_PYTHON=ON -DTHIMBLE_BUILD_TESTS=OFF \
    -DTHIMBLE_DEPENDENCY_DIR="$PWD/build/release/deps" -DPython_EXECUTABLE="$PWD/$bin/python" >/dev/null &&
    "$bin/python" tools/tidy.py build/python-lint "$@"
}

# Arguments: a folder, and files or folders relative to it; with none, the whole project.
lint() {
  need_packages clang-format-19 clang-tidy-19 git shellcheck
  need_venv lint
  configure release
  local path paths=() files=() failed=0 bin=build/venv/lint/bin
  for path in "${@:2}"; do paths+=("$(cd "$1" && realpath --canonicalize-existing "$path")"); done
  while IFS= read -rd '' path; do
    [[ ! -f $path ]] || files+=("$path")
  done < <(git ls-files -z --cached --others --exclude-standard -- "${paths[@]}")
  ((${#files[@]})) || fail "none of the project's files is among those named"

  check_files '\.(c|cc|h|hpp|java)$' clang-format-19 --dry-run --Werror
  check_files '^src/.*\.(c|cc|h|def)$' $bin/python tools/check_includes.py
  check_files '\.pyi?$' $bin/ruff format --check --quiet
  check_files '\.pyi?$' $bin/ruff check --quiet
  check_files '^(bench|bindings|examples|tools)/.*\.pyi?$' $bin/mypy
  check_files '\.sh$|^(dev|\.ci/run|tests/[a-z]+/run|bench/calls/[a-z]+|bindings/java/publish)$' shellcheck --external-sources
  check_files '\.(c|cc|h|hpp)$' $bin/python tools/tidy.py build/release
  check_files '^bindings/python/.*\.(cc|h)$' tidy_python_module
  return $failed
}
