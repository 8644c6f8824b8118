#include "tests/fuzz/hdf5_recipe.hpp"

#include <cstring>

#include "core/text.hpp"
#include "io/hdf5_handle.hpp"
#include "io/text_file.hpp"
#include "tests/fuzz/targets.hpp"

namespace sparsec::fuzz {
namespace {

using hdf5::check;
using hdf5::Handle;
using Words = std::vector<std::string>;

constexpr double most_written = 256;

Words split_at(std::string_view text, char separator) {
  Words words(1);
  for (const char c : text) {
    if (c == separator) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  return words;
}

hid_t number_type(std::string_view name) {
  const std::initializer_list<std::pair<std::string_view, hid_t>> types{
      {"i1", H5T_STD_I8LE},   {"i2", H5T_STD_I16LE},      {"i4", H5T_STD_I32LE},
      {"i8", H5T_STD_I64LE},  {"u1", H5T_STD_U8LE},       {"u2", H5T_STD_U16LE},
      {"u4", H5T_STD_U32LE},  {"u8", H5T_STD_U64LE},      {"f4", H5T_IEEE_F32LE},
      {"f8", H5T_IEEE_F64LE}, {"f16", H5T_NATIVE_LDOUBLE}};
  for (const auto& [spelling, type] : types) {
    if (name == spelling) return type;
  }
  throw hdf5::Failure();
}

Handle type_named(std::string_view name) {
  if (name == "opaque") return Handle(H5Tcreate(H5T_OPAQUE, 3));
  if (name == "bool") {
    Handle type(H5Tenum_create(H5T_NATIVE_INT8));
    for (const std::int8_t value : {0, 1}) {
      check(H5Tenum_insert(type.get(), value == 0 ? "FALSE" : "TRUE", &value));
    }
    return type;
  }
  if (name == "s" || name == "v") {
    Handle type(H5Tcopy(H5T_C_S1));
    check(H5Tset_size(type.get(), name == "s" ? 12 : H5T_VARIABLE));
    return type;
  }
  if (name.starts_with("c:")) {
    const Words members = split_at(name.substr(2), ':');
    Handle type(H5Tcreate(H5T_COMPOUND, members.size() * sizeof(double)));
    for (std::size_t k = 0; k < members.size(); ++k) {
      check(H5Tinsert(type.get(), members[k].c_str(), k * sizeof(double), H5T_NATIVE_DOUBLE));
    }
    return type;
  }
  const bool big_endian = name.starts_with('>');
  Handle type(H5Tcopy(number_type(name.substr(big_endian ? 1 : 0))));
  if (big_endian && name != ">f16") check(H5Tset_order(type.get(), H5T_ORDER_BE));
  return type;
}

struct Shape {
  std::vector<hsize_t> extents;
  double elements = 1;
  bool is_slow = false;

  explicit Shape(std::string_view text) {
    if (text == "null") elements = 0;
    if (text == "null" || text == "-") return;
    double bound = 1;
    for (const std::string& word : split_at(text, 'x')) {
      const std::int64_t extent = parse_integer(word).value_or(-1);
      bound *= std::max(static_cast<double>(extent), 1.0);
      // Beyond this, HDF5's own counts of bytes overflow.
      if (extent < 0 || bound > 0x1p58) throw hdf5::Failure();
      extents.push_back(extent);
      elements *= static_cast<double>(extent);
      is_slow = is_slow || is_slow_size(static_cast<double>(extent));
    }
    is_slow = is_slow || is_slow_size(elements);
  }

  Handle space() const {
    if (!extents.empty()) return hdf5::space_of(extents);
    return Handle(H5Screate(elements == 0 ? H5S_NULL : H5S_SCALAR));
  }
};

/// As the file stores them. Strings of variable length point into `values`.
std::string encode(const Handle& type, const Words& values, std::size_t elements) {
  const H5T_class_t family = H5Tget_class(type.get());
  const std::size_t width = family == H5T_COMPOUND ? sizeof(double) : H5Tget_size(type.get());
  std::string bytes;
  for (std::size_t k = 0; bytes.size() < elements * H5Tget_size(type.get()); ++k) {
    const std::string& word = values[k % values.size()];
    alignas(long double) std::array<char, 32> cell{};
    const auto put = [&](auto value) { std::memcpy(cell.data(), &value, sizeof(value)); };
    if (H5Tis_variable_str(type.get()) > 0) {
      put(reinterpret_cast<std::uintptr_t>(word.c_str()));
    } else if (family == H5T_STRING || family == H5T_OPAQUE) {
      word.copy(cell.data(), width);
    } else if (family == H5T_INTEGER || family == H5T_ENUM) {
      put(parse_integer(word).value_or(0));
      if (H5Tget_order(type.get()) == H5T_ORDER_BE) std::reverse(cell.data(), &cell[width]);
    } else {
      put(parse_real(word).value_or(0));
      if (family == H5T_FLOAT) {
        check(H5Tconvert(H5T_NATIVE_DOUBLE, type.get(), 1, cell.data(), nullptr, H5P_DEFAULT));
      }
    }
    bytes.append(cell.data(), width);
  }
  return bytes;
}

class RecipeFile {
 public:
  explicit RecipeFile(const Path& path)
      : file_(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, hdf5::file_access().get())) {
    check(H5Pset_create_intermediate_group(links_.get(), 1));
  }

  bool is_slow() const { return is_slow_; }

  void add(std::string_view line) {
    const std::string path(take_word(line));
    const std::string_view type_name = take_word(line);
    const std::string shape_text(take_word(line));
    if (type_name == "link") {
      check(
          H5Lcreate_soft(shape_text.c_str(), file_.get(), path.c_str(), links_.get(), H5P_DEFAULT));
      return;
    }
    const Handle type = type_named(type_name);
    const Shape shape(shape_text);
    Words values;
    for (auto word = take_word(line); !word.empty(); word = take_word(line)) {
      values.emplace_back(word);
    }
    const bool is_written = !values.empty() && shape.elements <= most_written;
    const std::string bytes =
        is_written ? encode(type, values, static_cast<std::size_t>(shape.elements)) : "";
    if (const std::size_t at = path.find('@'); at != std::string::npos) {
      add_attribute(at == 0 ? "/" : path.substr(0, at), path.substr(at + 1), type, shape, bytes);
    } else {
      add_data_set(path, type, shape, bytes);
    }
  }

 private:
  void add_attribute(const std::string& owner, std::string name, const Handle& type,
                     const Shape& shape, const std::string& bytes) {
    if (shape.elements > most_written) return;
    std::ranges::replace(name, '~', ' ');
    const hid_t existing = H5Oopen(file_.get(), owner.c_str(), H5P_DEFAULT);
    const Handle object(existing >= 0 ? existing
                                      : H5Gcreate2(file_.get(), owner.c_str(), links_.get(),
                                                   H5P_DEFAULT, H5P_DEFAULT));
    const Handle attribute(H5Acreate2(object.get(), name.c_str(), type.get(), shape.space().get(),
                                      H5P_DEFAULT, H5P_DEFAULT));
    if (!bytes.empty()) check(H5Awrite(attribute.get(), type.get(), bytes.data()));
  }

  void add_data_set(const std::string& path, const Handle& type, const Shape& shape,
                    const std::string& bytes) {
    // HDF5 fills strings of variable length in when it creates them.
    if (H5Tis_variable_str(type.get()) > 0 && shape.elements > most_written) return;
    const Handle data(H5Dcreate2(file_.get(), path.c_str(), type.get(), shape.space().get(),
                                 links_.get(), H5P_DEFAULT, H5P_DEFAULT));
    is_slow_ = is_slow_ || shape.is_slow;
    if (bytes.empty()) return;
    check(H5Dwrite(data.get(), type.get(), H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()));
  }

  Handle file_;
  Handle links_{H5Pcreate(H5P_LINK_CREATE)};
  bool is_slow_ = false;
};

}  // namespace

bool write_recipe(const Path& path, std::string_view recipe) {
  RecipeFile file(path);
  while (const auto line = take_line(recipe)) {
    try {
      file.add(*line);
    } catch (const hdf5::Failure&) {
      continue;
    }
  }
  return !file.is_slow();
}

}  // namespace sparsec::fuzz
