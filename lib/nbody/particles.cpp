#include "nbody/particles.hpp"

#include "kernels/primitives/elements.hpp"

namespace sparsec {

Particles::Particles(Queue& queue, std::span<const Particle> particles) {
  resize(particles.size());
  const auto id_view = queue.on_host(write(ids));
  const auto label_view = queue.on_host(write(labels));
  const auto body_view = queue.on_host(write(bodies));
  const auto velocity_view = queue.on_host(write(velocities));
  for (std::size_t i = 0; i < particles.size(); ++i) {
    id_view[i] = particles[i].id;
    label_view[i] = {.type = particles[i].type};
    body_view[i] = {particles[i].position, particles[i].mass};
    velocity_view[i] = particles[i].velocity;
  }
  queue.submit(kernels::Clear<Field>{}, write(fields));
  queue.set(fault, kernels::Fault{});
}

void Particles::resize(std::size_t count) {
  ids.resize(count);
  labels.resize(count);
  bodies.resize(count);
  velocities.resize(count);
  fields.resize(count);
}

Particles Particles::clone(Queue& queue) const {
  Particles copy(queue, {});
  copy.resize(size());
  queue.submit(kernels::Copy<std::uint64_t>{}, read(ids), write(copy.ids));
  queue.submit(kernels::Copy<Label>{}, read(labels), write(copy.labels));
  queue.submit(kernels::Copy<Body>{}, read(bodies), write(copy.bodies));
  queue.submit(kernels::Copy<Vec3>{}, read(velocities), write(copy.velocities));
  queue.submit(kernels::Copy<Field>{}, read(fields), write(copy.fields));
  return copy;
}

void Particles::rearrange(Queue& queue, const Buffer<LocalIndex>& order, std::size_t extra) {
  const auto gather = [&]<class T>(Buffer<T>& values) {
    Buffer<T> gathered(order.size() + extra);
    queue.submit(kernels::Gather<T>{}, read(order), read(values), write(gathered));
    values = std::move(gathered);
  };
  gather(bodies);
  gather(fields);
  gather(labels);
  gather(velocities);
  gather(ids);
}

void Particles::archive_fields(const Communicator& comm, Archive& archive) {
  GlobalIndex total = comm.partition_of(size()).total();
  archive.value("particles", total);
  archived_split_ = comm.gather(static_cast<GlobalIndex>(size()));
  archive.list<GlobalIndex>("particles_per_rank", archived_split_);
  if (archive.restoring()) {
    const bool same_ranks = std::ssize(archived_split_) == comm.size();
    const auto split =
        same_ranks ? Partition(archived_split_) : Partition::even(total, comm.size());
    resize(split.count(comm.rank()));
  }
  archive.rows<std::uint64_t>("ids", ids);
  archive.rows<std::uint32_t>("labels", labels);
  archive.rows<double>("positions_and_masses", bodies);
  archive.rows<double>("velocities", velocities);
}

}  // namespace sparsec
