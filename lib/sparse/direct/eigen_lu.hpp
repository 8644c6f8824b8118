// All that sparsec takes from Eigen's sparse modules, which are slow to compile.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "sparse/direct/elimination.hpp"

namespace sparsec {

/// The AMD order of an undirected graph.
std::vector<int> minimum_degree(const Pattern& graph);

/// The COLAMD order of a matrix's columns.
std::vector<int> column_minimum_degree(const Pattern& pattern);

/// Replaces b with the solution of A x = b. T is double or Complex.
template <class T>
using LuSolver = std::function<void(std::span<T> b)>;

/// The answer is empty if a pivot is exactly zero. Throws std::bad_alloc.
template <class T>
LuSolver<T> factor_lu(const Pattern& pattern, std::span<const T> values, const Elimination& plan);

/// The most memory that factor_lu holds if the plan's counts are right; infinite if the factors
/// are too long for 32-bit indices.
double lu_bytes(const Pattern& pattern, const Elimination& plan, std::size_t scalar_bytes);

}  // namespace sparsec
