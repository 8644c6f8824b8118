// GADGET's HDF5 layout, which AREPO, GIZMO, SWIFT and sparsec itself share.
#include <cmath>
#include <set>

#include "core/host_array.hpp"
#include "core/text.hpp"
#include "nbody/files/gadget_attributes.hpp"
#include "nbody/files/piece.hpp"

namespace sparsec {
namespace {

/// Up to here, a double holds every whole number.
bool is_count(double value) { return value >= 0 && value <= 0x1p53 && value == std::trunc(value); }

class GadgetHdf5 final : public Piece {
 public:
  explicit GadgetHdf5(const Path& path) : name_(path.string()), file_(*open_input(path)) {
    PieceHeader& header = own_header();
    header.facts = read_gadget_attributes(file_);
    // A virtual data set gives zeros in silence where a piece is missing, so the pieces are read.
    if (header_counts("Virtual").value_or(StoredCounts{})[0] == 1) {
      header.first_piece = Path(path).replace_extension(".0" + path.extension().string());
      return;
    }
    header.totals = header_counts("NumPart_Total").value_or(StoredCounts{});
    header.files = header_counts("NumFilesPerSnapshot").value_or(StoredCounts{})[0];
    mass_table_ = file_.reals("/Header/", "MassTable");
    mass_table_.resize(most_stored_types);

    const auto counts = header_counts("NumPart_ThisFile");
    for (const std::string& data_set : file_.paths()) {
      if (data_set.starts_with("/PartType")) unused_.insert(data_set);
    }
    if (!counts && unused_.empty()) {
      throw input_error("{} is an HDF5 file, but no snapshot: it has no group PartType<k>", name_);
    }
    for (int type = 0; type < most_stored_types; ++type) {
      find_group(type, counts ? std::optional((*counts)[type]) : std::nullopt);
    }
    std::set<std::string> others;
    for (const Path data_set : unused_) others.insert(printable(data_set.filename().string()));
    header.facts.other_fields.assign(others.begin(), others.end());
  }

  bool read(int type, GlobalIndex first, std::span<Particle> into) override {
    const Group& group = groups_[type];
    const auto x = rows_of<double>(*group.positions, first, into.size(), 3);
    const auto v = rows_of<double>(*group.velocities, first, into.size(), 3);
    const auto m = mass_table_[type] == 0 ? rows_of<double>(*group.masses, first, into.size())
                                          : HostArray<double>();
#pragma omp parallel for
    for (std::size_t k = 0; k < into.size(); ++k) {
      into[k].position = {x[3 * k], x[3 * k + 1], x[3 * k + 2]};
      into[k].velocity = {v[3 * k], v[3 * k + 1], v[3 * k + 2]};
      into[k].mass = m.empty() ? mass_table_[type] : m[k];
    }
    if (!group.ids) return false;
    if (group.ids->kind == Hdf5Arrays::Kind::real) return read_ids<double>(*group.ids, first, into);
    return group.ids->is_signed ? read_ids<std::int64_t>(*group.ids, first, into)
                                : read_ids<std::uint64_t>(*group.ids, first, into);
  }

 private:
  using Array = Hdf5Arrays::Array;
  using Found = std::unique_ptr<Array>;

  struct Group {
    Found positions;
    Found velocities;
    Found masses;
    Found ids;
  };

  /// The list may have any length and any type of number.
  std::optional<StoredCounts> header_counts(const char* name) const {
    const std::vector<double> values = file_.reals("/Header/", name);
    if (values.empty()) return std::nullopt;
    StoredCounts counts{};
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (values[k] == 0) continue;
      // The low word of a count may have been stored with a sign.
      const double value = values[k] < -0x1p30 ? values[k] + 0x1p32 : values[k];
      if (!is_count(value) || k >= counts.size()) {
        throw input_error("{}: entry {} of Header/{} is {}, but must be {}", name_, k, name,
                          values[k], k < counts.size() ? "a whole number from 0 up" : "0");
      }
      counts[k] = static_cast<GlobalIndex>(value);
    }
    return counts;
  }

