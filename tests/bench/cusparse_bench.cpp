// The peers on the GPU: cuSPARSE's products, cuBLAS's axpy, and Jacobi-CG built from the two in the
// usual way, with its scalars on the host.
#include <cublas_v2.h>

#include "sparse/models/model.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/cusparse_peer.hpp"
#include "tests/bench/matrices.hpp"

namespace sparsec::bench {
namespace {

template <class T>
void time_product(benchmark::State& state, const MatrixRows<T>& rows, std::string_view format) {
  const std::vector<T> values(rows.values.begin(), rows.values.begin() + rows.partition.total());
  const auto x = on_gpu(values);
  const auto y = on_gpu(values);
  time_batches(state, "product", PeerProduct<T>(rows, format, x.get(), y.get()), wait_for_gpu);
}

void axpy_cublas(benchmark::State& state) {
  if (!open_queue(state, Worker::cuda)) return;
  const std::vector<cuDoubleComplex> numbers(axpby_length, {0.3, -0.7});
  const auto x = on_gpu(numbers);
  const auto y = on_gpu(numbers);
  cublasHandle_t blas = nullptr;
  check(cublasCreate(&blas));
  const cuDoubleComplex alpha{0.6, 0.1};
  const auto axpy = [&] { check(cublasZaxpy(blas, axpby_length, &alpha, x.get(), 1, y.get(), 1)); };
  time_batches(state, "axpy", axpy, wait_for_gpu);
  state.SetBytesProcessed(state.iterations() * batch * 3 * axpby_length * sizeof(Complex));
  cublasDestroy(blas);
}

void jacobi_cg_cusparse(benchmark::State& state) {
  if (!open_queue(state, Worker::cuda)) return;
  const GlobalIndex side = state.range(0);
  const auto rows = model_matrix<double>(world(), {"poisson", {side, side, side}});
  const auto n = static_cast<int>(rows.size());
  const auto filled = [&](double value) { return on_gpu(std::vector<double>(n, value)); };
  const auto x = filled(0);
  const auto r = filled(1);
  const auto q = filled(0);
  const auto z = filled(0);
  const auto p = filled(1.0 / 6);
  const auto inverse_diagonal = filled(1.0 / 6);
  const PeerProduct<double> multiply(rows, "csr", p.get(), q.get());
  cublasHandle_t blas = nullptr;
  check(cublasCreate(&blas));

  double rho = n / 6.0;
  const auto iterate = [&] {
    multiply();
    double curvature = 0;
    check(cublasDdot(blas, n, p.get(), 1, q.get(), 1, &curvature));
    const double alpha = rho / curvature;
    const double minus_alpha = -alpha;
    check(cublasDaxpy(blas, n, &alpha, p.get(), 1, x.get(), 1));
    check(cublasDaxpy(blas, n, &minus_alpha, q.get(), 1, r.get(), 1));
    check(cublasDdgmm(blas, CUBLAS_SIDE_LEFT, n, 1, r.get(), n, inverse_diagonal.get(), 1, z.get(),
                      n));
    const double old_rho = rho;
    check(cublasDdot(blas, n, r.get(), 1, z.get(), 1, &rho));
    const double beta = rho / old_rho;
    const double one = 1;
    check(cublasDgeam(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, 1, &beta, p.get(), n, &one, z.get(), n,
                      p.get(), n));
  };
  time_batches(state, "iteration", iterate, wait_for_gpu);
  cublasDestroy(blas);
}

BENCHMARK(axpy_cublas)->Iterations(4)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(jacobi_cg_cusparse)
    ->ArgName("side")
    ->Arg(64)
    ->Arg(256)
    ->Iterations(3)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace

void register_peer_products(const MatrixCase& which) {
  std::vector<std::string> formats{"csr", "csr2", "coo"};
  if (which.name != "graph") formats.emplace_back("sell");  // its padding would not fit in memory
  if (which.block_side() == 3) formats.emplace_back("bsr");
  for (const std::string& format : formats) {
    const auto body = [=](benchmark::State& state) {
      if (!open_queue(state, Worker::cuda)) return;
      std::visit([&](const auto& rows) { time_product(state, rows, format); }, rows_of(which));
    };
    register_batches(fmt::format("product/cusparse/{}/{}", which.label(), format), body);
  }
}

}  // namespace sparsec::bench
