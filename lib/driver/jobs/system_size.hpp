// How large the system of a solve is, and whether that is too large.
#pragma once

#include "driver/jobs/memory_estimates.hpp"
#include "driver/simulation.hpp"
#include "sparse/files/matrix_file.hpp"
#include "sparse/linear_system.hpp"
#include "sparse/matrix_facts.hpp"

namespace sparsec {

SystemSize model_size(const Settings& settings, double scalar_bytes);

/// By a file's header.
SystemSize stated_size(const Outline& file, double scalar_bytes);

template <class T>
SystemSize loaded_size(const MatrixFacts& facts, const LinearSystem<T>& system) {
  return {static_cast<double>(facts.rows), static_cast<double>(facts.nonzeros),
          static_cast<double>(system.rhs.width), sizeof(T)};
}

/// The setting that decides the size.
std::string_view matrix_size_key(const Settings& settings);

void require_memory_for(const Workplace& workplace, SystemSize size);

/// Refuses a matrix that is too large for the partitioner or the method that the settings name.
void check_limits(const Settings& settings, GlobalIndex rows, GlobalIndex nonzeros, int ranks);

}  // namespace sparsec
