#pragma once

#include <optional>
#include <string>

#include "core/log.hpp"
#include "io/files.hpp"

namespace sparsec {

struct Conversion {
  Path from;
  Path to;
  std::optional<std::string> format;  ///< in place of the one that the extension of `to` names
  bool force = false;                 ///< may replace files, but never `from`
};

/// Writes a matrix or vectors in another format. Vectors that come with a matrix, and that the
/// format cannot hold, go to Matrix Market files beside it.
void convert_file(const Communicator& comm, const Conversion& conversion, Log& log);

}  // namespace sparsec
