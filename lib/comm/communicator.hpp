#pragma once

#include <mpi.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "comm/partition.hpp"
#include "core/error.hpp"
#include "runtime/profile.hpp"

namespace sparsec {

/// Set when an error has left messages in flight. Their memory is gone then, so this process must
/// give MPI no further chance to move them. Like MPI's own state, it is one for the whole process.
bool& has_abandoned_messages();

/// Whether MPI has been initialised, and not yet finalised.
bool mpi_is_running();

/// A group of ranks. All of them must make each call below, in the same order.
class Communicator {
 public:
  /// Works on a private duplicate, so that its messages never meet the caller's.
  explicit Communicator(MPI_Comm parent);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_root() const { return rank_ == 0; }
  MPI_Comm handle() const { return handle_; }

  /// Takes the time that this rank waits for others. A queue may share it.
  const std::shared_ptr<Profile>& profile() const { return profile_; }
  ScopedSpan waiting(const char* name) const {
    return {*profile_, name, Lane::Kind::host, size_ > 1 ? &profile_->seconds_waiting : nullptr};
  }

  /// The ranks that share this one's memory.
  Communicator node() const;

  /// Every rank's values, one rank after another. All must give as many.
  template <class T>
  std::vector<T> gather(std::span<const T> mine) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(mine.size() * size_);
    gather_bytes(std::as_bytes(mine), all.data());
    return all;
  }

  template <class T>
  std::vector<T> gather(const T& mine) const {
    return gather(std::span(&mine, 1));
  }

  /// The same for lists of any length. It is meant for short ones: every rank gets them all.
  template <class T>
  std::vector<T> gather_lists(std::span<const T> mine) const {
    const Partition lists = partition_of(mine.size());
    std::vector<T> all(lists.total());
    gather_list_bytes(mine.data(), all.data(), lists, sizeof(T));
    return all;
  }

  /// The partition in which each rank has the count that it gives here.
  Partition partition_of(std::size_t count) const {
    return Partition(gather(static_cast<GlobalIndex>(count)));
  }

  /// Combines each element over the ranks. This goes in rank order, which MPI's own reductions do
  /// not promise, so the bits are the same on all ranks and in every run.
  template <class T, class Combine = std::plus<>>
  void reduce_each(std::span<T> values, Combine combine = {}) const {
    if (size_ == 1) return;
    const std::vector<T> all = gather(std::span<const T>(values));
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = all[i];
      for (std::size_t at = i + values.size(); at < all.size(); at += values.size()) {
        values[i] = combine(values[i], all[at]);
      }
    }
  }

  template <class T, class Combine>
  T reduce(T value, Combine combine) const {
    reduce_each(std::span(&value, 1), combine);
    return value;
  }

  template <class T>
  T sum(const T& value) const {
    return reduce(value, std::plus<>());
  }

  template <class T>
  T max(const T& value) const {
    return reduce(value, std::ranges::max);
  }

  template <class T>
  T min(const T& value) const {
    return reduce(value, std::ranges::min);
  }

  bool any(bool value) const { return max(value ? 1 : 0) == 1; }

  /// The value of the lowest rank that has one.
  template <class T>
  std::optional<T> first(const std::optional<T>& value) const {
    return reduce(value, [](const auto& a, const auto& b) { return a ? a : b; });
  }

  std::string broadcast(std::string text, int from = 0) const;

  /// Runs work that may fail on some ranks only, and makes all throw the error of the lowest one.
  /// The work must not communicate.
  void agree(const std::function<void()>& work) const;

  /// For a rank that has failed: whether all the others call this too, within a few seconds. If
  /// they do not, no other call that all must make may follow.
  bool all_arrive_soon() const;
  static constexpr double patience_seconds = 3;

  /// Runs the work on the root alone. If it fails, all ranks throw.
  void on_root(const std::function<void()>& work) const {
    agree([&] {
      if (is_root()) work();
    });
  }

 private:
  struct Adopt {};
  Communicator(Adopt /*tag*/, MPI_Comm owned);

  void gather_bytes(std::span<const std::byte> mine, void* all) const;
  void gather_list_bytes(const void* mine, void* all, const Partition& lists,
                         std::size_t element_bytes) const;

  MPI_Comm handle_;
  int rank_ = 0;
  int size_ = 1;
  std::shared_ptr<Profile> profile_ = std::make_shared<Profile>();
};

}  // namespace sparsec
