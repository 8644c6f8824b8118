#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Other arguments go to ctest.
#
#   scripts/test.sh              the Release build in build/, with CUDA if nvcc is found
#   scripts/test.sh --sanitize   a build without CUDA in build-sanitize/, under ASan and UBSan
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

folder=$root/build
options=(-DSPARSEC_TESTS=ON "-DSPARSEC_WERROR=${SPARSEC_WERROR:-OFF}")
if [[ ${1:-} == --sanitize ]]; then
  shift
  folder=$root/build-sanitize
  options+=(-DSPARSEC_CUDA=OFF -DSPARSEC_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug
    "-DCMAKE_CXX_FLAGS_DEBUG=-O1 -g1 -D_GLIBCXX_ASSERTIONS")
fi

[[ $root != *\[*\]* ]] || fail "CMake cannot list the tests in a path with [ ]" "Move or rename $root."
provide build test
build "$folder" all "${options[@]}"
"${tools}ctest" --test-dir "$folder" --output-on-failure \
  --parallel "${CTEST_PARALLEL_LEVEL:-$((cores < 8 ? cores : 8))}" "$@"
if [[ -z ${SPARSEC_TEST_DATA:-} ]]; then
  echo "The tests on published data were skipped: SPARSEC_TEST_DATA is not set."
fi
