#pragma once

#include "kernels/vector/views.hpp"
#include "runtime/buffer.hpp"

namespace sparsec {

/// One or more vectors of the same length in one buffer, such as a rank's part of the right-hand
/// sides.
template <class T>
class Vectors {
 public:
  /// The most that one launch can take.
  static constexpr std::size_t max_count = 65535;

  Vectors() : Vectors(0, 1) {}
  explicit Vectors(kernels::VectorShape shape)
      : shape_(shape), buffer_(shape.count * shape.pitch) {}

  /// Each vector starts where a warp's loads are aligned.
  Vectors(std::size_t length, std::size_t count)
      : Vectors({length, count, count == 1 ? length : round_up<std::size_t>(length, 32)}) {}

  const kernels::VectorShape& shape() const { return shape_; }
  std::size_t length() const { return shape_.length; }
  std::size_t count() const { return shape_.count; }
  Buffer<T>& buffer() { return buffer_; }
  const Buffer<T>& buffer() const { return buffer_; }

 private:
  kernels::VectorShape shape_;
  Buffer<T> buffer_;
};

/// A plain value that stands among marks, such as the shape of an array.
template <class Value>
struct Plain {
  Value value;

  std::array<Access, 0> accesses() const { return {}; }
  Value view(Memory /*memory*/) const { return value; }
};

template <class Value>
Plain(Value) -> Plain<Value>;

template <class T>
auto read(const Vectors<T>& vectors) {
  return group<kernels::VectorsIn<T>>(read(vectors.buffer()), Plain{vectors.shape()});
}

template <class T>
auto write(Vectors<T>& vectors) {
  return group<kernels::VectorsOut<T>>(write(vectors.buffer()), Plain{vectors.shape()});
}

template <class T>
auto read_write(Vectors<T>& vectors) {
  return group<kernels::VectorsOut<T>>(read_write(vectors.buffer()), Plain{vectors.shape()});
}

/// The flags of kernels::Halts. Without any, the work never halts.
struct HaltFlags {
  Buffer<kernels::Halt> flags;
};

inline auto read(const HaltFlags& halts) { return group<kernels::Halts>(read(halts.flags)); }

}  // namespace sparsec
