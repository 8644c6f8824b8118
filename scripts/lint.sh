#!/usr/bin/env bash
# Checks the format of all code, and runs clang-tidy, ruff, mypy and shellcheck.
# If .cpp files are named, from the top folder, clang-tidy sees only those.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
cd "$root"

scripts/install-deps.sh build test lint
cache=${XDG_CACHE_HOME:-$HOME/.cache}/sparsec
tools=$cache/python-tools
if [[ ! -x $tools/bin/ruff || ! -x $tools/bin/mypy ]]; then
  echo "Installing ruff and mypy into $tools" >&2
  python3 -m venv "$tools"
  "$tools/bin/pip" install --quiet 'ruff==0.17.*' 'mypy==2.*'
fi

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

files '*.cpp' '*.hpp' '*.cu' '*.cuh' '*.cl' | xargs -0 clang-format-19 --dry-run --Werror
files '*.sh' '*.sbatch' .ci/run | xargs -0 shellcheck --external-sources
"$tools/bin/ruff" check --quiet
"$tools/bin/ruff" format --check --quiet
files '*.py' ':!tests/e2e' ':!tests/cluster' | xargs -0 "$tools/bin/mypy" --no-error-summary

# Of two types with one name, the linker keeps one's members for both, and says nothing.
twins=$(files 'lib/*.hpp' 'app/*.hpp' | xargs -0 grep -lZx 'namespace sparsec {' |
  xargs -0 grep -hoP '^(struct|class) \K\w+(?=( final)? [{:])' | sort | uniq -d)
[[ -z $twins ]] || fail "two headers define $twins" "Rename one."

# Version 22 leaves the system's headers out of its search, which makes it about three times as fast.
clang_tidy=$(command -v clang-tidy-22 || command -v clang-tidy-19)

# clang-tidy is slow, so a file is passed over if it was clean with the same contents and headers.
tidy() {
  local stamp
  stamp=$cache/tidy/$({
    "$clang_tidy" --version
    cat .clang-tidy tests/.clang-tidy
    c++ -std=c++20 -MM -MG -Iinclude -Ilib -I. "$1" | grep -oE '[^ ]+\.[ch]pp' | xargs cat 2>/dev/null
  } | sha256sum | cut -c1-40)
  [[ -e $stamp ]] && return
  # Only one version's omp.h can be installed at a time.
  "$clang_tidy" -p build-lint --quiet --extra-arg=-idirafter/usr/lib/llvm-19/lib/clang/19/include \
    "$1" 2> >(grep -v 'warnings\? generated' >&2) && touch "$stamp"
}
export -f tidy
export cache clang_tidy
mkdir -p "$cache/tidy"
# A folder of its own, in which each source stands alone and so must include what it needs.
cmake -S . -B build-lint -G Ninja --log-level=WARNING -DSPARSEC_TESTS=ON -DSPARSEC_UNITY=OFF \
  >/dev/null
skipped=()
if ! grep -q cuda_device.cpp build-lint/compile_commands.json; then
  skipped=(':!lib/runtime/cuda_*' ':!*cusparse*')
fi
grep -q starpu_bench.cpp build-lint/compile_commands.json || skipped+=(':!*starpu*')
grep -q runtime/opencl/ build-lint/compile_commands.json || skipped+=(':!*opencl/*' ':!*opencl_driver*')
# Beside an exclusion, git lists nothing for names that share a folder.
(($# == 0)) || skipped=()
# shellcheck disable=SC2016 # the inner shell expands $1
files "${@:-*.cpp}" "${skipped[@]}" | xargs -0 -n 1 -P "$cores" bash -c 'tidy "$1"' tidy
echo "lint: clean"
