#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>

#include "runtime/pool.hpp"
#include "runtime/validity.hpp"

namespace sparsec {

class Records;

/// A buffer without its element type. It has at most one copy per memory, and the copies agree
/// wherever both are valid.
struct Storage : std::enable_shared_from_this<Storage> {
  struct Copy {
    Pool::Lease block;
    Validity valid;
  };

  std::size_t bytes = 0;
  std::size_t resizes = 0;
  std::array<Copy, 2> copies;

  /// A slice has no memory of its own: its blocks lie within those of the whole.
  std::shared_ptr<Storage> whole;
  std::size_t offset = 0;
  /// How many splits keep tasks from writing this, and from using it at all.
  unsigned write_bars = 0;
  unsigned use_bars = 0;

  /// Set while this is part of a datum that has two layouts.
  Records* records = nullptr;

  Copy& in(Memory memory) { return copies[static_cast<std::size_t>(memory)]; }

  bool is_blank() const { return copies[0].valid.none() && copies[1].valid.none(); }
  void discard() {
    for (Copy& copy : copies) copy.valid.set(false);
  }

  /// The copy in this memory, which gets a block if it has none.
  Copy& allocated(Pool& pool, Memory memory) {
    if (!in(memory).block) allocate(pool, memory);
    return in(memory);
  }

  void resize(std::size_t new_bytes);
  void drop_host_copy();

 private:
  void allocate(Pool& pool, Memory memory);
};

/// How a task uses one buffer.
struct Access {
  Storage* storage;
  bool reads;
  bool writes;

  bool is_barred() const { return storage->use_bars > 0 || (writes && storage->write_bars > 0); }
};

inline std::size_t bytes_of(std::span<const Access> accesses) {
  std::size_t bytes = 0;
  for (const Access& access : accesses) bytes += access.storage->bytes;
  return bytes;
}

}  // namespace sparsec
