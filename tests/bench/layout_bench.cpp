// Conversions between rows and columns, beside a plain copy of as many bytes.
#include <map>

#include "kernels/primitives/elements.hpp"
#include "runtime/records.hpp"
#include "tests/bench/bench.hpp"

namespace sparsec::bench {
namespace {

template <std::size_t Width>
using Words = std::array<kernels::Word, Width>;

/// Writes nothing, but makes the other layout stale.
template <class T>
struct Touch {
  static constexpr const char* name = "touch";

  struct Views {
    kernels::Out<T> elements;
  };
  template <class Context>
  void run(const Context& /*context*/, Views /*v*/) const {}
};

enum class Move { copy, to_rows, to_columns };

/// Records whose columns are so many words wide.
template <std::size_t... Widths>
void move_records(benchmark::State& state, Worker worker, Move move) {
  using Row = Words<(Widths + ...)>;
  const auto queue = open_queue(state, worker);
  if (!queue) return;
  const std::size_t count =
      (std::size_t{worker == Worker::cpu ? 256U : 1024U} << 20U) / sizeof(Row);
  Buffer<Row> rows(count);
  Buffer<Row> copy(count);
  kernels::Word next = 0;
  for (Row& row : queue->on_host(write(rows))) {
    for (kernels::Word& word : row) word = ++next * 2654435761U;
  }
  queue->settle(rows);

  const auto measure = [&]<class First>(Buffer<First> first, auto... others) {
    Records layouts(rows, first, others...);
    const auto operation = [&] {
      if (move == Move::copy) {
        queue->submit(kernels::Copy<Row>{}, read(rows), write(copy));
        return;
      }
      move == Move::to_rows ? queue->submit(Touch<First>{}, read_write(first))
                            : queue->submit(Touch<Row>{}, read_write(rows));
      queue->convert(layouts);
    };
    time_batches(state, "each", operation, [&] { queue->wait(); });
  };
  measure(Buffer<Words<Widths>>(count)...);
  state.SetBytesProcessed(state.iterations() * batch * 2 * count * sizeof(Row));
}

}  // namespace

void register_layouts() {
  using Body = void (*)(benchmark::State&, Worker, Move);
  const std::map<std::string, Body> shapes{{"particles", move_records<2, 1, 8, 6, 8>},
                                           {"2_floats", move_records<1, 1>},
                                           {"4_doubles", move_records<2, 2, 2, 2>}};
  const std::map<std::string, Worker> workers{
      {"cpu", Worker::cpu}, {"cuda", Worker::cuda}, {"opencl", Worker::opencl}};
  const std::map<std::string, Move> moves{
      {"copy", Move::copy}, {"to_rows", Move::to_rows}, {"to_columns", Move::to_columns}};
  for (const auto& worker : workers) {
    for (const auto& shape : shapes) {
      for (const auto& move : moves) {
        register_batches(
            fmt::format("layout/{}/{}/{}", worker.first, shape.first, move.first),
            [=](benchmark::State& state) { shape.second(state, worker.second, move.second); });
      }
    }
  }
}

}  // namespace sparsec::bench
