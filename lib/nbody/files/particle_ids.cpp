#include "nbody/files/particle_ids.hpp"

#include <charconv>
#include <numeric>

#include "comm/exchange.hpp"
#include "core/text.hpp"
#include "io/input.hpp"
#include "io/text_file.hpp"
#include "nbody/files/byte_order.hpp"
#include "nbody/files/id_order.hpp"

namespace sparsec {
namespace {

using MaybeIds = std::vector<std::optional<std::uint64_t>>;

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

Error other_count_of_ids(const Path& path, GlobalIndex total) {
  return input_error(
      "{} does not hold the count {} and then as many ids; correct it, or move it away to have the "
      "particles numbered from 1",
      path.string(), total);
}

MaybeIds text_ids(const Communicator& comm, const Path& path, GlobalIndex total) {
  const TextFile file(comm, path);
  std::string_view text = file.text();
  std::string_view heading = take_line(text).value_or("");
  if (parse_integer(take_word(heading)) != total) throw other_count_of_ids(path, total);
  MaybeIds ids;
  std::string_view share = TextFile::share(comm, text);
  for (auto line = take_line(share); line && std::ssize(ids) <= total; line = take_line(share)) {
    ids.push_back(parse_id(*line));
  }
  if (comm.sum(std::ssize(ids)) != total) throw other_count_of_ids(path, total);
  return spread_evenly(comm, std::move(ids));
}

MaybeIds binary_ids(Input& input, const Partition& shares, int rank) {
  const GlobalIndex total = shares.total();
  const Offset width = (input.size() - 4) / total;
  for (const ByteOrder order : byte_orders) {
    if ((width != 4 && width != 8) || input.size() != 4 + width * total) break;
    if (order.get<std::uint32_t>(input.bytes(0, 4).data()) != total) continue;
    MaybeIds ids(shares.count(rank));
    const std::string bytes = input.bytes(4 + shares.begin(rank) * width, ids.size() * width);
    for (std::size_t k = 0; k < ids.size(); ++k) ids[k] = order.whole(&bytes[k * width], width);
    return ids;
  }
  throw other_count_of_ids(input.name(), total);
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

StoredIds read_id_file(const Communicator& comm, const Path& path, std::span<Particle> particles) {
  const Partition shares = comm.partition_of(particles.size());
  MaybeIds ids;
  bool is_text = false;
  comm.agree([&] {
    const SharedInput input = open_input(path);
    is_text = input->bytes(0, 1024).find('\0') == std::string::npos;
    if (!is_text) ids = binary_ids(*input, shares, comm.rank());
  });
  if (is_text) ids = text_ids(comm, path, shares.total());
  for (std::size_t k = 0; k < ids.size(); ++k) particles[k].id = ids[k].value_or(0);
  const bool usable = std::ranges::all_of(ids, [](const auto& id) { return id.has_value(); });
  return usable ? StoredIds::whole_numbers : StoredIds::unusable;
}

}  // namespace sparsec
