// The files that runs leave in an output folder. Only one rank may call these.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/log.hpp"
#include "io/files.hpp"

namespace sparsec {

constexpr std::string_view pattern_file_name = "pattern.hdf5";

/// The files with names that sparsec writes. Others, such as logs, are none of its business.
std::vector<Path> results_in(const Path& folder);

/// The folder in which sparsec-plot has drawn those results, if it has.
std::optional<Path> plots_in(const Path& folder);

/// Moves files into a new subfolder previous-<n> of their folder.
void move_aside(std::span<const Path> files, Log& log);

/// Removes the results that a killed run left half written.
void remove_partial_results(const Path& folder);

}  // namespace sparsec
