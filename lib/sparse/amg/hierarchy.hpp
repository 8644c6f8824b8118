#pragma once

#include <memory>
#include <vector>

#include "sparse/amg/coarsening.hpp"
#include "sparse/amg/operator.hpp"
#include "sparse/amg/options.hpp"

namespace sparsec::amg {

/// The same on all ranks.
struct LevelSize {
  GlobalIndex rows;
  GlobalIndex entries;
  int ranks;  ///< that have rows
};

/// The levels of a matrix with a unit diagonal, and the cycle through them.
template <class V>
class Hierarchy {
 public:
  Hierarchy(const Team& team, Problem<V> problem, bool is_hermitian, const AmgOptions& options);

  /// Where `cycle` finds its right-hand side.
  Vectors<V>& rhs() { return levels_.front().b; }

  /// Returns an approximate solution, which is good until the next cycle. On one rank it only
  /// submits tasks.
  const Vectors<V>& cycle();

  const std::vector<LevelSize>& sizes() const { return sizes_; }

  /// Whether the last level is only smoothed, although it needs more.
  bool has_stalled() const { return has_stalled_; }

  /// The least part of any coarse diagonal entry that cancellation left.
  double least_diagonal() const { return least_diagonal_; }

 private:
  struct Level {
    explicit Level(std::size_t rows) : b(rows, 1), x(rows, 1), spare(rows, 1) {}

    Vectors<V> b;
    Vectors<V> x;
    Vectors<V> spare;
    std::unique_ptr<Operator<V>> a;
    double radius = 0;
    std::unique_ptr<Operator<V>> restriction;  ///< these two, unless it is the last
    std::unique_ptr<Operator<V>> prolongation;
    std::unique_ptr<Operator<V>> inverse;  ///< in place of all others, if it is small
    int visits = 1;                        ///< for each one to the level above
  };

  void improve(std::size_t depth, bool from_zero);
  void smooth(Level& level, bool from_zero);

  Queue* queue_;
  int degree_;
  std::vector<Level> levels_;
  std::vector<LevelSize> sizes_;
  bool has_stalled_ = false;
  double least_diagonal_ = 1;
};

}  // namespace sparsec::amg
