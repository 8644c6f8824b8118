#include "io/checkpoint.hpp"

#include "core/text.hpp"
#include "io/hdf5_writer.hpp"
#include "io/input.hpp"

namespace sparsec {
namespace {

constexpr std::string_view seal_lead = "sparsec checkpoint\nformat version ";

void refuse_newer_format(const Path& path, std::string_view seal) {
  if (!seal.starts_with(seal_lead)) return;
  seal.remove_prefix(seal_lead.size());
  const auto version = parse_integer(seal.substr(0, seal.find('\n')));
  if (!version || *version <= checkpoint_format_version) return;
  // Nothing is known of a newer seal, so a damaged digit cannot be told from it.
  throw input_error(
      "{} has checkpoint format {}, and this sparsec reads up to {}; use a newer one. If none "
      "wrote it, it is damaged",
      path.string(), *version, checkpoint_format_version);
}

}  // namespace

bool is_checkpoint(const Path& path) {
  return open_input(path)->bytes(0, seal_lead.size()) == seal_lead;
}

std::string checkpoint_seal(const Checksum& rest) {
  std::string seal =
      fmt::format("{}{}\nfollowed by {}\n", seal_lead, checkpoint_format_version, rest.to_string());
  seal.resize(seal_bytes, '\0');
  return seal;
}

std::unique_ptr<Hdf5Reader> open_checkpoint_if_whole(const Communicator& comm, const Path& path) {
  std::string seal;
  comm.on_root([&] {
    seal = open_input(path)->bytes(0, seal_bytes);
    refuse_newer_format(path, seal);
  });
  seal = comm.broadcast(seal);
  if (seal != checkpoint_seal(Checksum::of_file(comm, path, seal_bytes))) return nullptr;
  std::unique_ptr<Hdf5Reader> reader;
  comm.agree([&] { reader = std::make_unique<Hdf5Reader>(path); });
  return reader;
}

std::unique_ptr<Hdf5Reader> open_checkpoint(const Communicator& comm, const Path& path) {
  auto reader = open_checkpoint_if_whole(comm, path);
  if (reader) return reader;
  throw input_error("{} is damaged or cut short: it does not match its checksum", path.string());
}

}  // namespace sparsec
