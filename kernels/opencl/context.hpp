// What an OpenCL body is given. It names a function in one of this folder's .cl files, and the
// runtime compiles that when it is first launched.
#pragma once

#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "kernels/context.hpp"
#include "kernels/opencl/arguments.hpp"

namespace sparsec::kernels {
namespace opencl {

/// What bodies tune themselves by.
struct Traits {
  /// A device with smaller work groups than this is of no use.
  static constexpr unsigned smallest_group = 32;

  unsigned compute_units;
  unsigned largest_group;  ///< a power of two
  bool is_gpu;
  bool takes_ptx;  ///< its compiler is NVIDIA's, which accepts inline assembly
};

/// A macro for the compiler.
struct Constant {
  std::string_view name;
  std::uint64_t value = 0;

  friend auto operator<=>(const Constant&, const Constant&) = default;
};

struct Function {
  std::string_view file;
  std::string_view name;
  Constant scalar{};  ///< which type T is; see scalar.cl
  std::array<Constant, 3> constants{};
  unsigned group = 256;  ///< work items in a group, if the device allows so many

  friend auto operator<=>(const Function&, const Function&) = default;
};

/// In work groups.
struct Grid {
  std::size_t width = 1;
  std::size_t height = 1;
};

/// Runs what it is given in order. No call waits for the device.
class Stream {
 public:
  virtual ~Stream() = default;

  virtual void launch(const Function& function, Grid grid, const Arguments& arguments) = 0;
  virtual void clear(Out<std::byte> target) = 0;
  virtual void copy(In<std::byte> source, Out<std::byte> target) = 0;
};

}  // namespace opencl

struct OpenCl {
  opencl::Stream* stream;
  opencl::Traits traits;
  Scratch* scratch;
};

}  // namespace sparsec::kernels
