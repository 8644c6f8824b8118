#include "io/checkpoint.hpp"

#include <map>

#include "core/text.hpp"
#include "io/hdf5_writer.hpp"

namespace sparsec {
namespace {

constexpr std::string_view seal_lead = "sparsec checkpoint\nformat version ";

std::string make_seal(const Checksum& rest) {
  std::string seal =
      fmt::format("{}{}\nfollowed by {}\n", seal_lead, checkpoint_format_version, rest.to_string());
  seal.resize(seal_bytes, '\0');
  return seal;
}

void check_seal(const Path& path, const Checksum& rest) {
  const MappedFile file(path);
  const std::string_view seal = file.contents().substr(0, seal_bytes);
  if (seal == make_seal(rest)) return;
  if (seal.starts_with(seal_lead)) {
    const std::string_view after = seal.substr(seal_lead.size());
    const auto version = parse_integer(after.substr(0, after.find('\n')));
    if (version && *version > checkpoint_format_version) {
      throw input_error(
          "{} has checkpoint format {}, and this sparsec reads up to {}; use a newer one",
          path.string(), *version, checkpoint_format_version);
    }
  }
  throw input_error(
      "{} is damaged or cut short: it does not match its checksum. Move it out of the folder to "
      "go on from the checkpoint before it",
      path.string());
}

}  // namespace

bool is_checkpoint(const Path& path) { return MappedFile(path).contents().starts_with(seal_lead); }

void write_checkpoint(const Communicator& comm, const Path& path, const Hdf5Contents& contents) {
  write_hdf5(comm, path, contents, make_seal);
}

std::unique_ptr<Hdf5Reader> open_checkpoint(const Communicator& comm, const Path& path) {
  const Checksum rest = Checksum::of_file(comm, path, seal_bytes);
  std::unique_ptr<Hdf5Reader> reader;
  comm.agree([&] {
    check_seal(path, rest);
    reader = std::make_unique<Hdf5Reader>(path);
  });
  return reader;
}

Path checkpoint_path(const Path& folder, std::int64_t step) {
  return folder / fmt::format("checkpoint_{}.hdf5", step);
}

std::vector<Path> list_checkpoints(const Path& folder) {
  std::map<std::int64_t, Path> by_step;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
    const std::string stem = entry.path().stem();
    const auto step = parse_integer(std::string_view(stem).substr(stem.find('_') + 1));
    if (step && entry.path() == checkpoint_path(folder, *step)) by_step[*step] = entry.path();
  }
  std::vector<Path> paths;
  paths.reserve(by_step.size());
  for (const auto& [step, path] : by_step) paths.push_back(path);
  return paths;
}

}  // namespace sparsec
