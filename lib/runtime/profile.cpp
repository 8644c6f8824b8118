#include "runtime/profile.hpp"

#include <map>

namespace sparsec {

void Profile::add(Sample sample, const Span& span) {
  if (sample.cost != nullptr) {
    sample.cost->seconds_sampled += span.time.length * static_cast<double>(sample.weight);
    sample.cost->latest_sample = span.time.length;
  }
  if (trace_) trace_->add(span);
}

std::vector<Profile::Total> Profile::totals() const {
  std::map<std::pair<std::string_view, Worker>, Total> by_name;
  for (const auto& [key, cost] : costs_) {
    Total& total = by_name[{cost.name, cost.worker}];
    total = {cost.name, cost.worker, total.calls + cost.calls, total.seconds + cost.seconds()};
  }
  std::vector<Total> totals(by_name.size());
  std::ranges::transform(by_name, totals.begin(), [](const auto& item) { return item.second; });
  std::ranges::stable_sort(totals, std::greater(), &Total::seconds);
  return totals;
}

ScopedSpan::~ScopedSpan() {
  const Interval time{start_, seconds_now() - start_};
  if (total_ != nullptr) *total_ += time.length;
  profile_->add({}, {name_, {lane_}, time});
}

}  // namespace sparsec
