// The columns that a particle table may have, whether its header names them or a config does.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace sparsec {

enum class Column { id, mass, x, y, z, vx, vy, vz, type, ignored };

constexpr std::array<std::string_view, 9> column_names{"id", "m",  "x",  "y",   "z",
                                                       "vx", "vy", "vz", "type"};

/// `ignored` for a name that is not known.
Column column_named(std::string_view name);

bool has_column(std::span<const Column> columns, Column column);

/// What keeps these columns from describing a particle, if anything.
std::optional<std::string> find_column_problem(std::span<const Column> columns);

}  // namespace sparsec
