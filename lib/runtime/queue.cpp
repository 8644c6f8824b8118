#include "runtime/queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "core/error.hpp"
#include "runtime/records.hpp"

namespace sparsec {
namespace {

/// On the CPU, a task on more than this takes far longer than a look at the clock.
constexpr std::size_t always_timed_bytes = std::size_t{64} << 10U;

Memory memory_of(Worker worker) { return worker == Worker::cpu ? Memory::host : Memory::device; }

}  // namespace

Queue::Queue(int threads, const std::shared_ptr<Device>& device, std::shared_ptr<Profile> profile)
    : profile_(std::move(profile)),
      pool_(std::make_shared<Pool>(device)),
      host_scratch_(pool_, Memory::host),
      cpu_{threads, &host_scratch_, nullptr},
      device_(device ? std::make_unique<DeviceWorker>(device, pool_, *profile_) : nullptr) {}

void Queue::run(const Task& task) {
  Worker chosen = worker();
  if (chosen != Worker::cpu && !task.has_body(chosen)) {
    chosen = Worker::cpu;
    if (fallback_ == nullptr) fallback_ = task.name();
  }
  const bool has_layouts = admit(task.accesses(), memory_of(chosen), task.name());
  run_on(chosen, task);
  if (has_layouts) outdate_other_layouts(task.accesses());
}

void Queue::run_on(Worker worker, const Task& task) try {
  const NvtxRange range(task.name());
  if (worker == Worker::cpu && device_ && cpu_.poll) cpu_.poll();
  place(task.accesses(), memory_of(worker), task.name());

  const std::size_t bytes = bytes_of(task.accesses());
  const bool insists = profile_->trace() || (worker == Worker::cpu && bytes > always_timed_bytes);
  const Sample sample = profile_->cost_of(task.name(), worker, bytes).count(insists);

  worker == Worker::cpu ? run_on_cpu(task, sample) : device_->run(task, sample);
  if (options.serial) wait();
} catch (const std::exception&) {
  if (!options.serial) throw;
  const Error error = current_error();
  throw Error(error.code(), fmt::format("in the task \"{}\": {}", task.name(), error.what()));
}

void Queue::run_on_cpu(const Task& task, Sample sample) {
  host_scratch_.rewind();
  if (sample.cost == nullptr) {
    task.run(cpu_);
    return;
  }
  const double start = seconds_now();
  task.run(cpu_);
  profile_->add(sample, {task.name(), {Lane::Kind::host}, {start, seconds_now() - start}});
}

Recording Queue::record(const std::function<void()>& submit_tasks) {
  Recording recording;
  recording_ = &recording;
  try {
    submit_tasks();
  } catch (...) {
    recording_ = nullptr;
    throw;
  }
  recording_ = nullptr;
  return recording;
}

void Queue::replay(Recording& recording) {
  if (device_ && device_->has_graphs() && !options.serial && recording.fits_in_graph() &&
      !recording.sampling_.picks(++recording.replays_)) {
    launch_graph(recording);
  } else {
    for (const auto& task : recording.tasks_) run(*task);
  }
}

void Queue::launch_graph(Recording& recording) {
  const char* name = "recorded tasks";
  const NvtxRange range(name);
  admit(recording.accesses_, Memory::device, name);
  place(recording.accesses_, Memory::device, name);
  if (!recording.capture_ || recording.resizes_at_capture_ != recording.count_resizes()) {
    recording.capture_ = device_->capture(recording.tasks_);
    recording.resizes_at_capture_ = recording.count_resizes();
    recording.costs_.clear();
    for (const auto& task : recording.tasks_) {
      recording.costs_.push_back(
          &profile_->cost_of(task->name(), worker(), bytes_of(task->accesses())));
    }
  }
  device_->launch(*recording.capture_, recording.accesses_);
  for (Cost* cost : recording.costs_) ++cost->calls;
}

void Queue::wait() {
  if (device_) device_->wait_for_all();
}

const Profile& Queue::profile() {
  if (device_) device_->read_timers();
  return *profile_;
}

std::span<std::byte> Queue::hand_over(Access access, Memory memory) {
  const std::span one(&access, 1);
  const bool has_layouts = admit(one, memory, "the host");
  place(one, memory, "the host");
  if (has_layouts) outdate_other_layouts(one);
  if (access.storage->bytes == 0) return {};
  const Block& block = *access.storage->in(memory).block;
  if (memory == Memory::device) device_->release_to_host(block, access.writes);
  return {static_cast<std::byte*>(block.data), access.storage->bytes};
}

void Queue::prefetch(Storage& storage, Memory memory) {
  admit(std::array{Access{&storage, true, false}}, memory, "the host");
  make_valid(storage, memory, "the host");
}

void Queue::copy_to_host(Storage& from, Storage& to) {
  if (from.bytes == 0) return;
  const Access source{&from, true, false};
  admit(std::span(&source, 1), memory_of(worker()), "the host");
  const std::span<std::byte> target = hand_over({&to, false, true}, Memory::host);
  if (from.in(Memory::device).valid.all()) {
    device_->copy(*from.in(Memory::device).block, *to.in(Memory::host).block, {0, from.bytes});
    return;
  }
  constexpr std::size_t piece = std::size_t{4} << 20U;
  const std::span<const std::byte> bytes = hand_over(source, Memory::host);
#pragma omp parallel for num_threads(cpu_.threads) if (bytes.size() > piece)
  for (std::size_t at = 0; at < bytes.size(); at += piece) {
    std::ranges::copy(bytes.subspan(at, std::min(piece, bytes.size() - at)), &target[at]);
  }
}

Split Queue::split_bytes(Access access, std::span<const std::size_t> cuts) {
  const std::span one(&access, 1);
  if (admit(one, memory_of(worker()), "a split")) outdate_other_layouts(one);
  return {access, cuts};
}

bool Queue::admit(std::span<const Access> accesses, Memory memory, const char* user) {
  if (recording_ != nullptr) throw std::logic_error("a recording can only submit tasks");
  bool has_layouts = false;
  for (const Access& access : accesses) {
    if (access.is_barred()) {
      throw std::logic_error(
          fmt::format("{} uses a buffer that is split, or a slice as its split forbids", user));
    }
    Records* records = access.storage->records;
    if (records == nullptr) continue;
    has_layouts = true;
    if (records->must_convert_for(accesses)) convert(*records, memory);
  }
  return has_layouts;
}

void Queue::convert(Records& records, Memory preferred) {
  if (!records.stale_) return;
  const Conversion conversion(records, *records.stale_);
  if (std::ranges::any_of(conversion.accesses(), &Access::is_barred)) {
    throw std::logic_error("one layout of some records is used while the other is split");
  }
  run_on(records.holder(preferred) == Memory::host ? Worker::cpu : worker(), conversion);
  records.stale_.reset();
  ++profile_->traffic.conversions;
}

void Queue::outdate_other_layouts(std::span<const Access> accesses) {
  for (const auto& [storage, reads, writes] : accesses) {
    if (writes && storage->records != nullptr) storage->records->note_write(*storage);
  }
}

void Queue::place(std::span<const Access> accesses, Memory memory, const char* user) {
  // All reads come first, since a buffer may be marked twice.
  for (const Access& access : accesses) {
    const bool is_lacking = access.reads && !access.storage->in(memory).valid.all();
    if (is_lacking) make_valid(*access.storage, memory, user);
  }
  for (const Access& access : accesses) {
    Storage& storage = *access.storage;
    if (storage.bytes == 0) continue;
    Storage::Copy& copy = storage.allocated(*pool_, memory);
    if (access.writes) {
      copy.valid.set(true);
      storage.in(other_than(memory)).valid.set(false);
    }
    if (device_ && memory == Memory::host) device_->release_to_host(*copy.block, access.writes);
  }
}

void Queue::make_valid(Storage& storage, Memory memory, const char* user) {
  Validity& valid = storage.in(memory).valid;
  if (storage.bytes == 0 || valid.all()) return;
  for (const ByteRange gap : valid.gaps_in({0, storage.bytes})) {
    if (!storage.in(other_than(memory)).valid.gaps_in(gap).empty()) {
      throw std::logic_error(fmt::format("{} reads a buffer that nothing has written", user));
    }
    device_->copy(*storage.allocated(*pool_, other_than(memory)).block,
                  *storage.allocated(*pool_, memory).block, gap);
  }
  valid.set(true);
}

}  // namespace sparsec
