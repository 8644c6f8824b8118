#include "runtime/records.hpp"

#include <algorithm>
#include <stdexcept>

namespace sparsec {
namespace {

using kernels::Band;
using kernels::Layout;

Layout other_than(Layout layout) { return layout == Layout::rows ? Layout::columns : Layout::rows; }

kernels::Word* words_of(Storage& storage, Memory memory) {
  return static_cast<kernels::Word*>(storage.in(memory).block->data);
}

}  // namespace

Records::Records(Storage& rows, std::size_t count, std::size_t stride, std::vector<Column> columns)
    : rows_(rows.shared_from_this()),
      count_(count),
      stride_(stride),
      columns_(std::move(columns)) {}

void Records::refuse() {
  throw std::logic_error("records need columns of their own, each as long as the rows");
}

void Records::link() {
  if (count_ == 0) return;
  for (const Layout layout : {Layout::rows, Layout::columns}) {
    for (Storage* storage : buffers_of(layout)) {
      if (storage->records != nullptr) refuse();
      storage->records = this;
    }
  }
  note_write(rows_->is_blank() ? *columns_.front().storage : *rows_);
}

Records::~Records() {
  if (rows_->records == this) rows_->records = nullptr;
  for (const Column& column : columns_) {
    if (column.storage->records == this) column.storage->records = nullptr;
  }
}

std::vector<Storage*> Records::buffers_of(Layout layout) const {
  if (layout == Layout::rows) return {rows_.get()};
  std::vector<Storage*> buffers(columns_.size());
  std::ranges::transform(columns_, buffers.begin(), [](auto& one) { return one.storage.get(); });
  return buffers;
}

bool Records::must_convert_for(std::span<const Access> accesses) const {
  if (!stale_) return false;
  std::size_t overwritten = 0;
  const std::vector<Storage*> buffers = buffers_of(*stale_);
  for (const Storage* storage : buffers) {
    bool is_written = false;
    for (const Access& access : accesses) {
      if (access.storage == storage && access.reads) return true;
      is_written = is_written || access.storage == storage;
    }
    overwritten += is_written ? 1 : 0;
  }
  // The columns that a task does not overwrite must be saved before the rows go stale.
  return overwritten > 0 && overwritten < buffers.size();
}

Memory Records::holder(Memory preferred) const {
  const auto buffers = buffers_of(stale_ == Layout::rows ? Layout::columns : Layout::rows);
  const auto holds = [&](Memory memory) {
    return std::ranges::all_of(buffers, [&](Storage* one) { return one->in(memory).valid.all(); });
  };
  return !holds(preferred) && holds(other_than(preferred)) ? other_than(preferred) : preferred;
}

void Records::note_write(const Storage& storage) {
  const Layout other = other_than(layout_of(storage));
  if (stale_ == other) return;
  const std::vector<Storage*> buffers = buffers_of(other);
  if (std::ranges::any_of(buffers,
                          [](Storage* one) { return Access{one, false, true}.is_barred(); })) {
    throw std::logic_error("one layout of some records is written while the other is split");
  }
  for (Storage* buffer : buffers) buffer->discard();
  stale_ = other;
}

Conversion::Conversion(const Records& records, Layout target)
    : records_(&records), target_(target) {
  for (const Layout layout : {Layout::rows, Layout::columns}) {
    for (Storage* storage : records.buffers_of(layout)) {
      accesses_.push_back({storage, layout != target, layout == target});
    }
  }
}

const char* Conversion::name() const {
  return target_ == Layout::rows ? "convert to rows" : "convert to columns";
}

std::vector<Band> Conversion::bands(Memory memory) const {
  std::vector<Band> bands;
  kernels::Word* field = words_of(*records_->rows_, memory);
  for (const Records::Column& column : records_->columns_) {
    for (std::size_t k = 0; k < column.repeats; ++k, field += column.width) {
      if (bands.empty() || bands.back().column_count == Band::most_columns ||
          bands.back().width + column.width > Band::most_words) {
        bands.push_back({records_->count_, field, records_->stride_, 0, 0, {}});
      }
      Band& band = bands.back();
      band.columns[band.column_count++] = {words_of(*column.storage, memory) + k * column.pitch,
                                           column.width};
      band.width += column.width;
    }
  }
  return bands;
}

template <bool IsBuilt, class Context>
void Conversion::run_bands([[maybe_unused]] const Context& context,
                           [[maybe_unused]] Memory memory) const {
  if constexpr (IsBuilt) {
    for (const Band& band : bands(memory)) kernels::convert(context, band, target_);
  }
}

void Conversion::run(const kernels::Cpu& cpu) const { run_bands<true>(cpu, Memory::host); }

void Conversion::run(const kernels::Cuda& cuda) const {
  run_bands<built_with_cuda>(cuda, Memory::device);
}

void Conversion::run(const kernels::OpenCl& opencl) const {
  run_bands<built_with_opencl>(opencl, Memory::device);
}

}  // namespace sparsec
