#include "nbody/conservation.hpp"

#include <cmath>
#include <utility>

namespace sparsec {

Conservation::Conservation(const Communicator& comm, Queue& queue) : comm_(&comm), queue_(&queue) {
  constexpr std::size_t room = 1024;
  queue.assign(history_, std::vector<Integrals>(room));
}

void Conservation::measure(const Particles& particles) {
  queue_->submit(kernels::SumIntegrals{waiting_++}, read(particles.bodies),
                 read(particles.velocities), read(particles.fields), read_write(history_));
}

std::vector<Integrals> Conservation::collect() {
  const auto used_and_rest = queue_->split(read(history_), {std::exchange(waiting_, 0)});
  const auto own = queue_->fetch(used_and_rest[0]);
  std::vector<Integrals> sums(own.begin(), own.end());
  comm_->reduce_each(std::span(sums));
  return sums;
}

void Conservation::set_initial(const Integrals& initial) {
  initial_energy_ = initial.energy();
  const bool cancels = std::abs(initial_energy_) <= 1e-12 * initial.kinetic_energy;
  energy_scale_ = cancels ? initial.kinetic_energy : std::abs(initial_energy_);
}

}  // namespace sparsec
