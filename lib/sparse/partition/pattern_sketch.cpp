#include "sparse/partition/pattern_sketch.hpp"

#include <algorithm>
#include <array>

#include "core/sizes.hpp"
#include "io/hdf5_writer.hpp"

namespace sparsec {
namespace {

/// The nonzeros in each bin of one row of bins.
using BinCounts = std::array<GlobalIndex, PatternSketch::most_bins>;

/// A thread takes at most so many rows at a time. As a power of two, it divides any larger bin.
constexpr GlobalIndex most_rows_per_strip = 4096;

unsigned bin_shift_for(GlobalIndex rows) {
  unsigned shift = 0;
  while (rows > PatternSketch::most_bins * (GlobalIndex{1} << shift)) ++shift;
  return shift;
}

/// Counts the entries of the rows from `begin` to `end`, and returns how many lie in the halo.
GlobalIndex count_strip(const PatternRows& rows, GlobalIndex begin, GlobalIndex end, unsigned shift,
                        BinCounts& counts) {
  const GlobalIndex first_row = rows.first_row;
  const std::size_t own_rows = rows.size();
  const std::size_t first = rows.starts[begin - first_row];
  GlobalIndex halo = 0;
  for (const GlobalIndex column :
       rows.columns.subspan(first, rows.starts[end - first_row] - first)) {
    ++counts[static_cast<std::size_t>(column) >> shift];
    halo += static_cast<std::size_t>(column - first_row) >= own_rows ? 1 : 0;
  }
  return halo;
}

}  // namespace

PatternSketch sketch_of(const PatternRows& rows) {
  const unsigned shift = bin_shift_for(rows.total_rows);
  const GlobalIndex bin_size = GlobalIndex{1} << shift;
  const GlobalIndex strip_rows = std::min(bin_size, most_rows_per_strip);
  const GlobalIndex first_band = rows.first_row / bin_size;
  const GlobalIndex end_strip = divide_up(rows.end_row(), strip_rows);
  std::vector<BinCounts> bands(rows.end_row() / bin_size - first_band + 1);
  GlobalIndex halo = 0;

#pragma omp parallel for schedule(static) reduction(+ : halo) if (rows.size() > 50000)
  for (GlobalIndex strip = rows.first_row / strip_rows; strip < end_strip; ++strip) {
    const GlobalIndex begin = std::max(strip * strip_rows, rows.first_row);
    const GlobalIndex end = std::min((strip + 1) * strip_rows, rows.end_row());
    BinCounts counts{};
    halo += count_strip(rows, begin, end, shift, counts);
    BinCounts& band = bands[begin / bin_size - first_band];
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
      if (counts[bin] == 0) continue;
#pragma omp atomic
      band[bin] += counts[bin];
    }
  }

  PatternSketch sketch{rows.total_rows,          bin_size, {}, rows.first_row,
                       std::ssize(rows.columns), halo};
  for (GlobalIndex band = 0; band < std::ssize(bands); ++band) {
    for (GlobalIndex column = 0; column < PatternSketch::most_bins; ++column) {
      const GlobalIndex count = bands[band][column];
      if (count > 0) sketch.bins.push_back({first_band + band, column, count});
    }
  }
  return sketch;
}

void write_sketch(const Communicator& comm, const Path& path, const PatternSketch& sketch) {
  Hdf5Contents contents;
  contents.add_value("", "rows", sketch.total_rows);
  contents.add_value("", "bin_size", sketch.bin_size);
  contents.add_rows<GlobalIndex>("bins", std::span(sketch.bins));
  contents.add_rows<GlobalIndex>("first_row", std::span(&sketch.first_row, 1));
  contents.add_rows<GlobalIndex>("nonzeros", std::span(&sketch.nonzeros, 1));
  contents.add_rows<GlobalIndex>("halo_nonzeros", std::span(&sketch.halo_nonzeros, 1));
  write_hdf5(comm, path, contents);
}

}  // namespace sparsec
