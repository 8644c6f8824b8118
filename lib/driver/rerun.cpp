#include "driver/rerun.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

#include "core/text.hpp"
#include "driver/jobs/jobs.hpp"
#include "io/checkpoint.hpp"
#include "io/checksum.hpp"

namespace sparsec {
namespace {

namespace fs = std::filesystem;

/// Whether sparsec itself writes files of this name.
bool is_result(const Path& path) {
  const std::string name = path.filename();
  const bool numbered =
      (name.starts_with("snapshot_") || name.starts_with("checkpoint_")) && name.ends_with(".hdf5");
  return numbered || name == "resolved.toml" || name == "summary.json" ||
         name == "diagnostics.csv" || name == "solution.hdf5";
}

std::vector<Path> results_in(const Path& folder) {
  std::vector<Path> results;
  if (!fs::exists(folder)) return results;
  if (!fs::is_directory(folder)) {
    throw input_error("the output folder {} is a file; name another with -o", folder.string());
  }
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (is_result(entry.path())) results.push_back(entry.path());
  }
  std::ranges::sort(results);
  return results;
}

/// What the root found in the folder, as all ranks know it.
struct Survey {
  std::string some_result;
  std::string summary;
  std::string checkpoint;
};

Survey survey_folder(const Communicator& comm, const Settings& settings, const Path& folder,
                     bool fresh) {
  Survey survey;
  comm.on_root([&] {
    for (const Path& result : results_in(folder)) {
      const bool is_input = settings.is_input(result);
      // A run from resolved.toml leaves that file alone, and so may resume in its folder.
      if (is_input && (fresh || result.filename() != "resolved.toml")) {
        throw input_error("{} is an input of this run, and {} it; use -o NEW", result.string(),
                          fresh ? "--fresh would move" : "the output would replace");
      }
      if (!is_input) survey.some_result = result.filename();
    }
    if (fs::exists(folder / "summary.json")) {
      survey.summary = MappedFile(folder / "summary.json").contents();
    }
    if (const auto checkpoints = list_checkpoints(folder); !checkpoints.empty()) {
      survey.checkpoint = checkpoints.back();
    }
  });
  return {comm.broadcast(survey.some_result), comm.broadcast(survey.summary),
          comm.broadcast(survey.checkpoint)};
}

bool slurm_requeued_this_job() {
  const char* count = std::getenv("SLURM_RESTART_COUNT");
  return count != nullptr && parse_integer(count).value_or(0) > 0;
}

/// An N-body checkpoint holds all the particles, so its input file may be gone by now.
Record checksum_inputs(const Communicator& comm, const Settings& settings, const Record& resumed) {
  Record checksums;
  for (const Key& key : all_keys()) {
    const auto path = settings.input(key.name);
    if (!path) continue;
    const auto known = resumed.find(key.name);
    std::error_code missing;
    if (key.table() == "particles" && known != resumed.end() &&
        comm.any(!fs::exists(*path, missing))) {
      checksums.insert(*known);
      continue;
    }
    require_input(comm, settings, key.name);
    checksums.emplace(key.name, "a file of " + Checksum::of_file(comm, *path).to_string());
  }
  return checksums;
}

std::string_view lookup(const Record& record, std::string_view key) {
  const auto found = record.find(key);
  return found == record.end() ? std::string_view("not set") : found->second;
}

std::vector<std::string_view> differing_keys(const Record& a, const Record& b) {
  std::set<std::string_view> keys;
  for (const Record* record : {&a, &b}) {
    for (const auto& [key, value] : *record) {
      if (lookup(a, key) != lookup(b, key)) keys.insert(key);
    }
  }
  return {keys.begin(), keys.end()};
}

Error refusal(const Path& folder, std::string_view what) {
  return input_error(
      "{} holds {}. Use -o NEW for another folder, or --fresh to move those results aside",
      folder.string(), what);
}

void require_same_problem(const Path& folder, const Record& earlier, const Record& now) {
  if (earlier.contains("time.end") != now.contains("time.end")) {
    throw refusal(folder, earlier.contains("time.end") ? "an N-body run" : "a solve");
  }
  std::vector<std::string> differences;
  for (const std::string_view name : differing_keys(earlier, now)) {
    const Key* key = find_key(name);
    if (key == nullptr || key->role != Key::Role::problem) continue;
    differences.push_back(
        fmt::format("{} was {} and is now {}", name, lookup(earlier, name), lookup(now, name)));
  }
  if (!differences.empty()) {
    throw refusal(folder,
                  fmt::format("a run of another problem: {}", fmt::join(differences, "; ")));
  }
}

bool asks_for_no_more(const Record& earlier, const Record& now) {
  constexpr std::array goals{"time.end", "solver.rtol", "solver.atol", "solver.norm"};
  return std::ranges::all_of(goals,
                             [&](auto key) { return lookup(earlier, key) == lookup(now, key); });
}

Record settings_in(const Hdf5Reader& checkpoint) {
  auto record = record_from_json(checkpoint.value<std::string>("", "settings"));
  if (!record) throw input_error("{}: its settings cannot be read", checkpoint.path().string());
  return *record;
}

}  // namespace

