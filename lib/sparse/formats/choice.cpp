#include "sparse/formats/choice.hpp"

#include "core/text.hpp"
#include "kernels/sparse/parts.hpp"
#include "sparse/formats/bcsr.hpp"
#include "sparse/formats/dia.hpp"
#include "sparse/formats/panels.hpp"
#include "sparse/formats/sell.hpp"

namespace sparsec {
namespace {

/// Null for CSR, which is there already.
template <class T>
std::unique_ptr<Format<T>> lay_out(Queue& queue, const CsrArrays<T>& csr, std::string_view name,
                                   kernels::BlockShape block) {
  if (name == "dia") return std::make_unique<DiaFormat<T>>(queue, csr);
  if (name == "bcsr") return std::make_unique<BcsrFormat<T>>(queue, csr, block);
  if (name == "sell") return std::make_unique<SellFormat<T>>(queue, csr);
  if (name != "csr") throw input_error("there is no matrix format {}", in_quotes(name));
  return nullptr;
}

/// Only CSR shares a row among warps. In the others, all would wait for a row like this.
template <class T>
bool has_outsize_row(Queue& queue, const CsrArrays<T>& csr) {
  Buffer<LocalIndex> longest(1);
  queue.submit(kernels::FindLongestRow{}, csr.pattern(), write(longest));
  const std::size_t mean = csr.entries() / csr.starts.size();
  return queue.fetch(longest)[0] > std::max<std::size_t>(kernels::group_entries, 8 * mean);
}

template <class T>
NamedFormat<T> lay_out_smallest(const Communicator& comm, Queue& queue, const CsrArrays<T>& csr,
                                kernels::BlockShape block) {
  NamedFormat<T> best{"csr"};
  if (comm.any(has_outsize_row(queue, csr))) return best;
  double least = comm.sum(csr.bytes());
  const auto consider = [&](const char* name) {
    auto format = lay_out(queue, csr, name, block);
    const double bytes = comm.sum(format->bytes());
    if (bytes >= least) return;
    least = bytes;
    best = {name, std::move(format)};
  };
  consider("dia");
  const bool has_bcsr_product = queue.worker() != Worker::opencl;
  if (block.size() > 1 && has_bcsr_product) consider("bcsr");
  if (comm.sum(SellFormat<T>::least_bytes(csr)) < least) consider("sell");
  return best;
}

template <class T>
std::unique_ptr<Format<T>> keep_as_csr(Queue& queue, CsrArrays<T> csr,
                                       const FormatOptions& options) {
  constexpr std::size_t h100_cache_bytes = 16 << 20;
  const bool has_cache = options.cache_bytes || queue.worker() == Worker::cuda;
  const std::size_t panels = has_cache
                                 ? PanelFormat<T>::worthwhile_count(
                                       queue, csr, options.cache_bytes.value_or(h100_cache_bytes))
                                 : 1;
  if (panels == 1) return std::make_unique<CsrFormat<T>>(queue, std::move(csr));
  auto format = std::make_unique<PanelFormat<T>>(csr, panels);
  format->fill(queue, csr);
  return format;
}

/// A format that does not suit the matrix may need thousands of times its size.
void refuse_excess(const Communicator& comm, std::string_view name, double bytes,
                   double csr_bytes) {
  constexpr double harmless_bytes = 1 << 30;
  if (!comm.any(bytes > std::max(harmless_bytes, 10 * csr_bytes))) return;
  throw input_error(
      "matrix.format: as {} this matrix would take {}, nearly all of it zeros, and as csr {}; use "
      "\"auto\"",
      name, format_bytes(comm.sum(bytes)), format_bytes(comm.sum(csr_bytes)));
}

}  // namespace

template <class T>
NamedFormat<T> convert(const Communicator& comm, Queue& queue, CsrArrays<T> csr,
                       const FormatOptions& options) {
  NamedFormat<T> chosen =
      options.name == "auto"
          ? lay_out_smallest(comm, queue, csr, options.block)
          : NamedFormat<T>{options.name, lay_out(queue, csr, options.name, options.block)};
  if (!chosen.format) return {"csr", keep_as_csr(queue, std::move(csr), options)};
  refuse_excess(comm, chosen.name, chosen.format->bytes(), csr.bytes());
  chosen.format->fill(queue, csr);
  return chosen;
}

#define SPARSEC_INSTANTIATE(T) \
  template NamedFormat<T> convert(const Communicator&, Queue&, CsrArrays<T>, const FormatOptions&);
SPARSEC_FOR_EACH_SCALAR(SPARSEC_INSTANTIATE)

}  // namespace sparsec
