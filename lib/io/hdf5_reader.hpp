#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "io/files.hpp"
#include "io/hdf5_contents.hpp"

namespace sparsec {
namespace hdf5 {
class Handle;
}

/// An HDF5 file that sparsec wrote, so that its names and types are known; `Hdf5Arrays` reads any
/// other. One rank opens it for itself.
class Hdf5Reader {
 public:
  explicit Hdf5Reader(Path path);
  Hdf5Reader(const Hdf5Reader&) = delete;
  Hdf5Reader& operator=(const Hdf5Reader&) = delete;
  ~Hdf5Reader();

  const Path& path() const { return path_; }

  /// An attribute that holds one number or one string. `owner` is a group or a data set.
  template <class T>
  T value(const std::string& owner, const std::string& name) const {
    if constexpr (std::is_same_v<T, std::string>) {
      return read_text(owner, name);
    } else {
      T number{};
      read_number(owner, name, element_of<T>(), &number);
      return number;
    }
  }

  /// Whether the root has a group or data set of this name.
  bool has(const std::string& name) const;

  GlobalIndex row_count(const std::string& dataset) const;

  /// Fills `rows` from the data set, starting at row `first`.
  void read_rows(const std::string& dataset, RowShape shape, GlobalIndex first,
                 std::span<std::byte> rows) const;

 private:
  void read_number(const std::string& owner, const std::string& name, Element element,
                   void* number) const;
  std::string read_text(const std::string& owner, const std::string& name) const;

  Path path_;
  std::unique_ptr<hdf5::Handle> file_;
};

}  // namespace sparsec
