#include "driver/rerun.hpp"

#include <fmt/ranges.h>

#include "core/text.hpp"
#include "driver/record.hpp"
#include "driver/result_files.hpp"
#include "driver/slurm.hpp"
#include "io/checkpoint_store.hpp"
#include "io/checksum.hpp"

namespace sparsec {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view one_file = "a file";
constexpr std::string_view several_files = "files";

/// What the root found in the folder, as all ranks know it.
struct Survey {
  std::string some_result;
  std::string summary;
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
  });
  return {comm.broadcast(survey.some_result), comm.broadcast(survey.summary)};
}

bool is_missing(const Communicator& comm, const Path& path) {
  std::error_code unknown;
  return comm.any(!fs::exists(path, unknown));
}

/// An input that is gone keeps the checksum that it has in `earlier`, if the job can do without it.
Record identify(const Communicator& comm, const Job& job, const Settings& settings,
                const Record& earlier) {
  Record identity{{"job", std::string(job.name)}};
  settings.for_each_key([&](const Settings& table, const Key& key, const std::string& name) {
    if (!table.input(key.name)) return;
    const std::vector<Path> pieces = table.pieces(key.name);
    if (job.checkpoint_holds_inputs && pieces.empty() && earlier.contains(name)) {
      identity.emplace(name, earlier.at(name));
      return;
    }
    if (pieces.size() < 2) require_input(comm, table, key.name);
    Checksum all;
    for (const Path& piece : pieces) all = all + Checksum::of_file(comm, piece);
    identity.emplace(name, fmt::format("{} of {}", pieces.size() == 1 ? one_file : several_files,
                                       all.to_string()));
  });
  return identity;
}

Error refusal(const Path& folder, std::string_view what) {
  return input_error(
      "{} holds {}. Use -o NEW for another folder, or --fresh to move those results aside",
      folder.string(), what);
}

void require_same_problem(const Path& folder, const Record& earlier, const Record& now) {
  if (const auto job = earlier.find("job"); job != earlier.end() && job->second != now.at("job")) {
    throw refusal(folder, job->second);
  }
  if (const auto changes = changes_of(Key::Role::problem, earlier, now); !changes.empty()) {
    throw refusal(folder, fmt::format("a run of another problem: {}", fmt::join(changes, "; ")));
  }
}

Record settings_in(const Hdf5Reader& checkpoint) {
  auto record = record_from_json(checkpoint.value<std::string>("", "settings"));
  if (!record) throw input_error("{}: its settings cannot be read", checkpoint.path().string());
  return *record;
}

Error none_is_whole(const Path& folder, const std::vector<Path>& damaged) {
  std::vector<std::string> names;
  names.reserve(damaged.size());
  for (const Path& path : damaged) names.push_back(path.filename());
  return input_error(
      "{} has no checkpoint to go on from: {} {} damaged or cut short. Put back a good copy, or "
      "start again with --fresh, which moves the results aside",
      folder.string(), fmt::join(names, " and "), names.size() == 1 ? "is" : "are");
}

bool has_same_goal_and_course(const Record& earlier, const Record& now) {
  return changes_of(Key::Role::goal, earlier, now).empty() &&
         changes_of(Key::Role::course, earlier, now).empty();
}

RunPlan plan_among_results(const Communicator& comm, const Job& job, const Settings& settings,
                           const Survey& survey, Log& log) {
  const Path folder = settings.get<std::string>("run.output");
  const auto summary = parse_summary(survey.summary);
  auto [checkpoint, damaged] = find_newest_checkpoint(comm, folder);
  if (!summary && !checkpoint) {
    if (!damaged.empty()) throw none_is_whole(folder, damaged);
    throw refusal(folder, fmt::format("{}, from a run that is not known", survey.some_result));
  }
  const auto [status, last_settings, had_checkpoint] = summary.value_or(EarlierSummary{});
  RunPlan plan{.checkpoint = std::move(checkpoint), .damaged = std::move(damaged)};
  plan.earlier = plan.checkpoint ? settings_in(*plan.checkpoint) : last_settings;
  plan.identity = identify(comm, job, settings, plan.earlier);
  const Record now = record_of(comm, settings, plan.identity);
  require_same_problem(folder, plan.earlier, now);

  const bool same_goal = changes_of(Key::Role::goal, last_settings, now).empty();
  if (status == "complete" && same_goal && !is_missing(comm, folder / job.result_file)) {
    plan.action = RunPlan::Action::nothing_to_do;
    for (const std::string& change : changes_of(Key::Role::course, last_settings, now)) {
      log.note("this has no effect: {}", change);
    }
    for (const Path& path : plan.damaged) log.note("{} is damaged or cut short", path.string());
  } else if (plan.checkpoint) {
    plan.action = RunPlan::Action::resume;
    // Other settings may have led from an older checkpoint to the damaged one.
    plan.retraces = has_same_goal_and_course(last_settings, now) &&
                    (plan.damaged.empty() || has_same_goal_and_course(plan.earlier, now));
  } else if (!plan.damaged.empty()) {
    throw none_is_whole(folder, plan.damaged);
  } else if (!had_checkpoint && status != "complete") {
    log.note("the run in {} ended before its first checkpoint, so it starts again",
             folder.string());
  } else {
    throw refusal(folder, "this run, but its checkpoints are gone");
  }
  return plan;
}

}  // namespace

std::optional<Record> settings_that_replace(const Communicator& comm, const Settings& settings,
                                            const Path& input, const std::string& name) {
  const Path folder = settings.get<std::string>("run.output");
  const Survey survey = survey_folder(comm, settings, folder, false);
  Record earlier;
  if (const auto summary = parse_summary(survey.summary)) {
    earlier = summary->settings;
  } else if (const auto checkpoint = find_newest_checkpoint(comm, folder).whole) {
    earlier = settings_in(*checkpoint);
  }
  if (!earlier.contains(name)) return std::nullopt;
  const bool is_gone = is_missing(comm, input) || earlier.at(name).starts_with(several_files);
  return is_gone ? std::optional(earlier) : std::nullopt;
}

RunPlan plan_run(const Communicator& comm, const Job& job, const Settings& settings, bool fresh,
                 Log& log) {
  if (fresh && comm.any(slurm::has_requeued_this_job())) {
    log.note("ignoring --fresh, since Slurm has requeued this job");
    fresh = false;
  }
  const Survey survey =
      survey_folder(comm, settings, settings.get<std::string>("run.output"), fresh);
  if (fresh || survey.some_result.empty()) return {.identity = identify(comm, job, settings, {})};
  return plan_among_results(comm, job, settings, survey, log);
}

}  // namespace sparsec
