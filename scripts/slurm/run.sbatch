#!/usr/bin/env bash
# Runs a config under Slurm, and requeues itself until the run is complete. From the project's root:
#
#   sbatch scripts/slurm/run.sbatch CONFIG [--set table.key=value]... [-o DIR]
#
# Flags given to sbatch override those below. For GPUs, add --gpus-per-node=N --ntasks-per-node=N.
# SPARSEC names the program if it is not build/sparsec.
#
#SBATCH --job-name=sparsec
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=4
#SBATCH --time=01:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
# Two minutes' notice must cover one step and one checkpoint.
#SBATCH --signal=USR1@120

# Some versions of srun do not take the number of CPUs over from sbatch.
srun --mpi=pmix --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" "${SPARSEC:-build/sparsec}" run "$@"
status=$?

if ((status == 75)); then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
