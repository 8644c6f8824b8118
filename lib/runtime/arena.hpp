#pragma once

#include <memory>
#include <vector>

#include "kernels/context.hpp"
#include "runtime/pool.hpp"

namespace sparsec {

/// Scratch memory for tasks that run strictly one after another: those of the CPU, of one stream,
/// or of one graph. It only grows, so work in flight never loses its memory.
class Arena final : public kernels::Scratch {
 public:
  Arena(std::shared_ptr<Pool> pool, Memory memory) : pool_(std::move(pool)), memory_(memory) {}

  /// Makes all of it free for the next task.
  void rewind() {
    block_ = 0;
    taken_ = 0;
  }

  const std::vector<Pool::Lease>& blocks() const { return blocks_; }

 private:
  void* take_bytes(std::size_t bytes) override;

  std::shared_ptr<Pool> pool_;
  Memory memory_;
  std::vector<Pool::Lease> blocks_;
  std::size_t block_ = 0;
  std::size_t taken_ = 0;  ///< of blocks_[block_]
};

}  // namespace sparsec
