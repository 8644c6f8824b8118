// A counting sort, in which each thread has a run of rows and its own count of every column.
#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/amg/transpose.hpp"
#include "kernels/primitives/loops_cpu.hpp"

namespace sparsec::kernels {

template <class V>
void Transpose<V>::run(const Cpu& cpu, Views v) const {
  const CsrPattern& a = v.a.pattern;
  const std::size_t width = v.starts.size() - 1;
  // The counts should not outweigh the entries.
  const std::size_t runs =
      std::clamp<std::size_t>(a.columns.size() / (width + share_length), 1, cpu.threads);
  const auto first_row = [&](std::size_t run) { return a.rows() * run / runs; };
  std::vector<std::vector<LocalIndex>> next(runs);
  for_each_piece(cpu, runs, [&](std::size_t run) {
    next[run].resize(width);
    const LocalIndex end = a.row_starts[first_row(run + 1)];
    for (LocalIndex entry = a.row_starts[first_row(run)]; entry < end; ++entry)
      ++next[run][a.columns[entry]];
  });

  LocalIndex total = 0;
  for (std::size_t column = 0; column < width; ++column) {
    v.starts[column] = total;
    for (auto& of_run : next) total += std::exchange(of_run[column], total);
  }
  v.starts[width] = total;

  for_each_piece(cpu, runs, [&](std::size_t run) {
    LocalIndex* const places = next[run].data();
    const std::size_t end = first_row(run + 1);
    for (std::size_t row = first_row(run); row < end; ++row) {
      for (const LocalIndex entry : a.entries_of(row)) {
        const LocalIndex place = places[a.columns[entry]]++;
        v.columns[place] = row;
        v.values[place] = conjugate(v.a.values[entry]);
      }
    }
  });
}

#define SPARSEC_INSTANTIATE(V) template struct Transpose<V>;
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec::kernels
