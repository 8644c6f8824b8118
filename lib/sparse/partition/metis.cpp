#include "sparse/partition/metis.hpp"

#include <metis.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>

#include "core/kept_signal_handlers.hpp"

// METIS is built with indices of 32 or 64 bits and takes no const pointers, so it is given copies.

namespace sparsec {

namespace {

using Indices = std::vector<idx_t>;

Indices copy_of(std::span<const int> values) { return {values.begin(), values.end()}; }

std::array<idx_t, METIS_NOPTIONS> repeatable_options() {
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_SEED] = 1;
  return options;
}

/// METIS seeds the C library's random numbers and alters signal handlers. Both may be those of a
/// program that calls sparsec.
class KeptFromMetis {
 public:
  KeptFromMetis() = default;
  KeptFromMetis(const KeptFromMetis&) = delete;
  KeptFromMetis& operator=(const KeptFromMetis&) = delete;
  ~KeptFromMetis() { setstate(others_); }

 private:
  KeptSignalHandlers handlers_;
  alignas(8) std::array<char, 128> own_{};  ///< the usual size, and so the usual numbers
  char* others_ = initstate(1, own_.data(), own_.size());
};

void check(int status) {
  if (status == METIS_ERROR_MEMORY) throw std::bad_alloc();
  // While it runs, METIS takes the signal TERM for an error of its own.
  if (status != METIS_OK) throw run_error("METIS failed, or was interrupted");
}

/// If a bisection leaves fewer vertices on one side than it has parts to fill, METIS complains on
/// stdout. So a part must have room for several of the heaviest vertices.
constexpr int least_vertices_per_part = 4;

Indices without_outliers(Indices weights, int parts) {
  while (true) {
    const idx_t total = std::accumulate(weights.begin(), weights.end(), idx_t{0});
    const idx_t most = total / (least_vertices_per_part * parts);
    if (std::ranges::max(weights) <= most) return weights;
    for (idx_t& weight : weights) weight = std::min(weight, most);
  }
}

}  // namespace

bool built_with_metis() { return true; }

std::optional<std::vector<int>> partition_graph(const Pattern& graph, std::span<const int> weights,
                                                int parts) {
  if (graph.columns.empty() || graph.size() < 2 * least_vertices_per_part * parts) return {};
  idx_t vertices = graph.size();
  idx_t constraints = 1;
  idx_t part_count = parts;
  idx_t edges_cut = 0;
  Indices part_of(vertices);
  const KeptFromMetis kept;
  check(METIS_PartGraphKway(
      &vertices, &constraints, copy_of(graph.starts).data(), copy_of(graph.columns).data(),
      without_outliers(copy_of(weights), parts).data(), nullptr, nullptr, &part_count, nullptr,
      nullptr, repeatable_options().data(), &edges_cut, part_of.data()));
  return std::vector<int>(part_of.begin(), part_of.end());
}

std::optional<std::vector<int>> nested_dissection(const Pattern& graph) {
  if (graph.columns.empty()) return {};
  idx_t vertices = graph.size();
  Indices order(vertices);
  Indices positions(vertices);
  const KeptFromMetis kept;
  check(METIS_NodeND(&vertices, copy_of(graph.starts).data(), copy_of(graph.columns).data(),
                     nullptr, repeatable_options().data(), order.data(), positions.data()));
  return std::vector<int>(order.begin(), order.end());
}

}  // namespace sparsec
