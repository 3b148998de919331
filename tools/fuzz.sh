# shellcheck shell=bash
# ./dev fuzz.

FUZZ_READERS=(tflite tensorflow savedmodel onnx torchscript pt2 thimble npy)

# Fills $THIMBLE_CORPUS with the models that the framework tests make, and with those compiled.
make_corpus() {
  build release thimble-cli thimble-shared
  need_venv tensorflow
  need_venv pytorch
  local -x THIMBLE=$PWD/$THIMBLE PYTHONPATH=tests/fuzz HF_HUB_DISABLE_TELEMETRY=1 ORT_DISABLE_TELEMETRY=1
  say "Making seeds in $THIMBLE_CORPUS"
  build/venv/tensorflow/bin/pytest -p keep_seeds tests/frameworks/{tensorflow,tflite} -k 'not keras_applications'
  # Those left out run other people's models.
  build/venv/pytorch/bin/pytest -p keep_seeds tests/frameworks/{onnx,torch} -k 'not (onnx_nodes or test_models)'
  mkdir -p "$THIMBLE_CORPUS/thimble"
  local model
  for model in "$THIMBLE_CORPUS"/{tflite,tensorflow,onnx,torchscript,pt2}/*; do
    "$THIMBLE" compile "$model" -o "$THIMBLE_CORPUS/thimble/${model##*/}" &>/dev/null || true
  done
}

# Arguments: the seconds for each reader, and any readers to fuzz instead of all.
fuzz() {
  [[ $1 =~ ^[1-9][0-9]*$ ]] || fail "fuzz takes a number of seconds, and then any of: ${FUZZ_READERS[*]}"
  local -x THIMBLE_CORPUS=${THIMBLE_CORPUS:-$PWD/build/fuzz/corpus}
  local -x ASAN_OPTIONS=allocator_may_return_null=1:malloc_context_size=0:detect_stack_use_after_return=0
  ASAN_OPTIONS+=:quarantine_size_mb=32
  local -x UBSAN_OPTIONS=print_stacktrace=1
  local reader readers=("${@:2}") failed=0
  ((${#readers[@]})) || readers=("${FUZZ_READERS[@]}")
  for reader in "${readers[@]}"; do
    [[ -d tests/fuzz/seeds/$reader ]] || fail "there is no reader \"$reader\"; there are: ${FUZZ_READERS[*]}"
  done
  need_packages libclang-rt-19-dev
  build fuzz
  [[ -d $THIMBLE_CORPUS/thimble ]] || make_corpus
  for reader in "${readers[@]}"; do
    say "Fuzzing $reader, with the log in build/fuzz/$reader.log"
    mkdir -p "$THIMBLE_CORPUS/$reader"
    build/fuzz/bin/thimble-fuzz --reader="$reader" -max_total_time="$1" -timeout=20 -malloc_limit_mb=512 \
      -print_funcs=0 -artifact_prefix="build/fuzz/$reader-" \
      "$THIMBLE_CORPUS/$reader" "tests/fuzz/seeds/$reader" 2>"build/fuzz/$reader.log" || failed=1
    grep -E '^(Done|SUMMARY)|Test unit written' "build/fuzz/$reader.log" || true
  done
  return $failed
}
