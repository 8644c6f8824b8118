#pragma once

#include <string_view>

#include "io/files.hpp"
#include "runtime/profile.hpp"

namespace sparsec {

/// One trace of all ranks, in the JSON form that Perfetto reads. All ranks make each call.
class TraceFile {
 public:
  /// Starts the trace in the communicator's profile.
  explicit TraceFile(const Communicator& comm);

  /// Returns how many spans were left out, to keep the file small.
  std::int64_t write(const Path& path, const Trace& trace, std::string_view host) const;

 private:
  const Communicator* comm_;
  double origin_ = 0;  ///< the moment that is 0 in the file, on this node's clock
};

}  // namespace sparsec
