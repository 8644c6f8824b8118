// GADGET's formats 1 and 2. Both are Fortran records, each between two copies of its length: the
// header, positions, velocities, ids, and the masses of those types that have none in the header.
// Format 2 puts a record with a label before each.
#include <cmath>
#include <map>
#include <numeric>

#include "core/text.hpp"
#include "nbody/files/byte_order.hpp"
#include "nbody/files/piece.hpp"

namespace sparsec {
namespace {

constexpr Offset marker_bytes = 4;
constexpr Offset label_record_bytes = 16;
constexpr Offset gadget_header_bytes = 256;

bool is_labelled(std::string_view head) { return head.substr(marker_bytes).starts_with("HEAD"); }

std::optional<ByteOrder> gadget_byte_order(std::string_view head) {
  if (std::ssize(head) < 2 * marker_bytes) return std::nullopt;
  for (const ByteOrder order : byte_orders) {
    const Offset length = order.get<std::uint32_t>(std::to_address(head.begin()));
    const Offset end = marker_bytes + length;
    if (length != (is_labelled(head) ? 8 : gadget_header_bytes)) continue;
    if (std::ssize(head) < end + marker_bytes || head.substr(end).starts_with(head.substr(0, 4))) {
      return order;
    }
  }
  return std::nullopt;
}

class GadgetBinary final : public Piece {
 public:
  explicit GadgetBinary(const Path& path) : input_(open_input(path)), size_(input_->size()) {
    const std::string head = input_->bytes(0, 2 * gadget_header_bytes);
    order_ = gadget_byte_order(head).value_or(ByteOrder());
    labelled_ = is_labelled(head);
    const Offset start = labelled_ ? label_record_bytes : 0;
    if (marker_at(start, "header") != gadget_header_bytes) {
      throw input_error("{}: the header is not the usual 256 bytes; save the snapshot as HDF5",
                        input_->name());
    }
    marker_at(start + marker_bytes + gadget_header_bytes, "header");
    read_header(&head[start + marker_bytes]);
    find_blocks(start + gadget_header_bytes + 2 * marker_bytes);
  }

  bool read(int type, GlobalIndex first, std::span<Particle> into) override {
    const auto slab = [&](const char* label, GlobalIndex before) {
      const Block& block = blocks_.at(label);
      const Offset each = block.columns * block.width;
      return Slab{input_->bytes(block.start + (before + first) * each, into.size() * each),
                  block.width};
    };
    const bool has_ids = header().has_ids;
    const Slab x = slab("POS", count_before(type));
    const Slab v = slab("VEL", count_before(type));
    const Slab id = has_ids ? slab("ID", count_before(type)) : Slab();
    const Slab m = masses_[type] == 0 ? slab("MASS", masses_before(type)) : Slab();
#pragma omp parallel for
    for (std::size_t k = 0; k < into.size(); ++k) {
      into[k].position = order_.vector(&x.bytes[3 * k * x.width], x.width);
      into[k].velocity = order_.vector(&v.bytes[3 * k * v.width], v.width);
      into[k].id = has_ids ? order_.whole(&id.bytes[k * id.width], id.width) : 0;
      into[k].mass = m.width > 0 ? order_.real(&m.bytes[k * m.width], m.width) : masses_[type];
    }
    return has_ids;
  }

 private:
  struct Block {
    GlobalIndex rows;
    Offset columns;
    Offset start = 0;
    Offset width = 0;  ///< of a number; 0 until the block is found
  };

  /// Some rows of a block.
  struct Slab {
    std::string bytes;
    Offset width;  ///< of a number; 0 if the block is not stored
  };

  void read_header(const char* at) {
    PieceHeader& header = own_header();
    for (int type = 0; type < particle_types; ++type) {
      header.counts[type] = order_.get<std::uint32_t>(at + 4 * type);
      masses_[type] = order_.get<double>(at + 24 + 8 * type);
      header.totals[type] = order_.get<std::uint32_t>(at + 96 + 4 * type);
    }
    header.files = order_.get<std::int32_t>(at + 124);
    // Writers with no cosmology may leave anything in its place.
    const auto real = [&](int offset) {
      const auto value = order_.get<double>(at + offset);
      return std::isfinite(value) ? value : 0;
    };
    header.facts = {.format = fmt::format("GADGET format {}, {}", labelled_ ? 2 : 1, order_.name()),
                    .is_gadget = true,
                    .time = order_.get<double>(at + 72),
                    .cosmology = {.box_size = real(128),
                                  .redshift = real(80),
                                  .matter_density = real(136),
                                  .vacuum_density = real(144),
                                  .hubble_parameter = real(152)}};
  }

