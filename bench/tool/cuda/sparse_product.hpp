// cuSPARSE as a peer: sums are the product of the rows with a sparse matrix that has a 1 for each item.
// It gets its best: 32-bit indices, preprocessing, and SpMV in place of SpMM for one column.
#pragma once

#include <cusparse.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "tool/cuda/runtime.hpp"

namespace strew::bench {

// out = matrix × dense, in device memory.
struct sparse_problem {
  bool is_coo;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t entries;
  std::int64_t width;
  int* row_data;  // The row of each entry for COO, and else the offsets
  int* column_ids;
  float* ones;
  float* dense;
  float* out;
};

inline void require_sparse(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cuSPARSE failed: ") + cusparseGetErrorString(status));
  }
}

// One algorithm, ready to run. Preprocessing ties the matrix to the buffer, so each has its own of both.
class sparse_product {
 public:
  // A format has this many algorithms that are worth trying, for either SpMM or SpMV.
  static constexpr std::size_t algorithms = 2;

  // Throws if that algorithm does not take the problem.
  sparse_product(const sparse_problem& problem, std::size_t algorithm, cudaStream_t stream);

  void operator()() const { multiply_(); }
  std::size_t scratch_bytes() const { return buffer_.bytes(); }

 private:
  static constexpr float one = 1;
  static constexpr float zero = 0;
  static constexpr cusparseOperation_t as_is = CUSPARSE_OPERATION_NON_TRANSPOSE;

  static std::shared_ptr<cusparseContext> make_handle(cudaStream_t stream) {
    cusparseHandle_t handle = nullptr;
    require_sparse(cusparseCreate(&handle));
    std::shared_ptr<cusparseContext> owner(handle, cusparseDestroy);
    require_sparse(cusparseSetStream(handle, stream));
    return owner;
  }

  static std::shared_ptr<cusparseSpMatDescr> make_matrix(const sparse_problem& p) {
    cusparseSpMatDescr_t matrix = nullptr;
    require_sparse(p.is_coo ? cusparseCreateCoo(&matrix, p.rows, p.columns, p.entries, p.row_data, p.column_ids, p.ones,
                                                CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F)
                            : cusparseCreateCsr(&matrix, p.rows, p.columns, p.entries, p.row_data, p.column_ids, p.ones,
                                                CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                                CUDA_R_32F));
    return {matrix, cusparseDestroySpMat};
  }

  static std::shared_ptr<cusparseDnVecDescr> make_vector(float* values, std::int64_t size) {
    cusparseDnVecDescr_t vector = nullptr;
    require_sparse(cusparseCreateDnVec(&vector, size, values, CUDA_R_32F));
    return {vector, cusparseDestroyDnVec};
  }

  static std::shared_ptr<cusparseDnMatDescr> make_rows(float* values, std::int64_t rows, std::int64_t width) {
    cusparseDnMatDescr_t matrix = nullptr;
    require_sparse(cusparseCreateDnMat(&matrix, rows, width, width, values, CUDA_R_32F, CUSPARSE_ORDER_ROW));
    return {matrix, cusparseDestroyDnMat};
  }

  // The three functions of a product differ only in their last argument. These bind the others.
  auto spmv_arguments(const sparse_problem& p, cusparseSpMVAlg_t algorithm) const {
    return [handle = handle_, a = matrix_, x = make_vector(p.dense, p.columns), y = make_vector(p.out, p.rows),
            algorithm](auto function, auto last) {
      return function(handle.get(), as_is, &one, a.get(), x.get(), &zero, y.get(), CUDA_R_32F, algorithm, last);
    };
  }

  auto spmm_arguments(const sparse_problem& p, cusparseSpMMAlg_t algorithm) const {
    return [handle = handle_, a = matrix_, b = make_rows(p.dense, p.columns, p.width),
            c = make_rows(p.out, p.rows, p.width), algorithm](auto function, auto last) {
      return function(handle.get(), as_is, as_is, &one, a.get(), b.get(), &zero, c.get(), CUDA_R_32F, algorithm, last);
    };
  }

  template <class Measure, class Preprocess, class Multiply, class Invoke>
  void prepare(Measure measure, Preprocess preprocess, Multiply multiply, const Invoke& invoke) {
    std::size_t bytes = 0;
    require_sparse(invoke(measure, &bytes));
    buffer_ = device_array<char>(std::max<std::size_t>(bytes, 1));
    invoke(preprocess, buffer_.data());  // Optional, and not all algorithms have it
    multiply_ = [=, buffer = buffer_.data()] { require_sparse(invoke(multiply, buffer)); };
  }

  std::shared_ptr<cusparseContext> handle_;
  std::shared_ptr<cusparseSpMatDescr> matrix_;
  device_array<char> buffer_;
  std::function<void()> multiply_;
};

inline sparse_product::sparse_product(const sparse_problem& problem, std::size_t algorithm, cudaStream_t stream)
    : handle_(make_handle(stream)), matrix_(make_matrix(problem)) {
  if (problem.width == 1) {
    const cusparseSpMVAlg_t of_coo[algorithms] = {CUSPARSE_SPMV_COO_ALG1, CUSPARSE_SPMV_COO_ALG2};
    const cusparseSpMVAlg_t of_csr[algorithms] = {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2};
    prepare(cusparseSpMV_bufferSize, cusparseSpMV_preprocess, cusparseSpMV,
            spmv_arguments(problem, (problem.is_coo ? of_coo : of_csr)[algorithm]));
  } else {  // The other algorithms are meant for column-major operands.
    const cusparseSpMMAlg_t of_coo[algorithms] = {CUSPARSE_SPMM_COO_ALG4, CUSPARSE_SPMM_ALG_DEFAULT};
    const cusparseSpMMAlg_t of_csr[algorithms] = {CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3};
    prepare(cusparseSpMM_bufferSize, cusparseSpMM_preprocess, cusparseSpMM,
            spmm_arguments(problem, (problem.is_coo ? of_coo : of_csr)[algorithm]));
  }
}

}  // namespace strew::bench
