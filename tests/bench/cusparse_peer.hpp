// cuSPARSE's product in each of its formats, as a peer to measure against.
#pragma once

#include <cuda_runtime_api.h>
#include <cusparse.h>

#include <memory>
#include <string_view>
#include <vector>

#include "sparse/matrix_rows.hpp"

namespace sparsec::bench {

template <class Status>
void check(Status status) {
  if (status != Status{}) {
    throw run_error("a CUDA library call failed with {}", static_cast<int>(status));
  }
}

inline void wait_for_gpu() { check(cudaDeviceSynchronize()); }

template <class T, class Allocator>
std::shared_ptr<T> on_gpu(const std::vector<T, Allocator>& values) {
  void* data = nullptr;
  check(cudaMalloc(&data, values.size() * sizeof(T)));
  check(cudaMemcpy(data, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return {static_cast<T*>(data), cudaFree};
}

/// y = A x, for one x and one y. The formats are csr, csr2 (its second algorithm), coo, sell, and
/// for real matrices of full 3 x 3 blocks, bsr.
template <class T>
class PeerProduct {
 public:
  PeerProduct(const MatrixRows<T>& rows, std::string_view format, T* x, T* y)
      : size_(rows.partition.total()), is_blocked_(format == "bsr"), x_data_(x), y_data_(y) {
    check(cusparseCreate(&handle_));
    if (is_blocked_) {
      store_blocks(rows);
      return;
    }
    if (format == "sell") {
      store_slices(rows);
    } else {
      store_entries(rows, format == "coo");
    }
    if (format == "csr2") algorithm_ = CUSPARSE_SPMV_CSR_ALG2;
    check(cusparseCreateDnVec(&x_, size_, x, type));
    check(cusparseCreateDnVec(&y_, size_, y, type));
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
    if (is_blocked_) {
      cusparseDestroyMatDescr(blocks_);
    } else {
      cusparseDestroyDnVec(x_);
      cusparseDestroyDnVec(y_);
      cusparseDestroySpMat(matrix_);
    }
    cusparseDestroy(handle_);
  }

  void operator()() const {
    if (!is_blocked_) {
      call(cusparseSpMV, work_.get());
    } else if constexpr (!is_complex<T>) {
      check(cusparseDbsrmv(handle_, CUSPARSE_DIRECTION_ROW, CUSPARSE_OPERATION_NON_TRANSPOSE,
                           size_ / side, size_ / side, block_count_, &one, blocks_, values_.get(),
                           starts_.get(), columns_.get(), side, x_data_, &zero, y_data_));
    }
  }

 private:
  static constexpr cudaDataType type = is_complex<T> ? CUDA_C_64F : CUDA_R_64F;
  static constexpr cusparseIndexType_t index = CUSPARSE_INDEX_32I;
  static constexpr cusparseIndexBase_t base = CUSPARSE_INDEX_BASE_ZERO;
  static constexpr int side = 3;
  static constexpr T one = 1;
  static constexpr T zero = 0;

  void store_entries(const MatrixRows<T>& rows, bool as_coordinates) {
    std::vector<int> starts(rows.row_starts.begin(), rows.row_starts.end());
    if (as_coordinates) {
      starts.clear();
      for (int row = 0; row < size_; ++row) starts.resize(rows.row_starts[row + 1], row);
    }
    starts_ = on_gpu(starts);
    columns_ = on_gpu(std::vector<int>(rows.columns.begin(), rows.columns.end()));
    values_ = on_gpu(rows.values);
    const auto entries = std::ssize(rows.values);
    check(as_coordinates
              ? cusparseCreateCoo(&matrix_, size_, size_, entries, starts_.get(), columns_.get(),
                                  values_.get(), index, base, type)
              : cusparseCreateCsr(&matrix_, size_, size_, entries, starts_.get(), columns_.get(),
                                  values_.get(), index, index, base, type));
  }

  void store_slices(const MatrixRows<T>& rows) {
    constexpr std::size_t height = 32;
    std::vector<int> starts{0};
    std::vector<int> columns;
    std::vector<T> values;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::size_t end = starts.back() + height * rows.entries_of(row).size();
      columns.resize(std::max(end, columns.size()), -1);
      values.resize(columns.size());
      for (std::size_t place = starts.back() + row % height;
           const std::size_t entry : rows.entries_of(row)) {
        columns[place] = static_cast<int>(rows.columns[entry]);
        values[place] = rows.values[entry];
        place += height;
      }
      if ((row + 1) % height == 0 || row + 1 == rows.size())
        starts.push_back(static_cast<int>(columns.size()));
    }
    starts_ = on_gpu(starts);
    columns_ = on_gpu(columns);
    values_ = on_gpu(values);
    check(cusparseCreateSlicedEll(&matrix_, size_, size_, std::ssize(rows.values),
                                  std::ssize(values), height, starts_.get(), columns_.get(),
                                  values_.get(), index, index, base, type));
  }

  void store_blocks(const MatrixRows<T>& rows) {
    std::vector<int> starts{0};
    std::vector<int> columns;
    std::vector<T> values;
    for (std::size_t top = 0; top < rows.size(); top += side) {
      for (std::size_t left = 0; left < rows.entries_of(top).size(); left += side) {
        columns.push_back(static_cast<int>(rows.columns[rows.row_starts[top] + left] / side));
        for (int k = 0; k < side * side; ++k)
          values.push_back(rows.values[rows.row_starts[top + k / side] + left + k % side]);
      }
      starts.push_back(static_cast<int>(columns.size()));
    }
    block_count_ = starts.back();
    starts_ = on_gpu(starts);
    columns_ = on_gpu(columns);
    values_ = on_gpu(values);
    check(cusparseCreateMatDescr(&blocks_));
  }

  template <class Function, class Last>
  void call(Function function, Last* last) const {
    check(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_, x_, &zero, y_, type,
                   algorithm_, last));
  }

  GlobalIndex size_;
  bool is_blocked_;
  T* x_data_;
  T* y_data_;
  int block_count_ = 0;
  std::shared_ptr<int> starts_;
  std::shared_ptr<int> columns_;
  std::shared_ptr<T> values_;
  std::shared_ptr<char> work_;
  cusparseSpMVAlg_t algorithm_ = CUSPARSE_SPMV_ALG_DEFAULT;
  cusparseHandle_t handle_ = nullptr;
  cusparseMatDescr_t blocks_ = nullptr;
  cusparseSpMatDescr_t matrix_ = nullptr;
  cusparseDnVecDescr_t x_ = nullptr;
  cusparseDnVecDescr_t y_ = nullptr;
};

}  // namespace sparsec::bench
