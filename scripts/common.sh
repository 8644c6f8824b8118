# shellcheck shell=bash
# What the other scripts share. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cores=$(nproc)
# shellcheck disable=SC2034 # the installers read it
conda_folder=$(realpath -m "${SPARSEC_CONDA_DIR:-$root/.conda}")

# Open MPI refuses to run as root unless told twice, and containers often have no other user.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# fail MESSAGE [ADVICE]...
fail() {
  printf '%s\n' "error: $1" "${@:2}" >&2
  exit 1
}

# Where conda or mamba is a shell function, its hook exports the path of the program.
conda_manager() {
  local name
  for name in "${MAMBA_EXE:-}" micromamba mamba "${CONDA_EXE:-}" conda; do
    type -P "$name" && return
  done
}

# The version of g++ whose C++ library the compiler uses, or 0.
libstdcxx_release() {
  { "${CXX:-c++}" -dM -E -x c++ -include cstddef /dev/null 2>/dev/null || true; } |
    awk '$2 == "_GLIBCXX_RELEASE" { release = $3 } END { print release + 0 }'
}

tools=""           # what precedes the names cmake and ctest
library_options=() # the CMake options that say where the libraries are
python_options=()

# provide GROUP...: installs what is missing, and sets the three variables above. No environment is
# activated, so that the site's programs stay first on the path.
provide() {
  local option options
  [[ $root != *[\"\;\|\\]* ]] ||
    fail "CMake and Ninja cannot build in a path that has one of \" ; | \\" "Move or rename $root."
  options=$("$root/scripts/install-deps.sh" "$@")
  while IFS= read -r option; do
    case $option in
      -DSPARSEC_PYTHON=*)
        python_options=("$option")
        # Modules and pip fill these for another Python.
        unset PYTHONHOME PYTHONPATH
        export PYTHONNOUSERSITE=1
        ;;
      -DCMAKE_MAKE_PROGRAM=*)
        tools=$(dirname "${option#*=}")/
        library_options+=("$option")
        demote_cpath
        ;;
      -D*) library_options+=("$option") ;;
    esac
  done <<<"$options"
}

# The compiler searches CPATH before the folders that CMake names, and would pair a module's headers
# with the environment's libraries. It searches these two variables after them.
demote_cpath() {
  [[ -n ${CPATH:-} ]] || return 0
  export C_INCLUDE_PATH=$CPATH${C_INCLUDE_PATH:+:$C_INCLUDE_PATH}
  export CPLUS_INCLUDE_PATH=$CPATH${CPLUS_INCLUDE_PATH:+:$CPLUS_INCLUDE_PATH}
  unset CPATH
}

# chosen_options FOLDER: what the user may have set in its cache, as CMake options.
chosen_options() {
  sed -nE 's/^(SPARSEC_\w+:(BOOL|STRING)=|CMAKE_(BUILD_TYPE|(CXX|CUDA)_FLAGS):STRING=)./-D&/p' \
    "$1/CMakeCache.txt"
}

# build FOLDER TARGET [CMAKE_OPTION]...: all output goes to stderr.
build() {
  local folder=$1 target=$2 kept record=$1/libraries.txt
  shift 2
  if [[ ! -e $folder/CMakeCache.txt ]]; then
    set -- -G Ninja "$@"
  elif [[ $(cat "$record" 2>/dev/null) != "${library_options[*]}" ]]; then
    # CMake never looks again for a library that it has found.
    echo "The libraries have changed: configuring $folder afresh." >&2
    mapfile -t kept < <(chosen_options "$folder")
    set -- --fresh -G Ninja "${kept[@]}" "$@"
  fi
  if (($# > 0)) || [[ -n ${SPARSEC_CUDA_ARCH:-} || ! -e $folder/compile_commands.json ]]; then
    "${tools}cmake" -S "$root" -B "$folder" --log-level=NOTICE "${library_options[@]}" \
      "${python_options[@]}" "$@" >&2
    echo "${library_options[*]}" >"$record"
  fi
  "${tools}cmake" --build "$folder" --target "$target" \
    --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$((cores < 16 ? cores : 16))}" >&2
}
