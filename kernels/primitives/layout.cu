// A block takes a tile of records through shared memory, so that it both reads and writes
// consecutive words.
#include <cuda_pipeline.h>

#include "core/sizes.hpp"
#include "kernels/primitives/layout.hpp"

namespace sparsec::kernels {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned tile_words = 4096;

/// Below a tile's length, i / width is (i * reciprocal) >> this.
constexpr unsigned reciprocal_bits = 20;
static_assert(tile_words * Band::most_words < 1U << reciprocal_bits);

/// The rows or one column, and where its fields lie in a row of the tile.
struct Strip {
  Word* data;
  unsigned stride;
  unsigned width;
  unsigned reciprocal;
  unsigned offset;
};

struct Plan {
  std::size_t records;
  unsigned tile_records;
  unsigned pitch;    ///< of the tile's rows. It is odd, so that a column spreads over all banks
  unsigned sources;  ///< these strips come first, and the targets after them
  unsigned strip_count;
  Strip strips[Band::most_columns + 1];
};

__global__ void __launch_bounds__(threads) convert_tile(const __grid_constant__ Plan plan) {
  __shared__ Word tile[tile_words];
  const std::size_t first = std::size_t{blockIdx.x} * plan.tile_records;
  const unsigned records = min(std::size_t{plan.tile_records}, plan.records - first);

  const auto walk = [&](const Strip& strip, const auto& move) {
    Word* const start = strip.data + first * strip.stride;
#pragma unroll 4
    for (unsigned i = threadIdx.x; i < records * strip.width; i += threads) {
      const unsigned record = i * strip.reciprocal >> reciprocal_bits;
      const unsigned word = i - record * strip.width;
      move(start[record * strip.stride + word], tile[record * plan.pitch + strip.offset + word]);
    }
  };
  for (unsigned k = 0; k < plan.sources; ++k) {
    walk(plan.strips[k], [](const Word& global, Word& shared) {
      __pipeline_memcpy_async(&shared, &global, sizeof(Word));
    });
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  for (unsigned k = plan.sources; k < plan.strip_count; ++k) {
    walk(plan.strips[k], [](Word& global, const Word& shared) { global = shared; });
  }
}

}  // namespace

void convert(const Cuda& cuda, const Band& band, Layout target) {
  Plan plan{.records = band.records, .pitch = band.width | 1U};
  // A multiple of 32 records keeps each tile's part of a column on whole cache lines.
  plan.tile_records = tile_words / plan.pitch / 32 * 32;
  plan.sources = target == Layout::rows ? band.column_count : 1;

  const auto add = [&](Word* data, unsigned stride, unsigned width, unsigned offset) {
    plan.strips[plan.strip_count++] = {data, stride, width, divide_up(1U << reciprocal_bits, width),
                                       offset};
  };
  if (target == Layout::columns) add(band.rows, band.stride, band.width, 0);
  for (unsigned k = 0, offset = 0; k < band.column_count; offset += band.columns[k++].width) {
    add(band.columns[k].data, band.columns[k].width, band.columns[k].width, offset);
  }
  if (target == Layout::rows) add(band.rows, band.stride, band.width, 0);

  const unsigned tiles = divide_up<std::size_t>(band.records, plan.tile_records);
  convert_tile<<<tiles, threads, 0, cuda.stream>>>(plan);
}

}  // namespace sparsec::kernels
