#include "io/archive.hpp"

#include "io/checksum.hpp"

namespace sparsec {

void Archive::restore_rows(const std::string& name, RowShape shape, std::span<std::byte> rows) {
  const Partition split = comm_->partition_of(rows.size() / shape.bytes);
  const GlobalIndex stored = reader_->row_count(name);
  if (stored != split.total()) {
    throw input_error("{}: {} has {} rows, but this run needs {}", reader_->path().string(), name,
                      stored, split.total());
  }
  comm_->agree([&] { reader_->read_rows(name, shape, split.begin(comm_->rank()), rows); });
  if (comm_->sum(Checksum::of(rows)).crc != reader_->value<std::uint64_t>(name, "crc32")) {
    throw input_error("{}: {} does not match its checksum", reader_->path().string(), name);
  }
}

}  // namespace sparsec
