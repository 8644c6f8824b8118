#include "runtime/slices.hpp"

#include <algorithm>
#include <stdexcept>

namespace sparsec {
namespace {

constexpr std::array both_memories{Memory::host, Memory::device};

std::shared_ptr<Storage> slice_of(Storage& whole, ByteRange range) {
  auto part = std::make_shared<Storage>();
  part->whole = whole.shared_from_this();
  part->offset = range.begin;
  part->bytes = range.size();
  for (const Memory memory : both_memories) {
    for (const auto [begin, end] : whole.in(memory).valid.parts_in(range)) {
      part->in(memory).valid.add({begin - range.begin, end - range.begin}, part->bytes);
    }
  }
  return part;
}

}  // namespace

Split::Split(Access whole, std::span<const std::size_t> cuts)
    : whole_(whole.storage->shared_from_this()), writes_(whole.writes) {
  if (!std::ranges::is_sorted(cuts) || (!cuts.empty() && cuts.back() > whole_->bytes)) {
    throw std::logic_error("the cuts of a buffer must rise, and lie within it");
  }
  if (!whole.reads) whole_->discard();
  for (std::size_t k = 0; k <= cuts.size(); ++k) {
    parts_.push_back(
        slice_of(*whole_, {k == 0 ? 0 : cuts[k - 1], k == cuts.size() ? whole_->bytes : cuts[k]}));
    parts_.back()->write_bars = writes_ ? 0 : 1;
  }
  if (writes_) whole_->discard();
  ++bars();
}

Split::~Split() {
  if (!whole_) return;
  for (const auto& part : parts_) join(*part);
  --bars();
}

void Split::join(Storage& part) {
  ++part.use_bars;  // a recording, or a second owner, may outlive this
  if (part.bytes == 0) return;
  for (const Memory memory : both_memories) {
    const Storage::Copy& from = part.in(memory);
    Storage::Copy& to = whole_->in(memory);
    for (const auto [begin, end] : from.valid.parts_in({0, part.bytes})) {
      to.valid.add({part.offset + begin, part.offset + end}, whole_->bytes);
    }
    if (!from.block) continue;
    merge(to.block->written, from.block->written);
    merge(to.block->used, from.block->used);
  }
}

}  // namespace sparsec
