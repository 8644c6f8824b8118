#include "driver/run_folder.hpp"

#include <algorithm>

#include "driver/result_files.hpp"
#include "nbody/files/snapshot_index.hpp"

namespace sparsec {

RunFolder::RunFolder(const Workplace& workplace, const RunPlan& plan, Simulation& simulation,
                     const FolderLock* lock)
    : workplace_(&workplace),
      comm_(workplace.comm),
      simulation_(&simulation),
      lock_(lock),
      path_(workplace.settings->get<std::string>("run.output")),
      identity_(plan.identity),
      resumed_(plan.action == RunPlan::Action::resume),
      checkpoints_(*comm_, path_, workplace.settings->get<std::int64_t>("checkpoint.keep")) {
  comm_->on_root([&] {
    lock_->require_held();
    for (const Path& checkpoint : plan.damaged) {
      workplace.log->note("{} is damaged or cut short; it is kept as {}", checkpoint.string(),
                          set_aside_as_damaged(checkpoint).filename().string());
    }
  });
  if (resumed_) {
    workplace.log->info("resuming from {}", plan.checkpoint->path().string());
    for (const Change& change : changes_between(plan.earlier, record())) {
      workplace.log->info("changed: {}", change.text);
    }
  }
  comm_->on_root([&] {
    remove_partial_results(path_);
    move_aside(files_in_the_way(plan), *workplace.log);
    if (resumed_) rebuild_snapshot_index(path_);
  });
  write_summary({"running", ""});
  comm_->on_root([&] { open_diagnostics(plan); });
}

std::vector<Path> RunFolder::files_in_the_way(const RunPlan& plan) const {
  if (resumed_) {
    // The last goes first, so that a kill on the way leaves no gap in the numbers.
    std::vector<Path> later = plan.retraces ? std::vector<Path>() : simulation_->later_output();
    std::ranges::reverse(later);
    return later;
  }
  std::vector<Path> files = results_in(path_);
  std::erase_if(files, [&](const Path& file) { return workplace_->settings->is_input(file); });
  if (const auto plots = plots_in(path_); plots && !files.empty()) files.push_back(*plots);
  return files;
}

void RunFolder::open_diagnostics(const RunPlan& plan) {
  const Path file = path_ / "diagnostics.csv";
  csv_ = std::make_unique<OutputFile>(file);
  if (resumed_) {
    const auto expected = plan.checkpoint->value<std::int64_t>("", "diagnostics_bytes");
    const MappedFile present(file);
    const std::string_view kept = present.contents().substr(0, expected);
    csv_bytes_ = static_cast<std::int64_t>(kept.rfind('\n') + 1);
    if (csv_bytes_ < expected)
      workplace_->log->note("earlier rows are missing from {}", file.string());
  }
  csv_->truncate(csv_bytes_);
  if (csv_bytes_ == 0)
    append_on_root(fmt::format("step,time,{}\n", simulation_->diagnostic_columns()));
}

void RunFolder::append_on_root(const std::string& text) {
  csv_->write_at(csv_bytes_, text);
  csv_bytes_ += std::ssize(text);
}

void RunFolder::watch_lock() {
  if (lock_ == nullptr || since_lock_seen_.seconds() < 0.5) return;
  lock_->require_held();
  since_lock_seen_ = {};
}

void RunFolder::append_rows(Diagnostics& diagnostics) {
  const ScopedTimer timer(workplace_->seconds->output);
  const std::string rows = diagnostics.take_rows();
  comm_->on_root([&] { append_on_root(rows); });
}

void RunFolder::begin(Diagnostics& diagnostics, Archive::Saving saving) {
  finish_checkpoint();
  append_rows(diagnostics);
  workplace_->machine->queue().wait();  // or the last steps would count as the checkpoint's time
  const ScopedTimer timer(workplace_->seconds->output);
  const ScopedTimer held(seconds_held_);
  const Stopwatch gathering;
  comm_->on_root([&] {
    lock_->require_held();
    csv_->sync();
  });

  Hdf5Contents contents;
  contents.add_value("", "version", std::string(version()));
  contents.add_value("", "settings", to_json(record()));
  contents.add_value("", "step", simulation_->step());
  contents.add_value("", "diagnostics_bytes", comm_->max(csv_bytes_));
  Archive archive(*comm_, workplace_->machine->queue(), contents, saving);
  simulation_->fields(archive);
  seconds_gathering_ = gathering.seconds();
  if (!comm_->any(archive.is_spoilt())) {
    checkpoints_.begin(simulation_->step(), std::move(contents));
  } else if (!std::exchange(has_noted_spoiling_, true)) {
    workplace_->log->note("step {} gets no checkpoint, since it has values that are not finite",
                          simulation_->step());
  }
}

void RunFolder::finish_checkpoint() {
  if (!checkpoints_.is_pending()) return;
  const ScopedTimer timer(workplace_->seconds->output);
  const ScopedTimer held(seconds_held_);
  comm_->on_root([&] { lock_->require_held(); });
  checkpoints_.finish();
  ++checkpoints_written_;
}

void RunFolder::write_checkpoint(Diagnostics& diagnostics) {
  begin(diagnostics, Archive::Saving::views);
  finish_checkpoint();
}

double RunFolder::seconds_to_save() const {
  return seconds_gathering_ + std::max(checkpoints_.seconds_pending(), checkpoints_.cost().seconds);
}

std::string RunFolder::summary_json(const Outcome& outcome) const {
  Summary summary = summarize(*workplace_, *simulation_, outcome);
  if (resumed_ || checkpoints_written_ > 0) {
    summary.set("checkpoints/written", checkpoints_written_);
    summary.set("checkpoints/bytes", checkpoints_.cost().bytes);
    summary.set("checkpoints/seconds", seconds_gathering_ + checkpoints_.cost().seconds);
    summary.set("checkpoints/seconds_held", seconds_held_);
  }
  summary.set("settings", record());
  return summary.to_json();
}

void RunFolder::write_summary(const Outcome& outcome) {
  comm_->on_root([&] {
    lock_->require_held();
    if (csv_) csv_->sync();
    // The summary goes first: it is what tells the next command whose files these are.
    write_text(path_ / "summary.json", summary_json(outcome));
    const Settings& settings = *workplace_->settings;
    const Path resolved = path_ / "resolved.toml";
    if (settings.to_config() == resolved_config_ || settings.is_input(resolved)) return;
    resolved_config_ = settings.to_config();
    write_text(resolved, resolved_config_);
  });
}

void RunFolder::record_failure(Diagnostics& diagnostics, const Error& error) noexcept {
  // The disk may be what failed, and the first error is the one to report.
  const auto attempt = [](const auto& save) {
    try {
      save();
    } catch (const std::exception&) {
      return;
    }
  };
  if (lock_ != nullptr && !lock_->is_held()) return;
  attempt([&] { checkpoints_.rescue(); });
  if (!comm_->is_root()) return;
  attempt([&] {
    write_text(path_ / "summary.json", summary_json({"failed", error.what()}));
    append_on_root(diagnostics.take_rows());
  });
}

}  // namespace sparsec
