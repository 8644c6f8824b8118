#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "io/files.hpp"

namespace sparsec {

/// The CRC-32 and the length of some bytes.
struct Checksum {
  std::uint64_t crc = 0;
  std::uint64_t length = 0;

  static Checksum of(std::span<const std::byte> bytes);
  static Checksum of(std::string_view text) { return of(std::as_bytes(std::span(text))); }

  /// Of a file from `offset` on. Each rank reads a share.
  static Checksum of_file(const Communicator& comm, const Path& path, std::size_t offset = 0);

  std::string to_string() const;

  /// The checksum of a's bytes followed by b's. So a sum over ranks is that of all their slabs.
  friend Checksum operator+(const Checksum& a, const Checksum& b);
  friend bool operator==(const Checksum&, const Checksum&) = default;
};

}  // namespace sparsec
