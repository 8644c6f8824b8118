// Kernels that move array elements without computing on them.
#pragma once

#include "core/sizes.hpp"
#include "kernels/context.hpp"

namespace sparsec::kernels {

void clear_bytes(const Cpu& cpu, Out<std::byte> target);
void clear_bytes(const Cuda& cuda, Out<std::byte> target);
void clear_bytes(const OpenCl& device, Out<std::byte> target);
void copy_bytes(const Cpu& cpu, In<std::byte> source, Out<std::byte> target);
void copy_bytes(const Cuda& cuda, In<std::byte> source, Out<std::byte> target);
void copy_bytes(const OpenCl& device, In<std::byte> source, Out<std::byte> target);

/// Sets every element to zero.
template <class T>
struct Clear {
  static constexpr const char* name = "clear";

  struct Views {
    Out<T> target;
  };
  template <class Context>
  void run(const Context& context, Views v) const {
    clear_bytes(context, std::as_writable_bytes(v.target));
  }
};

template <class T>
struct Copy {
  static constexpr const char* name = "copy";

  struct Views {
    In<T> source;
    Out<T> target;
  };
  template <class Context>
  void run(const Context& context, Views v) const {
    copy_bytes(context, std::as_bytes(v.source), std::as_writable_bytes(v.target));
  }
};

/// Copies so many leading elements, and leaves the rest of the target unset.
template <class T>
struct CopyStart {
  static constexpr const char* name = "copy start";
  std::size_t count;

  using Views = typename Copy<T>::Views;
  template <class Context>
  void run(const Context& context, Views v) const {
    Copy<T>{}.run(context, {v.source.first(count), v.target.first(count)});
  }
};

/// Copies the source over the last elements of the target.
template <class T>
struct CopyToEnd {
  static constexpr const char* name = "copy to end";

  using Views = typename Copy<T>::Views;
  template <class Context>
  void run(const Context& context, Views v) const {
    Copy<T>{}.run(context, {v.source, v.target.last(v.source.size())});
  }
};

/// target[i] = source[indices[i]], for records of `width` elements.
template <class T>
struct Gather {
  static constexpr const char* name = "gather";
  unsigned width = 1;

  struct Views {
    In<LocalIndex> indices;
    In<T> source;
    Out<T> target;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// starts[k] = how many of the sorted keys are below k.
struct FindStarts {
  static constexpr const char* name = "find starts";

  struct Views {
    In<std::uint64_t> keys;
    Out<LocalIndex> starts;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

/// The last step of a compaction: indices[offsets[i]] = i wherever flags[i] is 1.
struct ListFlagged {
  static constexpr const char* name = "list flagged";

  struct Views {
    In<LocalIndex> flags;
    In<LocalIndex> offsets;
    Out<LocalIndex> indices;
  };
  void run(const Cpu& backend, Views v) const;
  void run(const Cuda& backend, Views v) const;
};

}  // namespace sparsec::kernels
