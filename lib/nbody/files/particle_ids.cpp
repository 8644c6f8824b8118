#include "nbody/files/particle_ids.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>

#include "comm/exchange.hpp"
#include "core/text.hpp"
#include "nbody/files/id_order.hpp"

namespace sparsec {
namespace {

bool ids_rise(const Communicator& comm, std::span<const std::uint64_t> ids) {
  const auto rise = [](std::span<const std::uint64_t> list) {
    return std::ranges::adjacent_find(list, std::greater_equal()) == list.end();
  };
  std::vector<std::uint64_t> ends;
  if (!ids.empty()) ends.push_back(ids.front());
  if (ids.size() > 1) ends.push_back(ids.back());
  ends = comm.gather_lists<std::uint64_t>(ends);
  return !comm.any(!rise(ids)) && rise(ends);
}

/// Leaves them as they are, and returns false, if two have the same id.
bool sort_if_distinct(const Communicator& comm, std::vector<Particle>& particles) {
  HostArray<std::uint64_t> ids(particles.size());
  std::ranges::transform(particles, ids.begin(), &Particle::id);
  if (ids_rise(comm, ids)) return true;

  std::vector<LocalIndex> all(ids.size());
  std::iota(all.begin(), all.end(), 0);
  const IdOrder order(comm, ids, std::move(all));
  ids = order.column<std::uint64_t>(ids);
  if (comm.sum(std::ssize(ids) - std::ssize(particles)) != 0 || !ids_rise(comm, ids)) return false;

  std::vector<Particle> sorted(ids.size());
  const auto move = [&](auto member) {
    const auto column = order.column<Particle>(particles, member);
#pragma omp parallel for
    for (std::size_t k = 0; k < sorted.size(); ++k) sorted[k].*member = column[k];
  };
  move(&Particle::id);
  move(&Particle::position);
  move(&Particle::mass);
  move(&Particle::velocity);
  move(&Particle::label);
  particles = std::move(sorted);
  return true;
}

}  // namespace

std::optional<std::uint64_t> parse_id(std::string_view field) {
  std::uint64_t id = 0;
  const auto [end, problem] = std::from_chars(field.data(), field.data() + field.size(), id);
  if (problem == std::errc{} && end == field.data() + field.size()) return id;
  const auto spelled_as_real = parse_integer(field);
  if (!spelled_as_real || *spelled_as_real < 0) return std::nullopt;
  return *spelled_as_real;
}

std::vector<Particle> sort_or_number(const Communicator& comm, std::vector<Particle> particles,
                                     StoredIds ids, std::string_view file, Log& log) {
  if (!comm.any(ids != StoredIds::whole_numbers) && sort_if_distinct(comm, particles)) {
    return spread_evenly(comm, std::move(particles));
  }
  if (comm.any(ids != StoredIds::none)) {
    log.note(
        "the ids in {} are not distinct whole numbers from 0 up; numbering the particles from 1",
        file);
  }
  auto id = static_cast<std::uint64_t>(comm.partition_of(particles.size()).begin(comm.rank()));
  for (Particle& particle : particles) particle.id = ++id;
  return spread_evenly(comm, std::move(particles));
}

}  // namespace sparsec
