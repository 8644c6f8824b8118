#include "nbody/files/table_reader.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "io/room.hpp"
#include "nbody/files/particle_ids.hpp"
#include "nbody/files/table_fields.hpp"
#include "nbody/files/table_layout.hpp"

namespace sparsec {
namespace {

/// Such as 1,234. No thousands are written like 0,123 or 1,23.
bool may_group_thousands(std::string_view field) {
  field.remove_prefix(field.starts_with('-') || field.starts_with('+') ? 1 : 0);
  const std::size_t comma = field.find(',');
  return comma >= 1 && comma <= 3 && field.size() == comma + 4 && !field.starts_with('0') &&
         field.find_first_not_of("0123456789,") == std::string_view::npos;
}

class RowParser {
 public:
  RowParser(const TextFile& file, const TableLayout& layout, std::uint8_t default_type)
      : file_(&file), layout_(&layout), default_type_(default_type) {}

  /// Nothing for a comment, or a row of empty fields.
  std::optional<Particle> parse(std::string_view line) {
    file_->check_length(line);
    split_fields(line, layout_->separator, fields_);
    if (fields_.empty()) return std::nullopt;
    check_field_count(line);

    std::optional<std::uint64_t> id;
    std::uint8_t type = default_type_;
    std::array<double, static_cast<std::size_t>(Column::vz) + 1> values{};
    for (std::size_t k = 0; k < fields_.size(); ++k) {
      const Column column = layout_->columns[k];
      if (column == Column::id) {
        id = parse_id(fields_[k]);
        note_id(fields_[k], id.has_value());
      } else if (column == Column::type) {
        type = type_in(fields_[k]);
      } else if (column != Column::ignored) {
        const auto index = static_cast<std::size_t>(column);
        values[index] = number(fields_[k], column_names[index]);
      }
    }
    all_ids_usable_ = all_ids_usable_ && id.has_value();
    const auto [unused, mass, x, y, z, vx, vy, vz] = values;
    if (mass < 0) throw file_->error(line, "the mass is {}, but must not be negative", mass);
    return Particle{id.value_or(0), {x, y, z}, mass, {vx, vy, vz}, {.type = type}};
  }

  bool all_ids_usable() const { return all_ids_usable_; }

  /// Ids may all be names. But one name among numbers is a stray row, such as a line of totals.
  void refuse_mixed_ids(const Communicator& comm) const {
    if (!comm.any(has_numeric_id_)) return;
    comm.agree([&] {
      if (!named_id_) return;
      throw file_->error(*named_id_, "the id is {}, but those of other rows are numbers",
                         in_quotes(*named_id_));
    });
  }

 private:
  void note_id(std::string_view field, bool usable) {
    if (usable || parse_real(field)) {
      has_numeric_id_ = true;
    } else if (!named_id_) {
      named_id_ = field;
    }
  }

  /// A row may end with separators.
  void check_field_count(std::string_view line) {
    const std::size_t columns = layout_->columns.size();
    while (fields_.size() > columns && fields_.back().empty()) fields_.pop_back();
    if (fields_.size() == columns) return;
    throw file_->error(line, "this row has {}, but the table has {}",
                       counted(std::ssize(fields_), "value"),
                       counted(std::ssize(layout_->columns), "column"));
  }

  std::uint8_t type_in(std::string_view field) const {
    const std::int64_t type = parse_integer(field).value_or(-1);
    if (type >= 0 && type < particle_types) return static_cast<std::uint8_t>(type);
    throw file_->error(field,
                       "the type is {}, but must be a whole number from 0 to {}; to skip this "
                       "column, give it another name",
                       in_quotes(field), particle_types - 1);
  }

  /// Spreadsheets that separate by semicolons write a decimal comma. With tabs they may write
  /// either mark.
  double number(std::string_view field, std::string_view name) const {
    if (layout_->separator != ',' && field.find(',') != std::string_view::npos) {
      if (layout_->separator == ' ' && may_group_thousands(field)) {
        throw file_->error(field,
                           "{} is {}, whose comma may mark decimals or thousands; write decimal "
                           "points, or separate the fields by semicolons",
                           name, in_quotes(field));
      }
      std::string spelled(field);
      std::ranges::replace(spelled, ',', '.');
      if (const auto value = parse_real(spelled); value && std::isfinite(*value)) return *value;
    }
    return file_->number(field, name);
  }

  const TextFile* file_;
  const TableLayout* layout_;
  std::uint8_t default_type_;
  Fields fields_;
  bool all_ids_usable_ = true;
  bool has_numeric_id_ = false;
  std::optional<std::string_view> named_id_;
};

/// Counting takes a pass over the text, so it is left out where even the shortest rows would fit.
void require_room_for_rows(const Communicator& comm, const TextFile& file, std::string_view rows) {
  constexpr std::size_t surely_fits = 16 << 20;
  if (rows.size() / comm.size() < surely_fits) return;
  std::string_view share = TextFile::share(comm, rows);
  double count = 0;
  while (const auto line = take_line(share)) count += line->starts_with('#') ? 0 : 1;
  require_room(comm, 2 * sizeof(Particle) * comm.sum(count), file.name());
}

}  // namespace

std::vector<Particle> read_particle_table(const Communicator& comm, const Path& path,
                                          std::span<const Column> columns, Log& log,
                                          std::uint8_t default_type) {
  const TextFile file(comm, path);
  const TableLayout layout = find_table_layout(file, columns, log);
  require_room_for_rows(comm, file, layout.rows);
  RowParser parser(file, layout, default_type);
  std::vector<Particle> particles;
  comm.agree([&] {
    std::string_view share = TextFile::share(comm, layout.rows);
    while (const auto line = take_line(share)) {
      if (const auto particle = parser.parse(*line)) particles.push_back(*particle);
    }
  });

  parser.refuse_mixed_ids(comm);

  StoredIds ids = parser.all_ids_usable() ? StoredIds::whole_numbers : StoredIds::unusable;
  if (!has_column(layout.columns, Column::id)) ids = StoredIds::none;
  return sort_or_number(comm, std::move(particles), ids, file.name(), log);
}

}  // namespace sparsec
