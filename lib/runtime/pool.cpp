#include "runtime/pool.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <new>
#include <ranges>

#include "core/sizes.hpp"
#include "core/text.hpp"

namespace sparsec {
namespace {

constexpr std::size_t alignment = 256;
constexpr std::size_t page = 4096;
constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// Sixteen sizes per doubling: near sizes share blocks, and at most a sixteenth is wasted.
std::size_t size_class(std::size_t bytes) {
  return round_up(bytes, std::max(alignment, std::bit_floor(bytes) / 16));
}

void* allocate_pageable(std::size_t bytes) {
  void* data = operator new(bytes, std::align_val_t{alignment}, std::nothrow);
  void* pages = data;
  // Large arrays stream faster from huge pages, which many systems give only on request.
  if (data != nullptr && bytes >= 2 * huge_page &&
      std::align(page, page, pages, bytes) != nullptr) {
    madvise(pages, bytes / page * page, MADV_HUGEPAGE);
  }
  return data;
}

}  // namespace

void Pool::Return::operator()(Block* block) const {
  std::unique_ptr<Block> owned(block);
  if (pool) pool->idle_[{block->memory, block->bytes}].push_back(std::move(owned));
}

Pool::Lease Pool::lease(Memory memory, std::size_t bytes) {
  // A block may be a little too large, since many sizes drift from step to step.
  const std::size_t least = size_class(bytes);
  const auto end = idle_.upper_bound({memory, least + least / 4});
  for (auto kind = idle_.lower_bound({memory, least}); kind != end; ++kind) {
    auto& idle = kind->second;
    if (idle.empty()) continue;
    Lease reused(idle.back().release(), {shared_from_this()});
    idle.pop_back();
    return reused;
  }
  return lease_fresh(memory, bytes);
}

Pool::Lease Pool::lease_fresh(Memory memory, std::size_t bytes) {
  auto block = std::make_unique<Block>(Block{nullptr, size_class(bytes), memory});
  if (is_thrifty_) make_room(memory, block->bytes);
  block->data = allocate(memory, block->bytes);
  if (block->data == nullptr) {
    trim();
    block->data = allocate(memory, block->bytes);
  }
  if (block->data == nullptr) throw shortage(memory, block->bytes);
  Usage& usage = usage_[static_cast<int>(memory)];
  usage.now += block->bytes;
  usage.peak = std::max(usage.peak, usage.now);
  return {block.release(), {shared_from_this()}};
}

Error Pool::shortage(Memory memory, std::size_t bytes) const {
  const auto spelled = [](std::size_t count) { return format_bytes(static_cast<double>(count)); };
  const std::size_t held = usage_[static_cast<int>(memory)].now;
  if (memory == Memory::host) {
    return run_error(
        "out of host memory: this rank needs at least {} for its arrays; spread the "
        "problem over more nodes",
        spelled(held + bytes));
  }
  return run_error(
      "out of GPU memory: this rank needs at least {} and has room for {}; spread the problem over "
      "more GPUs. sparsec check estimates the whole need",
      spelled(held + bytes), spelled(held + device_->free_bytes()));
}

void Pool::trim() {
  for (const auto& [kind, blocks] : idle_) {
    for (const auto& block : blocks) release(*block);
  }
  idle_.clear();
}

void Pool::make_room(Memory memory, std::size_t bytes) {
  constexpr std::size_t least_worth_freeing = std::size_t{32} << 20U;
  if (device_ && memory == Memory::host) return;  // pinned memory takes far longer to free
  const Usage& usage = usage_[static_cast<int>(memory)];
  for (auto& [kind, blocks] : idle_ | std::views::reverse) {
    if (kind.first != memory || kind.second < least_worth_freeing) continue;
    for (; !blocks.empty() && usage.now + bytes > usage.peak; blocks.pop_back())
      release(*blocks.back());
  }
}

void Pool::release(const Block& block) {
  usage_[static_cast<int>(block.memory)].now -= block.bytes;
  if (device_) {
    device_->release(block.memory, block.data);
  } else {
    operator delete(block.data, std::align_val_t{alignment});
  }
}

void* Pool::allocate(Memory memory, std::size_t bytes) {
  ++allocations_;
  return device_ ? device_->allocate(memory, bytes) : allocate_pageable(bytes);
}

}  // namespace sparsec
