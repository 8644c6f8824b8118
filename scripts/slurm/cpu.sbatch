#!/usr/bin/env bash
# Runs a config on CPU nodes, and requeues itself until the run is complete:
#
#   sbatch scripts/slurm/cpu.sbatch CONFIG [--set table.key=value]... [-o DIR]
#
# Flags given to sbatch override those below. Take one task for each socket or NUMA domain, with
# all its cores. docs/clusters.md has more.
#
#SBATCH --job-name=sparsec
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=4
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append

# shellcheck source=scripts/slurm/job.sh
source "${SPARSEC_HOME:-.}/scripts/slurm/job.sh" || exit 2
run_and_requeue "$@"
