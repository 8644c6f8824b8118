#!/usr/bin/env bash
# Runs a config on GPU nodes, and requeues itself until the run is complete:
#
#   sbatch scripts/slurm/gpu.sbatch CONFIG [--set table.key=value]... [-o DIR]
#
# Flags given to sbatch override those below. Take as many tasks as GPUs. Ask for the GPUs by node:
# --gpus-per-task hides them from each other, which breaks CUDA-aware MPI. docs/clusters.md has more.
#
#SBATCH --job-name=sparsec
#SBATCH --nodes=1
#SBATCH --gpus-per-node=1
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append

# shellcheck source=scripts/slurm/job.sh
source "${SPARSEC_HOME:-.}/scripts/slurm/job.sh" || exit 2
run_and_requeue "$@"
