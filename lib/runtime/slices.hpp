// Parts of a buffer that tasks use independently. `Queue::split` makes them.
#pragma once

#include <span>
#include <type_traits>
#include <vector>

#include "runtime/buffer.hpp"

namespace sparsec {

/// Slices without their element type. They are joined when this ends, which moves no data: the
/// whole learns which memory holds each part, and its next user fetches what it lacks.
class Split {
 public:
  /// `cuts` are the rising byte offsets at which the second and later parts begin.
  Split(Access whole, std::span<const std::size_t> cuts);
  Split(Split&&) noexcept = default;
  Split& operator=(Split&&) = delete;
  ~Split();

  const std::vector<std::shared_ptr<Storage>>& parts() const { return parts_; }

 private:
  unsigned& bars() const { return writes_ ? whole_->use_bars : whole_->write_bars; }
  void join(Storage& part);

  std::shared_ptr<Storage> whole_;
  bool writes_;
  std::vector<std::shared_ptr<Storage>> parts_;
};

/// Each slice is a buffer of fixed size, with copies and dependencies of its own. While they live,
/// no task may use the whole, except to read it if they are only read too; T is then const.
template <class T>
class Slices {
 public:
  explicit Slices(Split split)
      : split_(std::move(split)), parts_(split_.parts().begin(), split_.parts().end()) {}

  std::size_t size() const { return parts_.size(); }

  const Buffer<std::remove_const_t<T>>& operator[](std::size_t k) const { return parts_[k]; }
  Buffer<T>& operator[](std::size_t k)
    requires(!std::is_const_v<T>)
  {
    return parts_[k];
  }

 private:
  Split split_;
  std::vector<Buffer<std::remove_const_t<T>>> parts_;
};

}  // namespace sparsec
