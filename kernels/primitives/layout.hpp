// Between the two layouts of records: rows, an array of structures, and columns, a structure of
// arrays. Everything is counted in words of four bytes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/context.hpp"

namespace sparsec::kernels {

using Word = std::uint32_t;

enum class Layout { rows, columns };

/// Neighbouring fields of all the records, few and narrow enough to pass through a GPU's shared
/// memory together.
struct Band {
  static constexpr unsigned most_columns = 16;
  static constexpr unsigned most_words = 127;

  struct Column {
    Word* data;
    unsigned width;
  };

  std::size_t records;
  Word* rows;          ///< the band's first word in the first record
  std::size_t stride;  ///< from one record to the next
  unsigned width;      ///< of the columns together
  unsigned column_count;
  std::array<Column, most_columns> columns;
};

/// Fills the `target` layout of the band from the other one. Addresses are aligned to a word only.
void convert(const Cpu& cpu, const Band& band, Layout target);
void convert(const Cuda& cuda, const Band& band, Layout target);
void convert(const OpenCl& device, const Band& band, Layout target);

}  // namespace sparsec::kernels
