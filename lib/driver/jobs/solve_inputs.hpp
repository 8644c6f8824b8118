// Reading and checking the system of a solve.
#pragma once

#include "driver/jobs/solve_options.hpp"
#include "sparse/matrix_facts.hpp"

namespace sparsec {

template <class T>
struct PreparedSystem {
  LinearSystem<T> system;  ///< in the input's order
  MatrixFacts facts;
  std::string rhs;  ///< as the summary names it
  /// With [time], the system's matrix is that of a step, and these are the given ones.
  std::optional<Dynamics<T>> dynamics;
};

/// Whether the system is complex. Refuses inputs that are missing.
bool needs_complex(const Workplace& workplace);

/// Calls body.operator()<T>() with the scalar type of the solve.
template <class Body>
auto with_scalar_of(const Workplace& workplace, const Body& body) {
  if (needs_complex(workplace)) return body.template operator()<Complex>();
  if (workplace.settings->is("matrix.precision", "single"))
    return body.template operator()<float>();
  return body.template operator()<double>();
}

/// Reads or builds the system, refuses one that the chosen solver cannot take, and resolves
/// matrix.block_size.
template <class T>
PreparedSystem<T> prepare_system(const Workplace& workplace);

/// Opens the queue, moves the rows to the ranks that work on them, and resolves matrix.partition.
template <class T>
RowOrder place_system(const Workplace& workplace, PreparedSystem<T>& prepared);

SolverOptions solver_options_for(const Workplace& workplace);

}  // namespace sparsec
