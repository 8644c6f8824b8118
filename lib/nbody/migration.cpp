#include "nbody/migration.hpp"

#include <array>

#include "comm/courier.hpp"
#include "comm/exchange.hpp"
#include "kernels/particles/given.hpp"
#include "runtime/records.hpp"

namespace sparsec {
namespace {

/// Particles on their way between ranks. They travel as rows, so that those of a rank are one
/// message.
struct Travellers {
  using Row = std::array<std::byte, ParticleArrays::bytes_each>;

  explicit Travellers(std::size_t count) : arrays(count), rows(count) {}

  ParticleArrays arrays;
  Buffer<Row> rows;
  Records layouts{rows, arrays.ids, arrays.labels, arrays.bodies, arrays.velocities, arrays.fields};
};

}  // namespace

std::size_t migrate(const Communicator& comm, Queue& queue, Particles& particles,
                    KeyedOrder& by_owner) {
  const Buffer<LocalIndex> groups = by_owner.sort_into_groups(queue, 1 + comm.size());
  const LocalIndex staying = queue.fetch(groups)[1];
  std::vector<LocalIndex> out_starts;
  for (const LocalIndex start : queue.fetch(groups).subspan(1)) {
    out_starts.push_back(start - staying);
  }
  const std::vector<LocalIndex> in_starts = exchange_starts(comm, out_starts);
  if (out_starts.back() == 0 && in_starts.back() == 0) return 0;

  const auto fates = queue.split(read(by_owner.order), {staying});
  Travellers leaving(out_starts.back());
  Travellers arriving(in_starts.back());
  leaving.arrays.pick(queue, particles, fates[1]);

  Courier courier(comm, queue, Channel::exchange);
  courier.receive(arriving.rows, portions_from(in_starts));
  courier.send(leaving.rows, portions_from(out_starts));
  courier.finish_during([&] { particles.rearrange(queue, fates[0], arriving.rows.size()); });
  particles.put_last(queue, arriving.arrays);
  return leaving.rows.size();
}

void restore_order(const Communicator& comm, Queue& queue, Particles& particles,
                   const Partition& split) {
  std::vector<std::uint64_t> first_ids(comm.size());
  for (int rank = 0; rank < comm.size(); ++rank) first_ids[rank] = split.begin(rank);
  if (comm.size() > 1) {
    KeyedOrder by_home(particles.size());
    queue.submit(kernels::FindHomes{static_cast<LocalIndex>(comm.rank())},
                 read(buffer_of(queue, first_ids)), read(particles.ids), write(by_home.keys),
                 write(by_home.order));
    migrate(comm, queue, particles, by_home);
  }
  Buffer<LocalIndex> order(particles.size());
  queue.submit(kernels::OrderByIds{first_ids[comm.rank()]}, read(particles.ids), write(order));
  particles.rearrange(queue, order);
}

}  // namespace sparsec
