#!/usr/bin/env bash
# Installs the missing packages of the named groups: build, plot, package, test, lint, fuzz. With no apt
# or no rights to use it, it takes those of the first four from conda-forge, and prints CMake options.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
groups=("${@:-build}")

has_program() { command -v "$1" >/dev/null; }

# Besides the system's folders, this looks where modules and conda announce theirs.
has_header() {
  local folder folders prefix prefixes
  IFS=: read -ra prefixes <<<"/usr:/usr/local:${CMAKE_PREFIX_PATH:-}:${CONDA_PREFIX:-}"
  IFS=: read -ra folders <<<"${CPATH:-}:${CPLUS_INCLUDE_PATH:-}"
  for prefix in "${prefixes[@]}"; do folders+=("$prefix/include"); done
  for folder in "${folders[@]}"; do
    [[ -n $folder && -e $folder/$1 ]] && return 0
  done
  return 1
}

has_mpi() { mpicc -E -x c - <<<'#include <mpi.h>' &>/dev/null; }
has_hdf5() { has_header hdf5.h || has_header hdf5/serial/hdf5.h; }
has_opencl_driver() { compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null; }
has_package() { [[ $(dpkg-query -W -f='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

# A fresh container has no lists of packages, or old ones.
apt_offers() {
  apt-cache show "$1" &>/dev/null || { apt-get update -qq && apt-cache show "$1"; } &>/dev/null
}

has_module() {
  local python
  for python in python3 /usr/bin/python3; do
    "$python" -c 'import sys, importlib.util as u; sys.exit(not all(map(u.find_spec, sys.argv[1:])))' \
      "$@" 2>/dev/null && return 0
  done
  return 1
}

missing=()
# need PACKAGE PROBE...: the package is missing if apt does not have it and the probe fails.
need() { has_package "$1" || "${@:2}" || missing+=("$1"); }

optional=()
# want PACKAGE PROBE...: likewise, but sparsec can do without it, so it is only installed with others.
want() { has_package "$1" || "${@:2}" || optional+=("$1"); }

for group in "${groups[@]}"; do
  case $group in
    build)
      need g++ has_program "${CXX:-c++}"
      need cmake has_program cmake
      need ninja-build has_program ninja
      need pkgconf has_program pkg-config
      need openmpi-bin has_program mpirun
      need libopenmpi-dev has_mpi
      need libhdf5-dev has_hdf5
      need libhwloc-dev has_header hwloc.h
      need zlib1g-dev has_header zlib.h
      need libhwy-dev has_header hwy/highway.h
      need libeigen3-dev has_header eigen3/Eigen/SparseLU
      need libfmt-dev has_header fmt/core.h
      need libtomlplusplus-dev has_header toml++/toml.h
      need nlohmann-json3-dev has_header nlohmann/json.hpp
      need libcli11-dev has_header CLI/CLI.hpp
      want libmetis-dev has_header metis.h
      want opencl-c-headers has_header CL/cl.h
      want python3 has_program python3 # which starts scripts/plot.py
      ;;
    plot)
      for module in h5py matplotlib; do need "python3-$module" has_module h5py matplotlib; done
      ;;
    package)
      if has_program dpkg; then
        need dpkg-dev has_program dpkg-shlibdeps
        need file has_program file
      fi
      ;;
    test)
      need libgtest-dev has_header gtest/gtest.h
      need libgmock-dev has_header gmock/gmock.h
      need libbenchmark-dev has_header benchmark/benchmark.h
      modules=(pytest h5py scipy matplotlib)
      for module in "${modules[@]}"; do need "python3-$module" has_module "${modules[@]}"; done
      want pocl-opencl-icd has_opencl_driver
      ;;
    lint)
      need git has_program git
      need ccache has_program ccache
      need clang-format-19 has_program clang-format-19
      tidy=clang-tidy-19
      if has_program clang-tidy-22 || apt_offers clang-tidy-22; then tidy=clang-tidy-22; fi
      need "$tidy" has_program "$tidy"
      need libomp-19-dev false
      need libmetis-dev has_header metis.h
      need opencl-c-headers has_header CL/cl.h
      need pocl-opencl-icd has_opencl_driver
      need shellcheck has_program shellcheck
      need python3-venv false
      need python3-yt false
      ;;
    fuzz)
      need clang-19 has_program clang++-19
      need libclang-rt-19-dev false
      need libomp-19-dev false
      ;;
    *)
      echo "usage: $0 [build] [plot] [package] [test] [lint] [fuzz]" >&2
      exit 2
      ;;
  esac
done

give_up() {
  echo "These packages are missing (by their Debian and Ubuntu names), and $1:" >&2
  printf '  %s\n' "${missing[@]}" >&2
  echo "Install them, or load modules that provide them, and run this again." >&2
  exit 1
}

# The other groups are for developers, and come from apt alone.
conda_serves() { [[ ${groups[*]} =~ ^((build|plot|package|test) ?)+$ ]]; }

# has_environment PATTERN
has_environment() { (cd "$conda_folder" && compgen -G "$1-*/complete") &>/dev/null; }

needs_module() {
  fail "$1." "Load the site's module for it, such as 'module load $2' (see 'module avail')."
}

use_conda() {
  local package environments=() libraries=false python=false
  has_program "${CXX:-c++}" || needs_module "there is no C++ compiler (${CXX:-c++})" gcc
  (($(libstdcxx_release) >= 12)) ||
    needs_module "${CXX:-c++} lacks the C++ library of g++ 12 or later" gcc/12
  { has_program mpirun && has_mpi; } || needs_module "there is no MPI (mpicc and mpirun)" openmpi

  for package in "${missing[@]}"; do
    case $package in
      python3-*) python=true ;;
      pkgconf | dpkg-dev | file) ;; # the build can do without
      *) libraries=true ;;
    esac
  done
  if $libraries || has_environment libraries; then environments+=(tools libraries); fi
  if $python; then environments+=(python); fi
  ((${#environments[@]} > 0)) || exit 0
  exec "$root/scripts/conda-deps.sh" "${environments[@]}"
}

# On a cluster sudo is installed, but not for its users. So only administrators, and those with no
# other way, are asked for a password, and only at a terminal.
may_sudo() {
  has_program sudo || return 1
  sudo -n true 2>/dev/null && return 0
  [[ -t 0 ]] || return 1
  if conda_serves && conda_manager >/dev/null; then
    [[ " $(id -Gn) " =~ \ (sudo|admin|wheel)\  ]] || return 1
  fi
  echo "Asking sudo for the right to install: ${missing[*]}" >&2
  sudo -v
}

without_apt() {
  conda_serves || give_up "$1"
  conda_manager >/dev/null || echo "These are missing (by their Debian names), and $1: ${missing[*]}" >&2
  use_conda
}

# A checkout that has turned to conda-forge stays with it, or each change would cost a whole build.
if conda_serves && has_environment '*'; then use_conda; fi
((${#missing[@]} > 0)) || exit 0

has_program apt-get || without_apt "this system has no apt"
as_root=(env DEBIAN_FRONTEND=noninteractive)
if (($(id -u) != 0)); then
  may_sudo || without_apt "you have no rights to install them"
  as_root=(sudo "${as_root[@]}")
fi
missing+=("${optional[@]}")
echo "Installing with apt: ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq >&2 || echo "apt-get update failed; trying with the old lists" >&2
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 ||
  give_up "apt could not install them"
