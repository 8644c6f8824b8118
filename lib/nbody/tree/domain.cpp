#include "nbody/tree/domain.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/tree/keys.hpp"
#include "nbody/migration.hpp"

namespace sparsec {
namespace {

/// A cut is placed to within about one sample, but every rank sorts every rank's samples.
std::size_t samples_per_rank(int ranks) { return std::clamp(65536 / ranks, 64, 512); }

}  // namespace

std::size_t Domain::settle(const Communicator& comm, Queue& queue, Particles& particles,
                           const kernels::Grid& grid) {
  if (!balanced_ || grid != grid_ || std::ssize(cuts_) + 1 != comm.size()) {
    grid_ = grid;
    cut(comm, queue, particles);
  }
  Buffer<kernels::DeepKey> cuts;
  queue.assign(cuts, cuts_);
  KeyedOrder by_owner(particles.size());
  queue.submit(kernels::MakeKeys{grid}, read(particles.bodies), read(particles.labels),
               write(by_owner.keys), write(by_owner.order));
  queue.submit(kernels::FindOwners{grid, static_cast<LocalIndex>(comm.rank())}, read(cuts),
               read(particles.bodies), read_write(by_owner.keys));
  return migrate(comm, queue, particles, by_owner) * ParticleArrays::bytes_each;
}

double Domain::note_work(std::span<const double> by_rank, bool ends_step) {
  constexpr double tolerated = 1.03;
  if (step_work_.size() != by_rank.size()) step_work_.assign(by_rank.size(), 0);
  std::ranges::transform(step_work_, by_rank, step_work_.begin(), std::plus());
  const double imbalance = std::ranges::max(step_work_) * static_cast<double>(by_rank.size()) /
                           std::accumulate(step_work_.begin(), step_work_.end(), 0.0);
  balanced_ = !ends_step || imbalance <= tolerated;
  if (ends_step) step_work_.clear();
  return imbalance;
}

void Domain::fields(Archive& archive) {
  archive.list<std::uint64_t>("domain_cuts", cuts_);
  archive.list<double>("domain_step_work", step_work_);
  archive.value("domain_balanced", balanced_);
  archive.value("grid_corner_x", grid_.corner.x);
  archive.value("grid_corner_y", grid_.corner.y);
  archive.value("grid_corner_z", grid_.corner.z);
  archive.value("grid_exponent", grid_.exponent);
  archive.value("grid_per_cell", grid_.per_cell);
}

void Domain::cut(const Communicator& comm, Queue& queue, const Particles& particles) {
  struct Stretch {
    kernels::DeepKey middle;
    double work;
  };
  Buffer<kernels::WorkSample> samples(std::min(particles.size(), samples_per_rank(comm.size())));
  queue.submit(kernels::SampleWork{}, read(particles.bodies), read(particles.labels),
               write(samples));
  std::vector<Stretch> stretches;
  for (const auto& [position, work] : queue.fetch(samples)) {
    stretches.push_back({grid_.deep_key(position), work});
  }
  stretches = comm.gather_lists<Stretch>(stretches);
  std::ranges::stable_sort(stretches, {}, &Stretch::middle);

  double total = 0;
  for (const Stretch& stretch : stretches) total += stretch.work;
  cuts_.clear();
  double passed = 0;
  for (const Stretch& stretch : stretches) {
    passed += stretch.work;
    while (std::ssize(cuts_) + 1 < comm.size() &&
           passed * comm.size() > total * static_cast<double>(cuts_.size() + 1)) {
      cuts_.push_back(stretch.middle);
    }
  }
}

}  // namespace sparsec
