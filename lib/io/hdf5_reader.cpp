#include "io/hdf5_reader.hpp"

#include <array>

#include "io/hdf5_handle.hpp"

namespace sparsec {
namespace {

using hdf5::check;
using hdf5::Handle;

Handle open_single_value(const Handle& file, const std::string& owner, const std::string& name) {
  Handle attribute(H5Aopen_by_name(file.get(), owner.empty() ? "/" : owner.c_str(), name.c_str(),
                                   H5P_DEFAULT, H5P_DEFAULT));
  const Handle space(H5Aget_space(attribute.get()));
  if (H5Sget_simple_extent_npoints(space.get()) != 1) throw std::runtime_error("it is a list");
  return attribute;
}

/// Rows and columns.
std::array<hsize_t, 2> shape_of(const Handle& space) {
  const int dimensions = check(H5Sget_simple_extent_ndims(space.get()));
  if (dimensions < 1 || dimensions > 2) throw std::runtime_error("it is not a list or a table");
  std::array<hsize_t, 2> shape{0, 1};
  check(H5Sget_simple_extent_dims(space.get(), shape.data(), nullptr));
  return shape;
}

}  // namespace

Hdf5Reader::Hdf5Reader(Path path) : path_(std::move(path)) {
  hdf5::reading(path_, "the file",
                [&] { file_ = std::make_unique<Handle>(hdf5::open_to_read(path_)); });
}

Hdf5Reader::~Hdf5Reader() = default;

void Hdf5Reader::read_number(const std::string& owner, const std::string& name, Element element,
                             void* number) const {
  hdf5::reading(path_, name, [&] {
    const Handle attribute = open_single_value(*file_, owner, name);
    check(H5Aread(attribute.get(), hdf5::native_type(element), number));
  });
}

std::string Hdf5Reader::read_text(const std::string& owner, const std::string& name) const {
  return hdf5::reading(path_, name, [&] {
    const Handle attribute = open_single_value(*file_, owner, name);
    const Handle type(H5Aget_type(attribute.get()));
    if (H5Tget_class(type.get()) != H5T_STRING || H5Tis_variable_str(type.get()) != 0) {
      throw std::runtime_error("it is not a string of fixed length");
    }
    std::string text(H5Tget_size(type.get()), '\0');
    check(H5Aread(attribute.get(), type.get(), text.data()));
    return text.substr(0, text.find('\0'));
  });
}

bool Hdf5Reader::has(const std::string& name) const {
  return H5Lexists(file_->get(), name.c_str(), H5P_DEFAULT) > 0;
}

GlobalIndex Hdf5Reader::row_count(const std::string& dataset) const {
  return hdf5::reading(path_, dataset, [&] {
    const Handle data(H5Dopen2(file_->get(), dataset.c_str(), H5P_DEFAULT));
    return static_cast<GlobalIndex>(shape_of(Handle(H5Dget_space(data.get())))[0]);
  });
}

void Hdf5Reader::read_rows(const std::string& dataset, RowShape shape, GlobalIndex first,
                           std::span<std::byte> rows) const {
  if (rows.empty()) return;
  hdf5::reading(path_, dataset, [&] {
    const Handle data(H5Dopen2(file_->get(), dataset.c_str(), H5P_DEFAULT));
    const Handle stored(H5Dget_space(data.get()));
    if (shape_of(stored)[1] != shape.columns) throw std::runtime_error("it has other columns");
    hdf5::read_rows(data, hdf5::native_type(shape.element), first,
                    {rows.size() / shape.bytes, shape.columns}, rows.data());
  });
}

}  // namespace sparsec
