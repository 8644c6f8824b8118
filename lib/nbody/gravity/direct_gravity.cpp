#include "nbody/gravity/direct_gravity.hpp"

#include <algorithm>

#include "kernels/primitives/elements.hpp"

namespace sparsec {
namespace {

double greatest_mass(std::span<const Body> bodies) {
  double greatest = 0;
  for (const Body& body : bodies) greatest = std::max(greatest, body.mass);
  return greatest;
}

}  // namespace

DirectGravity::DirectGravity(const Communicator& comm, Queue& queue, const Particles& particles,
                             ForceLaw law, Precision precision)
    : comm_(&comm),
      queue_(&queue),
      partition_(comm.partition_of(particles.size())),
      settings_{law, precision, comm.max(greatest_mass(queue.fetch(particles.bodies)))},
      ring_(comm, Channel::ring),
      returns_(comm, Channel::ring_return),
      returned_(particles.size()) {}

void DirectGravity::accelerate(Particles& particles, Potentials potentials) {
  settings_.with_potential = potentials == Potentials::compute;
  const int hops = comm_->size() / 2;
  const Queue::Polling polling(*queue_, [this] {
    ring_.poll();
    returns_.poll();
  });

  if (hops > 0) start_hop(1, particles.bodies);
  queue_->submit(kernels::Clear<Field>{}, write(particles.fields));
  queue_->submit(kernels::PairsWithin{settings_}, read(particles.bodies),
                 read_write(particles.fields));
  ring_.wait();

  for (int hop = 1; hop <= hops; ++hop) {
    if (hop < hops) start_hop(hop + 1, visit(hop).bodies);
    sum_with_visitors(hop, particles);
    ring_.wait();
    if (hop > 1) finish_return(particles);
    start_return(hop);
  }
  if (hops > 0) finish_return(particles);
}

void DirectGravity::start_hop(int hop, const Buffer<Body>& bodies) {
  Buffer<Body>& arriving = visit(hop).bodies;
  arriving.resize(partition_.count(ahead(hop)));
  ring_.receive(ahead(1), queue_->on_host(write(arriving)));
  ring_.send(ahead(-1), queue_->fetch(bodies));
}

void DirectGravity::sum_with_visitors(int hop, Particles& particles) {
  Visit& visitors = visit(hop);
  kernels::PairsBetween pairs{settings_, particles.size(), 0};
  // Opposite ranks of an even ring visit each other, so each takes half of the lower one's bodies.
  if (2 * hop == comm_->size()) {
    if (comm_->rank() < ahead(hop)) {
      pairs.own_count = particles.size() / 2;
    } else {
      pairs.first_visitor = visitors.bodies.size() / 2;
    }
  }
  visitors.fields.resize(visitors.bodies.size());
  queue_->submit(kernels::Clear<Field>{}, write(visitors.fields));
  queue_->submit(pairs, read(particles.bodies), read_write(particles.fields), read(visitors.bodies),
                 read_write(visitors.fields));
}

void DirectGravity::start_return(int hop) {
  returns_.receive(ahead(-hop), queue_->on_host(write(returned_)));
  returns_.send(ahead(hop), queue_->fetch(visit(hop).fields));
}

void DirectGravity::finish_return(Particles& particles) {
  returns_.wait();
  queue_->submit(kernels::AddFields{}, read(returned_), read_write(particles.fields));
}

}  // namespace sparsec
