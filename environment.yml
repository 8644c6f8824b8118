# What the scripts take from conda-forge for a user who cannot use apt. The compiler, CUDA and MPI
# are the site's, so nothing here may bring one. scripts/conda-deps.sh reads one package a line.
name: sparsec
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cmake>=3.25
  - ninja
  # The other build of this package puts LLVM's OpenMP in the place of libgomp.
  - _openmp_mutex=*=*_gnu
  - hdf5>=1.10.7=nompi*
  # MPI will share this library, and hwloc keeps its ABI only within version 2.
  - libhwloc=2
  - zlib
  - libhwy>=1.0.3
  - eigen>=3.4
  - fmt>=9
  - tomlplusplus>=3.3
  - nlohmann_json
  - cli11>=2.1
  - metis=5
  - opencl-headers
  - gtest
  - gmock
  - benchmark
  - python>=3.11
  - pytest
  - h5py=*=nompi*
  - scipy
  - matplotlib-base
