#include "comm/communicator.hpp"

#include <chrono>
#include <climits>
#include <cstring>
#include <stdexcept>
#include <thread>

#include "core/stopwatch.hpp"

namespace sparsec {
namespace {

MPI_Comm duplicate(MPI_Comm parent) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(parent, &copy);
  return copy;
}

int as_count(std::size_t bytes) {
  if (bytes > INT_MAX) throw std::length_error("more than 2 GiB in a collective for short lists");
  return static_cast<int>(bytes);
}

}  // namespace

bool& has_abandoned_messages() {
  static constinit bool has = false;
  return has;
}

bool mpi_is_running() {
  int has_begun = 0;
  int has_ended = 0;
  MPI_Initialized(&has_begun);
  MPI_Finalized(&has_ended);
  return has_begun != 0 && has_ended == 0;
}

Communicator::Communicator(MPI_Comm parent) : Communicator(Adopt{}, duplicate(parent)) {}

Communicator::Communicator(Adopt /*tag*/, MPI_Comm owned) : handle_(owned) {
  MPI_Comm_rank(handle_, &rank_);
  MPI_Comm_size(handle_, &size_);
}

Communicator::~Communicator() {
  // A solver of the library may well live until the end of its caller's main.
  if (mpi_is_running()) MPI_Comm_free(&handle_);
}

Communicator Communicator::node() const {
  MPI_Comm shared = MPI_COMM_NULL;
  MPI_Comm_split_type(handle_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &shared);
  return {Adopt{}, shared};
}

void Communicator::gather_bytes(std::span<const std::byte> mine, void* all) const {
  const int count = as_count(mine.size());
  if (count == 0) return;
  if (size_ == 1) {
    std::memcpy(all, mine.data(), mine.size());
    return;
  }
  const auto span = waiting("MPI gather");
  MPI_Allgather(mine.data(), count, MPI_BYTE, all, count, MPI_BYTE, handle_);
}

void Communicator::gather_list_bytes(const void* mine, void* all, const Partition& lists,
                                     std::size_t element_bytes) const {
  if (lists.total() == 0) return;
  std::vector<int> counts;
  std::vector<int> starts;
  for (int rank = 0; rank < size_; ++rank) {
    counts.push_back(as_count(lists.count(rank) * element_bytes));
    starts.push_back(as_count(lists.begin(rank) * element_bytes));
  }
  const auto span = waiting("MPI gather");
  MPI_Allgatherv(mine, counts[rank_], MPI_BYTE, all, counts.data(), starts.data(), MPI_BYTE,
                 handle_);
}

std::string Communicator::broadcast(std::string text, int from) const {
  const auto span = waiting("MPI broadcast");
  int length = as_count(text.size());
  MPI_Bcast(&length, 1, MPI_INT, from, handle_);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, from, handle_);
  return text;
}

bool Communicator::all_arrive_soon() const {
  if (has_abandoned_messages()) return false;
  MPI_Request barrier = MPI_REQUEST_NULL;
  MPI_Ibarrier(handle_, &barrier);
  int done = 0;
  for (const Stopwatch waited; done == 0 && waited.seconds() < patience_seconds;) {
    MPI_Test(&barrier, &done, MPI_STATUS_IGNORE);
    if (done == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return done != 0;
}

void Communicator::agree(const std::function<void()>& work) const {
  struct Failure {
    int rank;
    ExitCode code;
  };
  std::optional<Failure> failure;
  std::string message;
  try {
    work();
  } catch (const std::exception&) {
    const Error error = current_error();
    failure = {rank_, error.code()};
    message = error.what();
  }
  if (const auto lowest = first(failure)) {
    throw Error(lowest->code, broadcast(message, lowest->rank));
  }
}

}  // namespace sparsec
