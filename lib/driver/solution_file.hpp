#pragma once

#include "core/log.hpp"
#include "driver/config/settings.hpp"

namespace sparsec {

/// The file for the x of a solve that has no folder. It replaces neither an input nor a different
/// result: the solver writes a draft beside it, which then takes its place.
class SolutionFile {
 public:
  /// Refuses a path that cannot be written, so that the user learns of it before the solve.
  SolutionFile(const Communicator& comm, const Settings& settings, Path path);

  const Path& path() const { return path_; }
  const Path& draft() const { return draft_; }

  /// An earlier file with other contents is kept, as x.previous-<n>.mtx for x.mtx.
  void adopt_draft(Log& log) const;

 private:
  /// The first of x.<label>-1.mtx, x.<label>-2.mtx and so on that does not exist.
  Path free_name(std::string_view label) const;

  const Communicator* comm_;
  Path path_;
  Path draft_;
};

}  // namespace sparsec
