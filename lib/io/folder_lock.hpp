// Keeps two jobs from writing to one folder.
//
// The holder has the kernel's lock on a file in the folder, which ends with its process however
// that ends. Some cluster file systems have no locks, or keep them within one node. So the holder
// also names itself in the file and keeps changing it, and a file that names another node counts as
// left behind only once it has stayed the same for a while.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "io/files.hpp"

namespace sparsec {

constexpr std::string_view lock_file_name = "sparsec.lock";

/// One rank holds it for its job.
class FolderLock {
 public:
  /// Throws if another job holds it. The folder is made if need be, and then removed again if it
  /// stays empty. `job` names this one to the others; `beat` is the time between signs of life.
  FolderLock(const Path& folder, const std::string& job,
             std::chrono::milliseconds beat = std::chrono::seconds(1));
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  /// Throws if the folder could not be made or written to, which does not matter to a job that
  /// finds its work done; or if the lock's file has since been removed or taken over.
  void require_held() const;
  bool is_held() const;

 private:
  void make_folder();
  void acquire();
  bool open_file();
  void close_file();
  bool show_life(std::uint64_t beats) const;

  Path folder_;
  Path path_;
  std::string holder_;
  std::chrono::milliseconds beat_;
  std::vector<Path> made_;  ///< folders, the deepest first
  std::optional<Error> failure_;
  int descriptor_ = -1;
  bool is_signed_ = false;  ///< the file names this job, which a full disk can prevent
  std::jthread heart_;
};

}  // namespace sparsec
