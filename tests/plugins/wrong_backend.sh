#!/usr/bin/env bash
# The conformance program, $1, passes a right plug-in from the folder $2, and fails those that are not.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
program=$1
fixtures=$2

# Arguments: a fixture, the cases, the exit status, and words of the report.
expect() {
  local status=0
  cp "$fixtures/$1.so" "$scratch/Test_First_backend.so"
  "$program" --backend First --backend-path "$scratch" --cases "$2" >"$scratch/log" 2>&1 || status=$?
  if [[ $status != "$3" ]] || ! grep -q "$4" "$scratch/log"; then
    echo "$1 ended with $status:"
    cat "$scratch/log"
    exit 1
  fi
}

# The fixtures take only negation.
expect first 'unary*' 0 'passed  unary functions: took [1-9]'
expect wrong 'unary*' 1 'FAILED  unary functions'
expect first softmax 1 'took no node'
expect no_device softmax 1 'backend First: unplugged'
