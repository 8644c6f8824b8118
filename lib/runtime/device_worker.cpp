#include "runtime/device_worker.hpp"

namespace sparsec {
namespace {

const Clock& hazards(const Block& block, bool writes) {
  return writes ? block.used : block.written;
}

void note_use(Block& block, bool writes, Stamp stamp) {
  // A writer has waited for all earlier users, so its stamp stands for them too.
  if (writes) block.used = {};
  block.used[stamp.stream] = stamp.serial;
  if (writes) block.written = block.used;
}

/// Null for an empty buffer.
Block* device_block(const Access& access) {
  return access.storage->bytes == 0 ? nullptr : access.storage->in(Memory::device).block.get();
}

}  // namespace

DeviceWorker::DeviceWorker(std::shared_ptr<Device> device, std::shared_ptr<Pool> pool)
    : device_(std::move(device)), pool_(std::move(pool)), streams_(*device_) {
  for (std::size_t s = 0; s < compute_streams; ++s) workspaces_.push_back(make_workspace());
}

template <class Enqueue>
Stamp DeviceWorker::in_order(std::span<const Access> accesses, const Enqueue& enqueue) {
  Clock needs{};
  for (const Access& access : accesses) {
    if (const Block* block = device_block(access)) merge(needs, hazards(*block, access.writes));
  }
  const std::size_t stream = streams_.choose(needs);
  streams_.begin(stream, needs);
  enqueue(stream);
  const Stamp stamp = streams_.end(stream);
  for (const Access& access : accesses) {
    if (Block* block = device_block(access)) note_use(*block, access.writes, stamp);
  }
  return stamp;
}

void DeviceWorker::run(const Task& task) {
  in_order(task.accesses(), [&](std::size_t stream) { run_in(stream, workspaces_[stream], task); });
}

std::unique_ptr<DeviceWorker::Capture> DeviceWorker::capture(
    std::span<const std::unique_ptr<Task>> tasks) {
  auto result = std::make_unique<Capture>(Capture{make_workspace(), nullptr});
  result->graph = device_->capture(0, [&] {
    for (const auto& task : tasks) run_in(0, result->workspace, *task);
  });
  return result;
}

void DeviceWorker::launch(Capture& capture, std::span<const Access> accesses) {
  // Two launches of one graph never overlap, since they write the same buffers.
  const Stamp stamp = in_order(accesses, [&](std::size_t s) { capture.graph->launch(s); });
  // The capture may be dropped while it runs, and its workspace goes back to the pool then.
  note_use(*capture.workspace.ticket, true, stamp);
  for (const auto& block : capture.workspace.arena.blocks()) note_use(*block, true, stamp);
}

void DeviceWorker::copy(Block& from, Block& to, std::size_t bytes) {
  const std::size_t stream = to.memory == Memory::device ? upload_stream : download_stream;
  Clock needs = hazards(from, false);
  merge(needs, hazards(to, true));
  streams_.begin(stream, needs);
  device_->copy(stream, to.data, from.data, bytes);
  const Stamp stamp = streams_.end(stream);
  note_use(from, false, stamp);
  note_use(to, true, stamp);
}

void DeviceWorker::release_to_host(const Block& block, bool writes) {
  streams_.wait_on_host(hazards(block, writes));
}

DeviceWorker::Workspace DeviceWorker::make_workspace() {
  Workspace workspace{Arena(pool_, Memory::device),
                      pool_->lease_fresh(Memory::device, sizeof(unsigned))};
  device_->zero(workspace.ticket->data, sizeof(unsigned));
  return workspace;
}

void DeviceWorker::run_in(std::size_t stream, Workspace& workspace, const Task& task) {
  kernels::Cuda cuda = device_->context(stream);
  cuda.scratch = &workspace.arena;
  cuda.ticket = static_cast<unsigned*>(workspace.ticket->data);
  workspace.arena.rewind();
  task.run(cuda);
  device_->check_launch(task.name());
}

}  // namespace sparsec
