#include "io/hdf5_writer.hpp"

#include <algorithm>
#include <array>

#include "core/stopwatch.hpp"
#include "io/hdf5_handle.hpp"
#include "io/input.hpp"
#include "runtime/side_thread.hpp"

namespace sparsec {
namespace {

using hdf5::check;
using hdf5::Handle;
using Extent = Hdf5Write::Extent;

/// Without time stamps, equal contents give equal files.
Handle timeless(hid_t property_class) {
  Handle properties(H5Pcreate(property_class));
  check(H5Pset_obj_track_times(properties.get(), false));
  return properties;
}

Handle open_group(const Handle& file, const std::string& name) {
  if (name.empty()) return Handle(H5Gopen2(file.get(), "/", H5P_DEFAULT));
  if (check(H5Lexists(file.get(), name.c_str(), H5P_DEFAULT)) > 0) {
    return Handle(H5Gopen2(file.get(), name.c_str(), H5P_DEFAULT));
  }
  const Handle creation = timeless(H5P_GROUP_CREATE);
  return Handle(H5Gcreate2(file.get(), name.c_str(), H5P_DEFAULT, creation.get(), H5P_DEFAULT));
}

void write_attribute(const Handle& owner, const Hdf5Contents::Attribute& attribute) {
  const bool is_text = attribute.element == Element::text;
  const Handle type(H5Tcopy(is_text ? H5T_C_S1 : hdf5::native_type(attribute.element)));
  if (is_text) check(H5Tset_size(type.get(), attribute.bytes.size()));
  const std::array<hsize_t, 1> length{attribute.bytes.size() / H5Tget_size(type.get())};
  const Handle space = attribute.is_array ? hdf5::space_of(length) : Handle(H5Screate(H5S_SCALAR));
  const Handle created(H5Acreate2(owner.get(), attribute.name.c_str(), type.get(), space.get(),
                                  H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(created.get(), type.get(), attribute.bytes.data()));
}

/// Returns where the data set's bytes start in the file.
std::uint64_t reserve(const Handle& file, const Hdf5Contents::Dataset& dataset,
                      const Extent& extent, bool sealed) {
  const Handle creation = timeless(H5P_DATASET_CREATE);
  check(H5Pset_layout(creation.get(), H5D_CONTIGUOUS));
  check(H5Pset_alloc_time(creation.get(), H5D_ALLOC_TIME_EARLY));
  check(H5Pset_fill_time(creation.get(), H5D_FILL_TIME_NEVER));
  const std::array<hsize_t, 2> shape{static_cast<hsize_t>(extent.rows), dataset.shape.columns};
  const Handle space = hdf5::space_of(std::span(shape).first(dataset.is_table ? 2 : 1));
  const Path path(dataset.path);
  const Handle group = open_group(file, path.parent_path());
  const Element element = dataset.shape.element;
  const Handle type = element == Element::complex128 ? hdf5::complex_type()
                                                     : Handle(H5Tcopy(hdf5::native_type(element)));
  const Handle created(H5Dcreate2(group.get(), path.filename().c_str(), type.get(), space.get(),
                                  H5P_DEFAULT, creation.get(), H5P_DEFAULT));
  if (sealed) {
    Hdf5Contents own;
    own.add_value("", "crc32", std::uint64_t{0});
    write_attribute(created, own.attributes.front());
  }
  if (extent.rows == 0) return 0;
  const haddr_t offset = H5Dget_offset(created.get());
  if (offset == HADDR_UNDEF) throw hdf5::Failure();
  return offset;
}

/// Writes all but the data sets' bytes, and fills in their offsets.
void lay_out(const Path& path, const Hdf5Contents& contents, bool sealed,
             std::span<Extent> extents) try {
  const Handle access = hdf5::file_access();
  const Handle creation = timeless(H5P_FILE_CREATE);
  if (sealed) {
    check(H5Pset_userblock(creation.get(), seal_bytes));
    // In HDF5's oldest format, an attribute such as a run's settings must fit in 64 KiB.
    check(H5Pset_libver_bounds(access.get(), H5F_LIBVER_V18, H5F_LIBVER_V18));
  }
  Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation.get(), access.get()));
  for (std::size_t k = 0; k < extents.size(); ++k) {
    extents[k].offset = reserve(file, contents.datasets[k], extents[k], sealed);
  }
  for (const auto& attribute : contents.attributes) {
    const std::string& owner = attribute.group;
    const bool is_data =
        std::ranges::count(contents.datasets, owner, &Hdf5Contents::Dataset::path) > 0;
    write_attribute(is_data ? Handle(H5Dopen2(file.get(), owner.c_str(), H5P_DEFAULT))
                            : open_group(file, owner),
                    attribute);
  }
  check(H5Fclose(file.release()));
} catch (const hdf5::Failure& failure) {
  throw run_error("cannot write {}: {}", path.string(), failure.what());
}

/// Each attribute has its place already, so the data sets stay where they are.
void write_checksums(const Path& path, const Hdf5Contents& contents,
                     std::span<const Extent> extents) try {
  const Handle access = hdf5::file_access();
  Handle file(H5Fopen(path.c_str(), H5F_ACC_RDWR, access.get()));
  for (std::size_t k = 0; k < extents.size(); ++k) {
    const Handle data(H5Dopen2(file.get(), contents.datasets[k].path.c_str(), H5P_DEFAULT));
    const Handle attribute(H5Aopen(data.get(), "crc32", H5P_DEFAULT));
    check(H5Awrite(attribute.get(), H5T_NATIVE_UINT64, &extents[k].checksum.crc));
  }
  check(H5Fclose(file.release()));
} catch (const hdf5::Failure& failure) {
  throw run_error("cannot write {}: {}", path.string(), failure.what());
}

/// The checksum of all that follows the seal. Only the bytes between the data sets are read.
Checksum checksum_after_seal(const Path& path, std::vector<Extent> extents) {
  std::ranges::sort(extents, {}, &Extent::offset);
  const SharedInput file = open_input(path);
  Checksum sum;
  const auto read_up_to = [&](std::uint64_t end) {
    const std::uint64_t reached = seal_bytes + sum.length;
    sum = sum + Checksum::of(file->bytes(static_cast<Offset>(reached), end - reached));
  };
  for (const Extent& extent : extents) {
    if (extent.rows == 0) continue;
    read_up_to(extent.offset);
    sum = sum + extent.checksum;
  }
  read_up_to(file->size());
  return sum;
}

/// The disk takes one piece while the next is handed to the system.
constexpr std::size_t write_bytes = std::size_t{8} << 20U;

std::span<const std::byte> piece_at(std::span<const std::byte> rows, std::size_t at) {
  return rows.subspan(at, std::min(write_bytes, rows.size() - at));
}

}  // namespace

