#include "core/stopwatch.hpp"
#include "sparse/matrix.hpp"
#include "sparse/vector_algebra.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/matrices.hpp"

namespace sparsec::bench {
namespace {

template <class T>
void time_product(benchmark::State& state, Queue& queue, const MatrixRows<T>& rows,
                  const FormatOptions& options, std::size_t count) {
  FormatOptions o = options; if (isdigit(o.name[0])) { o.cache_bytes = std::size_t(atoi(o.name.c_str())) << 20; o.name = "csr"; } // TUNE
  Matrix<T> matrix(world(), queue, rows, o);
  const auto numbers = std::span(rows.values).first(rows.size() * count);
  const Vectors<T> x = vectors_of(queue, DenseRows<T>{count, {numbers.begin(), numbers.end()}});
  Vectors<T> y(x.shape());
  if (const char* list = getenv("SWEEP"); list && queue.has_device()) { // TUNE
    std::istringstream in(list); std::string item; Buffer<double> f(count); HaltFlags h;
    while (in >> item) {
      const char c = matrix.format_name() == "csr" ? 'C' : matrix.format_name() == "bcsr" ? 'B' : 'S';
      if (item[0] != c) continue;
      std::vector<std::string> names; std::istringstream parts(item); std::string p;
      while (getline(parts, p, ',')) { names.push_back(p.substr(0, 2)); setenv(names.back().c_str(), p.c_str() + 2, 1); }
      printf(" %s:", item.c_str());
      for (int form = 0; form < (count == 1 ? 2 : 1); ++form) {
        matrix.multiply(x, y); queue.wait(); Stopwatch w;
        for (int k = 0; k < 30; ++k) form ? matrix.multiply(x, y, h, f) : matrix.multiply(x, y);
        queue.wait(); printf("%s%.0f", form ? "/" : "", w.seconds() / 30 * 1e6);
      }
      for (auto& n : names) unsetenv(n.c_str());
    }
    puts("");
  } // TUNE
  time_batches(
      state, "product", [&] { matrix.multiply(x, y); }, [&] { queue.wait(); });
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
    std::visit([&](const auto& rows) { time_product(state, *queue, rows, options, count); }, rows_of(which));
  };
  register_batches(fmt::format("product/{}/{}/{}/vectors:{}", worker == Worker::cpu ? "cpu" : "cuda",
                               which.label(), format, count),
                   body);
}

/// In place, as BLAS's axpy is, on two vectors of 1 GiB each.
void complex_axpby(benchmark::State& state) {
  const auto queue = open_queue(state, Worker::cuda);
  if (!queue) return;
  const DenseRows<Complex> numbers{1, std::vector<Complex>(axpby_length, {0.3, -0.7})};
  const Vectors<Complex> x = vectors_of(*queue, numbers);
  Vectors<Complex> y = vectors_of(*queue, numbers);
  if (getenv("SWEEP")) for (auto t : {"128", "256", "512"}) for (auto e : {"0", "1", "2", "4"}) { // TUNE
    setenv("VT", t, 1); setenv("VE", e, 1);
    axpby(*queue, {0.6, 0.1}, x, {0.3, 0.4}, y, y); queue->wait(); Stopwatch w;
    for (int k = 0; k < 30; ++k) axpby(*queue, {0.6, 0.1}, x, {0.3, 0.4}, y, y);
    queue->wait(); printf(" %s,%s:%.0f", t, e, w.seconds() / 30 * 1e6);
    unsetenv("VT"); unsetenv("VE");
  } // TUNE
  time_batches(
      state, "axpby", [&] { axpby(*queue, {0.6, 0.1}, x, {0.3, 0.4}, y, y); }, [&] { queue->wait(); });
  state.SetBytesProcessed(state.iterations() * batch * 3 * axpby_length * sizeof(Complex));
}

}  // namespace

void register_products() {
  const auto register_formats = [](Worker worker, const MatrixCase& which) {
    register_product(worker, which, "auto");
    if (which.name == "graph") { for (auto m : {"6", "11", "16", "22", "32", "99"}) if (worker == Worker::cuda) register_product(worker, which, m); return; } // TUNE
    if (which.name == "graph") return;
    for (const char* format : {"csr", "sell"}) register_product(worker, which, format);
    if (which.name != "poisson27") return;
    for (const char* format : {"auto", "csr", "sell"}) register_product(worker, which, format, 8);
  };
  for (const MatrixCase& which : {MatrixCase{"poisson", 100}, {"poisson27", 100}, {"elasticity", 40}, {"graph", 20}, {"helmholtz", 100}}) {
    register_formats(Worker::cpu, which);
  }
  for (const MatrixCase& which : {MatrixCase{"poisson", 256}, {"poisson27", 160}, {"elasticity", 80}, {"graph", 23}, {"helmholtz", 220}}) {
    register_formats(Worker::cuda, which);
#if SPARSEC_HAS_CUSPARSE
    register_peer_products(which);
#endif
  }
  for (const MatrixCase& which : {MatrixCase{"blocks2", 90}, {"blocks4", 56}, {"blocks5", 48}, {"blocks6", 43}}) {
    register_product(Worker::cuda, which, "bcsr");
  }
  register_batches("axpby/cuda", complex_axpby);
}

}  // namespace sparsec::bench
