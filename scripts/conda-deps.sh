#!/usr/bin/env bash
# Makes the named environments from environment.yml, and prints the CMake options that select them,
# one a line.
#
#   tools       CMake and Ninja; apart, since their curl and OpenSSL would hide the site's
#   libraries   the C++ libraries, less an HDF5 or hwloc that the site has
#   python      what the tests need; apart, since h5py brings an HDF5 that would hide the site's
#
# An environment is named for its contents and never changed, since jobs may be running from it.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

tool_packages='cmake|ninja'
python_packages='python|pytest|h5py|scipy|matplotlib-base'

# packages [-v] NAMES: the entries of environment.yml that have (or lack) one of the names in a|b|c.
packages() {
  sed -n '/^dependencies:/,$ s/^ *- *//p' "$root/environment.yml" |
    grep -E "${@:1:$#-1}" "^(${!#})([<>=]|$)"
}

# site_prefixes PROGRAM...: the folders that hold these programs, and those that modules announce.
site_prefixes() {
  local folder folders program
  for program in "$@"; do
    folder=$(type -P "$program") && realpath "${folder%/*}/.."
  done
  tr : '\n' <<<"${CMAKE_PREFIX_PATH:-}"
  IFS=: read -ra folders <<<"${CPATH:-}:${CPLUS_INCLUDE_PATH:-}"
  printf '%s\n' "${folders[@]%/include}"
}

# first_with PROBE: the first prefix on stdin that passes. A conda environment is not the site's,
# and its other libraries would mix with ours.
first_with() {
  local prefix
  while IFS= read -r prefix; do
    if [[ -n $prefix && ! -d $prefix/conda-meta ]] && "$1" "$prefix"; then
      echo "$prefix"
      return
    fi
  done
}

# macro NAME HEADER: the number that it is defined as, or 0.
macro() { awk -v name="$1" '$1 == "#define" && $2 == name { n = $3 } END { print n ? n : 0 }' "$2"; }

holds_hdf5() {
  local header part version
  for header in "$1"/include/{.,hdf5/*}/H5public.h; do
    [[ -e $header ]] || continue
    version=0
    for part in MAJOR MINOR RELEASE; do
      version=$((version * 100 + $(macro "H5_VERS_$part" "$header")))
    done
    ((version >= 11007)) && return 0
  done
  return 1
}

holds_hwloc() {
  [[ -e $1/include/hwloc.h ]] && (($(macro HWLOC_API_VERSION "$1/include/hwloc.h") >= 0x20100))
}

# Conda writes the prefix into Python's record of its build, and an apostrophe ends a string there.
escape_apostrophes() {
  local file text escaped=${1//"'"/"\\'"}
  [[ $1 != "$escaped" ]] || return 0
  for file in "$1"/lib/python3*/_sysconfigdata*.py; do
    [[ -e $file ]] || continue
    text=$(<"$file")
    printf '%s\n' "${text//"$1"/"$escaped"}" >"$file"
  done
}

# environment NAME PACKAGE...: makes it unless it is complete, and sets `prefix` to its folder.
environment() {
  local manager options=(--yes --override-channels --channel conda-forge)
  # The path counts too, because an environment does not survive a move.
  prefix=$conda_folder/$1-$(printf '%s\n' "$conda_folder" "$@" | sha256sum | cut -c1-8)
  shift
  [[ ! -e $prefix/complete ]] || return 0

  [[ $prefix != *[,:\"\;\|\\]* ]] ||
    fail "libraries cannot be linked from a path that has one of , : \" ; | \\" \
      "Set SPARSEC_CONDA_DIR to another folder than $conda_folder."
  manager=$(conda_manager) ||
    fail "the missing packages are on conda-forge, but there is no micromamba, mamba or conda." \
      "Load a module that has one (often called miniforge), or install one in your home folder:" \
      "https://conda-forge.org/download/. Then run this again."
  [[ ${manager##*/} != conda ]] || options+=(--no-default-packages)
  echo "Installing from conda-forge with $manager into $prefix: $*" >&2
  mkdir -p "$conda_folder"
  {
    # Jobs of an array may all get here at once. Some cluster file systems have no locks.
    flock 9 2>/dev/null || true
    [[ ! -e $prefix/complete ]] || return 0
    rm -rf "$prefix"
    "$manager" create --prefix "$prefix" "${options[@]}" "$@" </dev/null >&2 9>&- ||
      fail "${manager##*/} could not install them." \
        "If this node cannot reach conda-forge, run this once on a login node."
    if [[ -e $prefix/bin/mpirun || -e $prefix/lib/libmpi.so ]]; then
      fail "${manager##*/} put an MPI into $prefix, which would hide the site's." \
        "Look for pinned or default packages in its settings."
    fi
    escape_apostrophes "$prefix"
    touch "$prefix/complete"
  } 9>"$conda_folder/lock"
}

make_tools() {
  local list
  mapfile -t list < <(packages "$tool_packages")
  environment tools "${list[@]}"
  echo "-DCMAKE_MAKE_PROGRAM=$prefix/bin/ninja"
}

make_libraries() {
  local hdf5 hwloc left_out="$tool_packages|$python_packages" list
  hdf5=$(first_with holds_hdf5 < <(
    printf '%s\n' "${HDF5_ROOT:-}" "${HDF5_DIR:-}"
    site_prefixes h5cc h5pcc
  ))
  hwloc=$(first_with holds_hwloc < <(site_prefixes hwloc-info mpicc))
  [[ -z $hdf5 ]] || left_out+='|hdf5'
  [[ -z $hwloc ]] || left_out+='|libhwloc'
  mapfile -t list < <(packages -v "$left_out")
  # The program will run with the environment's C++ library: see cmake/Conda.cmake.
  environment libraries "${list[@]}" "libstdcxx>=$(libstdcxx_release)"
  printf '%s\n' "-DSPARSEC_CONDA_PREFIX=$prefix" "-DHDF5_ROOT=${hdf5:-$prefix}" \
    "-DHWLOC_ROOT=${hwloc:-$prefix}"
}

make_python() {
  local list
  mapfile -t list < <(packages "$python_packages")
  environment python "${list[@]}"
  echo "-DSPARSEC_PYTHON=$prefix/bin/python3"
}

for name in "$@"; do
  case $name in
    tools | libraries | python) "make_$name" ;;
    *) fail "there is no environment called $name" "usage: $0 [tools] [libraries] [python]" ;;
  esac
done
