// The peers on the GPU: cuSPARSE's CSR product, and Jacobi-CG built from cuSPARSE and cuBLAS in the
// usual way, with its scalars on the host.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>

#include <vector>

#include "sparse/models/model.hpp"
#include "tests/bench/bench.hpp"

namespace sparsec::bench {
namespace {

template <class Status>
void check(Status status) {
  if (status != Status{})
    throw run_error("a CUDA library call failed with {}", static_cast<int>(status));
}

template <class T, class Allocator>
std::shared_ptr<T> on_gpu(const std::vector<T, Allocator>& values) {
  void* data = nullptr;
  check(cudaMalloc(&data, values.size() * sizeof(T)));
  check(cudaMemcpy(data, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return {static_cast<T*>(data), cudaFree};
}

/// y = A x, for one x and one y.
class PeerProduct {
 public:
  PeerProduct(const MatrixRows<double>& rows, double* x, double* y)
      : starts_(on_gpu(std::vector<int>(rows.row_starts.begin(), rows.row_starts.end()))),
        columns_(on_gpu(std::vector<int>(rows.columns.begin(), rows.columns.end()))),
        values_(on_gpu(rows.values)) {
    const GlobalIndex size = rows.partition.total();
    check(cusparseCreate(&handle_));
    check(cusparseCreateCsr(&matrix_, size, size, std::ssize(rows.values), starts_.get(),
                            columns_.get(), values_.get(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F));
    check(cusparseCreateDnVec(&x_, size, x, CUDA_R_64F));
    check(cusparseCreateDnVec(&y_, size, y, CUDA_R_64F));
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    work_ = on_gpu(std::vector<char>(bytes + 1));
#if CUDART_VERSION >= 12040
    call(cusparseSpMV_preprocess, work_.get());
#endif
  }
  PeerProduct(const PeerProduct&) = delete;
  PeerProduct& operator=(const PeerProduct&) = delete;
  ~PeerProduct() {
    cusparseDestroyDnVec(x_);
    cusparseDestroyDnVec(y_);
    cusparseDestroySpMat(matrix_);
    cusparseDestroy(handle_);
  }

  void operator()() { call(cusparseSpMV, work_.get()); }

 private:
  template <class Function, class Last>
  void call(Function function, Last* last) {
    const double one = 1;
    const double zero = 0;
    check(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_, x_, &zero, y_,
                   CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, last));
  }

  std::shared_ptr<int> starts_;
  std::shared_ptr<int> columns_;
  std::shared_ptr<double> values_;
  std::shared_ptr<char> work_;
  cusparseHandle_t handle_ = nullptr;
  cusparseSpMatDescr_t matrix_ = nullptr;
  cusparseDnVecDescr_t x_ = nullptr;
  cusparseDnVecDescr_t y_ = nullptr;
};

template <class Operation>
void time_batches(benchmark::State& state, const char* name, Operation& operation) {
  const auto run_batch = [&] {
    for (int k = 0; k < batch; ++k) operation();
    check(cudaDeviceSynchronize());
  };
  run_batch();
  while (state.KeepRunning()) run_batch();
  report_each(state, name, batch);
}

void csr_product_cusparse(benchmark::State& state) {
  if (!open_queue(state, Worker::cuda)) return;
  const auto rows = random_stencil(state.range(0), static_cast<int>(state.range(1)));
  const std::vector<double> values(rows.values.begin(),
                                   rows.values.begin() + rows.partition.total());
  const auto x = on_gpu(values);
  const auto y = on_gpu(values);
  PeerProduct multiply(rows, x.get(), y.get());
  time_batches(state, "product", multiply);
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
  PeerProduct multiply(rows, p.get(), q.get());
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
  time_batches(state, "iteration", iterate);
  cublasDestroy(blas);
}

BENCHMARK(csr_product_cusparse)
    ->ArgNames({"side", "points"})
    ->Args({256, 7})
    ->Args({160, 27})
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(jacobi_cg_cusparse)
    ->ArgName("side")
    ->Arg(64)
    ->Arg(256)
    ->Iterations(3)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace sparsec::bench
