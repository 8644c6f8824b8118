#include "io/folder_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <condition_variable>
#include <cstring>
#include <mutex>

namespace sparsec {
namespace {

/// A holder that misses this many beats is taken for dead, unless the kernel vouches for it.
constexpr int beats_of_patience = 15;

/// Each beat writes this many bytes, so that nothing of an earlier holder is left.
constexpr std::size_t lock_text_bytes = 256;

enum class Grant { granted, refused, unsupported };

/// Unlike flock, this kind reaches other nodes on GPFS; unlike F_SETLK, it outlasts a close of
/// another descriptor.
Grant try_to_lock(int descriptor) {
  struct flock whole{};
  whole.l_type = F_WRLCK;
  whole.l_whence = SEEK_SET;
  if (fcntl(descriptor, F_OFD_SETLK, &whole) == 0) return Grant::granted;
  return errno == EAGAIN || errno == EACCES ? Grant::refused : Grant::unsupported;
}

std::string lock_text(int descriptor) {
  std::string text(lock_text_bytes, '\0');
  text.resize(std::max<ssize_t>(pread(descriptor, text.data(), text.size(), 0), 0));
  return text;
}

/// A holder removes the file when it is done, perhaps just after another has opened it.
bool still_has_name(int descriptor, const Path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

std::string on_this_host() {
  std::array<char, 65> name{};
  gethostname(name.data(), name.size() - 1);
  return fmt::format(" on {}\n", name.data());
}

Error unwritable(std::string_view action, const Path& folder, int cause) {
  const bool is_full = cause == ENOSPC || cause == EDQUOT;
  return {is_full ? ExitCode::failed : ExitCode::bad_input,
          fmt::format("cannot {} the output folder {}: {}; {}name another with -o", action,
                      folder.string(), std::strerror(cause), is_full ? "make room, or " : "")};
}

}  // namespace

FolderLock::FolderLock(const Path& folder, const std::string& job, std::chrono::milliseconds beat)
    : folder_(folder), path_(folder / lock_file_name), holder_(job + on_this_host()), beat_(beat) {
  acquire();
  if (failure_) return;
  is_signed_ = show_life(0);
  heart_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock guard(mutex);
    std::condition_variable_any sleeper;
    const auto is_stopped = [&] { return stop.stop_requested(); };
    for (std::uint64_t beats = 1; !sleeper.wait_for(guard, stop, beat_, is_stopped); ++beats) {
      if (is_held()) show_life(beats);
    }
  });
}

FolderLock::~FolderLock() {
  heart_ = {};
  if (is_held()) unlink(path_.c_str());
  close_file();
  for (const Path& folder : made_) rmdir(folder.c_str());
}

void FolderLock::require_held() const {
  if (failure_) throw Error(*failure_);
  if (is_held()) return;
  throw run_error("{} was removed or taken by another job, so this one writes no more to {}",
                  path_.string(), folder_.string());
}

bool FolderLock::is_held() const {
  if (failure_) return false;
  const int named = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (named < 0) return errno != ENOENT;  // a passing fault is no reason to end a run
  const std::string text = lock_text(named);
  close(named);
  return !is_signed_ || text.empty() || text.starts_with(holder_);
}

void FolderLock::make_folder() {
  std::error_code problem;
  for (Path level = folder_; level.has_relative_path() && !std::filesystem::exists(level, problem);
       level = level.parent_path()) {
    made_.push_back(level);
  }
  std::filesystem::create_directories(folder_, problem);
  if (problem) failure_ = unwritable("make", folder_, problem.value());
}

void FolderLock::acquire() {
  const auto deadline = std::chrono::steady_clock::now() + beats_of_patience * beat_;
  std::string first_seen;
  // The file is opened anew each time, since only then does NFS look for changes.
  while (open_file()) {
    const Grant grant = try_to_lock(descriptor_);
    const std::string text = lock_text(descriptor_);
    if (first_seen.empty()) first_seen = text;
    const bool has_waited = std::chrono::steady_clock::now() > deadline;
    const bool is_silent = has_waited && text == first_seen;
    const bool was_here = grant == Grant::granted && text.find(on_this_host()) != std::string::npos;
    const bool is_free = grant != Grant::refused && (text.empty() || was_here || is_silent);
    if (is_free && (has_waited || still_has_name(descriptor_, path_))) return;

    close_file();
    if (!is_free && (has_waited || (!text.empty() && text != first_seen))) {
      throw input_error(
          "{} is in use by {}; wait for it to end, or use -o NEW{}", folder_.string(),
          text.empty() ? "another job" : text.substr(0, text.find('\n')),
          is_silent ? fmt::format(". It is suspended or stuck; if its node is down, remove {}",
                                  path_.string())
                    : "");
    }
    std::this_thread::sleep_for(beat_ / 10);
  }
}

bool FolderLock::open_file() {
  make_folder();  // each time, since a holder that fails removes the folder that it made
  if (failure_) return false;
  descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (descriptor_ < 0) {
    failure_ = unwritable("write to", folder_, errno);
    return false;
  }
  // Whoever may write to the folder must be able to take over a file that a kill has left.
  if (struct stat folder{}; stat(folder_.c_str(), &folder) == 0) {
    fchmod(descriptor_, folder.st_mode & 0666U);
  }
  return true;
}

void FolderLock::close_file() {
  if (descriptor_ >= 0) close(std::exchange(descriptor_, -1));
}

bool FolderLock::show_life(std::uint64_t beats) const {
  std::string text = fmt::format("{}beat {}\n", holder_, beats);
  text.resize(lock_text_bytes, ' ');
  if (pwrite(descriptor_, text.data(), text.size(), 0) != std::ssize(text)) return false;
  close(fcntl(descriptor_, F_DUPFD_CLOEXEC, 0));  // which makes NFS send the bytes
  return true;
}

}  // namespace sparsec
