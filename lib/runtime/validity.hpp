#pragma once

#include <cstddef>
#include <vector>

namespace sparsec {

struct ByteRange {
  std::size_t begin;
  std::size_t end;

  std::size_t size() const { return end - begin; }
};

/// Which bytes of a buffer's copy are up to date. That is all or none, unless the buffer was joined
/// from slices that went to different workers.
class Validity {
 public:
  bool all() const { return all_; }
  bool none() const { return !all_ && parts_.empty(); }

  void set(bool all) {
    all_ = all;
    parts_.clear();
  }

  /// `bytes` is the buffer's length.
  void add(ByteRange range, std::size_t bytes);

  /// What is valid of this range, and what is not. Both lists rise.
  std::vector<ByteRange> parts_in(ByteRange range) const;
  std::vector<ByteRange> gaps_in(ByteRange range) const;

 private:
  bool all_ = false;
  std::vector<ByteRange> parts_;  ///< rising, and no two touch
};

}  // namespace sparsec