RunPlan plan_run(const Communicator& comm, const Settings& settings, bool fresh, Log& log) {
  using Action = RunPlan::Action;
  if (fresh && comm.any(slurm_requeued_this_job())) {
    log.note("ignoring --fresh, since Slurm has requeued this job");
    fresh = false;
  }
  const Path folder = settings.get<std::string>("run.output");
  const Survey survey = survey_folder(comm, settings, folder, fresh);
  RunPlan plan;
  if (fresh || survey.some_result.empty()) {
    if (!survey.some_result.empty()) plan.action = Action::start_after_moving_aside;
    plan.input_checksums = checksum_inputs(comm, settings, {});
    return plan;
  }

  const auto summary = parse_summary(survey.summary);
  if (!survey.checkpoint.empty()) {
    plan.checkpoint = open_checkpoint(comm, survey.checkpoint);
    plan.earlier = settings_in(*plan.checkpoint);
  } else if (summary) {
    plan.earlier = summary->settings;
  } else {
    throw refusal(folder, fmt::format("{}, from a run that is not known", survey.some_result));
  }
  plan.input_checksums = checksum_inputs(comm, settings, plan.earlier);
  const Record now = record_of(comm, settings, plan.input_checksums);
  require_same_problem(folder, plan.earlier, now);

  if (summary && summary->status == "complete" && asks_for_no_more(summary->settings, now)) {
    plan.action = Action::nothing_to_do;
  } else if (plan.checkpoint) {
    plan.action = Action::resume;
  } else if (summary && summary->status != "running" && summary->status != "failed") {
    throw refusal(folder, "this run, but its checkpoints are gone");
  } else {
    log.note("the run in {} ended before its first checkpoint, so it starts again",
             folder.string());
    plan.action = Action::start_after_moving_aside;
  }
  return plan;
}

Record record_of(const Communicator& comm, const Settings& settings,
                 const Record& input_checksums) {
  Record record = input_checksums;
  record.emplace("ranks", std::to_string(comm.size()));
  for (const Key& key : all_keys()) {
    if (settings.has(key.name) && key.name != "run.output") {
      record.emplace(key.name, settings.spelled(key.name));
    }
  }
  return record;
}

void log_changes(const Record& earlier, const Record& now, Log& log) {
  for (const std::string_view key : differing_keys(earlier, now)) {
    log.info("changed: {} was {} and is now {}", key, lookup(earlier, key), lookup(now, key));
  }
}

void move_results_aside(const Communicator& comm, const Settings& settings, Log& log) {
  const Path folder = settings.get<std::string>("run.output");
  comm.on_root([&] {
    Path aside;
    for (int n = 1; aside.empty() || fs::exists(aside); ++n) {
      aside = folder / fmt::format("previous-{}", n);
    }
    fs::create_directory(aside);
    for (const Path& result : results_in(folder)) {
      if (!settings.is_input(result)) fs::rename(result, aside / result.filename());
    }
    log.info("moved the earlier results to {}", aside.string());
  });
}

}  // namespace sparsec
