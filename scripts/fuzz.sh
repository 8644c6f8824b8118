#!/usr/bin/env bash
# Installs what is missing, builds the fuzzer in build-fuzz/, and runs it under ASan and UBSan on
# each named target, or on all. See docs/fuzzing.md.
#
#   scripts/fuzz.sh [TARGET]...
#   scripts/fuzz.sh --replay TARGET FILE...
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

folder=$root/build-fuzz
inputs=$root/tests/fuzz/inputs
seconds=${SPARSEC_FUZZ_SECONDS:-600}
known=("$inputs"/*)
known=("${known[@]##*/}")

replayed=()
if [[ ${1:-} == --replay ]] && (($# > 2)); then
  replayed=("${@:3}")
  set -- "$2"
fi
(($# > 0)) || set -- "${known[@]}"
for target in "$@"; do
  [[ " ${known[*]} " == *" $target "* ]] && continue
  echo "usage: $0 [TARGET]... or $0 --replay TARGET FILE...; the targets are ${known[*]}" >&2
  exit 2
done

"$root/scripts/install-deps.sh" build fuzz
build "$folder" sparsec_fuzz -DSPARSEC_FUZZ=ON -DSPARSEC_CUDA=OFF -DSPARSEC_OPENCL=OFF \
  -DCMAKE_BUILD_TYPE=None -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19

# In memory, the writers' syncs cost nothing.
scratch=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Open MPI leaks, and must leave signals to the sanitizers and start no daemon.
export ASAN_OPTIONS=detect_leaks=0:quarantine_size_mb=32:malloc_context_size=4
export UBSAN_OPTIONS=print_stacktrace=1
export OMPI_MCA_opal_signal='' OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self
export HWLOC_COMPONENTS=-opencl,-gl

# fuzz TARGET [ARGUMENT]...
fuzz() {
  SPARSEC_FUZZ_TARGET=$1 SPARSEC_FUZZ_FOLDER=$(mktemp -d -p "$scratch") TMPDIR=$scratch \
    "$folder/tests/fuzz/sparsec_fuzz" -timeout=10 -malloc_limit_mb=256 "${@:2}"
}

if ((${#replayed[@]} > 0)); then
  fuzz "$1" "${replayed[@]}"
  exit
fi

# The words that the readers know are the short strings in their sources.
{
  grep -rhoE '"[A-Za-z%#/][A-Za-z0-9%/_:.-]{0,40}"' "$root"/lib/{io,sparse/files,nbody/files} \
    "$root/lib/driver/config" | grep -v '\.hpp"' | sort -u
  printf '"%s"\n' '\x0a====\x0a' 0 -1 nan inf 1e308 1e-320 2147483648 4294967296 \
    99999999999999 9223372036854775807
} >"$scratch/words"

status=0
for target in "$@"; do
  work=$folder/runs/$target
  mkdir -p "$work/corpus"
  published=()
  if [[ -n ${SPARSEC_TEST_DATA:-} && -d $SPARSEC_TEST_DATA/formats && $target == market ]]; then
    published=("$SPARSEC_TEST_DATA/formats")
  fi
  if fuzz "$target" -max_total_time="$seconds" -max_len=4096 -len_control=20 -dict="$scratch/words" \
    -print_final_stats=1 -artifact_prefix="$work/" "$work/corpus" "$inputs/$target" \
    "${published[@]}" >"$work/log" 2>&1; then
    echo "$target: clean; $(grep -E '^#[0-9]+\s+DONE' "$work/log")"
  else
    status=1
    echo "$target: FAILED; see $work/log"
    grep -aE '^finding: |^SUMMARY: |runtime error: |Test unit written' "$work/log" || true
  fi
done
exit "$status"
