#include "runtime/queue.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace sparsec {
namespace {

Memory other_than(Memory memory) { return memory == Memory::host ? Memory::device : Memory::host; }

}  // namespace

std::size_t Recording::count_resizes() const {
  std::size_t count = 0;
  for (const auto& storage : pinned_) count += storage->resizes;
  return count;
}

Queue::Queue(int threads, const std::shared_ptr<Device>& device)
    : pool_(std::make_shared<Pool>(device)),
      host_scratch_(pool_, Memory::host),
      cpu_{threads, &host_scratch_, nullptr},
      device_(device ? std::make_unique<DeviceWorker>(device, pool_) : nullptr) {}

void Queue::run(const Task& task) {
  if (device_ && task.has_cuda_body()) {
    prepare(task.accesses(), Memory::device, task.name());
    device_->run(task);
  } else {
    prepare(task.accesses(), Memory::host, task.name());
    host_scratch_.rewind();
    task.run(cpu_);
  }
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

void Queue::add_to_recording(std::unique_ptr<Task> task) {
  auto& known = recording_->accesses_;
  const auto from_earlier_tasks = std::ssize(known);
  for (const Access& access : task->accesses()) {
    const auto same = std::ranges::find(known, access.storage, &Access::storage);
    if (same == known.end()) {
      known.push_back(access);
      recording_->pinned_.push_back(access.storage->shared_from_this());
      continue;
    }
    // The run needs a buffer's old contents only if the first task to use it does.
    if (same - known.begin() >= from_earlier_tasks) same->reads = same->reads || access.reads;
    same->writes = same->writes || access.writes;
  }
  recording_->all_on_device_ = recording_->all_on_device_ && task->has_cuda_body();
  recording_->tasks_.push_back(std::move(task));
}

void Queue::replay(Recording& recording) {
  if (!device_ || !recording.all_on_device_) {
    for (const auto& task : recording.tasks_) run(*task);
    return;
  }
  prepare(recording.accesses_, Memory::device, "a recording");
  if (!recording.capture_ || recording.resizes_at_capture_ != recording.count_resizes()) {
    recording.capture_ = device_->capture(recording.tasks_);
    recording.resizes_at_capture_ = recording.count_resizes();
  }
  device_->launch(*recording.capture_, recording.accesses_);
}

void Queue::wait() {
  if (device_) device_->wait_for_all();
}

void Queue::prepare(std::span<const Access> accesses, Memory memory, const char* user) {
  if (recording_ != nullptr) throw std::logic_error("a recording can only submit tasks");
  // All reads come first, since a buffer may be marked twice.
  for (const Access& access : accesses) {
    if (access.reads) make_valid(*access.storage, memory, user);
  }
  for (const Access& access : accesses) {
    Storage& storage = *access.storage;
    if (storage.bytes == 0) continue;
    if (access.writes) {
      allocated(storage, memory).valid = true;
      storage.in(other_than(memory)).valid = false;
    }
    if (device_ && memory == Memory::host) {
      device_->release_to_host(*storage.in(memory).block, access.writes);
    }
  }
}

void Queue::make_valid(Storage& storage, Memory memory, const char* user) {
  if (storage.bytes == 0 || storage.in(memory).valid) return;
  const Storage::Copy& source = storage.in(other_than(memory));
  if (!source.valid) {
    throw std::logic_error(fmt::format("{} reads a buffer that nothing has written", user));
  }
  Storage::Copy& target = allocated(storage, memory);
  device_->copy(*source.block, *target.block, storage.bytes);
  target.valid = true;
}

Storage::Copy& Queue::allocated(Storage& storage, Memory memory) {
  Storage::Copy& copy = storage.in(memory);
  if (!copy.block) copy.block = pool_->lease(memory, storage.bytes);
  return copy;
}

}  // namespace sparsec
