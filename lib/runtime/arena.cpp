#include "runtime/arena.hpp"

#include <algorithm>

#include "core/sizes.hpp"

namespace sparsec {

void* Arena::take_bytes(std::size_t bytes) {
  constexpr std::size_t alignment = 256;
  constexpr std::size_t smallest_block = 65536;
  bytes = round_up(bytes, alignment);
  while (block_ < blocks_.size() && taken_ + bytes > blocks_[block_]->bytes) {
    ++block_;
    taken_ = 0;
  }
  if (block_ == blocks_.size()) {
    const std::size_t last = blocks_.empty() ? smallest_block : blocks_.back()->bytes;
    blocks_.push_back(pool_->lease_fresh(memory_, std::max(bytes, last + last / 4)));
  }
  void* data = static_cast<std::byte*>(blocks_[block_]->data) + taken_;
  taken_ += bytes;
  return data;
}

}  // namespace sparsec
