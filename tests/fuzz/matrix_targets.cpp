// What a reader accepts must be sound, agree with its outline, and survive a conversion.
#include <array>
#include <cmath>
#include <numeric>

#include "driver/file_kind.hpp"
#include "io/gzip.hpp"
#include "io/tar.hpp"
#include "io/text_file.hpp"
#include "sparse/files/convert.hpp"
#include "sparse/files/market_entry.hpp"
#include "sparse/files/readers.hpp"
#include "tests/fuzz/hdf5_recipe.hpp"
#include "tests/fuzz/targets.hpp"

namespace sparsec::fuzz {
namespace {

bool is_sound(const StoredRows& rows) {
  if (!std::ranges::all_of(rows.values.numbers(), [](double x) { return std::isfinite(x); })) {
    return false;
  }
  if (rows.dense) return rows.values.size() == rows.size() * rows.width;
  const auto& starts = rows.row_starts;
  if (starts.size() != rows.size() + 1 || starts.front() != 0 || !std::ranges::is_sorted(starts) ||
      starts.back() != rows.columns.size() || starts.back() != rows.values.size()) {
    return false;
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    GlobalIndex previous = -1;
    for (std::size_t entry = starts[row]; entry < starts[row + 1]; ++entry) {
      if (rows.columns[entry] <= previous || rows.columns[entry] >= rows.width) return false;
      previous = rows.columns[entry];
    }
  }
  return true;
}

/// The shape and the nonzeros as text, which is equal however they are stored.
std::string nonzeros_of(StoredRows rows) {
  std::string text = fmt::format("{} by {}\n", rows.height(), rows.width);
  rows.make_compressed();
  for (std::size_t entry = 0; entry < rows.columns.size(); ++entry) {
    const Complex value = rows.values[entry];
    if (value == Complex(0)) continue;
    text += fmt::format("{}: {} {}\n", rows.place_of(entry), value.re + 0.0, value.im + 0.0);
  }
  return text;
}

bool is_slow_to_read(const Outline& outline) {
  const auto rows = static_cast<double>(outline.rows);
  return is_slow_size(rows) || is_slow_size(static_cast<double>(outline.columns)) ||
         is_slow_size(rows * static_cast<double>(outline.rhs_count));
}

struct Reading {
  Outline outline;
  std::string nonzeros;
};

/// Nothing if it would be slow.
std::optional<Reading> read_and_check(const Trial& trial, const Path& path, Role role) {
  Log silent;
  const auto file = open_matrix_file(*trial.comm, path, role, silent);
  const Outline& outline = file->outline();
  if (is_slow_to_read(outline)) return std::nullopt;
  for (const Role part : {Role::rhs, Role::guess}) {
    if (part == Role::rhs ? outline.rhs_count <= 0 : !outline.has_guess) continue;
    const StoredRows vectors = file->read(*trial.comm, part);
    trial.require(is_sound(vectors), "the vectors that come with a matrix are sound");
    trial.require(vectors.height() == outline.rows, "those vectors have the matrix's rows");
    trial.require(part == Role::guess || vectors.width == outline.rhs_count,
                  "there are as many right-hand sides as the outline says");
  }
  StoredRows rows = file->read(*trial.comm);
  trial.require(is_sound(rows), "the rows are sound");
  trial.require(rows.height() == outline.rows && rows.width == outline.columns &&
                    rows.values.complex == outline.complex(),
                "the rows are as the outline says");
  return Reading{outline, nonzeros_of(std::move(rows))};
}

void check_conversion(const Trial& trial, const Path& path, const Reading& original) {
  const Outline& outline = original.outline;
  const auto rows = static_cast<double>(outline.rows);
  // Formats may rightly refuse what is empty or vast.
  if (outline.rows == 0 || outline.columns == 0 ||
      rows * static_cast<double>(std::max(outline.columns, outline.rhs_count)) > 1e4) {
    return;
  }
  constexpr std::array names{"copy.mtx", "copy.rb", "copy.petsc", "copy.h5", "copy.mtx.gz"};
  const Path copy = trial.folder / names.at(trial.choose(names.size()));
  trial.must_succeed([&] {
    Log silent;
    convert_matrix(*trial.comm, {path, copy}, silent);
    const auto file = open_matrix_file(*trial.comm, copy, Role::unknown, silent);
    trial.require(nonzeros_of(file->read(*trial.comm)) == original.nonzeros,
                  "a conversion keeps every value");
  });
}

bool check_matrix_file(const Trial& trial, const Path& path) {
  kind_of_file(*trial.comm, path);
  const auto reading = read_and_check(trial, path, Role::unknown);
  if (reading) check_conversion(trial, path, *reading);
  return reading.has_value();
}

std::string_view without_mark(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

/// The fast parser of entries may give up, but must not differ from the general one.
void compare_entry_parsers(const Trial& trial, const Path& path) {
  Log silent;
  const MarketHeader header = read_market_header(*open_input(path), silent);
  std::string_view body = trial.input.substr(header.body);
  while (const auto line = take_line(body)) {
    ParsedEntry fast;
    if (header.dense || parse_usual_entry(header, std::string(*line) + '\n', fast) == 0) continue;
    const ParsedEntry general = parse_entry(header, *line);
    trial.require(fast.place.row == general.place.row &&
                      fast.place.column == general.place.column && fast.parts == general.parts,
                  "both parsers of entries agree");
  }
}

/// Few mutations of a header would get past its checksum.
std::string with_tar_checksums(std::string archive) {
  constexpr std::size_t record = 512;
  for (std::size_t at = 0; at + record <= archive.size(); at += record) {
    const std::string_view header = std::string_view(archive).substr(at, record);
    if (!is_tar(header) || header[148] == '!') continue;  // the mark for one that stays wrong
    archive.replace(at + 148, 8, 8, ' ');
    const auto add = [](int sum, char c) { return sum + static_cast<unsigned char>(c); };
    const int sum = std::accumulate(header.begin(), header.end(), 0, add);
    archive.replace(at + 148, 6, fmt::format("{:06o}", sum));
  }
  return archive;
}

}  // namespace

bool read_market(const Trial& trial) {
  if (!is_market(without_mark(trial.input)) || is_tar(trial.input)) return false;
  const Path path = trial.write("matrix", trial.input);
  if (!check_matrix_file(trial, path)) return false;
  trial.must_succeed([&] { compare_entry_parsers(trial, path); });
  return true;
}

bool read_boeing(const Trial& trial) {
  return is_boeing(without_mark(trial.input)) && !is_hdf5(without_mark(trial.input)) &&
         check_matrix_file(trial, trial.write("matrix", trial.input));
}

bool read_petsc(const Trial& trial) {
  return is_petsc(trial.input) && check_matrix_file(trial, trial.write("matrix", trial.input));
}

/// With all else that has no signature. What such text means depends on what it is wanted for.
bool read_numbers(const Trial& trial) {
  if (has_signature(without_mark(trial.input))) return false;
  const Path path = trial.write("numbers", trial.input);
  constexpr std::array roles{Role::unknown, Role::rhs, Role::matrix};
  const Role role = roles.at(trial.choose(roles.size()));
  if (role == Role::unknown) return check_matrix_file(trial, path);
  return read_and_check(trial, path, role).has_value();
}

/// The input is a gzip file, or a tar archive. That is also packed here, as two gzip members.
bool read_archive(const Trial& trial) {
  if (trial.input.find("HDF") != std::string_view::npos) return false;  // it would test libhdf5
  if (trial.input.starts_with("\x1f\x8b")) {
    return read_and_check(trial, trial.write("matrix.gz", trial.input), Role::unknown).has_value();
  }
  if (!is_tar(trial.input)) return false;
  const std::string archive = with_tar_checksums(std::string(trial.input));
  const Path path = trial.write("matrix.tar", archive);
  const auto plain = read_and_check(trial, path, Role::unknown);
  if (!plain) return false;
  check_conversion(trial, path, *plain);
  trial.must_succeed([&] {
    const std::size_t cut = archive.size() / 3;
    const Path packed =
        trial.write("matrix.tgz", gzip(archive.substr(0, cut)) + gzip(archive.substr(cut)));
    const auto again = read_and_check(trial, packed, Role::unknown);
    trial.require(again && again->nonzeros == plain->nonzeros, "gzip changes nothing");
  });
  return true;
}

bool read_hdf5_matrix(const Trial& trial) {
  const Path path = trial.folder / "matrix.h5";
  bool is_slow = false;
  trial.comm->on_root([&] { is_slow = !write_recipe(path, trial.input); });
  return !trial.comm->any(is_slow) && check_matrix_file(trial, path);
}

}  // namespace sparsec::fuzz