  Found find(int type, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      const std::string path = fmt::format("/PartType{}/{}", type, name);
      if (unused_.erase(path) > 0) return std::make_unique<Array>(file_.array(path));
    }
    return nullptr;
  }

  /// Some writers flatten vectors into one list.
  void check_shape(const Found& array, GlobalIndex count, GlobalIndex columns) const {
    if (!array) return;
    const bool fits = (array->rows == count && array->columns == columns) ||
                      (array->rows == count * columns && array->columns == 1);
    if (fits && array->kind != Hdf5Arrays::Kind::complex) return;
    throw input_error(
        "{}: {} holds {} by {} values, but for the {} of that type in the header it must hold {} "
        "by {} real ones; correct Header/NumPart_ThisFile or the data",
        name_, array->path, array->rows, array->columns, counted(count, "particle"), count,
        columns);
  }

  void find_group(int type, std::optional<GlobalIndex> stated) {
    Group& group = groups_[type];
    group = {find(type, {"Coordinates"}), find(type, {"Velocities", "Velocity"}),
             find(type, {"Masses", "Mass", "DynamicalMasses"}), find(type, {"ParticleIDs"})};
    const GlobalIndex rows = group.positions ? group.positions->rows : 0;
    const GlobalIndex count = own_header().counts[type] = stated.value_or(rows);
    if (count == 0 && rows == 0) return;

    const auto require = [&](bool present, std::string_view name, std::string_view otherwise = "") {
      if (present) return;
      throw input_error("{} counts {} of type {}, but has no PartType{}/{}{}", name_,
                        counted(count, "particle"), type, type, name, otherwise);
    };
    require(group.positions != nullptr, "Coordinates");
    check_shape(group.positions, count, 3);
    require(group.velocities != nullptr, "Velocities");
    check_shape(group.velocities, count, 3);
    require(group.masses || mass_table_[type] != 0, "Masses", ", nor a mass in Header/MassTable");
    check_shape(group.masses, count, 1);
    check_shape(group.ids, count, 1);
    if (!group.ids) own_header().has_ids = false;
    if (group.masses && mass_table_[type] != 0) compare_masses(type);
  }

  /// The table prevails, as it does in GADGET, yt and pynbody.
  void compare_masses(int type) {
    const Array& array = *groups_[type].masses;
    const double listed = mass_table_[type];
    for (const double mass : rows_of<double>(array, 0, std::min<GlobalIndex>(array.rows, 4096))) {
      if (std::abs(mass - listed) <= 1e-6 * listed) continue;
      own_header().notes.push_back(fmt::format(
          "{}: {} has a mass of {}, but Header/MassTable says {}, which is used; set that to 0 to "
          "use the data set",
          name_, array.path, mass, listed));
      return;
    }
  }

  template <class Number>
  HostArray<Number> rows_of(const Array& array, GlobalIndex first, std::size_t count,
                            GlobalIndex columns = 1) const {
    HostArray<Number> numbers(count * columns);
    file_.read(array, first * columns / array.columns, std::span(numbers));
    return numbers;
  }

  template <class Number>
  bool read_ids(const Array& array, GlobalIndex first, std::span<Particle> into) const {
    const auto ids = rows_of<Number>(array, first, into.size());
    for (std::size_t k = 0; k < into.size(); ++k) {
      if constexpr (std::is_floating_point_v<Number>) {
        if (!is_count(ids[k])) return false;
      } else if constexpr (std::is_signed_v<Number>) {
        if (ids[k] < 0) return false;
      }
      into[k].id = static_cast<std::uint64_t>(ids[k]);
    }
    return true;
  }

  std::string name_;
  Hdf5Arrays file_;
  std::vector<double> mass_table_;
  std::array<Group, most_stored_types> groups_;
  std::set<std::string> unused_;  ///< data sets in the types' groups
};

}  // namespace

bool starts_gadget_hdf5(std::string_view head) { return head.starts_with("\x89HDF"); }

std::unique_ptr<Piece> open_gadget_hdf5(const Path& path) {
  return std::make_unique<GadgetHdf5>(path);
}

}  // namespace sparsec
