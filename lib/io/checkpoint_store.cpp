#include "io/checkpoint_store.hpp"

#include <algorithm>

#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "io/checkpoint.hpp"
#include "runtime/side_thread.hpp"

namespace sparsec {
namespace {

std::vector<std::int64_t> checkpoint_steps(const Path& folder) {
  std::vector<std::int64_t> steps;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
    const std::string stem = entry.path().stem();
    const auto step = parse_integer(std::string_view(stem).substr(stem.find('_') + 1));
    if (step && entry.path() == checkpoint_path(folder, *step)) steps.push_back(*step);
  }
  std::ranges::sort(steps);
  return steps;
}

void remove_oldest_checkpoints(const Path& folder, std::int64_t keep) {
  const std::vector<std::int64_t> steps = checkpoint_steps(folder);
  std::error_code harmless;
  for (std::ptrdiff_t k = 0; k < std::ssize(steps) - keep; ++k) {
    std::filesystem::remove(checkpoint_path(folder, steps[k]), harmless);
  }
}

}  // namespace

Path checkpoint_path(const Path& folder, std::int64_t step) {
  return folder / fmt::format("checkpoint_{}.hdf5", step);
}

NewestCheckpoint find_newest_checkpoint(const Communicator& comm, const Path& folder) {
  std::vector<std::int64_t> steps;
  comm.on_root([&] { steps = checkpoint_steps(folder); });
  NewestCheckpoint newest;
  for (steps = comm.gather_lists<std::int64_t>(steps); !steps.empty(); steps.pop_back()) {
    const Path path = checkpoint_path(folder, steps.back());
    try {
      newest.whole = open_checkpoint_if_whole(comm, path);
    } catch (const Error& error) {
      // The file may be good, and its fault one that passes, so the choice is the user's.
      throw Error(error.code(), fmt::format("{}. Move it out of the folder only if the run should "
                                            "go on without it",
                                            error.what()));
    }
    if (newest.whole) break;
    newest.damaged.push_back(path);
  }
  return newest;
}

Path set_aside_as_damaged(const Path& checkpoint) {
  Path aside = Path(checkpoint) += ".damaged";
  for (int n = 2; std::filesystem::exists(aside); ++n) {
    aside = Path(checkpoint) += fmt::format(".damaged-{}", n);
  }
  std::filesystem::rename(checkpoint, aside);
  return aside;
}

void CheckpointStore::begin(std::int64_t step, Hdf5Contents contents) {
  if (removal_.valid()) removal_.get();  // the disk may have room for only one more
  begun_at_ = seconds_now();
  pending_bytes_ = 0;
  for (const auto& dataset : contents.datasets) {
    pending_bytes_ += std::ssize(dataset.rows);
  }
  pending_ = std::make_unique<Hdf5Write>(comm_, checkpoint_path(folder_, step), std::move(contents),
                                         checkpoint_seal);
}

void CheckpointStore::finish() {
  const double seconds_so_far = seconds_pending();
  const Stopwatch finishing;
  std::exchange(pending_, nullptr)->finish();
  cost_ = {comm_.sum(pending_bytes_), comm_.max(seconds_so_far + finishing.seconds())};
  // Freeing the blocks of a large file takes a good part of the time that writing it does.
  if (comm_.is_root()) removal_ = run_beside([this] { remove_oldest_checkpoints(folder_, keep_); });
}

void CheckpointStore::rescue() {
  if (pending_ && comm_.all_arrive_soon()) std::exchange(pending_, nullptr)->finish();
}

double CheckpointStore::seconds_pending() const {
  return pending_ ? std::min(pending_->written_at(), seconds_now()) - begun_at_ : 0;
}

}  // namespace sparsec