Hdf5Write::Hdf5Write(const Communicator& comm, const Path& path, Hdf5Contents contents,
                     MakeSeal make_seal)
    : comm_(&comm),
      contents_(std::move(contents)),
      make_seal_(std::move(make_seal)),
      partial_(comm, path) {
  for (const auto& dataset : contents_.datasets) {
    const Partition rows = comm.partition_of(dataset.rows.size() / dataset.shape.bytes);
    extents_.push_back({rows.total(), rows.begin(comm.rank())});
  }
  comm.on_root([&] { lay_out(partial_.path(), contents_, make_seal_ != nullptr, extents_); });
  for (Extent& extent : extents_) extent.offset = comm.gather(extent.offset).front();
  comm.agree([&] { file_ = std::make_unique<OutputFile>(partial_.path()); });
  writing_ = run_beside([this] { write_rows(); });
  if (make_seal_) summing_ = run_beside([this] { sum_rows(); });
}

bool Hdf5Write::is_written() const {
  const auto has_ended = [](const std::future<void>& work) {
    return !work.valid() || work.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  };
  return has_ended(writing_) && has_ended(summing_);
}

void Hdf5Write::write_rows() {
  for (std::size_t k = 0; k < extents_.size(); ++k) {
    const auto& [path, shape, rows, is_table] = contents_.datasets[k];
    const std::uint64_t first = extents_[k].offset + extents_[k].first_own_row * shape.bytes;
    for (std::size_t at = 0; at < rows.size() && !is_abandoned_; at += write_bytes) {
      file_->write_at(first + at, piece_at(rows, at));
      if (rows.size() > write_bytes) file_->start_sync(first, at + piece_at(rows, at).size());
    }
  }
  if (!is_abandoned_) file_->sync();
  written_at_ = seconds_now();
}

void Hdf5Write::sum_rows() {
  for (std::size_t k = 0; k < extents_.size(); ++k) {
    const auto rows = contents_.datasets[k].rows;
    for (std::size_t at = 0; at < rows.size() && !is_abandoned_; at += write_bytes) {
      extents_[k].checksum = extents_[k].checksum + Checksum::of(piece_at(rows, at));
    }
  }
}

void Hdf5Write::finish() {
  comm_->agree([&] {
    writing_.get();
    if (summing_.valid()) summing_.get();
    file_.reset();
  });
  if (make_seal_) seal();
  partial_.publish();
}

void Hdf5Write::seal() {
  for (Extent& extent : extents_) extent.checksum = comm_->sum(extent.checksum);
  comm_->on_root([&] {
    const Path path = partial_.path();
    write_checksums(path, contents_, extents_);
    OutputFile file(path);
    file.write_at(0, make_seal_(checksum_after_seal(path, extents_)));
    file.sync();
  });
}

}  // namespace sparsec
