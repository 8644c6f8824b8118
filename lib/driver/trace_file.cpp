#include "driver/trace_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "comm/transfers.hpp"

namespace sparsec {
namespace {

/// Of all ranks together. They make a file of about 20 MB.
constexpr std::size_t most_spans = 200000;
constexpr std::size_t least_spans_per_rank = 64;

/// Lanes are shown in the order of these numbers.
std::size_t number_of(Lane lane) { return 10 * (1 + static_cast<int>(lane.kind)) + lane.number; }

std::string name_of(Lane lane) {
  switch (lane.kind) {
    case Lane::Kind::phases:
      return "phases";
    case Lane::Kind::host:
      return "CPU";
    case Lane::Kind::messages:
      return fmt::format("MPI {}", name_of(static_cast<Channel>(lane.number)));
    default:
      if (lane.number < compute_streams) return fmt::format("stream {}", lane.number);
      return lane.number == upload_stream ? "copies to the device" : "copies to the host";
  }
}

/// Appends one rank's events, each after a comma.
class EventWriter {
 public:
  EventWriter(int rank, double origin) : rank_(rank), origin_(origin) {}

  void name(const char* what, std::size_t lane, const std::string& title) {
    const std::string quoted =
        nlohmann::json(title).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    add(R"({{"ph":"M","pid":{},"tid":{},"name":"{}_name","args":{{"name":{}}}}})", rank_, lane,
        what, quoted);
  }

  void span(const Span& span) {
    add(R"({{"ph":"X","pid":{},"tid":{},"name":"{}","ts":{:.3f},"dur":{:.3f}{}}})", rank_,
        number_of(span.lane), span.name, 1e6 * (span.time.start - origin_), 1e6 * span.time.length,
        span.bytes == 0 ? "" : fmt::format(R"(,"args":{{"bytes":{}}})", span.bytes));
  }

  std::string text;

 private:
  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    text += ",\n" + fmt::format(format, std::forward<Args>(args)...);
  }

  int rank_;
  double origin_;
};

/// By lane and time. A device's clock is coarse, and Perfetto drops a span that overlaps the next
/// one, so those are shortened.
std::vector<Span> in_order(std::vector<Span> spans) {
  constexpr double least_gap = 2e-9;  // times are written to a nanosecond
  std::ranges::sort(spans, {}, [](const Span& s) { return std::pair(s.lane, s.time.start); });
  for (std::size_t k = 1; k < spans.size(); ++k) {
    Span& earlier = spans[k - 1];
    if (earlier.lane != spans[k].lane) continue;
    const double room = std::max(0.0, spans[k].time.start - earlier.time.start - least_gap);
    earlier.time.length = std::min(earlier.time.length, room);
  }
  return spans;
}

}  // namespace

TraceFile::TraceFile(const Communicator& comm) : comm_(&comm) {
  // The ranks of a node share a clock. Nodes are matched by leaving a collective call together.
  const Communicator node = comm.node();
  comm.any(true);
  origin_ = node.min(seconds_now());
  comm.profile()->start_trace(std::max(most_spans / comm.size(), least_spans_per_rank));
}

std::int64_t TraceFile::write(const Path& path, const Trace& trace, std::string_view host) const {
  EventWriter events(comm_->rank(), origin_);
  events.name("process", 0, fmt::format("rank {} on {}", comm_->rank(), host));
  std::set<Lane> lanes;
  for (const Span& span : in_order(trace.spans())) {
    if (lanes.insert(span.lane).second)
      events.name("thread", number_of(span.lane), name_of(span.lane));
    events.span(span);
  }
  const auto dropped = comm_->sum(static_cast<std::int64_t>(trace.dropped()));

  std::array<std::string, 2> sections{std::move(events.text)};
  if (comm_->is_root()) {
    sections[0].replace(0, 1, fmt::format(R"({{"spans_left_out":{},"traceEvents":[)", dropped));
    sections[1] = "\n]}\n";
  }
  write_sections(*comm_, path, sections);
  return dropped;
}

}  // namespace sparsec
