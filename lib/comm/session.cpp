#include "comm/session.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "core/text.hpp"

namespace sparsec {
namespace {

/// With no launcher, Open MPI starts a daemon and probes networks that one rank will never use.
void speed_up_lone_start() {
  constexpr std::array launcher_variables{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK",
                                          "PMI_FD"};
  if (std::ranges::any_of(launcher_variables, [](const char* name) { return std::getenv(name); })) {
    return;
  }
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  // All such processes on a node would make and remove the same folder, and trip over each other.
  setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self", 0);
  setenv("HWLOC_COMPONENTS", "-opencl,-gl", 0);
}

void print(const Error& error, const std::string& prefix) {
  std::fflush(stdout);
  std::fputs(fmt::format("error: {}{}\n", prefix, printable(error.what())).c_str(), stderr);
  std::fflush(stderr);
}

ExitCode abort_with(const Error& error, int rank) {
  print(error, fmt::format("on rank {}: ", rank));
  MPI_Abort(MPI_COMM_WORLD, static_cast<int>(error.code()));
  return error.code();
}

void pause_for(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

/// `failed` carries nothing but news of failures, so it is usable whatever the others are doing.
ExitCode end_after(const Error& error, const Communicator& failed) {
  if (has_abandoned_messages()) {
    // No news can be sent, so lower ranks get a head start in which to speak and end this one.
    pause_for(std::min(0.5 * failed.rank(), Communicator::patience_seconds));
    return abort_with(error, failed.rank());
  }

  std::vector<MPI_Request> notices(failed.size(), MPI_REQUEST_NULL);
  for (int rank = failed.rank() + 1; rank < failed.size(); ++rank) {
    MPI_Isend(nullptr, 0, MPI_BYTE, rank, 0, failed.handle(), &notices[rank]);
  }

  if (failed.all_arrive_soon()) {
    for (int rank = 0; rank < failed.rank(); ++rank) {
      MPI_Recv(nullptr, 0, MPI_BYTE, rank, 0, failed.handle(), MPI_STATUS_IGNORE);
    }
    MPI_Waitall(failed.size(), notices.data(), MPI_STATUSES_IGNORE);
    if (failed.is_root()) print(error, "");
    return error.code();
  }

  int lower_rank_failed = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, 0, failed.handle(), &lower_rank_failed, MPI_STATUS_IGNORE);
  // Time enough for that rank to speak and end this one.
  if (lower_rank_failed != 0) pause_for(5 * Communicator::patience_seconds);
  return abort_with(error, failed.rank());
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
      if (granted < MPI_THREAD_FUNNELED) {
        throw run_error("this MPI allows no threads beside it; use one with MPI_THREAD_FUNNELED");
      }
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
