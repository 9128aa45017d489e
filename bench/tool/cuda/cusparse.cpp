// cuSPARSE's SpMM as a peer: the sums are the product of the items with a matrix that has a 1 for each of them.
// It gets its best: 32-bit indices, preprocessing, and whichever of its algorithms is the fastest on the case.
#include <cusparse.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>

#include "tool/cuda/trial.hpp"

namespace strew::bench {
namespace {

void require_sparse(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) {
    throw std::runtime_error(std::string("cuSPARSE failed: ") + cusparseGetErrorString(status));
  }
}

device_array<int> narrowed(const std::vector<std::int64_t>& ids) {
  std::vector<int> narrow(ids.size());
  std::transform(ids.begin(), ids.end(), narrow.begin(), [](std::int64_t id) { return static_cast<int>(id); });
  return device_array<int>(narrow);
}

// The items of each group in turn.
device_array<int> columns_of(const problem& data, operation op) {
  if (std::max(data.items, data.groups) >= std::numeric_limits<int>::max()) {
    throw std::runtime_error("the graph is too large for the 32-bit indices that cuSPARSE is given");
  }
  std::vector<std::int64_t> columns(data.index.size());
  std::iota(columns.begin(), columns.end(), std::int64_t{0});
  if (op == operation::plan) {
    std::vector<std::int64_t> next = data.offsets;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      columns[static_cast<std::size_t>(next[static_cast<std::size_t>(data.index[i])]++)] = static_cast<std::int64_t>(i);
    }
  }
  return narrowed(columns);
}

class cusparse_trial final : public cuda_trial {
 public:
  cusparse_trial(const cuda_problem& data, const workload& work) : cuda_trial(data, work) {
    double best_seconds = std::numeric_limits<double>::infinity();
    for (const cusparseSpMMAlg_t algorithm : algorithms()) {
      const std::optional<method> candidate = try_out(algorithm);
      if (!candidate) continue;
      for (int pass = 0; pass < 3; ++pass) {
        const double seconds = data.clock.seconds([&] { require_sparse(multiply(*candidate)); });
        if (seconds >= best_seconds) continue;
        best_seconds = seconds;
        best_ = *candidate;
      }
    }
    if (!best_.matrix) require_sparse(CUSPARSE_STATUS_NOT_SUPPORTED);
  }

  std::size_t scratch_bytes() const override { return best_.buffer.bytes(); }

 private:
  // Preprocessing ties the matrix to the buffer, so each algorithm has its own of both.
  struct method {
    cusparseSpMMAlg_t algorithm = CUSPARSE_SPMM_ALG_DEFAULT;
    std::shared_ptr<cusparseSpMatDescr> matrix;
    device_array<char> buffer;
  };

  void call() override { require_sparse(multiply(best_)); }

  std::vector<cusparseSpMMAlg_t> algorithms() const {
    if (case_.op == operation::coo) return {CUSPARSE_SPMM_ALG_DEFAULT, CUSPARSE_SPMM_COO_ALG1, CUSPARSE_SPMM_COO_ALG4};
    return {CUSPARSE_SPMM_ALG_DEFAULT, CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3};
  }

  // Nothing if the algorithm does not take this case.
  std::optional<method> try_out(cusparseSpMMAlg_t algorithm) const {
    method how{algorithm, sparse(), {}};
    std::size_t bytes = 0;
    if (invoke(cusparseSpMM_bufferSize, how, &bytes) != CUSPARSE_STATUS_SUCCESS) return std::nullopt;
    how.buffer = device_array<char>(std::max<std::size_t>(bytes, 1));
    invoke(cusparseSpMM_preprocess, how, how.buffer.data());  // Optional, and not all algorithms have it
    if (multiply(how) != CUSPARSE_STATUS_SUCCESS) return std::nullopt;
    return how;
  }

  cusparseStatus_t multiply(const method& how) const { return invoke(cusparseSpMM, how, how.buffer.data()); }

  // The three functions of SpMM differ only in their last argument.
  template <class Function, class Last>
  cusparseStatus_t invoke(Function function, const method& how, Last last) const {
    const float one = 1;
    const float zero = 0;
    return function(handle_.get(), CUSPARSE_OPERATION_NON_TRANSPOSE, CUSPARSE_OPERATION_NON_TRANSPOSE, &one,
                    how.matrix.get(), items_.get(), &zero, out_.get(), CUDA_R_32F, how.algorithm, last);
  }

  static std::shared_ptr<cusparseContext> make_handle() {
    cusparseHandle_t handle = nullptr;
    require_sparse(cusparseCreate(&handle));
    return {handle, cusparseDestroy};
  }

  std::shared_ptr<cusparseSpMatDescr> sparse() const {
    const std::int64_t n = data_.host.items;
    const std::int64_t m = data_.host.groups;
    cusparseSpMatDescr_t matrix = nullptr;
    require_sparse(case_.op == operation::coo
                       ? cusparseCreateCoo(&matrix, m, n, n, rows_.data(), columns_.data(), ones_.data(),
                                           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F)
                       : cusparseCreateCsr(&matrix, m, n, n, rows_.data(), columns_.data(), ones_.data(),
                                           CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                           CUDA_R_32F));
    return {matrix, cusparseDestroySpMat};
  }

  // One column is the same in either order, and more algorithms take it as column-major.
  std::shared_ptr<cusparseDnMatDescr> dense(float* values, std::int64_t rows) const {
    const bool is_column = case_.width == 1;
    cusparseDnMatDescr_t matrix = nullptr;
    require_sparse(cusparseCreateDnMat(&matrix, rows, case_.width, is_column ? rows : case_.width, values, CUDA_R_32F,
                                       is_column ? CUSPARSE_ORDER_COL : CUSPARSE_ORDER_ROW));
    return {matrix, cusparseDestroyDnMat};
  }

  std::shared_ptr<cusparseContext> handle_ = make_handle();
  device_array<int> columns_ = columns_of(data_.host, case_.op);
  device_array<int> rows_ = narrowed(case_.op == operation::coo ? data_.host.sorted_index : data_.host.offsets);
  device_array<float> ones_{std::vector<float>(columns_.size(), 1)};
  std::shared_ptr<cusparseDnMatDescr> items_ = dense(items(), data_.host.items);
  std::shared_ptr<cusparseDnMatDescr> out_ = dense(sums(), data_.host.groups);
  method best_;
};

}  // namespace

std::unique_ptr<trial> make_cusparse_trial(const cuda_problem& data, const workload& work) {
  return std::make_unique<cusparse_trial>(data, work);
}

}  // namespace strew::bench
