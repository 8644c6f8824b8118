#include "runtime/device_worker.hpp"

namespace sparsec {
namespace {

/// A task on more than this may well outlast its launch, which then hides the cost of an event.
constexpr std::size_t long_task_bytes = std::size_t{256} << 10U;

Lane lane_of(std::size_t stream) { return {Lane::Kind::stream, stream}; }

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

DeviceWorker::DeviceWorker(std::shared_ptr<Device> device, std::shared_ptr<Pool> pool,
                           Profile& profile)
    : device_(std::move(device)),
      kind_(device_->kind()),
      pool_(std::move(pool)),
      profile_(&profile),
      streams_(*device_),
      timers_(*device_, profile) {
  for (std::size_t s = 0; s < compute_streams; ++s) workspaces_.push_back(make_workspace());
}

template <class Enqueue>
Stamp DeviceWorker::in_order(std::span<const Access> accesses, bool is_long,
                             const Enqueue& enqueue) {
  Clock needs = urgent_;
  for (const Access& access : accesses) {
    if (const Block* block = device_block(access)) merge(needs, hazards(*block, access.writes));
  }
  const std::size_t stream = streams_.choose(needs);
  streams_.begin(stream, needs, is_long);
  enqueue(stream);
  const Stamp stamp = streams_.end(stream);
  for (const Access& access : accesses) {
    if (Block* block = device_block(access)) note_use(*block, access.writes, stamp);
  }
  return stamp;
}

template <class Enqueue>
void DeviceWorker::timed(Sample sample, const Span& span, const Enqueue& enqueue) {
  const bool is_timed = sample.cost != nullptr || profile_->trace();
  if (is_timed) timers_.start(sample, span);
  enqueue();
  if (is_timed) timers_.stop();
}

void DeviceWorker::run(const Task& task, Sample sample) {
  const bool is_long = bytes_of(task.accesses()) > long_task_bytes;
  in_order(task.accesses(), is_long, [&](std::size_t stream) {
    timed(sample, {task.name(), lane_of(stream)},
          [&] { run_in(stream, workspaces_[stream], task); });
  });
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
  const Stamp stamp = in_order(accesses, true, [&](std::size_t stream) {
    timed({}, {"recorded tasks", lane_of(stream)}, [&] { capture.graph->launch(stream); });
  });
  // The capture may be dropped while it runs, and its workspace goes back to the pool then.
  note_use(*capture.workspace.ticket, true, stamp);
  for (const auto& block : capture.workspace.arena.blocks()) note_use(*block, true, stamp);
}

void DeviceWorker::copy(Block& from, Block& to, ByteRange range) {
  const bool uploads = to.memory == Memory::device;
  Traffic& traffic = profile_->traffic;
  ++traffic.copies;
  (uploads ? traffic.bytes_to_device : traffic.bytes_to_host) += range.size();

  const std::size_t stream = uploads ? upload_stream : download_stream;
  Clock needs = hazards(from, false);
  merge(needs, hazards(to, true));
  streams_.begin(stream, needs, true);
  timed({}, {uploads ? "upload" : "download", lane_of(stream), {}, range.size()}, [&] {
    device_->copy(stream, static_cast<std::byte*>(to.data) + range.begin,
                  static_cast<const std::byte*>(from.data) + range.begin, range.size());
  });
  const Stamp stamp = streams_.end(stream);
  note_use(from, false, stamp);
  note_use(to, true, stamp);
}

void DeviceWorker::release_to_host(const Block& block, bool writes) {
  wait_for(hazards(block, writes));
}

void DeviceWorker::wait_for(const Clock& needs) {
  if (streams_.has_finished(needs)) return;
  const ScopedSpan span(*profile_, "wait for the GPU", Lane::Kind::host);
  streams_.wait_on_host(needs);
}

DeviceWorker::Workspace DeviceWorker::make_workspace() {
  Workspace workspace{Arena(pool_, Memory::device),
                      pool_->lease_fresh(Memory::device, sizeof(unsigned))};
  device_->zero(workspace.ticket->data, sizeof(unsigned));
  return workspace;
}

void DeviceWorker::run_in(std::size_t stream, Workspace& workspace, const Task& task) {
  workspace.arena.rewind();
  device_->launch(stream, task, {&workspace.arena, static_cast<unsigned*>(workspace.ticket->data)});
}

}  // namespace sparsec
