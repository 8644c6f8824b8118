#include "sparse/matrix.hpp"
#include "sparse/vector_algebra.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/matrices.hpp"

namespace sparsec::bench {
namespace {

template <class T>
void time_product(benchmark::State& state, Queue& queue, const MatrixRows<T>& rows,
                  const FormatOptions& options, std::size_t count) {
  Matrix<T> matrix(world(), queue, rows, options);
  const auto numbers = std::span(rows.values).first(rows.size() * count);
  const Vectors<T> x = vectors_of(queue, DenseRows<T>{count, {numbers.begin(), numbers.end()}});
  Vectors<T> y(x.shape());
  time_batches(state, "product", [&] { matrix.multiply(x, y); }, [&] { queue.wait(); });
  const double bytes = matrix.local_part().bytes() + 2.0 * sizeof(T) * numbers.size();
  state.SetBytesProcessed(state.iterations() * batch * static_cast<std::int64_t>(bytes));
  state.SetLabel(matrix.format_name());
}

void register_product(Worker worker, const MatrixCase& which, const std::string& format,
                      std::size_t count = 1) {
  const FormatOptions options{format, {which.block_side(), which.block_side()}};
  const auto body = [=](benchmark::State& state) {
    const auto queue = open_queue(state, worker);
    if (!queue) return;
    std::visit([&](const auto& rows) { time_product(state, *queue, rows, options, count); },
               rows_of(which));
  };
  register_batches(
      fmt::format("product/{}/{}/{}/vectors:{}", name_of(worker), which.label(), format, count),
      body);
}

/// In place, as BLAS's axpy is, on two vectors of 1 GiB each.
void complex_axpby(benchmark::State& state) {
  const auto queue = open_queue(state, Worker::cuda);
  if (!queue) return;
  const DenseRows<Complex> numbers{1, std::vector<Complex>(axpby_length, {0.3, -0.7})};
  const Vectors<Complex> x = vectors_of(*queue, numbers);
  Vectors<Complex> y = vectors_of(*queue, numbers);
  time_batches(
      state, "axpby", [&] { axpby(*queue, {0.6, 0.1}, x, {0.3, 0.4}, y, y); },
      [&] { queue->wait(); });
  state.SetBytesProcessed(state.iterations() * batch * 3 * axpby_length * sizeof(Complex));
}

}  // namespace

void register_products() {
  const auto register_formats = [](Worker worker, const MatrixCase& which) {
    register_product(worker, which, "auto");
    if (which.name == "graph") return;
    for (const char* format : {"csr", "sell"}) register_product(worker, which, format);
    if (which.name != "poisson27") return;
    for (const char* format : {"auto", "csr", "sell"}) register_product(worker, which, format, 8);
  };
  for (const MatrixCase& which : {MatrixCase{"poisson", 100},
                                  {"poisson27", 100},
                                  {"elasticity", 40},
                                  {"graph", 20},
                                  {"helmholtz", 100}}) {
    register_formats(Worker::cpu, which);
  }
  for (const MatrixCase& which : {MatrixCase{"poisson", 256},
                                  {"poisson27", 160},
                                  {"elasticity", 80},
                                  {"graph", 23},
                                  {"helmholtz", 220}}) {
    register_formats(Worker::cuda, which);
    register_formats(Worker::opencl, which);
#if SPARSEC_HAS_CUSPARSE
    register_peer_products(which);
#endif
  }
  for (const MatrixCase& which :
       {MatrixCase{"blocks2", 90}, {"blocks4", 56}, {"blocks5", 48}, {"blocks6", 43}}) {
    register_product(Worker::cuda, which, "bcsr");
  }
  register_batches("axpby/cuda", complex_axpby);
}

}  // namespace sparsec::bench
