// What Slurm says of the job that this process is part of.
#pragma once

#include <cstdint>
#include <optional>

namespace sparsec::slurm {

/// Nothing outside a job.
std::optional<std::int64_t> job_id();

bool has_requeued_this_job();

bool has_granted_gpus();

/// Until the job's time limit, if it has one. This may ask the controller, so only one rank does.
std::optional<double> seconds_left();

}  // namespace sparsec::slurm
