// The bodies that move words without computing on them.
#include "kernels/primitives/elements.hpp"

#include <array>
#include <bit>
#include <tuple>
#include <utility>

#include "kernels/opencl/loops.hpp"
#include "kernels/primitives/layout.hpp"

namespace sparsec::kernels {

using opencl::Arguments;
using opencl::Local;
using opencl::record;

namespace {

/// The most that layout.cl's quotients can count. Every device has twice this much local memory.
constexpr unsigned tile_words = 4096;
static_assert(Band::most_words < 256);

template <std::size_t... C>
auto columns_of(const Band& band, std::index_sequence<C...> /*all*/) {
  const auto data = [&](std::size_t c) {
    return c < band.column_count ? Out<Word>(band.columns[c].data, band.records) : Out<Word>();
  };
  // One flat list fills the array of structs, since C lets an initialiser omit the inner braces.
  return std::apply([](const auto&... parts) { return record("Columns", parts...); },
                    std::tuple_cat(std::tuple(data(C), band.columns[C].width)...));
}

}  // namespace

void clear_bytes(const OpenCl& device, Out<std::byte> target) {
  if (!target.empty()) device.stream->clear(target);
}

void copy_bytes(const OpenCl& device, In<std::byte> source, Out<std::byte> target) {
  if (!target.empty()) device.stream->copy(source, target);
}

void convert(const OpenCl& device, const Band& band, Layout target) {
  if (band.width == 0) return;
  const unsigned pitch = band.width | 1U;
  const unsigned shift = std::bit_width(tile_words / pitch) - 1;
  const opencl::Function function{.file = "layout.cl",
                                  .name = "convert_tile",
                                  .constants = {{{"MOST_COLUMNS", Band::most_columns},
                                                 {"TO_ROWS", target == Layout::rows ? 1U : 0U}}}};
  using Holder = std::array<std::uint64_t, 2>;
  launch(device, function, {divide_up(band.records, std::size_t{1} << shift)},
         Arguments(record("Band", band.records, Out<Word>(band.rows, band.records), band.stride,
                          band.width, shift),
                   Local<Word>{std::size_t{pitch} << shift}, Local<Holder>{band.width},
                   columns_of(band, std::make_index_sequence<Band::most_columns>())));
}

}  // namespace sparsec::kernels
