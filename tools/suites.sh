# shellcheck shell=bash
# The test suites. Adding one is a function suite_NAME and its name in SUITES.

SUITES=(models frameworks delegate cross opencl python java dotnet gcc sanitize)
CHECK_MODELS=../shared/check-models
source tools/bindings.sh
source tools/opencl.sh

build_and_test() {
  build "$1"
  ctest --preset "$1" --parallel "$(nproc)"
}

suite_default() { build_and_test release; }

suite_models() {
  [[ -f $CHECK_MODELS ]] || fail "the models suite needs the model cases and their checker, $CHECK_MODELS"
  build release thimble-cli
  need_venv bench
  local way failed=0
  for way in "--args=--backend cpu" "--args=--backend reference" --compiled; do
    say "Model cases with ${way#--args=}"
    build/venv/bench/bin/python $CHECK_MODELS --thimble "$THIMBLE" "$way" || failed=1
  done
  return $failed
}

suite_frameworks() {
  build release thimble-cli thimble-shared
  need_venv tensorflow
  need_venv pytorch
  local -x THIMBLE=$PWD/$THIMBLE HF_HUB_DISABLE_TELEMETRY=1 ORT_DISABLE_TELEMETRY=1 OMP_NUM_THREADS=1
  local failed=0
  build/venv/pytorch/bin/pytest tests/frameworks/torch >build/pytorch-tests.log 2>&1 &
  build/venv/tensorflow/bin/pytest tests/frameworks/{tensorflow,tflite} || failed=1
  build/venv/pytorch/bin/pytest tests/frameworks/onnx || failed=1
  test_pytorch_mobile || failed=1
  wait $! || failed=1
  cat build/pytorch-tests.log
  return $failed
}

# Newer builds of PyTorch cannot write the files of optimize_for_mobile.
test_pytorch_mobile() {
  local prefix=$PWD/build/venv/pytorch-mobile
  if ! command -v micromamba >/dev/null; then
    say "There is no micromamba to install PyTorch 2.10 with, so optimize_for_mobile is not tested"
    return
  fi
  [[ -x $prefix/bin/pytest ]] ||
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
      python=3.11 pytorch-cpu=2.10 'torchvision=*=cpu*' numpy pytest
  "$prefix/bin/pytest" tests/frameworks/torch/test_script_files.py
}

# The TFLite importer's tests of each operator run again, with the delegate in place of the command. Those that
# are left out need the command, or TensorFlow's lists.
suite_delegate() {
  build release
  need_venv tensorflow
  THIMBLE=$PWD/$THIMBLE OMP_NUM_THREADS=1 build/venv/tensorflow/bin/pytest --through-delegate \
    tests/frameworks/{delegate,tflite} -k 'not (test_each_node or test_flex or test_tflite_metadata)'
}

suite_cross() {
  local packages
  read -ra packages < <(sed 's/#.*//' tests/cross/packages.txt | xargs)
  need_packages "${packages[@]}"
  build release thimble-cli
  THIMBLE=$PWD/$THIMBLE tests/cross/run
}

suite_gcc() {
  need_packages g++-12
  build_and_test gcc-quick
}

suite_sanitize() {
  need_packages libclang-rt-19-dev
  # A test may ask for more memory than there is, and expects an error.
  ASAN_OPTIONS=allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1 build_and_test sanitize
  build tsan
  build/tsan/bin/thimble-thread-tests
}

suite_all() { run_each test "${SUITES[@]/#/test }"; }

# Runs ./dev with each argument's words, goes on after a failure, and ends with how each went.
run_each() {
  local job words start report=() failed=0
  for job in "$@"; do
    read -ra words <<<"$job"
    say "./dev $job"
    start=$SECONDS
    if ./dev "${words[@]}"; then report+=(ok); else report+=(FAILED) failed=1; fi
    report+=("$job" $((SECONDS - start)))
  done
  printf '%-6s ./dev %-16s %4d s\n' "${report[@]}"
  return $failed
}

run_suite() {
  if ! declare -F "suite_$1" >/dev/null; then
    echo "dev: there is no suite \"$1\"; there are: ${SUITES[*]} all" >&2
    exit 2
  fi
  "suite_$1"
}
