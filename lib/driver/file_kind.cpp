#include "driver/file_kind.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/checkpoint.hpp"
#include "io/gzip.hpp"
#include "io/hdf5_arrays.hpp"
#include "nbody/files/particle_file.hpp"
#include "sparse/files/readers.hpp"

namespace sparsec {
namespace {

/// Whether the start of a file has words that only a particle table's header has.
bool names_particle_columns(std::string_view head) {
  std::string words = lower_case(head.substr(0, 4096));
  std::ranges::replace_if(words, [](char c) { return c < 'a' || c > 'z'; }, ' ');
  words += ' ';
  return words.find(" vx ") != std::string::npos && words.find(" vy ") != std::string::npos;
}

bool has_particle_groups(const Hdf5Arrays& file) {
  const auto is_particles = [](const std::string& name) { return name.starts_with("/PartType"); };
  return std::ranges::any_of(file.paths(), is_particles) ||
         file.has_attribute("/Header/", "NumPart_ThisFile");
}

/// Numbers in as many columns as a particle table has, or text in which nothing is familiar.
bool may_be_particle_table(std::string_view head) {
  const std::size_t columns = number_columns(head);
  return columns == 0 || columns == 5 || columns == 7 || columns == 8;
}

}  // namespace

FileKind kind_of_file(const Communicator& comm, const Path& path) {
  if (is_checkpoint(path)) return FileKind::checkpoint;
  SharedInput input;
  std::string head;
  comm.agree([&] {
    input = unpacked(open_input(path));
    head = head_of(*input);
  });
  if (is_hdf5(head) && has_particle_groups(Hdf5Arrays(*input))) return FileKind::particles;
  // Tipsy has no signature, and a small PETSc matrix can look like it.
  if (has_signature(head)) return FileKind::matrix;
  const bool is_text = is_plain_text(head);
  if ((is_text && names_particle_columns(head)) || starts_like_snapshot(head)) {
    return FileKind::particles;
  }
  if (path.extension() == ".mtx") return FileKind::matrix;
  const bool is_open = is_text && may_be_particle_table(head) && !input->plain_path().empty();
  return is_open ? FileKind::either : FileKind::bare_numbers;
}

}  // namespace sparsec
