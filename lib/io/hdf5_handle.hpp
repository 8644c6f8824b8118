// What the HDF5 readers and the writer share. No other file includes HDF5.
#pragma once

#include <hdf5.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

#include "core/error.hpp"
#include "io/hdf5_contents.hpp"

namespace sparsec::hdf5 {

/// Thrown by a failed call, for the reader or writer to restate with the file's name.
class Failure : public std::runtime_error {
 public:
  Failure() : std::runtime_error(deepest_cause()) {}

 private:
  static std::string deepest_cause() {
    std::string cause = "HDF5 gave no reason";
    const auto keep = [](unsigned /*depth*/, const H5E_error2_t* entry, void* text) -> herr_t {
      if (entry->desc != nullptr) *static_cast<std::string*>(text) = entry->desc;
      return 0;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_DOWNWARD, keep, &cause);
    // HDF5 buries the system's own words in a long list of its internals.
    const std::string lead = "error message = '";
    if (const auto at = cause.find(lead); at != std::string::npos) {
      cause.erase(0, at + lead.size());
      cause = cause.substr(0, cause.find('\''));
    }
    return cause;
  }
};

template <class Status>
Status check(Status status) {
  if (status < 0) throw Failure();
  return status;
}

/// Runs `read`, and names the file and the item if it fails.
template <class Read>
auto reading(const std::string& file, const std::string& item, const Read& read) {
  try {
    return read();
  } catch (const Error&) {
    throw;
  } catch (const std::runtime_error& failure) {
    throw input_error("{}: cannot read {}: {}", file, item, failure.what());
  }
}

/// Owns any HDF5 identifier.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(check(id)) {}
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  hid_t get() const { return id_; }

  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

/// The first HDF5 call of any reading or writing. It turns off file locks, which many cluster file
/// systems lack, and the clean-up at exit, which crashes after a failed write.
inline Handle file_access() {
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_file_locking(access.get(), false, true));
  return access;
}

inline Handle open_to_read(const std::filesystem::path& path) {
  const Handle access = file_access();
  return Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.get()));
}

/// For real numbers only.
inline hid_t native_type(Element element) {
  switch (element) {
    case Element::int32:
      return H5T_NATIVE_INT32;
    case Element::uint32:
      return H5T_NATIVE_UINT32;
    case Element::int64:
      return H5T_NATIVE_INT64;
    case Element::uint64:
      return H5T_NATIVE_UINT64;
    case Element::float32:
      return H5T_NATIVE_FLOAT;
    default:
      return H5T_NATIVE_DOUBLE;
  }
}

/// Two doubles. HDF5 matches the parts of a compound by their names.
inline Handle complex_type(const std::string& real = "r", const std::string& imaginary = "i") {
  Handle type(H5Tcreate(H5T_COMPOUND, 2 * sizeof(double)));
  check(H5Tinsert(type.get(), real.c_str(), 0, H5T_NATIVE_DOUBLE));
  check(H5Tinsert(type.get(), imaginary.c_str(), sizeof(double), H5T_NATIVE_DOUBLE));
  return type;
}

inline Handle space_of(std::span<const hsize_t> extents) {
  return Handle(H5Screate_simple(static_cast<int>(extents.size()), extents.data(), nullptr));
}

/// Reads `count` rows and columns, from the row `first` on.
inline void read_rows(const Handle& data, hid_t type, hsize_t first, std::array<hsize_t, 2> count,
                      void* into) {
  const Handle stored(H5Dget_space(data.get()));
  const int dimensions = H5Sget_simple_extent_ndims(stored.get());
  if (dimensions > 0) {
    const std::array<hsize_t, 2> start{first, 0};
    check(H5Sselect_hyperslab(stored.get(), H5S_SELECT_SET, start.data(), nullptr, count.data(),
                              nullptr));
  }
  // With another number of dimensions in memory, HDF5 walks chunked data one element at a time.
  const Handle wanted = space_of(std::span(count).first(std::max(dimensions, 1)));
  check(H5Dread(data.get(), type, wanted.get(), stored.get(), H5P_DEFAULT, into));
}

}  // namespace sparsec::hdf5
