#include "nbody/tree/remote_sources.hpp"

#include <algorithm>

#include "comm/exchange.hpp"
#include "kernels/primitives/elements.hpp"
#include "runtime/compact.hpp"
#include "runtime/keyed_order.hpp"

namespace sparsec {
namespace {

/// Finer regions save exports, but every rank gets every rank's.
LocalIndex most_regions(int ranks) { return std::clamp(32768 / ranks, 32, 512); }

}  // namespace

std::size_t RemoteSources::start(const Tree& tree, const Particles& particles,
                                 const kernels::Acceptance& acceptance,
                                 kernels::Expansion expansion) {
  moments_length_ = expansion.moments_length();
  pack(choose_exports(tree, acceptance), tree, particles);
  queue_->assign(received_.cells, exchange_starts(*comm_, queue_->fetch(sent_.cells)));
  queue_->assign(received_.bodies, exchange_starts(*comm_, queue_->fetch(sent_.bodies)));
  std::size_t bytes = start_array(outgoing_.cells, sent_.cells, sources_.cells, received_.cells);
  bytes += start_array(outgoing_.moments, sent_.cells, sources_.moments, received_.cells,
                       moments_length_);
  return bytes + start_array(outgoing_bodies_, sent_.bodies, bodies_, received_.bodies);
}

void RemoteSources::finish_during(const std::function<void()>& submit_work) {
  courier_.finish_during(submit_work);
  const auto starts = queue_->fetch(received_.cells);
  std::vector<LocalIndex> roots;
  for (int rank = 0; rank < comm_->size(); ++rank) {
    if (starts[rank] < starts[rank + 1]) roots.push_back(starts[rank]);
  }
  queue_->assign(sources_.roots, roots);
  queue_->submit(kernels::JoinImports{}, read(received_.cells), read(received_.bodies),
                 read_write(sources_.cells));
}

std::vector<kernels::Export> RemoteSources::share_regions(const Tree& tree) {
  Buffer<kernels::Region> own;
  if (!tree.empty()) {
    const kernels::Plane lowest = *std::ranges::find_if(tree.planes(), [&](const auto& plane) {
      return plane.count <= most_regions(comm_->size());
    });
    own.resize(tree.nodes().size() - lowest.first);
    queue_->submit(kernels::DescribeRegions{lowest}, read(tree.nodes()), read(tree.targets()),
                   write(own));
  }
  const Partition lists = comm_->partition_of(own.size());
  const std::vector<kernels::Region> all = comm_->gather_lists(queue_->fetch(own));
  queue_->assign(regions_, all);

  std::vector<LocalIndex> starts{0};
  std::vector<kernels::Export> roots;
  for (int rank = 0; rank < comm_->size(); ++rank) {
    starts.push_back(lists.end(rank));
    const bool wants_fields = lists.count(rank) > 0 && all[starts.back() - 1].target.bodies > 0;
    if (wants_fields && rank != comm_->rank() && !tree.empty()) {
      roots.push_back({.rank = static_cast<LocalIndex>(rank), .cell = tree.root()});
    }
  }
  queue_->assign(region_starts_, starts);
  return roots;
}

RemoteSources::Generations RemoteSources::choose_exports(const Tree& tree,
                                                         const kernels::Acceptance& acceptance) {
  Generations generations;
  Buffer<kernels::Export> current;
  queue_->assign(current, share_regions(tree));
  for (LocalIndex found = current.size(); !current.empty(); found += current.size()) {
    Buffer<LocalIndex> children(current.size());
    queue_->submit(kernels::JudgeExports{acceptance}, read(regions_), read(region_starts_),
                   read(tree.sources().cells), read_write(current), write(children));
    const Offsets offsets(*queue_, children);
    Buffer<kernels::Export> next(queue_->fetch(offsets.total)[0]);
    queue_->submit(kernels::OpenExports{found}, read(tree.sources().cells), read(offsets.starts),
                   read_write(current), write(next));
    generations.push_back(std::exchange(current, std::move(next)));
  }
  return generations;
}

void RemoteSources::pack(const Generations& generations, const Tree& tree,
                         const Particles& particles) {
  std::size_t count = 0;
  for (const auto& generation : generations) count += generation.size();
  Buffer<kernels::Export> all(count);
  KeyedOrder by_rank(count);
  LocalIndex first = 0;
  for (const auto& generation : generations) {
    const auto fill = [&](auto& buffer) { return first == 0 ? write(buffer) : read_write(buffer); };
    queue_->submit(kernels::CollectExports{first}, read(generation), fill(all), fill(by_rank.keys),
                   fill(by_rank.order));
    first += generation.size();
  }
  sent_.cells = by_rank.sort_into_groups(*queue_, comm_->size());

  Buffer<LocalIndex> places(count);
  Buffer<LocalIndex> body_counts(count + 1);
  queue_->submit(kernels::PlaceExports{}, read(all), read(by_rank.order),
                 read(tree.sources().cells), write(places), write(body_counts));
  const Offsets body_places(*queue_, body_counts);
  sent_.bodies.resize(sent_.cells.size());
  queue_->submit(kernels::Gather<LocalIndex>{}, read(sent_.cells), read(body_places.starts),
                 write(sent_.bodies));

  outgoing_.cells.resize(count);
  outgoing_.moments.resize(count * moments_length_);
  outgoing_bodies_.resize(queue_->fetch(sent_.bodies).back());
  queue_->submit(kernels::PackExports{moments_length_}, read(all), read(by_rank.order),
                 read(places), read(body_places.starts), read(sent_.cells),
                 tree.sources().view(particles.bodies), write(outgoing_.cells),
                 write(outgoing_.moments), write(outgoing_bodies_));
}

template <class T>
std::size_t RemoteSources::start_array(const Buffer<T>& out, const Buffer<LocalIndex>& out_starts,
                                       Buffer<T>& in, const Buffer<LocalIndex>& in_starts,
                                       std::size_t width) {
  in.resize(queue_->fetch(in_starts).back() * width);
  courier_.receive(in, portions_from(queue_->fetch(in_starts)), width);
  courier_.send(out, portions_from(queue_->fetch(out_starts)), width);
  return out.size() * sizeof(T);
}

}  // namespace sparsec
