#include "sparse/files/convert.hpp"

#include "app/commands.hpp"
#include "driver/file_kind.hpp"
#include "nbody/files/convert_particles.hpp"

namespace sparsec {
namespace {

/// Where the input's content leaves it open, the format that is asked for decides.
bool converts_particles(FileKind kind, const FileConversion& conversion, Log& log) {
  if (kind == FileKind::checkpoint) {
    throw input_error("{} is a checkpoint, which is not converted; name a snapshot or a solution",
                      conversion.from.string());
  }
  if (kind == FileKind::particles || kind == FileKind::matrix) return kind == FileKind::particles;
  if (!names_matrix_format(conversion)) {
    return kind == FileKind::either || names_particle_format(conversion);
  }
  if (kind == FileKind::bare_numbers || !names_particle_format(conversion)) return false;
  log.note("{} is taken as particles; if it holds vectors, convert it to .mtx first",
           conversion.from.string());
  return true;
}

}  // namespace

ExitCode convert_command(const Communicator& world, const ConvertFlags& flags) {
  use_own_cores(world);
  Log log = root_log(world);
  const FileConversion conversion{flags.from, flags.to, flags.format, flags.force};
  if (converts_particles(kind_of_file(world, conversion.from), conversion, log)) {
    convert_particles(world, conversion, log);
  } else {
    convert_matrix(world, conversion, log);
  }
  return ExitCode::complete;
}

}  // namespace sparsec
