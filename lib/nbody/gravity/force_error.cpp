#include "nbody/gravity/force_error.hpp"

#include <algorithm>
#include <vector>

#include "kernels/gravity/probe.hpp"

namespace sparsec {
namespace {

constexpr GlobalIndex most_probes = 1024;

double percentile(std::vector<double> values, std::size_t percent) {
  std::ranges::sort(values);
  return values[values.size() * percent / 100];
}

std::vector<Vec3> exact_accelerations(const Communicator& comm, Queue& queue,
                                      const Particles& particles,
                                      const kernels::ProbeForces& kernel,
                                      const std::vector<kernels::Probe>& probes) {
  Buffer<kernels::Probe> probe_buffer;
  queue.assign(probe_buffer, probes);
  Buffer<Vec3> strips(kernels::ProbeForces::strips * probes.size());
  queue.submit(kernel, read(probe_buffer), read(particles.bodies), write(strips));

  std::vector<Vec3> exact(probes.size());
  const auto parts = queue.fetch(strips);
  for (std::size_t slot = 0; slot < parts.size(); ++slot) exact[slot % exact.size()] += parts[slot];
  comm.reduce_each(std::span(exact));
  return exact;
}

}  // namespace

ForceError measure_force_error(const Communicator& comm, Queue& queue, const Particles& particles,
                               const ForceLaw& law) {
  const Partition partition = comm.partition_of(particles.size());
  const GlobalIndex first = partition.begin(comm.rank());
  const GlobalIndex spacing = divide_up(partition.total(), most_probes);
  const auto bodies = queue.fetch(particles.bodies);
  const auto fields = queue.fetch(particles.fields);
  std::vector<kernels::Probe> probes;
  std::vector<Vec3> computed;
  for (GlobalIndex i = round_up(first, spacing); i < partition.end(comm.rank()); i += spacing) {
    probes.push_back({bodies[i - first].position, i});
    computed.push_back(fields[i - first].acceleration);
  }
  probes = comm.gather_lists<kernels::Probe>(probes);
  computed = comm.gather_lists<Vec3>(computed);
  const std::vector<Vec3> exact = exact_accelerations(comm, queue, particles, {law, first}, probes);

  std::vector<double> sizes(exact.size());
  std::ranges::transform(exact, sizes.begin(), norm);
  const double least_size = 1e-3 * percentile(sizes, 50);
  std::vector<double> errors(exact.size());
  for (std::size_t k = 0; k < exact.size(); ++k) {
    const double size = std::max(sizes[k], least_size);
    errors[k] = size > 0 ? norm(computed[k] - exact[k]) / size : 0;
  }
  return {percentile(errors, 50), percentile(errors, 99)};
}

}  // namespace sparsec
