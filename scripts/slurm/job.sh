# shellcheck shell=bash
# What the batch scripts share. Slurm runs a copy of a batch script, so they find this file, and
# the program, from SPARSEC_HOME or else from the folder that they were submitted in.

# run_and_requeue CONFIG [FLAG]...: runs it on the job's tasks, and ends the script.
run_and_requeue() {
  # scancel and the time limit send TERM. The script waits for the run all the same.
  local was_ended=0 status=0
  trap was_ended=1 TERM

  # Slurm 22.05 to 23.02 does not hand the number of CPUs from sbatch to srun. The first rank to
  # exit with 75 must not get the others killed, and those that a dead rank leaves must not hang.
  srun --mpi="${SLURM_MPI_TYPE:-pmix}" --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" \
    --kill-on-bad-exit=0 --wait=60 "${SPARSEC:-${SPARSEC_HOME:-.}/build/sparsec}" run "$@" ||
    status=$?

  # A job that is out of time before its first step exits with 76, so it does not come back either.
  if ((status == 75 && !was_ended)); then
    # The plain id of an array's last task would name the whole array.
    local job=$SLURM_JOB_ID
    [[ -z ${SLURM_ARRAY_JOB_ID:-} ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
    echo "requeueing job $job"
    # Without "Incomplete", this would revive a job that has just been cancelled.
    scontrol requeue Incomplete "$job"
  fi
  exit "$status"
}
