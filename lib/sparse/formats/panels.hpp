#pragma once

#include <memory>

#include "kernels/sparse/panels.hpp"
#include "runtime/compact.hpp"
#include "sparse/formats/csr.hpp"

namespace sparsec {

/// CSR for a matrix whose columns are scattered over an x that is larger than the cache. Each entry
/// would then fetch a line of x from memory. Taken one panel of columns at a time, they find it
/// cached.
template <class T>
class PanelFormat final : public Format<T> {
 public:
  /// How many panels pay, by the bytes that they add and save. With 1, plain CSR is better.
  static std::size_t worthwhile_count(Queue& queue, const CsrArrays<T>& csr,
                                      std::size_t cache_bytes) {
    const std::size_t panels = divide_up(csr.rows() * sizeof(T), cache_bytes);
    if (panels < 2) return 1;
    Buffer<std::size_t> far(1);
    queue.submit(kernels::CountFarEntries{static_cast<LocalIndex>(cache_bytes / sizeof(T) / 2)},
                 csr.pattern(), write(far));
    constexpr std::size_t bytes_per_miss = 32;
    return queue.fetch(far)[0] * bytes_per_miss > 2 * panels * csr.rows() * bytes_per_row ? panels
                                                                                          : 1;
  }

  PanelFormat(const CsrArrays<T>& csr, std::size_t panels)
      : tall_rows_(panels * csr.rows()),
        width_(divide_up(csr.rows(), panels)),
        bytes_(csr.bytes() + tall_rows_ * bytes_per_row) {}

  double bytes() const override { return bytes_; }

  void fill(Queue& queue, const CsrArrays<T>& csr) override {
    Buffer<LocalIndex> lengths(tall_rows_ + 1);
    queue.submit(kernels::MeasurePanels{width_}, csr.pattern(), write(lengths));
    Offsets offsets(queue, lengths);
    Buffer<LocalIndex> columns(csr.entries());
    Buffer<T> values(csr.entries());
    queue.submit(kernels::FillPanels<T>{}, csr.view(), read(offsets.starts), write(columns),
                 write(values));
    tall_ = std::make_unique<CsrFormat<T>>(
        queue, CsrArrays<T>{std::move(offsets.starts), std::move(columns), std::move(values)});
  }

  void multiply(Queue& queue, const Operands<T>& operands) override {
    if (parts_.length() != tall_rows_ || parts_.count() != operands.x.count())
      parts_ = Vectors<T>(tall_rows_, operands.x.count());
    tall_->multiply(queue, {operands.halts, operands.x, parts_, no_form_});
    queue.submit(kernels::SumPanels<T>{}, read(parts_), operands.marks());
  }

 private:
  /// A row of a panel has a start, and a sum that is written and read.
  static constexpr std::size_t bytes_per_row = sizeof(LocalIndex) + 2 * sizeof(T);

  std::size_t tall_rows_;
  std::size_t width_;
  double bytes_;
  std::unique_ptr<CsrFormat<T>> tall_;
  Vectors<T> parts_;
  Buffer<double> no_form_;
};

}  // namespace sparsec
