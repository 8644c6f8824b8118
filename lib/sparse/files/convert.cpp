#include "sparse/files/convert.hpp"

#include "core/text.hpp"
#include "io/room.hpp"
#include "sparse/files/matrix_file.hpp"
#include "sparse/files/writers.hpp"

namespace sparsec {
namespace {

/// a_b.mtx for a.rb, as the SuiteSparse collection names right-hand sides.
Path beside(const Path& path, Role part) {
  return path.parent_path() /
         (without_gz(path).stem().string() + (part == Role::rhs ? "_b.mtx" : "_x0.mtx"));
}

StoredRows read_as(const Communicator& comm, MatrixFile& file, Role part, bool dense) {
  StoredRows rows = file.read(comm, part);
  if (dense) {
    const double count = static_cast<double>(rows.height()) * static_cast<double>(rows.width);
    require_room(comm, count * sizeof(Complex), file.outline().place);
    rows.make_dense();
  } else {
    rows.make_compressed();
  }
  return rows;
}

}  // namespace

bool names_matrix_format(const FileConversion& conversion) {
  return find_output_format(conversion, output_formats) != nullptr;
}

void convert_matrix(const Communicator& comm, const FileConversion& conversion, Log& log) {
  const auto file = open_matrix_file(comm, conversion.from, Role::unknown, log);
  const OutputFormat& format = output_format(conversion, output_formats, "matrices and vectors");
  const Destination destination{conversion.to, conversion.wants_gzip()};
  if (destination.gzip && !format.takes_gzip) {
    throw input_error("{} is not written with gzip; leave out the .gz", format.name);
  }
  require_free(comm, conversion, conversion.to);

  const Outline& outline = file->outline();
  const bool as_vectors = format.takes_vectors && (outline.holds_vectors() || !format.takes_matrix);
  if (as_vectors && !outline.dense && !outline.holds_vectors()) {
    throw input_error(
        "{} holds a sparse matrix, which bare numbers do not suit; name another format",
        conversion.from.string());
  }
  std::vector<Role> carried;
  if (outline.rhs_count > 0) carried.push_back(Role::rhs);
  if (outline.has_guess) carried.push_back(Role::guess);
  const bool keeps_carried =
      !as_vectors && outline.rhs_count > 0 && outline.rhs_count <= format.most_rhs;
  for (const Role part : carried) {
    if (!keeps_carried) require_free(comm, conversion, beside(conversion.to, part));
  }

  Saved saved{read_as(comm, *file, Role::matrix, as_vectors), outline.symmetry, outline.block_size};
  if (!outline.complex() && saved.symmetry == Symmetry::hermitian) {
    saved.symmetry = Symmetry::symmetric;
  }
  std::vector<std::pair<Path, Saved>> others;
  for (const Role part : carried) {
    StoredRows vectors = read_as(comm, *file, part, true);
    if (keeps_carried) {
      (part == Role::rhs ? saved.rhs : saved.guess) = std::move(vectors);
    } else {
      others.emplace_back(beside(conversion.to, part), Saved{std::move(vectors)});
    }
  }

  format.write(comm, destination, saved);
  log.info("wrote {}: {} by {}", conversion.to.string(), outline.rows, outline.columns);
  for (const auto& [path, vectors] : others) {
    write_market(comm, {path}, vectors);
    log.note("{} cannot hold the {} that came with the matrix; see {}", conversion.to.string(),
             counted(vectors.rows.width, "vector"), path.string());
  }
  if (outline.block_size > 1 && !format.takes_block_size) {
    log.note("{} cannot hold the block size; set matrix.block_size = {} when you solve",
             conversion.to.string(), outline.block_size.value_or(1));
  }
}

}  // namespace sparsec
