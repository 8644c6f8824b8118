#include "nbody/files/piece_set.hpp"

#include <numeric>

#include "core/text.hpp"
#include "io/room.hpp"
#include "nbody/files/particle_ids.hpp"
#include "nbody/files/tipsy_ids.hpp"

namespace sparsec {
namespace {

/// Pieces are called snap.0, snap.1, ..., or snap.0.hdf5, snap.1.hdf5, ...
std::optional<Path> sibling_piece(const Path& path, GlobalIndex number) {
  const auto is_number = [](const std::string& extension) {
    return extension.size() > 1 &&
           extension.find_first_not_of("0123456789", 1) == std::string::npos;
  };
  const std::string numbered = fmt::format(".{}", number);
  if (is_number(path.extension())) return Path(path).replace_extension(numbered);
  if (!is_number(path.stem().extension())) return std::nullopt;
  return path.parent_path() / (path.stem().stem().string() + numbered + path.extension().string());
}

std::vector<Path> find_pieces(const Path& path, const PieceHeader& header) {
  const bool has_totals = header.totals != StoredCounts{};
  const bool is_whole = has_totals ? header.totals == header.counts : header.files <= 1;
  if (header.files == 1 || (is_whole && (header.files < 1 || !sibling_piece(path, 0)))) {
    return {path};
  }
  std::vector<Path> paths;
  for (GlobalIndex number = 0; number < header.files || header.files < 1; ++number) {
    const auto piece = sibling_piece(path, number);
    if (piece && std::filesystem::exists(*piece)) {
      paths.push_back(*piece);
    } else if (header.files < 1) {
      break;  // with no count of files, all that are there are taken, and the totals judge them
    } else if (piece) {
      throw input_error("{} is one of {} of a snapshot, and {} is missing; put them in one folder",
                        path.string(), counted(header.files, "file"), piece->string());
    } else {
      throw input_error(
          "{} is one of {} of a snapshot; name them like snap.0, snap.1 or snap.0.hdf5, "
          "snap.1.hdf5",
          path.string(), counted(header.files, "file"));
    }
  }
  if (paths.empty()) return {path};
  if (std::ranges::none_of(paths, [&](const Path& piece) { return same_file(piece, path); })) {
    throw input_error("{} is not among the {} of its snapshot, {} to {}; check its name",
                      path.string(), counted(std::ssize(paths), "file"), paths.front().string(),
                      paths.back().string());
  }
  return paths;
}

std::optional<std::string> find_bad_value(const Particle& particle) {
  const auto not_finite = [](std::string_view what, Vec3 v) {
    return fmt::format("{} ({}, {}, {}), which must be finite", what, v.x, v.y, v.z);
  };
  if (!is_finite(particle.position)) return not_finite("position", particle.position);
  if (!is_finite(particle.velocity)) return not_finite("velocity", particle.velocity);
  if (particle.mass >= 0 && std::isfinite(particle.mass)) return std::nullopt;
  return fmt::format("mass {}, which must be finite and not negative", particle.mass);
}

}  // namespace

PieceSet::PieceSet(const Communicator& comm, const Path& path, Open open)
    : comm_(&comm), open_(std::move(open)), name_(path.string()) {
  comm.agree([&] {
    header_ = open_(path)->header();
    const Path piece = header_.first_piece.empty() ? path : header_.first_piece;
    if (piece != path) header_ = open_(piece)->header();
    if (!std::isfinite(header_.facts.time.value_or(0))) {
      throw input_error("{}: the time in the header is not a finite number", name_);
    }
    // Writers that have no softening may leave anything in its place.
    std::ranges::replace_if(
        header_.facts.softenings, [](double x) { return x < 0 || !std::isfinite(x); }, 0);
    header_.facts.pieces = paths_ = find_pieces(piece, header_);
    if (piece != path) header_.facts.pieces.push_back(path);
    if (!header_.id_file.empty()) header_.facts.pieces.push_back(header_.id_file);
  });
  count_pieces();
  check_totals();
}

void PieceSet::count_pieces() {
  const Partition shares = Partition::even(std::ssize(paths_), comm_->size());
  std::vector<StoredCounts> own;
  comm_->agree([&] {
    for (GlobalIndex k = shares.begin(comm_->rank()); k < shares.end(comm_->rank()); ++k) {
      const PieceHeader other = paths_.size() == 1 ? header_ : open_(paths_[k])->header();
      if (other.facts.time != header_.facts.time || other.files != header_.files) {
        throw input_error(
            "{} and {} are not of one snapshot: their headers differ in the time or the number of "
            "files",
            name_, paths_[k].string());
      }
      own.push_back(other.counts);
    }
  });
  counts_ = comm_->gather_lists<StoredCounts>(own);

  TypeCounts& by_type = header_.facts.counts.emplace();
  for (const StoredCounts& counts : counts_) {
    for (int type = 0; type < most_stored_types; ++type) {
      totals_[type] += counts[type];
      by_type[std::min(type, particle_types - 1)] += counts[type];
      if (totals_[type] >> 56U != 0) throw input_error("{}: the counts are damaged", name_);
    }
  }
}

/// Only the low words are compared, since many writers leave out the high ones, or keep other
/// things in their place.
void PieceSet::check_totals() const {
  if (header_.totals == StoredCounts{}) return;
  for (int type = 0; type < most_stored_types; ++type) {
    if (static_cast<std::uint32_t>(header_.totals[type] - totals_[type]) == 0) continue;
    throw input_error(
        "{}: the header gives a total of {} of type {}, but there are {} in {}; look for missing "
        "pieces, or correct the header",
        name_, counted(header_.totals[type], "particle"), type, totals_[type],
        counted(std::ssize(paths_), "file"));
  }
}

bool PieceSet::read_run(const Path& path, int type, GlobalIndex first,
                        std::span<Particle> into) const {
  // Bounds the buffers, and is long enough that a compressed chunk is seldom unpacked twice.
  constexpr std::size_t batch = 1 << 20;
  const auto piece = open_(path);
  bool has_ids = true;
  for (std::size_t at = 0; at < into.size(); at += batch) {
    const auto some = into.subspan(at, std::min(batch, into.size() - at));
    has_ids = piece->read(type, first + static_cast<GlobalIndex>(at), some) && has_ids;
  }
  for (std::size_t k = 0; k < into.size(); ++k) {
    into[k].label.type = static_cast<std::uint8_t>(std::min(type, particle_types - 1));
    if (const auto problem = find_bad_value(into[k])) {
      throw input_error("{}: the particle at index {} of type {}{} has the {}", path.string(),
                        first + static_cast<GlobalIndex>(k), type,
                        has_ids ? fmt::format(", with id {},", into[k].id) : "", *problem);
    }
  }
  return has_ids;
}

std::vector<Particle> PieceSet::read(Log& log) const {
  const GlobalIndex total = std::reduce(totals_.begin(), totals_.end());
  if (total == 0) throw input_error("{} holds no particles", name_);
  require_room(*comm_, 2.0 * sizeof(Particle) * static_cast<double>(total), name_);
  for (const std::string& note : header_.notes) log.note("{}", note);
  if (const GlobalIndex more = std::reduce(totals_.begin() + particle_types, totals_.end())) {
    log.note("{} has {} of a type above 5, taken as type 5", name_, counted(more, "particle"));
  }

  // The order is by type and then by piece, so that it does not depend on how they were split.
  const Partition shares = Partition::even(total, comm_->size());
  const GlobalIndex begin = shares.begin(comm_->rank());
  std::vector<Particle> particles;
  bool usable = true;
  comm_->agree([&] {
    particles.resize(shares.count(comm_->rank()));
    GlobalIndex start = 0;
    for (int type = 0; type < most_stored_types; ++type) {
      for (std::size_t k = 0; k < paths_.size(); start += counts_[k++][type]) {
        const GlobalIndex from = std::max(start, begin);
        const GlobalIndex to = std::min(start + counts_[k][type], shares.end(comm_->rank()));
        if (from >= to) continue;
        const auto run = std::span(particles).subspan(from - begin, to - from);
        usable = read_run(paths_[k], type, from - start, run) && usable;
      }
    }
  });

  StoredIds ids = usable ? StoredIds::whole_numbers : StoredIds::unusable;
  if (!header_.has_ids) ids = StoredIds::none;
  if (!header_.id_file.empty()) ids = read_tipsy_ids(*comm_, header_.id_file, particles);
  return sort_or_number(*comm_, std::move(particles), ids, name_, log);
}

}  // namespace sparsec
