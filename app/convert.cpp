#include "sparse/files/convert.hpp"

#include "app/commands.hpp"

namespace sparsec {

ExitCode convert_command(const Communicator& world, const ConvertFlags& flags) {
  use_own_cores(world);
  Log log = root_log(world);
  convert_file(world, {flags.from, flags.to, flags.format, flags.force}, log);
  return ExitCode::complete;
}

}  // namespace sparsec
