#!/usr/bin/env bash
# Installs what is missing, builds sparsec into build/, and runs a config or another command.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

usage="usage: scripts/run.sh [-n RANKS] CONFIG [--set table.key=value]... [-o DIR] [--fresh]
       scripts/run.sh [-n RANKS] solve|check|info|convert [ARGUMENT]..."
refuse() {
  printf '%s\n' "error: $1" "$usage" >&2
  exit 2
}

ranks=1
case ${1:-} in
  -h | --help)
    echo "$usage"
    exit 0
    ;;
  -n)
    [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || refuse "-n needs a number of ranks"
    ranks=$2
    shift 2
    ;;
esac
(($# > 0)) || refuse "name a config, such as configs/plummer.toml"
[[ $1 =~ ^(run|solve|check|info|convert)$ ]] || set -- run "$@"

provide build
build "$root/build" sparsec

if ((ranks == 1)); then
  exec "$root/build/sparsec" "$@"
fi
# sparsec divides the cores among its ranks itself, and reports its own errors. With some OpenCL
# drivers installed, hwloc's plug-in for them makes mpirun swallow USR1.
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_orte_execute_quiet=1 HWLOC_COMPONENTS=${HWLOC_COMPONENTS:--opencl}

# On INT or TERM, mpirun kills the ranks before they can save. So it runs out of the terminal's
# reach, though no longer than this script, and is sent USR1 in their place.
setsid setpriv --pdeathsig TERM mpirun -n "$ranks" --bind-to none "$root/build/sparsec" "$@" &
job=$!
interrupts=0
trap 'if ((interrupts++ == 0)); then kill -USR1 $job; else kill $job; fi' INT
trap 'kill -USR1 $job' TERM USR1
while kill -0 "$job" 2>/dev/null; do wait "$job" || true; done
status=0
wait "$job" || status=$?
exit $((interrupts > 0 && status == 75 ? 76 : status))
