// A description of an HDF5 file that needs no HDF5 header.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace sparsec {

/// complex128 is the compound {r, i} of two doubles, as h5py has it.
enum class Element { int32, uint32, int64, uint64, float32, float64, complex128, text };

template <class T>
constexpr Element element_of() {
  if constexpr (std::is_same_v<T, std::int32_t>) {
    return Element::int32;
  } else if constexpr (std::is_same_v<T, std::uint32_t>) {
    return Element::uint32;
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return Element::int64;
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    return Element::uint64;
  } else if constexpr (std::is_same_v<T, float>) {
    return Element::float32;
  } else {
    static_assert(std::is_same_v<T, double>);
    return Element::float64;
  }
}

/// How a record of type T lies in a data set: as one row of numbers.
struct RowShape {
  Element element;
  std::size_t columns;
  std::size_t bytes;

  template <class Number, class T>
  static RowShape of() {
    static_assert(sizeof(T) % sizeof(Number) == 0);
    constexpr std::size_t record_bytes = sizeof(T);
    return {element_of<Number>(), record_bytes / sizeof(Number), record_bytes};
  }
};

struct Hdf5Contents {
  /// The same on all ranks.
  struct Attribute {
    std::string group;
    std::string name;
    Element element;
    bool is_array;
    std::vector<std::byte> bytes;
  };

  /// The file gets every rank's rows, in rank order. They are not copied here.
  struct Dataset {
    std::string path;
    RowShape shape;
    std::span<const std::byte> rows;
    bool is_table;  ///< has two dimensions, even with one column
  };

  std::vector<Attribute> attributes;
  std::vector<Dataset> datasets;
  std::vector<std::shared_ptr<void>> kept;

  /// Holds on to the owner of some rows for as long as these contents last.
  template <class Owner>
  const Owner& keep(Owner owner) {
    const auto shared = std::make_shared<Owner>(std::move(owner));
    kept.push_back(shared);
    return *shared;
  }

  template <class T>
  void add_array(const std::string& group, const std::string& name, std::span<const T> values) {
    const auto bytes = std::as_bytes(values);
    attributes.push_back({group, name, element_of<T>(), true, {bytes.begin(), bytes.end()}});
  }

  template <class T>
  void add_value(const std::string& group, const std::string& name, const T& value) {
    if constexpr (std::is_same_v<T, std::string>) {
      const auto bytes = std::as_bytes(std::span(value.c_str(), value.size() + 1));
      attributes.push_back({group, name, Element::text, false, {bytes.begin(), bytes.end()}});
    } else {
      add_array(group, name, std::span(&value, 1));
      attributes.back().is_array = false;
    }
  }

  /// T is a Number, or a struct of them.
  template <class Number, class T>
  Dataset& add_rows(const std::string& path, std::span<const T> rows) {
    const RowShape shape = RowShape::of<Number, T>();
    return datasets.emplace_back(Dataset{path, shape, std::as_bytes(rows), shape.columns > 1});
  }
};

}  // namespace sparsec
