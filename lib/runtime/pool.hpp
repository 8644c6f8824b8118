#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "runtime/device.hpp"

namespace sparsec {

/// One serial number per stream. It stands for all work up to those numbers.
using Clock = std::array<std::uint64_t, stream_count>;

/// Raises `clock` so that it also stands for the work of `other`.
inline void merge(Clock& clock, const Clock& other) {
  for (std::size_t s = 0; s < stream_count; ++s) clock[s] = std::max(clock[s], other[s]);
}

/// A piece of memory, and the device work that may still be using it. The clocks stay with the
/// memory when it returns to the pool, so its next owner waits for that work too.
struct Block {
  void* data = nullptr;
  std::size_t bytes = 0;
  Memory memory = Memory::host;
  Clock written{};  ///< a reader waits for this
  Clock used{};     ///< a writer waits for this
};

/// Keeps freed memory for reuse, so that a steady run of steps allocates nothing.
class Pool : public std::enable_shared_from_this<Pool> {
 public:
  struct Return {
    std::shared_ptr<Pool> pool;  ///< null if the memory is borrowed
    void operator()(Block* block) const;
  };
  using Lease = std::unique_ptr<Block, Return>;

  /// Without a device there is only host memory.
  explicit Pool(std::shared_ptr<Device> device) : device_(std::move(device)) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() { trim(); }

  Lease lease(Memory memory, std::size_t bytes);

  /// Memory that no earlier work has used, so that it needs no waiting.
  Lease lease_fresh(Memory memory, std::size_t bytes);

  /// Gives the idle memory back to the system.
  void trim();

  /// While this lives, large idle blocks go back to the system before the peak is raised. That
  /// suits work whose sizes do not come again.
  class Thrift {
   public:
    explicit Thrift(Pool& pool) : pool_(&pool), before_(std::exchange(pool.is_thrifty_, true)) {}
    Thrift(const Thrift&) = delete;
    Thrift& operator=(const Thrift&) = delete;
    ~Thrift() { pool_->is_thrifty_ = before_; }

   private:
    Pool* pool_;
    bool before_;
  };

  /// How often the system or the device was asked for memory.
  std::size_t allocations() const { return allocations_; }

  /// The most that was held at once, idle memory included.
  std::size_t peak_bytes(Memory memory) const { return usage_[static_cast<int>(memory)].peak; }

 private:
  struct Usage {
    std::size_t now = 0;
    std::size_t peak = 0;
  };

  void* allocate(Memory memory, std::size_t bytes);
  void release(const Block& block);
  Error shortage(Memory memory, std::size_t bytes) const;
  void make_room(Memory memory, std::size_t bytes);

  std::shared_ptr<Device> device_;
  std::map<std::pair<Memory, std::size_t>, std::vector<std::unique_ptr<Block>>> idle_;
  std::size_t allocations_ = 0;
  std::array<Usage, 2> usage_;
  bool is_thrifty_ = false;
};

}  // namespace sparsec
