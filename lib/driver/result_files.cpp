#include "driver/result_files.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "nbody/files/snapshot_index.hpp"

namespace sparsec {
namespace {

namespace fs = std::filesystem;

bool is_result(const std::string& name) {
  const bool numbered = (name.starts_with("snapshot_") || name.starts_with("state_") ||
                         name.starts_with("checkpoint_")) &&
                        name.ends_with(".hdf5");
  return numbered || name == "resolved.toml" || name == "summary.json" ||
         name == "diagnostics.csv" || name == "solution.hdf5" || name == "trace.json" ||
         name == pattern_file_name || name == snapshot_index_name;
}

}  // namespace

std::vector<Path> results_in(const Path& folder) {
  std::vector<Path> results;
  if (!fs::exists(folder)) return results;
  if (!fs::is_directory(folder)) {
    throw input_error("the output folder {} is a file; name another with -o", folder.string());
  }
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (is_result(entry.path().filename())) results.push_back(entry.path());
  }
  std::ranges::sort(results);
  return results;
}

std::optional<Path> plots_in(const Path& folder) {
  const Path plots = folder / "plots";
  std::error_code unknown;
  return fs::exists(plots / "report.html", unknown) ? std::optional(plots) : std::nullopt;
}

void move_aside(std::span<const Path> files, Log& log) {
  if (files.empty()) return;
  Path aside;
  for (int n = 1; aside.empty() || fs::exists(aside); ++n) {
    aside = files.front().parent_path() / fmt::format("previous-{}", n);
  }
  fs::create_directory(aside);
  for (const Path& file : files) fs::rename(file, aside / file.filename());
  log.info("moved {} to {}", counted(std::ssize(files), "earlier file"), aside.string());
}

void remove_partial_results(const Path& folder) {
  for (const auto& entry : fs::directory_iterator(folder)) {
    const Path whole = entry.path().stem();
    if (is_result(whole) && entry.path().filename() == partial_path(whole)) fs::remove(entry);
  }
}

}  // namespace sparsec
