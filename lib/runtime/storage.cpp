#include "runtime/storage.hpp"

#include <stdexcept>

namespace sparsec {
namespace {

void require_own_memory(const Storage& storage) {
  if (storage.whole || storage.write_bars + storage.use_bars > 0 || storage.records != nullptr) {
    throw std::logic_error("slices and records keep their size and their memory");
  }
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): as deep as slices are split again
void Storage::allocate(Pool& pool, Memory memory) {
  Pool::Lease& block = in(memory).block;
  if (!whole) {
    block = pool.lease(memory, bytes);
    return;
  }
  if (!whole->in(memory).block) whole->allocate(pool, memory);
  // It starts with the clocks of the whole, so its tasks wait for the earlier ones.
  block = Pool::Lease(new Block(*whole->in(memory).block));
  block->data = static_cast<std::byte*>(block->data) + offset;
  block->bytes = bytes;
}

void Storage::resize(std::size_t new_bytes) {
  if (new_bytes == bytes) return;
  require_own_memory(*this);
  if (new_bytes > bytes) discard();
  for (Copy& copy : copies) {
    if (copy.block && new_bytes > copy.block->bytes) copy.block.reset();
  }
  bytes = new_bytes;
  ++resizes;
}

void Storage::drop_host_copy() {
  require_own_memory(*this);
  in(Memory::host) = {};
}

}  // namespace sparsec
