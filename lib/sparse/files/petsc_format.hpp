// PETSc's binary files hold objects one after another, in big-endian numbers:
//   matrix: its id, rows, columns, entries, the length of each row, the columns, the values
//   vector: its id, its length, the values
#pragma once

#include <bit>
#include <cstdint>

#include "core/sizes.hpp"

namespace sparsec::petsc {

constexpr GlobalIndex vector_id = 1211214;
constexpr GlobalIndex matrix_id = 1211216;

/// In place of the number of entries: all values follow, row by row.
constexpr GlobalIndex dense_mark = -1;

/// To big-endian order, or from it.
inline std::uint32_t reorder(std::uint32_t bits) {
  return std::endian::native == std::endian::big ? bits : __builtin_bswap32(bits);
}

inline std::uint64_t reorder(std::uint64_t bits) {
  return std::endian::native == std::endian::big ? bits : __builtin_bswap64(bits);
}

}  // namespace sparsec::petsc
