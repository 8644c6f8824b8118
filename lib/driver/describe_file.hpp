#pragma once

#include "core/log.hpp"
#include "io/files.hpp"

namespace sparsec {

/// Says what a checkpoint, snapshot, matrix, file of vectors or particle table holds. The kind is
/// told by the content.
void describe_file(const Communicator& comm, const Path& path, Log& log);

}  // namespace sparsec
