#include "io/checksum.hpp"

#include <zlib.h>

#include "io/input.hpp"

namespace sparsec {

Checksum Checksum::of(std::span<const std::byte> bytes) {
  return {crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()), bytes.size()};
}

Checksum Checksum::of_file(const Communicator& comm, const Path& path, std::size_t offset) {
  Checksum share;
  comm.agree([&] {
    constexpr GlobalIndex block_bytes = 1 << 20;
    const auto file = open_input(path);
    const GlobalIndex length = std::max<GlobalIndex>(file->size() - static_cast<Offset>(offset), 0);
    const Partition shares = Partition::even(length, comm.size());
    const GlobalIndex end = shares.end(comm.rank());
    for (GlobalIndex at = shares.begin(comm.rank()); at < end; at += block_bytes) {
      share = share + of(file->bytes(offset + at, std::min(block_bytes, end - at)));
    }
  });
  return comm.sum(share);
}

std::string Checksum::to_string() const {
  return fmt::format("{} bytes, CRC-32 {:08x}", length, crc);
}

Checksum operator+(const Checksum& a, const Checksum& b) {
  if (b.length == 0) return a;
  return {crc32_combine(a.crc, b.crc, static_cast<z_off_t>(b.length)), a.length + b.length};
}

}  // namespace sparsec
