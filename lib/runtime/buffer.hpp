// Arrays that the queue moves between host and device, and the marks that tell it how a task uses
// them.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>

#include "runtime/storage.hpp"

namespace sparsec {

/// An array for tasks. Memory is taken where and when a task first needs it, and a new buffer must
/// be written before it is read. A buffer is used with one queue only.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Buffer() : Buffer(0) {}
  explicit Buffer(std::size_t size) : storage_(std::make_shared<Storage>()) { resize(size); }
  explicit Buffer(std::shared_ptr<Storage> storage) : storage_(std::move(storage)) {}
  Buffer(Buffer&&) noexcept = default;
  Buffer& operator=(Buffer&&) noexcept = default;

  std::size_t size() const { return storage_->bytes / sizeof(T); }
  bool empty() const { return size() == 0; }

  /// Shrinking keeps the leading elements and the capacity. Growing discards the contents.
  void resize(std::size_t size) { storage_->resize(size * sizeof(T)); }

  /// A second owner of the same elements.
  Buffer share() const { return Buffer(storage_); }

  Storage& storage() const { return *storage_; }

 private:
  std::shared_ptr<Storage> storage_;
};

/// A buffer of these elements that is only to be read. It makes no copy, so they must outlive it,
/// unless it is settled on a device.
template <class T>
Buffer<T> buffer_over(std::span<const T> elements) {
  Buffer<T> buffer(elements.size());
  Storage::Copy& copy = buffer.storage().in(Memory::host);
  copy.block = Pool::Lease(new Block{const_cast<T*>(elements.data()), elements.size_bytes()});
  copy.valid.set(true);
  return buffer;
}

/// One buffer of a task. T is const if the task only reads it.
template <class T>
struct Mark {
  Access access;

  std::array<Access, 1> accesses() const { return {access}; }

  std::span<T> view(Memory memory) const {
    if (access.storage->bytes == 0) return {};
    return {static_cast<T*>(access.storage->in(memory).block->data),
            access.storage->bytes / sizeof(T)};
  }
};

template <class T>
Mark<const T> read(const Buffer<T>& buffer) {
  return {{&buffer.storage(), true, false}};
}

/// The task sets every element, so the old contents need not be copied to it.
template <class T>
Mark<T> write(Buffer<T>& buffer) {
  return {{&buffer.storage(), false, true}};
}

template <class T>
Mark<T> read_write(Buffer<T>& buffer) {
  return {{&buffer.storage(), true, true}};
}

/// Several marks that a kernel sees as one struct of views, such as the arrays of a matrix.
template <class View, class... Marks>
struct MarkGroup {
  std::tuple<Marks...> marks;

  auto accesses() const {
    const auto join = [](const auto&... access) {
      return std::array<Access, sizeof...(access)>{access...};
    };
    return std::apply(
        [&](const auto&... mark) { return std::apply(join, std::tuple_cat(mark.accesses()...)); },
        marks);
  }

  View view([[maybe_unused]] Memory memory) const {
    return std::apply([&](const auto&... mark) { return View{mark.view(memory)...}; }, marks);
  }
};

template <class View, class... Marks>
MarkGroup<View, Marks...> group(const Marks&... marks) {
  return {{marks...}};
}

}  // namespace sparsec
