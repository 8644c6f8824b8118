#include "io/hdf5_arrays.hpp"

#include <unistd.h>

#include <array>
#include <cstring>

#include "core/text.hpp"
#include "io/hdf5_handle.hpp"

namespace sparsec {
namespace {

using hdf5::check;
using hdf5::Handle;

/// The copy loses its name at once, so it is gone when it is closed.
Handle open_copy(Input& input) {
  constexpr Offset block_bytes = 1 << 20;
  std::string path = std::filesystem::temp_directory_path() / "sparsec-XXXXXX";
  const int descriptor = mkstemp(path.data());
  if (descriptor < 0) throw run_error("cannot write {}: {}", path, std::strerror(errno));
  close(descriptor);
  const std::unique_ptr<const char, int (*)(const char*)> name(path.c_str(), unlink);
  OutputFile copy(path);
  const Offset size = input.size();
  for (Offset at = 0; at < size; at += block_bytes) copy.write_at(at, input.bytes(at, block_bytes));
  return hdf5::open_to_read(path);
}

/// HDF5 walks the groups by recursion, and would overflow the stack.
constexpr int deepest_group = 32;
constexpr std::size_t longest_word = 1 << 16;

/// Returns 1, which ends the walk, at a name that lies too deep.
herr_t note_data_set(hid_t root, const char* name, const H5L_info_t* /*link*/, void* paths) {
  if (std::ranges::count(std::string_view(name), '/') > deepest_group) return 1;
  const hid_t data = H5Dopen2(root, name, H5P_DEFAULT);
  if (data < 0) return 0;
  H5Dclose(data);
  static_cast<std::vector<std::string>*>(paths)->push_back(std::string("/") + name);
  return 0;
}

Hdf5Arrays::Kind kind_of(const Handle& type) {
  const H5T_class_t family = H5Tget_class(type.get());
  if (family == H5T_INTEGER || family == H5T_ENUM) return Hdf5Arrays::Kind::integer;
  if (family == H5T_FLOAT) return Hdf5Arrays::Kind::real;
  if (family == H5T_COMPOUND && H5Tget_nmembers(type.get()) == 2) return Hdf5Arrays::Kind::complex;
  throw std::runtime_error("it does not hold numbers");
}

/// The parts may be called r and i, re and im, or real and imag, in either order.
Handle complex_type_like(const Handle& stored) {
  std::array<std::string, 2> names;
  for (unsigned part = 0; part < names.size(); ++part) {
    const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(stored.get(), part),
                                                        H5free_memory);
    if (name) names[part] = name.get();
  }
  if (names[0].starts_with('i') || names[0].starts_with('I')) std::swap(names[0], names[1]);
  return hdf5::complex_type(names[0], names[1]);
}

/// An attribute, or a data set that is read whole.
class SmallItem {
 public:
  static std::optional<SmallItem> find(const Handle& file, const std::string& group,
                                       const std::string& name, bool is_data_set) {
    if (is_data_set) return SmallItem(H5Dopen2(file.get(), (group + name).c_str(), H5P_DEFAULT));
    if (H5Aexists_by_name(file.get(), group.c_str(), name.c_str(), H5P_DEFAULT) <= 0) return {};
    return SmallItem(
        H5Aopen_by_name(file.get(), group.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
  }

  Handle type() const { return Handle((is_data() ? H5Dget_type : H5Aget_type)(item_.get())); }

  hssize_t length() const {
    const Handle space((is_data() ? H5Dget_space : H5Aget_space)(item_.get()));
    return check(H5Sget_simple_extent_npoints(space.get()));
  }

  void read(hid_t as, void* into) const {
    check(is_data() ? H5Dread(item_.get(), as, H5S_ALL, H5S_ALL, H5P_DEFAULT, into)
                    : H5Aread(item_.get(), as, into));
  }

 private:
  explicit SmallItem(hid_t id) : item_(id) {}
  bool is_data() const { return H5Iget_type(item_.get()) == H5I_DATASET; }

  Handle item_;
};

}  // namespace

Hdf5Arrays::Hdf5Arrays(Input& input) : name_(input.name()) {
  hdf5::reading(name_, "the file", [&] {
    const Path path = input.plain_path();
    file_ = std::make_unique<Handle>(path.empty() ? open_copy(input) : hdf5::open_to_read(path));
    if (check(H5Lvisit(file_->get(), H5_INDEX_NAME, H5_ITER_INC, note_data_set, &paths_)) > 0) {
      throw std::runtime_error(fmt::format("its groups are nested over {} deep", deepest_group));
    }
  });
}

Hdf5Arrays::~Hdf5Arrays() = default;

bool Hdf5Arrays::has(const std::string& path) const {
  return std::ranges::find(paths_, path) != paths_.end();
}

bool Hdf5Arrays::has_group(const std::string& group) const {
  return H5Oexists_by_name(file_->get(), group.c_str(), H5P_DEFAULT) > 0;
}

bool Hdf5Arrays::has_attribute(const std::string& group, const std::string& name) const {
  return SmallItem::find(*file_, group, name, false).has_value();
}

Hdf5Arrays::Array Hdf5Arrays::array(const std::string& path) const {
  return hdf5::reading(name_, path, [&] {
    const Handle data(H5Dopen2(file_->get(), path.c_str(), H5P_DEFAULT));
    const Handle space(H5Dget_space(data.get()));
    if (check(H5Sget_simple_extent_ndims(space.get())) > 2) {
      throw std::runtime_error("it has more than two dimensions");
    }
    std::array<hsize_t, 2> shape{1, 1};
    check(H5Sget_simple_extent_dims(space.get(), shape.data(), nullptr));
    if (std::ranges::max(shape) >> 60U != 0) throw std::runtime_error("its size is damaged");
    const Handle type(H5Dget_type(data.get()));
    return Array{path,
                 kind_of(type),
                 static_cast<GlobalIndex>(shape[0]),
                 static_cast<GlobalIndex>(shape[1]),
                 H5Tget_size(type.get()),
                 H5Tget_sign(type.get()) != H5T_SGN_NONE};
  });
}

template <class Integer>
void Hdf5Arrays::read_integers(const Array& array, GlobalIndex first,
                               std::span<Integer> into) const {
  if (into.empty()) return;
  hdf5::reading(name_, array.path, [&] {
    const Handle data(H5Dopen2(file_->get(), array.path.c_str(), H5P_DEFAULT));
    const auto columns = static_cast<hsize_t>(array.columns);
    hdf5::read_rows(data, hdf5::native_type(element_of<Integer>()), first,
                    {into.size() / columns, columns}, into.data());
  });
}

void Hdf5Arrays::read(const Array& array, GlobalIndex first, std::span<GlobalIndex> into) const {
  read_integers(array, first, into);
}

void Hdf5Arrays::read(const Array& array, GlobalIndex first, std::span<std::uint64_t> into) const {
  read_integers(array, first, into);
}

void Hdf5Arrays::read(const Array& array, GlobalIndex first, std::span<double> into) const {
  if (into.empty()) return;
  hdf5::reading(name_, array.path, [&] {
    const Handle data(H5Dopen2(file_->get(), array.path.c_str(), H5P_DEFAULT));
    const bool complex = array.kind == Kind::complex;
    const Handle type = complex ? complex_type_like(Handle(H5Dget_type(data.get())))
                                : Handle(H5Tcopy(H5T_NATIVE_DOUBLE));
    const auto columns = static_cast<hsize_t>(array.columns);
    hdf5::read_rows(data, type.get(), first, {into.size() / columns / (complex ? 2 : 1), columns},
                    into.data());
  });
}

std::vector<GlobalIndex> Hdf5Arrays::integers(const std::string& group,
                                              const std::string& name) const {
  return hdf5::reading(name_, group + name, [&]() -> std::vector<GlobalIndex> {
    const auto item = SmallItem::find(*file_, group, name, has(group + name));
    if (!item) return {};
    if (item->length() > H5S_MAX_RANK) throw std::runtime_error("it is too long");
    std::vector<GlobalIndex> list(item->length());
    item->read(H5T_NATIVE_INT64, list.data());
    return list;
  });
}

std::vector<double> Hdf5Arrays::reals(const std::string& group, const std::string& name) const {
  return hdf5::reading(name_, group + name, [&]() -> std::vector<double> {
    const auto item = SmallItem::find(*file_, group, name, has(group + name));
    if (!item) return {};
    if (item->length() > H5S_MAX_RANK) throw std::runtime_error("it is too long");
    if (H5Tget_class(item->type().get()) == H5T_STRING) {
      const auto number = parse_real(trim(word(group, name)));
      return number ? std::vector{*number} : std::vector<double>();
    }
    std::vector<double> list(item->length());
    if (!list.empty()) item->read(H5T_NATIVE_DOUBLE, list.data());
    return list;
  });
}

std::string Hdf5Arrays::word(const std::string& group, const std::string& name) const {
  return hdf5::reading(name_, group + name, [&]() -> std::string {
    const auto item = SmallItem::find(*file_, group, name, has(group + name));
    if (!item) return "";
    const Handle type = item->type();
    if (H5Tget_class(type.get()) != H5T_STRING || item->length() != 1) {
      throw std::runtime_error("it is not a string");
    }
    if (H5Tis_variable_str(type.get()) > 0) {
      char* text = nullptr;
      item->read(type.get(), static_cast<void*>(&text));
      const std::unique_ptr<char, herr_t (*)(void*)> owner(text, H5free_memory);
      return text == nullptr ? "" : text;
    }
    if (H5Tget_size(type.get()) > longest_word) throw std::runtime_error("it is too long");
    std::string text(H5Tget_size(type.get()), '\0');
    item->read(type.get(), text.data());
    return text.substr(0, text.find('\0'));
  });
}

}  // namespace sparsec