  GlobalIndex count_before(int type) const {
    return std::reduce(header().counts.begin(), header().counts.begin() + type);
  }

  GlobalIndex masses_before(int type) const {
    GlobalIndex count = 0;
    for (int k = 0; k < type; ++k) count += masses_[k] == 0 ? header().counts[k] : 0;
    return count;
  }

  std::uint32_t marker_at(Offset at, std::string_view what) {
    if (at + marker_bytes > size_) {
      throw input_error("{} is cut short: it ends after {}, within its {}; copy it again",
                        input_->name(), counted(size_, "byte"), what);
    }
    return order_.get<std::uint32_t>(input_->bytes(at, marker_bytes).data());
  }

  /// The length of the record at `at`. Markers wrap round at 4 GiB, so it comes from the counts.
  Offset measure(const std::string& label, Block& block, Offset at) {
    const std::string what = label + " block";
    const std::uint32_t marker = marker_at(at, what);
    for (const Offset width : {4, 8}) {
      const Offset length = block.rows * block.columns * width;
      if (marker != static_cast<std::uint32_t>(length)) continue;
      if (marker_at(at + marker_bytes + length, what) != marker) {
        throw input_error("{} is damaged: the lengths before and after its {} differ",
                          input_->name(), what);
      }
      block.start = at + marker_bytes;
      block.width = width;
      return length;
    }
    throw input_error("{}: the {} has {}, which does not suit the header's {}; correct the header",
                      input_->name(), what, counted(marker, "byte"),
                      counted(block.rows, "particle"));
  }

  void find_blocks(Offset at) {
    const GlobalIndex count = count_before(particle_types);
    if (count == 0) return;
    blocks_ = {{"POS", {count, 3}}, {"VEL", {count, 3}}, {"ID", {count, 1}}};
    if (masses_before(particle_types) > 0) blocks_["MASS"] = {masses_before(particle_types), 1};
    if (labelled_) {
      find_labelled_blocks(at);
      return;
    }
    for (const char* label : {"POS", "VEL", "ID", "MASS"}) {
      if (blocks_.contains(label)) at += measure(label, blocks_[label], at) + 2 * marker_bytes;
    }
    if (at < size_) own_header().facts.other_fields.emplace_back("the further blocks");
  }

  void find_labelled_blocks(Offset at) {
    while (at + label_record_bytes < size_ && marker_at(at, "labels") == 8) {
      const std::string stored = input_->bytes(at + marker_bytes, 4);
      const std::string label = printable(trim(stored.substr(0, stored.find('\0'))));
      at += label_record_bytes;
      if (blocks_.contains(label)) {
        at += measure(label, blocks_[label], at);
      } else {
        own_header().facts.other_fields.push_back(label);
        at += marker_at(at, label + " block");
      }
      at += 2 * marker_bytes;
    }
    own_header().has_ids = blocks_["ID"].width > 0;
    for (const auto& [label, block] : blocks_) {
      // A file may lack ids, but not because it was cut short before them.
      if (block.width > 0 || (label == "ID" && at == size_)) continue;
      throw input_error("{} has no {} block; if it is cut short, copy it again", input_->name(),
                        label);
    }
  }

  SharedInput input_;
  Offset size_;
  ByteOrder order_;
  bool labelled_ = false;
  std::array<double, particle_types> masses_{};
  std::map<std::string, Block> blocks_;
};

}  // namespace

bool starts_gadget_binary(std::string_view head) { return gadget_byte_order(head).has_value(); }

std::unique_ptr<Piece> open_gadget_binary(const Path& path) {
  return std::make_unique<GadgetBinary>(path);
}

}  // namespace sparsec
