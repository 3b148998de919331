# shellcheck shell=bash
# The opencl suite, on PoCL and Oclgrind: drivers that run on the CPU.

need_pocl() { need_packages ocl-icd-libopencl1 pocl-opencl-icd; }

suite_opencl() {
  need_pocl
  need_packages oclgrind
  need_venv pytorch
  build release thimble-cli thimble-conformance thimble-opencl-tests
  test_opencl "$PWD/build/release" build/venv/pytorch/bin
}

# Arguments: the build folder, and that of Python's programs.
test_opencl() {
  local bin=$1/bin scratch=$1/opencl-tests failed=0
  rm -rf "$scratch"
  mkdir -p "$scratch"
  # Unless told not to, PoCL compiles each kernel again for each work-group size.
  local -x POCL_WORK_GROUP_SPECIALIZATION=0 POCL_CACHE_DIR=$scratch/pocl THIMBLE_CACHE_DIR=$scratch \
    THIMBLE=$bin/thimble OMP_NUM_THREADS=1 HF_HUB_OFFLINE=1
  test_opencl_models "$2" >"$scratch/models.log" 2>&1 &
  local tiles
  for tiles in cpu gpu; do
    say "Kernels with the tiles for a $tiles"
    THIMBLE_OPENCL_TILES=$tiles "$bin/thimble-conformance" --backend opencl || failed=1
    THIMBLE_OPENCL_TILES=$tiles "$bin/thimble-opencl-tests" || failed=1
  done
  say "Kernels with fp16"
  THIMBLE_OPENCL_TILES=gpu "$bin/thimble-conformance" --backend opencl --fp16 --models 20 || failed=1
  test_under_oclgrind "$bin" "$scratch/oclgrind.log" || failed=1
  wait $! || failed=1
  cat "$scratch/models.log"
  return $failed
}

test_opencl_models() {
  local failed=0 check=("$1/python" "$CHECK_MODELS" --thimble "$THIMBLE")
  "$1/pytest" -p no:cacheprovider tests/opencl || failed=1
  [[ -f $CHECK_MODELS ]] || fail "the opencl suite needs the model cases and their checker, $CHECK_MODELS"
  say "Model cases with --backend opencl,cpu"
  "${check[@]}" --args '--backend opencl,cpu' || failed=1
  say "Those that must run wholly on opencl"
  "${check[@]}" --args '--backend opencl' 'tflite/mobilenet_v2_*' 'tflite/deeplabv3_*' || failed=1
  say "Tuned"
  THIMBLE_CACHE_DIR=$THIMBLE_CACHE_DIR/tuned "${check[@]}" --args '--backend opencl --tuning 1' 'tflite/selfie_*' ||
    failed=1
  return $failed
}

# Arguments: the folder of programs, and a file for Oclgrind's findings, which do not change the exit status.
test_under_oclgrind() {
  say "Kernels under Oclgrind"
  # It interprets each work item, so the largest models are left out.
  local cases='dense*,grouped*,depthwise*,transpos*,fully*,products*,attention,norms,masks*,pooling,red*,resiz*,*ary*,soft*'
  # A driver that is loaded by its name would bypass the oclgrind command's preloading.
  local -x THIMBLE_OPENCL_LIBRARY=/usr/lib/oclgrind/liboclgrind-rt.so OCLGRIND_DATA_RACES=1 OCLGRIND_CHECK_API=1
  {
    "$1/thimble-conformance" --backend opencl --models 2 --cases "$cases" &&
      "$1/thimble-opencl-tests" --test-case='*moving*,*index*,halves*'
  } 2>"$2" && [[ ! -s $2 ]] && return
  cat "$2"
  return 1
}
