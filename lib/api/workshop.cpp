#include "api/workshop.hpp"

#include "api/for_caller.hpp"
#include "comm/cuda_aware.hpp"
#include "core/text.hpp"
#include "runtime/host_program.hpp"

namespace sparsec {
namespace {

MPI_Comm usable(MPI_Comm comm) {
  if (!mpi_is_running()) {
    throw input_error("sparsec needs a running MPI; call MPI_Init_thread before making a solver");
  }
  if (comm == MPI_COMM_NULL) throw input_error("the communicator is MPI_COMM_NULL");
  return comm;
}

Log log_of(const Communicator& comm, std::FILE* stream) {
  return comm.is_root() && stream != nullptr ? Log(stream, stream) : Log();
}

}  // namespace

Workshop::Workshop(MPI_Comm comm, Context context)
    : comm_(usable(comm)),
      context_(std::move(context)),
      resources_(comm_),
      log_(log_of(comm_, context_.log)),
      threads_(context_.threads == 0 ? resources_.default_threads() : context_.threads) {
  comm_.agree([&] {
    require_one_of("device", context_.device, {"auto", "cpu", "cuda"});
    if (threads_ < 1 || threads_ > most_threads) {
      throw input_error("threads is {}, but must be from 0 to {}", threads_, most_threads);
    }
  });
}

Queue& Workshop::open_queue(bool problem_is_tiny) {
  if (!queue_) {
    queue_ = std::make_unique<Queue>(threads_, open_device(problem_is_tiny), comm_.profile());
    const bool is_direct = queue_->has_device() && !comm_.any(!mpi_is_cuda_aware());
    queue_->options.message_memory = is_direct ? Memory::device : Memory::host;
    log_.info("running on {}: {} with {} each", name_of(queue_->worker()),
              counted(comm_.size(), "rank"), counted(threads_, "thread"));
  }
  return *queue_;
}

std::shared_ptr<Device> Workshop::open_device(bool problem_is_tiny) const {
  const bool automatic = context_.device == "auto";
  if (context_.device == "cpu" || (automatic && problem_is_tiny)) return nullptr;
  const auto refusal = [](const std::string& lack) {
    return input_error("device is \"cuda\", but {}", lack);
  };
  return resources_.take_gpu(comm_, {automatic, refusal, current_gpu()}).device;
}

void Workshop::require_length(std::string_view name, std::size_t length, std::size_t needed) const {
  comm_.agree([&] {
    if (length == needed) return;
    throw input_error("on rank {}, {} has {}, but needs {}", comm_.rank(), name,
                      counted(static_cast<std::int64_t>(length), "element"), needed);
  });
}

void Workshop::take_bytes(std::span<const std::byte> array, Access buffer) {
  copy_across_memories(array, queue_->hand_over(buffer, task_memory()).data());
}

void Workshop::give_bytes(Access buffer, std::span<std::byte> array) {
  copy_across_memories(queue_->hand_over(buffer, task_memory()), array.data());
}

}  // namespace sparsec
