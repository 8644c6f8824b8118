// The input is a whole checkpoint file. The seal keeps a changed one from libhdf5.
#include "io/checkpoint.hpp"
#include "io/checksum.hpp"
#include "tests/fuzz/targets.hpp"

namespace sparsec::fuzz {

bool read_checkpoint(const Trial& trial) {
  const Path path = trial.write("checkpoint_1.hdf5", trial.input);
  const bool looks_like_one = is_checkpoint(path);
  open_checkpoint(*trial.comm, path);

  constexpr std::size_t user_block = 512;
  trial.require(looks_like_one && trial.input.size() > user_block, "a checkpoint has a seal");
  const Checksum rest = Checksum::of(trial.input.substr(user_block));
  std::string seal =
      fmt::format("sparsec checkpoint\nformat version 1\nfollowed by {} bytes, CRC-32 {:08x}\n",
                  rest.length, rest.crc);
  seal.resize(user_block, '\0');
  trial.require(trial.input.starts_with(seal), "the seal is the documented one for these bytes");
  return true;
}

}  // namespace sparsec::fuzz
