#include "driver/solution_file.hpp"

namespace sparsec {

namespace fs = std::filesystem;

SolutionFile::SolutionFile(const Communicator& comm, const Settings& settings, Path path)
    : comm_(&comm), path_(std::move(path)) {
  comm.on_root([&] {
    if (settings.is_input(path_)) {
      throw input_error("--output: {} is an input of this solve; name another file",
                        path_.string());
    }
    require_writable(path_, "--output: ", "x.mtx");
    draft_ = free_name("draft");
  });
  draft_ = comm.broadcast(draft_);
}

void SolutionFile::adopt_draft(Log& log) const {
  comm_->on_root([&] {
    if (fs::exists(path_) && MappedFile(path_).contents() != MappedFile(draft_).contents()) {
      const Path kept = free_name("previous");
      fs::rename(path_, kept);
      log.note("the earlier {} is kept as {}", path_.string(), kept.string());
    }
    fs::rename(draft_, path_);
  });
}

Path SolutionFile::free_name(std::string_view label) const {
  for (int n = 1;; ++n) {
    Path name = path_.parent_path() / fmt::format("{}.{}-{}{}", path_.stem().string(), label, n,
                                                  path_.extension().string());
    if (!fs::exists(name)) return name;
  }
}

}  // namespace sparsec
