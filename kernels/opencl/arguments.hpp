// The arguments of a function in OpenCL C.
//
// A kernel cannot take a pointer into the middle of an allocation, nor a struct that holds one. So
// the .cl files have ordinary functions, and program.hpp writes the kernel that calls one:
//
//   a number        arrives as that number
//   a span          as a pointer to global memory, which is null if the span is empty
//   a Local         as a pointer to local memory
//   a record        as the named struct, with its parts as the members
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <tuple>

#include "kernels/vector/views.hpp"

namespace sparsec::kernels::opencl {

struct Argument {
  enum class Kind { number, array, local, record, end_of_record };

  Kind kind;
  const char* type;     ///< of a number or a record, in OpenCL C
  const void* address;  ///< of an array
  std::size_t bytes;    ///< of a number, or of local memory
  std::array<std::byte, sizeof(Complex)> value;
};

/// Room for so many elements in each work group's local memory.
template <class T>
struct Local {
  std::size_t count;
};

template <class... Parts>
struct Record {
  const char* type;
  std::tuple<Parts...> parts;
};

template <class... Parts>
Record<Parts...> record(const char* type, const Parts&... parts) {
  return {type, {parts...}};
}

class Arguments {
 public:
  template <class... Values>
  explicit Arguments(const Values&... values) {
    (add(values), ...);
  }

  std::span<const Argument> list() const { return std::span(list_).first(count_); }

  void add(std::uint32_t number) { add_number("uint", number); }
  void add(std::uint64_t number) { add_number("ulong", number); }
  void add(std::int64_t number) { add_number("long", number); }
  void add(bool flag) { add(static_cast<std::uint32_t>(flag)); }
  void add(float number) { add_number("float", number); }
  void add(double number) { add_number("double", number); }
  void add(Complex number) { add_number("double2", number); }

  template <class T>
  void add(std::span<T> array) {
    push({.kind = Argument::Kind::array, .address = array.empty() ? nullptr : array.data()});
  }

  template <class T>
  void add(Local<T> local) {
    push({.kind = Argument::Kind::local, .bytes = local.count * sizeof(T)});
  }

  template <class... Parts>
  void add(const Record<Parts...>& record) {
    push({.kind = Argument::Kind::record, .type = record.type});
    std::apply([this](const Parts&... parts) { (this->add(parts), ...); }, record.parts);
    push({.kind = Argument::Kind::end_of_record});
  }

  template <class T>
  void add(const VectorsView<T>& vectors) {
    add(record("Vectors", vectors.values, vectors.length(), vectors.count(), vectors.shape.pitch));
  }

  void add(const Halts& halts) { add(record("Halts", halts.flags, halts.flags.size())); }

 private:
  void push(const Argument& argument);

  template <class Number>
  void add_number(const char* type, Number number) {
    Argument argument{.kind = Argument::Kind::number, .type = type, .bytes = sizeof(number)};
    std::memcpy(argument.value.data(), &number, sizeof(number));
    push(argument);
  }

  /// Every device takes 1,024 bytes of arguments, and an array needs 16.
  std::array<Argument, 80> list_;
  std::size_t count_ = 0;
};

}  // namespace sparsec::kernels::opencl
