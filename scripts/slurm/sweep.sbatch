#!/usr/bin/env bash
# Runs a config once for each value of a key, as a job array whose tasks requeue themselves:
#
#   sbatch --array=0-2 scripts/slurm/sweep.sbatch CONFIG FOLDER gravity.softening 0.1 0.03 0.01
#
# Task k takes value k, counted from 0, and writes to FOLDER/k. Flags given to sbatch override those
# below; add --gpus-per-node=1 for a GPU. docs/clusters.md has more.
#
#SBATCH --job-name=sparsec-sweep
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --time=01:00:00
#SBATCH --signal=USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append

# shellcheck source=scripts/slurm/job.sh
source "${SPARSEC_HOME:-.}/scripts/slurm/job.sh" || exit 2

refuse() {
  printf '%s\n' "error: $1" "usage: sbatch --array=0-LAST sweep.sbatch CONFIG FOLDER KEY VALUE..." >&2
  exit 2
}

(($# > 3)) || refuse "name a config, a folder, a key and its values"
config=$1 folder=$2 key=$3
values=("${@:4}")
task=${SLURM_ARRAY_TASK_ID:-${#values[@]}}
((task < ${#values[@]})) || refuse "these values need sbatch --array=0-$((${#values[@]} - 1))"

run_and_requeue "$config" --set "$key=${values[task]}" -o "$folder/$task"
