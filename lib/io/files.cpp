#include "io/files.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "core/error.hpp"

namespace sparsec {
namespace {

namespace fs = std::filesystem;

/// An NFS client writes whole pages, which can undo another node's bytes, unless it holds a lock.
void lock_on_nfs(int descriptor, short kind, std::uint64_t offset, std::size_t length) {
  struct statfs system{};
  if (fstatfs(descriptor, &system) != 0 || system.f_type != NFS_SUPER_MAGIC) return;
  struct flock range{};
  range.l_type = kind;
  range.l_whence = SEEK_SET;
  range.l_start = static_cast<off_t>(offset);
  range.l_len = static_cast<off_t>(length);
  fcntl(descriptor, F_SETLKW, &range);
}

void give_real_name(const Path& path) {
  std::error_code problem;
  fs::rename(partial_path(path), path, problem);
  if (problem) throw run_error("cannot write {}: {}", path.string(), problem.message());
  // The new name is safe only once the folder is synced. Some file systems do not offer that.
  const int folder = open(fs::absolute(path).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

void discard(const Path& path) {
  std::error_code ignored;
  fs::remove(path, ignored);
}

}  // namespace

int open_for_reading(const Path& path) {
  const auto refusal = [&](std::string_view cause) {
    return input_error("cannot read {}: {}", path.string(), cause);
  };
  std::error_code problem;
  const fs::file_status status = fs::status(path, problem);
  if (problem) throw refusal(problem.message());
  if (fs::is_directory(status)) throw refusal("it is a folder, not a file");
  if (!fs::is_regular_file(status)) throw refusal("it is a pipe or a device; save it to a file");

  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw refusal(std::strerror(errno));
  return descriptor;
}

MappedFile::MappedFile(const Path& path) {
  const int descriptor = open_for_reading(path);
  size_ = static_cast<std::size_t>(lseek(descriptor, 0, SEEK_END));
  if (size_ > 0) data_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int cause = errno;
  close(descriptor);
  if (data_ == MAP_FAILED) {
    throw input_error("cannot read {}: {}", path.string(), std::strerror(cause));
  }
}

MappedFile::~MappedFile() {
  if (data_ != nullptr) munmap(data_, size_);
}

OutputFile::OutputFile(Path path)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail();
}

OutputFile::~OutputFile() { close(descriptor_); }

void OutputFile::write_at(std::uint64_t offset, std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  lock_on_nfs(descriptor_, F_WRLCK, offset, bytes.size());
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t written =
        pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (written < 0 && errno != EINTR) fail();
    done += std::max<ssize_t>(written, 0);
  }
  lock_on_nfs(descriptor_, F_UNLCK, offset, bytes.size());
}

void OutputFile::truncate(std::uint64_t length) {
  if (ftruncate(descriptor_, static_cast<off_t>(length)) != 0) fail();
}

void OutputFile::start_sync(std::uint64_t offset, std::size_t length) const {
  // If these fail, `sync` does the work and reports. A flag that waits would take its error away.
  const auto first = static_cast<off_t>(offset);
  sync_file_range(descriptor_, first, static_cast<off_t>(length), SYNC_FILE_RANGE_WRITE);
  posix_fadvise(descriptor_, first, static_cast<off_t>(length), POSIX_FADV_DONTNEED);
}

void OutputFile::sync() {
  if (fsync(descriptor_) != 0) fail();
}

void OutputFile::fail() const {
  throw run_error("cannot write {}: {}", path_.string(), std::strerror(errno));
}

Path partial_path(const Path& path) { return Path(path) += ".partial"; }

PartialFile::PartialFile(const Communicator& comm, Path whole)
    : comm_(&comm), whole_(std::move(whole)) {
  comm.on_root([&] { discard(path()); });
}

PartialFile::~PartialFile() {
  if (comm_->is_root()) discard(path());
}

void PartialFile::publish() const {
  comm_->on_root([&] { give_real_name(whole_); });
}

void write_sections(const Communicator& comm, const Path& path,
                    std::span<const std::string> sections) {
  std::vector<std::uint64_t> offsets;
  std::uint64_t length = 0;
  for (const std::string& section : sections) {
    const Partition bytes = comm.partition_of(section.size());
    offsets.push_back(length + bytes.begin(comm.rank()));
    length += bytes.total();
  }
  const PartialFile partial(comm, path);
  comm.agree([&] {
    OutputFile file(partial.path());
    for (std::size_t k = 0; k < sections.size(); ++k) file.write_at(offsets[k], sections[k]);
    file.sync();
  });
  partial.publish();
}

void write_text(const Path& path, std::string_view text) try {
  OutputFile file(partial_path(path));
  file.truncate(0);
  file.write_at(0, text);
  file.sync();
  give_real_name(path);
} catch (const Error&) {
  discard(partial_path(path));
  throw;
}

void require_writable(const Path& path, std::string_view lead, std::string_view example) {
  std::error_code unknown;
  if (!path.has_filename() || (fs::exists(path, unknown) && !fs::is_regular_file(path))) {
    throw input_error("{}{} is not a plain file; name one, such as {}", lead, path.string(),
                      example);
  }
  const Path folder = fs::absolute(path).parent_path();
  if (!fs::is_directory(folder, unknown) || access(folder.c_str(), W_OK) != 0) {
    throw input_error("{}the folder {} does not exist, or cannot be written to", lead,
                      folder.string());
  }
}

bool same_file(const Path& a, const Path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

}  // namespace sparsec
