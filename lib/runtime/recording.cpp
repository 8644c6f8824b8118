#include "runtime/recording.hpp"

#include <algorithm>

namespace sparsec {

void Recording::add(std::unique_ptr<Task> task) {
  const auto from_earlier_tasks = std::ssize(accesses_);
  for (const Access& access : task->accesses()) {
    const auto same = std::ranges::find(accesses_, access.storage, &Access::storage);
    if (same == accesses_.end()) {
      accesses_.push_back(access);
      pinned_.push_back(access.storage->shared_from_this());
      continue;
    }
    // The run needs a buffer's old contents only if the first task to use it does.
    if (same - accesses_.begin() >= from_earlier_tasks) same->reads = same->reads || access.reads;
    same->writes = same->writes || access.writes;
  }
  all_on_cuda_ = all_on_cuda_ && task->has_body(Worker::cuda);
  tasks_.push_back(std::move(task));
}

std::size_t Recording::count_resizes() const {
  std::size_t count = 0;
  for (const auto& storage : pinned_) count += storage->resizes;
  return count;
}

bool Recording::fits_in_graph() const {
  return all_on_cuda_ &&
         std::ranges::none_of(pinned_, [](const auto& one) { return one->records != nullptr; });
}

}  // namespace sparsec
