#include "comm/session.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "core/stopwatch.hpp"
#include "core/text.hpp"

namespace sparsec {
namespace {

/// How long a failed rank waits for the others to fail too.
constexpr double patience_seconds = 3;

/// With no launcher, Open MPI starts a daemon and probes networks that one rank will never use.
void speed_up_lone_start() {
  constexpr std::array launcher_variables{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK",
                                          "PMI_FD"};
  if (std::ranges::any_of(launcher_variables, [](const char* name) { return std::getenv(name); })) {
    return;
  }
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
  setenv("HWLOC_COMPONENTS", "-opencl,-gl", 0);
}

void print(const Error& error, const std::string& prefix) {
  std::fflush(stdout);
  std::fputs(fmt::format("error: {}{}\n", prefix, printable(error.what())).c_str(), stderr);
  std::fflush(stderr);
}

/// True if all ranks call this at about the same time.
bool all_arrive(MPI_Comm failed, double seconds) {
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(failed, &barrier);
  int done = 0;
  for (const Stopwatch waited; done == 0 && waited.seconds() < seconds;) {
    MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
    if (done == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return done != 0;
}

/// `failed` carries nothing but news of failures, so it is usable whatever the others are doing.
ExitCode end_after(const Error& error, const Communicator& failed) {
  std::vector<MPI_Request> notices(failed.size(), MPI_REQUEST_NULL);
  for (int rank = failed.rank() + 1; rank < failed.size(); ++rank) {
    MPI_Isend(nullptr, 0, MPI_BYTE, rank, 0, failed.handle(), &notices[rank]);
  }

  if (all_arrive(failed.handle(), patience_seconds)) {
    for (int rank = 0; rank < failed.rank(); ++rank) {
      MPI_Recv(nullptr, 0, MPI_BYTE, rank, 0, failed.handle(), MPI_STATUS_IGNORE);
    }
    MPI_Waitall(failed.size(), notices.data(), MPI_STATUSES_IGNORE);
    if (failed.is_root()) print(error, "");
    return error.code();
  }

  int lower_rank_failed = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, 0, failed.handle(), &lower_rank_failed, MPI_STATUS_IGNORE);
  if (lower_rank_failed != 0) {
    // Time enough for that rank to speak and end this one.
    std::this_thread::sleep_for(std::chrono::duration<double>(5 * patience_seconds));
  }
  print(error, fmt::format("on rank {}: ", failed.rank()));
  MPI_Abort(MPI_COMM_WORLD, static_cast<int>(error.code()));
  return error.code();
}

}  // namespace

int run_with_mpi(const std::function<ExitCode(const Communicator& world)>& program) {
  speed_up_lone_start();
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
  ExitCode code = ExitCode::complete;
  {
    const Communicator world(MPI_COMM_WORLD);
    const Communicator failed(MPI_COMM_WORLD);
    try {
      code = program(world);
    } catch (const std::exception&) {
      code = end_after(current_error(), failed);
    }
  }
  // The first rank to exit with an error gets the others killed, so all finalize before any exits.
  MPI_Finalize();
  return static_cast<int>(code);
}

}  // namespace sparsec
