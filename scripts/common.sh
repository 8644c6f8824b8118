# shellcheck shell=bash
# What the other scripts share. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cores=$(nproc)

# Open MPI refuses to run as root unless told twice, and containers often have no other user.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# build FOLDER TARGET [CMAKE_OPTION]...: all output goes to stderr.
build() {
  local folder=$1 target=$2
  shift 2
  if [[ ! -e $folder/CMakeCache.txt ]]; then
    set -- -G Ninja "$@"
  fi
  if (($# > 0)) || [[ -n ${SPARSEC_CUDA_ARCH:-} || ! -e $folder/compile_commands.json ]]; then
    cmake -S "$root" -B "$folder" --log-level=NOTICE "$@" >&2
  fi
  cmake --build "$folder" --target "$target" \
    --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$((cores < 16 ? cores : 16))}" >&2
}
