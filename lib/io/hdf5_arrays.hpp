#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/input.hpp"

namespace sparsec {
namespace hdf5 {
class Handle;
}

/// An HDF5 file that another program wrote, so that its names and number types must be found out.
/// One rank opens it for itself. Paths are absolute, and those of groups end with a slash.
class Hdf5Arrays {
 public:
  enum class Kind { integer, real, complex };

  /// A data set with at most two dimensions.
  struct Array {
    std::string path;
    Kind kind = Kind::real;
    GlobalIndex rows = 1;
    GlobalIndex columns = 1;
    std::size_t number_bytes = 8;
    bool is_signed = true;
  };

  /// HDF5 needs a plain file, so any other input is first copied to a temporary one.
  explicit Hdf5Arrays(Input& input);
  Hdf5Arrays(const Hdf5Arrays&) = delete;
  Hdf5Arrays& operator=(const Hdf5Arrays&) = delete;
  ~Hdf5Arrays();

  /// Of all data sets, at any depth.
  const std::vector<std::string>& paths() const { return paths_; }
  bool has(const std::string& path) const;
  bool has_group(const std::string& group) const;
  bool has_attribute(const std::string& group, const std::string& name) const;

  /// Refuses a data set that does not hold numbers.
  Array array(const std::string& path) const;

  /// Whole rows, from row `first` on. A complex value is two doubles.
  void read(const Array& array, GlobalIndex first, std::span<GlobalIndex> into) const;
  void read(const Array& array, GlobalIndex first, std::span<std::uint64_t> into) const;
  void read(const Array& array, GlobalIndex first, std::span<double> into) const;

  /// A short list, or a word, that is an attribute of the group or a data set in it. Empty if there
  /// is neither.
  std::vector<GlobalIndex> integers(const std::string& group, const std::string& name) const;
  std::string word(const std::string& group, const std::string& name) const;

  /// The same for numbers, which may also be spelled in a string.
  std::vector<double> reals(const std::string& group, const std::string& name) const;

 private:
  template <class Integer>
  void read_integers(const Array& array, GlobalIndex first, std::span<Integer> into) const;

  std::string name_;
  std::unique_ptr<hdf5::Handle> file_;
  std::vector<std::string> paths_;
};

}  // namespace sparsec
