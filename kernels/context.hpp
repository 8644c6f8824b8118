// What a kernel's body is given.
//
// A kernel is a struct with a `name`, its parameters as members, a struct `Views` of the arrays
// that it works on, and one `run(context, views)` for each back end that it has a body for.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

struct CUstream_st;

namespace sparsec::kernels {

template <class T>
using In = std::span<const T>;

/// An array that the kernel writes, and may read.
template <class T>
using Out = std::span<T>;

/// Temporary memory on the body's own device, valid until the task ends.
class Scratch {
 public:
  virtual ~Scratch() = default;

  template <class T>
  std::span<T> take(std::size_t count) {
    return {static_cast<T*>(take_bytes(count * sizeof(T))), count};
  }

 private:
  virtual void* take_bytes(std::size_t bytes) = 0;
};

struct Cpu {
  int threads;
  Scratch* scratch;
  /// If set, the main thread calls it now and then during a long loop, to keep messages moving.
  std::function<void()> poll;
};

struct Cuda {
  CUstream_st* stream;
  int multiprocessors;
  Scratch* scratch;
  /// A device counter by which blocks learn who finished last. It is zero between kernels.
  unsigned* ticket;
};

/// Defined in kernels/opencl/context.hpp, for the kernels that have such a body.
struct OpenCl;

}  // namespace sparsec::kernels
