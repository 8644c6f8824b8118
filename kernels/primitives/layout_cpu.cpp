#include <algorithm>
#include <array>
#include <cstring>

#include "kernels/primitives/layout.hpp"
#include "kernels/primitives/loops_cpu.hpp"

namespace sparsec::kernels {
namespace {

struct Strided {
  Word* data;
  std::size_t stride;
};

/// A width that is known here makes each copy a few moves, and not a call.
template <unsigned Width>
void copy_fields(Strided from, Strided to, std::size_t count, unsigned width = Width) {
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(to.data + i * to.stride, from.data + i * from.stride,
                (Width == 0 ? width : Width) * sizeof(Word));
  }
}

void copy_fields(Strided from, Strided to, std::size_t count, unsigned width) {
  constexpr std::array by_width{copy_fields<0>, copy_fields<1>, copy_fields<2>,
                                copy_fields<3>, copy_fields<4>, copy_fields<5>,
                                copy_fields<6>, copy_fields<7>, copy_fields<8>};
  by_width[width < by_width.size() ? width : 0](from, to, count, width);
}

}  // namespace

void convert(const Cpu& cpu, const Band& band, Layout target) {
  // The rows of a tile stay in the first-level cache while the columns take their turns.
  constexpr std::size_t tile = 64;
  for_each_share(cpu, band.records, [&](Share share) {
    for (std::size_t first = *share.begin(); first < *share.end(); first += tile) {
      const std::size_t count = std::min(tile, *share.end() - first);
      Strided rows{band.rows + first * band.stride, band.stride};
      for (const auto& [data, width] : std::span(band.columns).first(band.column_count)) {
        const Strided column{data + first * width, width};
        target == Layout::rows ? copy_fields(column, rows, count, width)
                               : copy_fields(rows, column, count, width);
        rows.data += width;
      }
    }
  });
}

}  // namespace sparsec::kernels
