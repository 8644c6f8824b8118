#include "driver/usage.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "core/text.hpp"
#include "runtime/memory_limit.hpp"

namespace sparsec {
namespace {

constexpr std::size_t tasks_in_log = 4;
constexpr std::size_t tasks_in_summary = 20;

/// A task's total as it travels between ranks.
struct TaskTotal {
  std::array<char, 64> name;
  double seconds;
  double calls;
};

std::string percent(double part, double whole) {
  return fmt::format("{:.0f}%", whole > 0 ? 100 * part / whole : 0);
}

}  // namespace

Usage::Usage(const Communicator& comm, Queue& queue, double seconds)
    : seconds_(comm.max(seconds)),
      has_device_(queue.has_device()),
      ranks_(comm.size()),
      host_peak_(std::llround(comm.max(peak_resident_bytes()))),
      device_peak_(static_cast<std::int64_t>(comm.max(queue.pool().peak_bytes(Memory::device)))) {
  const Profile& profile = queue.profile();
  const auto all =
      comm.gather(OfRank{profile.traffic, queue.pool().allocations(), profile.seconds_waiting});
  for (const auto& [traffic, allocations, seconds_waiting] : all) {
    sum_.traffic.copies += traffic.copies;
    sum_.traffic.bytes_to_device += traffic.bytes_to_device;
    sum_.traffic.bytes_to_host += traffic.bytes_to_host;
    sum_.traffic.conversions += traffic.conversions;
    sum_.allocations += allocations;
    sum_.seconds_waiting += seconds_waiting;
  }
  const auto longest = std::ranges::max_element(all, {}, &OfRank::seconds_waiting);
  longest_wait_ = longest->seconds_waiting;
  longest_waiter_ = static_cast<int>(longest - all.begin());
  add_tasks(comm, queue);
}

void Usage::add_tasks(const Communicator& comm, Queue& queue) {
  std::vector<TaskTotal> own;
  for (const auto& [name, worker, calls, seconds] : queue.profile().totals()) {
    if (own.size() == 2 * tasks_in_summary) break;  // every rank gets every rank's
    TaskTotal& total = own.emplace_back(TaskTotal{{}, seconds, static_cast<double>(calls)});
    fmt::format_to_n(total.name.data(), total.name.size() - 1, "{}{}", name,
                     worker == queue.worker() ? "" : " (CPU)");
  }
  std::map<std::string, Entry> by_name;
  for (const auto& [name, seconds, calls] : comm.gather_lists<TaskTotal>(own)) {
    Entry& entry = by_name[name.data()];
    entry = {name.data(), entry.seconds + seconds / ranks_, entry.calls + calls / ranks_};
  }
  for (auto& [name, entry] : by_name) tasks_.push_back(std::move(entry));
  std::ranges::stable_sort(tasks_, std::greater(), &Entry::seconds);
}

void Usage::report(Log& log) const {
  report_tasks(log);
  if (has_device_) {
    log.info("copied {} to the {} and {} back",
             format_bytes(static_cast<double>(sum_.traffic.bytes_to_device)),
             ranks_ > 1 ? "devices" : "device",
             format_bytes(static_cast<double>(sum_.traffic.bytes_to_host)));
  }
  if (ranks_ > 1) {
    log.info("waited on other ranks for {} of the time; rank {} waited longest, for {}",
             percent(sum_.seconds_waiting / ranks_, seconds_), longest_waiter_,
             percent(longest_wait_, seconds_));
  }
}

void Usage::report_tasks(Log& log) const {
  double total = 0;
  for (const Entry& task : tasks_) total += task.seconds;
  std::vector<std::string> shares;
  for (const Entry& task : tasks_ | std::views::take(tasks_in_log)) {
    if (task.seconds < total / 100) break;
    shares.push_back(fmt::format("{} {}", task.name, percent(task.seconds, total)));
  }
  if (!shares.empty())
    log.info("tasks took {}: {}", format_duration(total), fmt::join(shares, ", "));
}

void Usage::summarize(Summary& summary) const {
  const auto count = [&](const char* name, std::uint64_t value) {
    summary.set(fmt::format("queue/{}", name), static_cast<std::int64_t>(value));
  };
  summary.set("seconds/waiting", sum_.seconds_waiting / ranks_);
  summary.set("memory/host_bytes", host_peak_);
  if (has_device_) summary.set("memory/device_bytes", device_peak_);
  count("allocations", sum_.allocations);
  count("copies", sum_.traffic.copies);
  count("bytes_to_device", sum_.traffic.bytes_to_device);
  count("bytes_to_host", sum_.traffic.bytes_to_host);
  count("conversions", sum_.traffic.conversions);
  for (const auto& [name, seconds, calls] : tasks_ | std::views::take(tasks_in_summary)) {
    summary.set(fmt::format("queue/tasks/{}/seconds", name), seconds);
    summary.set(fmt::format("queue/tasks/{}/calls", name), std::int64_t{std::llround(calls)});
  }
}

}  // namespace sparsec
