// Plain files, with every failure reported and nothing half written left under a real name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "comm/communicator.hpp"

namespace sparsec {

using Path = std::filesystem::path;

/// The descriptor of a plain file, for the caller to close. Anything else is refused.
int open_for_reading(const Path& path);

/// A whole input file, mapped into memory. Only the parts that are touched are read.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view contents() const { return {static_cast<const char*>(data_), size_}; }

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

/// A file opened for writing. It is created if need be, and keeps what it holds.
class OutputFile {
 public:
  explicit OutputFile(Path path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Safe while other nodes write other parts of the file.
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes);
  void write_at(std::uint64_t offset, std::string_view text) {
    write_at(offset, std::as_bytes(std::span(text)));
  }

  void truncate(std::uint64_t length);

  /// Sets these bytes on their way to the disk, so that `sync` has less to wait for. Those
  /// that have arrived leave the system's cache, whose pages are quicker to reuse than to get anew.
  void start_sync(std::uint64_t offset, std::size_t length) const;

  /// Returns once the data is on the disk.
  void sync();

 private:
  [[noreturn]] void fail() const;

  Path path_;
  int descriptor_;
};

/// Where a file lies until it is whole.
Path partial_path(const Path& path);

/// A file that all ranks fill under its partial path. It is removed unless it is published.
class PartialFile {
 public:
  /// No file has the partial path after this.
  PartialFile(const Communicator& comm, Path whole);
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile();

  Path path() const { return partial_path(whole_); }

  /// Gives it its real name.
  void publish() const;

 private:
  const Communicator* comm_;
  Path whole_;
};

/// Writes one file from all ranks: every rank's first section in rank order, then every rank's
/// second, and so on. All must give as many sections.
void write_sections(const Communicator& comm, const Path& path,
                    std::span<const std::string> sections);

/// Replaces a file in one step, from one rank.
void write_text(const Path& path, std::string_view text);

/// Refuses a path at which no plain file can be written, so that a command fails before its work.
/// The message starts with `lead`, and suggests a name like `example`.
void require_writable(const Path& path, std::string_view lead, std::string_view example);

/// False if either does not exist.
bool same_file(const Path& a, const Path& b);

}  // namespace sparsec
