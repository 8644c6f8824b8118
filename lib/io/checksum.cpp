#include "io/checksum.hpp"

#include <zlib.h>

namespace sparsec {

Checksum Checksum::of(std::span<const std::byte> bytes) {
  return {crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()), bytes.size()};
}

Checksum Checksum::of_file(const Communicator& comm, const Path& path, std::size_t offset) {
  Checksum share;
  comm.agree([&] {
    const MappedFile file(path);
    const std::string_view rest = file.contents().substr(std::min(offset, file.contents().size()));
    const Partition shares = Partition::even(std::ssize(rest), comm.size());
    share = of(rest.substr(shares.begin(comm.rank()), shares.count(comm.rank())));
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
