#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "runtime/device.hpp"
#include "runtime/placement.hpp"

namespace sparsec {

constexpr int most_threads = 4096;

/// Without a device, it stands for the CPU.
struct NamedDevice {
  std::shared_ptr<Device> device;
  std::string name;
};

struct GpuRequest {
  bool may_go_without;
  /// Makes the error if a GPU is needed and missing. `lack` reads "there is no usable GPU on ...".
  std::function<Error(const std::string& lack)> refusal;
  std::optional<std::size_t> index = std::nullopt;  ///< in place of this rank's own
};

/// This rank's part of its node. All ranks make theirs together.
class Resources {
 public:
  explicit Resources(const Communicator& world);

  const std::string& host() const { return host_; }
  const Cores& cores() const { return cores_by_rank_[node_rank_]; }

  /// The cores of the node that its ranks were given together, and all that it has.
  std::size_t cores_given() const;
  std::size_t cores_present() const { return cores_present_; }

  /// The memory of the node or of the job, divided by the ranks that share it.
  double memory_share() const { return memory_share_; }

  /// What the root, which gathers where a step must, could take if the others took none.
  double root_memory() const { return root_memory_; }

  /// One per core, or fewer if OMP_NUM_THREADS says so.
  int default_threads() const;

  void bind(int threads, bool busy) const { topology_.bind(cores(), threads, busy); }

  /// This rank's GPU, as a position in `gpus`, which must not be empty.
  std::size_t choose_gpu(std::span<const Gpu> gpus) const;

  /// Opens a CUDA GPU on all ranks, or on none.
  NamedDevice take_gpu(const Communicator& world, const GpuRequest& request) const;

 private:
  Topology topology_;
  std::string host_;
  std::vector<Cores> cores_by_rank_;
  std::size_t node_rank_ = 0;
  std::size_t cores_present_ = 0;
  double memory_share_ = 0;
  double root_memory_ = 0;
};

}  // namespace sparsec
