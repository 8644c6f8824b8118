#include "nbody/files/tipsy_ids.hpp"

#include <algorithm>

#include "comm/exchange.hpp"
#include "core/text.hpp"
#include "io/input.hpp"
#include "io/text_file.hpp"
#include "nbody/files/byte_order.hpp"

namespace sparsec {
namespace {

using MaybeIds = std::vector<std::optional<std::uint64_t>>;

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
  const bool has_right_length = (width == 4 || width == 8) && input.size() == 4 + width * total;
  for (const ByteOrder order : byte_orders) {
    if (!has_right_length || order.get<std::uint32_t>(input.bytes(0, 4).data()) != total) continue;
    MaybeIds ids(shares.count(rank));
    const std::string bytes = input.bytes(4 + shares.begin(rank) * width, ids.size() * width);
    for (std::size_t k = 0; k < ids.size(); ++k) ids[k] = order.whole(&bytes[k * width], width);
    return ids;
  }
  throw other_count_of_ids(input.name(), total);
}

}  // namespace

StoredIds read_tipsy_ids(const Communicator& comm, const Path& path,
                         std::span<Particle> particles) {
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
