#pragma once

#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "core/log.hpp"
#include "driver/summary.hpp"
#include "runtime/queue.hpp"

namespace sparsec {

/// Where the time of a run went, what it copied and the memory it took, over all ranks.
class Usage {
 public:
  /// All ranks make theirs together. `seconds` is how long the run has taken.
  Usage(const Communicator& comm, Queue& queue, double seconds);

  void report(Log& log) const;
  void summarize(Summary& summary) const;

 private:
  /// The seconds and calls are the mean over the ranks.
  struct Entry {
    std::string name;
    double seconds = 0;
    double calls = 0;
  };

  struct OfRank {
    Traffic traffic;
    std::uint64_t allocations;
    double seconds_waiting;
  };

  void add_tasks(const Communicator& comm, Queue& queue);
  void report_tasks(Log& log) const;

  double seconds_;
  bool has_device_;
  int ranks_;
  std::vector<Entry> tasks_;  ///< the most costly first
  OfRank sum_{};
  double longest_wait_ = 0;
  int longest_waiter_ = 0;
  std::int64_t host_peak_;  ///< in bytes, of the rank that took most
  std::int64_t device_peak_;
};

}  // namespace sparsec
