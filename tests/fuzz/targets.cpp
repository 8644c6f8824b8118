#include "tests/fuzz/targets.hpp"

#include <array>

namespace sparsec::fuzz {
namespace {

constexpr auto target_table = std::to_array<Target>({
    {"market", read_market},
    {"boeing", read_boeing},
    {"petsc", read_petsc},
    {"numbers", read_numbers},
    {"archive", read_archive},
    {"hdf5_matrix", read_hdf5_matrix},
    {"table", read_table},
    {"gadget_binary", read_gadget_binary},
    {"gadget_hdf5", read_gadget_hdf5},
    {"tipsy", read_tipsy},
    {"config", read_config},
    {"checkpoint", read_checkpoint},
});

}  // namespace

std::span<const Target> all_targets() { return target_table; }

Path Trial::write(const std::string& name, std::string_view bytes) const {
  comm->on_root([&] { OutputFile(folder / name).write_at(0, bytes); });
  return folder / name;
}

std::vector<std::string_view> Trial::sections() const {
  constexpr std::string_view divider = "\n====\n";
  constexpr std::size_t most = 4;
  std::vector<std::string_view> found;
  std::string_view rest = input;
  for (auto at = rest.find(divider); at != std::string_view::npos && found.size() + 1 < most;
       at = rest.find(divider)) {
    found.push_back(rest.substr(0, at));
    rest.remove_prefix(at + divider.size());
  }
  found.push_back(rest);
  return found;
}

void Trial::require(bool holds, std::string_view claim) const {
  if (comm->any(!holds)) throw run_error("it is not true that {}", claim);
}

void Trial::must_succeed(const std::function<void()>& work) const {
  try {
    work();
  } catch (const Error& error) {
    throw run_error("after the input was accepted: {}", error.what());
  }
}

Verdict judge(const Target& target, const Trial& trial) {
  using enum Verdict::Kind;
  MPI_Barrier(trial.comm->handle());
  trial.comm->on_root([&] {
    for (const auto& entry : std::filesystem::directory_iterator(trial.folder)) remove(entry);
  });
  try {
    return {target.read(trial) ? accepted : passed_over};
  } catch (const std::exception&) {
    const Error error = current_error();
    const std::string message = error.what();
    const bool says_where =
        message.find(trial.folder.string()) != std::string::npos || message.starts_with("--set");
    return {error.code() == ExitCode::bad_input && says_where ? refused : finding, message};
  }
}

}  // namespace sparsec::fuzz
