#include "nbody/particles.hpp"

#include "core/local_limit.hpp"
#include "kernels/particles/external.hpp"
#include "kernels/particles/tracers.hpp"
#include "kernels/primitives/elements.hpp"
#include "runtime/compact.hpp"
#include "runtime/records.hpp"

namespace sparsec {
namespace {

template <class Action>
void for_each_array(const ParticleArrays& from, ParticleArrays& to, const Action& action) {
  action(from.bodies, to.bodies);
  action(from.fields, to.fields);
  action(from.labels, to.labels);
  action(from.velocities, to.velocities);
  action(from.ids, to.ids);
}

}  // namespace

void ParticleArrays::resize(std::size_t count) {
  const LocalIndex size = local_count(count, "particles");
  for_each_array(*this, *this, [&](const auto& /*same*/, auto& array) { array.resize(size); });
}

void ParticleArrays::pick(Queue& queue, const ParticleArrays& from,
                          const Buffer<LocalIndex>& indices) {
  for_each_array(from, *this, [&]<class T>(const Buffer<T>& source, Buffer<T>& target) {
    queue.submit(kernels::Gather<T>{}, read(indices), read(source), write(target));
  });
}

void ParticleArrays::rearrange(Queue& queue, const Buffer<LocalIndex>& order, std::size_t extra) {
  // One array at a time, so that each can take the memory of the one before.
  for_each_array(*this, *this, [&]<class T>(const Buffer<T>& source, Buffer<T>& target) {
    Buffer<T> gathered(local_count(order.size() + extra, "particles"));
    queue.submit(kernels::Gather<T>{}, read(order), read(source), write(gathered));
    target = std::move(gathered);
  });
}

void ParticleArrays::put_last(Queue& queue, const ParticleArrays& from) {
  for_each_array(from, *this, [&]<class T>(const Buffer<T>& source, Buffer<T>& target) {
    queue.submit(kernels::CopyToEnd<T>{}, read(source), read_write(target));
  });
}

Buffer<LocalIndex> ParticleArrays::find_sources(Queue& queue) const {
  Buffer<LocalIndex> flags(size());
  queue.submit(kernels::FlagSources{}, read(bodies), write(flags));
  return compact(queue, flags);
}

Particles::Particles(Queue& queue, std::span<const Particle> particles)
    : ParticleArrays(particles.size()) {
  static_assert(offsetof(Particle, mass) - offsetof(Particle, position) == offsetof(Body, mass));
  Buffer<Particle> rows = buffer_over(particles);
  Records layouts(rows, ids, bodies, velocities, labels);
  queue.convert(layouts);
  queue.submit(kernels::Clear<Field>{}, write(fields));
  queue.set(fault, kernels::Fault{});
}

Particles Particles::clone(Queue& queue) const {
  Particles copy(queue, {});
  copy.resize(size());
  for_each_array(*this, copy, [&]<class T>(const Buffer<T>& source, Buffer<T>& target) {
    queue.submit(kernels::Copy<T>{}, read(source), write(target));
  });
  return copy;
}

Particles Particles::with_fields_of(Queue& queue,
                                    const std::vector<ExternalField>& external_fields) const {
  Particles same(queue, {});
  for_each_array(*this, same, [](const auto& source, auto& target) { target = source.share(); });
  if (external_fields.empty()) return same;
  const Buffer<ExternalField> external = buffer_of(queue, external_fields);
  same.fields = Buffer<Field>(size());
  queue.submit(kernels::TotalFields{}, read(external), read(bodies), read(fields),
               write(same.fields));
  return same;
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
