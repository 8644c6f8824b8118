// The entry points of libFuzzer. SPARSEC_FUZZ_TARGET names the target, and SPARSEC_FUZZ_FOLDER an
// empty folder for its files.
#include <omp.h>

#include <cstdint>
#include <cstdlib>

#include "core/text.hpp"
#include "tests/fuzz/targets.hpp"

namespace sparsec::fuzz {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

const Target& chosen_target() {
  const auto targets = all_targets();
  const auto found = std::ranges::find(targets, variable("SPARSEC_FUZZ_TARGET"), &Target::name);
  if (found != targets.end() && std::filesystem::is_directory(variable("SPARSEC_FUZZ_FOLDER")) &&
      std::filesystem::is_empty(variable("SPARSEC_FUZZ_FOLDER"))) {
    return *found;
  }
  fmt::print(stderr,
             "error: SPARSEC_FUZZ_TARGET must name a target, and SPARSEC_FUZZ_FOLDER an empty "
             "folder; scripts/fuzz.sh sets both\n");
  std::exit(static_cast<int>(ExitCode::bad_input));
}

/// libFuzzer ends the process itself, so MPI is never finalized.
const Communicator& lone_rank() {
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
  omp_set_num_threads(1);
  static const Communicator comm(MPI_COMM_WORLD);
  return comm;
}

void try_input(std::string_view input) {
  static const Target& target = chosen_target();
  static const Communicator& comm = lone_rank();
  const Verdict verdict = judge(target, {&comm, variable("SPARSEC_FUZZ_FOLDER"), input});
  if (verdict.kind != Verdict::Kind::finding) return;
  fmt::print(stderr, "finding: {}\n", printable(verdict.message));
  std::abort();
}

}  // namespace
}  // namespace sparsec::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  sparsec::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
}
