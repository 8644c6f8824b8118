#!/usr/bin/env bash
# Takes the measurements of docs/performance.md, or writes them into its tables. See --help.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
# mpirun would otherwise linger for seconds after each exit code that is not 0.
export OMPI_MCA_odls_base_sigkill_timeout=0
export HWLOC_COMPONENTS=${HWLOC_COMPONENTS:--opencl}
export PYTHONPATH=$root/tests/bench${PYTHONPATH:+:$PYTHONPATH}

# The system's Python goes first, since the system's petsc4py serves no other.
for python in ${SPARSEC_PYTHON:+"$SPARSEC_PYTHON"} /usr/bin/python3 "$conda_folder"/python-*/bin/python3 python3; do
  if "$python" -c "import h5py, scipy" 2>/dev/null; then
    exec "$python" -B -m measure "$@"
  fi
done
fail "no Python with h5py and SciPy was found" "Run scripts/test.sh, or name one in SPARSEC_PYTHON."
