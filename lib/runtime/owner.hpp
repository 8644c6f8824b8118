// Owns a handle of a C library.
#pragma once

#include <memory>
#include <type_traits>

namespace sparsec {

template <auto Destroy>
struct Destroyer {
  void operator()(auto* handle) const { Destroy(handle); }
};

template <class Handle, auto Destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

}  // namespace sparsec
