// Stands in for cuSPARSE under a simulator, which cannot run it: SpMM and SpMV in a plain loop on the host, for
// what the benchmarks ask of it. It shows that the matrices are described rightly, and nothing about cuSPARSE itself.
#include <cuda_runtime_api.h>
#include <cusparse.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <vector>

using std::int64_t;

struct cusparseContext {
  cudaStream_t stream = nullptr;
};

struct cusparseSpMatDescr {
  int64_t rows;
  int64_t columns;
  std::vector<int> row_of;
  std::vector<int> column_of;
  std::vector<float> values;
};

struct cusparseDnMatDescr {
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride;
  void* values;

  std::size_t at(int64_t row, int64_t column) const {
    return static_cast<std::size_t>(row * row_stride + column * column_stride);
  }
};

struct cusparseDnVecDescr : cusparseDnMatDescr {};

namespace {

constexpr cusparseStatus_t success = CUSPARSE_STATUS_SUCCESS;
constexpr cusparseStatus_t invalid = CUSPARSE_STATUS_INVALID_VALUE;

template <class T>
std::vector<T> download(const void* from, int64_t count) {
  std::vector<T> values(static_cast<std::size_t>(count));
  if (cudaMemcpy(values.data(), from, values.size() * sizeof(T), cudaMemcpyDeviceToHost) != cudaSuccess) std::abort();
  return values;
}

template <class T>
cusparseStatus_t destroy(const T* object) {
  delete object;
  return success;
}

// It waits for the stream, so unlike cuSPARSE's it fails during a capture.
cusparseStatus_t multiply(cusparseHandle_t handle, const void* alpha, cusparseConstSpMatDescr_t a,
                          cusparseConstDnMatDescr_t b, const void* beta, cusparseDnMatDescr_t c) {
  if (cudaStreamSynchronize(handle->stream) != cudaSuccess) {
    cudaGetLastError();  // The caller shares this runtime.
    return CUSPARSE_STATUS_EXECUTION_FAILED;
  }
  if (a->columns != b->rows || a->rows != c->rows || b->columns != c->columns) return invalid;
  if (*static_cast<const float*>(alpha) != 1 || *static_cast<const float*>(beta) != 0) return invalid;
  const std::vector<float> factor = download<float>(b->values, b->rows * b->columns);
  std::vector<float> product(static_cast<std::size_t>(c->rows * c->columns));
  for (std::size_t k = 0; k < a->values.size(); ++k) {
    for (int64_t j = 0; j < c->columns; ++j) {
      product.at(c->at(a->row_of[k], j)) += a->values[k] * factor.at(b->at(a->column_of[k], j));
    }
  }
  const cudaError_t code =
      cudaMemcpy(c->values, product.data(), product.size() * sizeof(float), cudaMemcpyHostToDevice);
  return code == cudaSuccess ? success : CUSPARSE_STATUS_EXECUTION_FAILED;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-named-parameter)

const char* cusparseGetErrorString(cusparseStatus_t) { return "refused by the stand-in"; }

cusparseStatus_t cusparseCreate(cusparseHandle_t* handle) {
  *handle = new cusparseContext;
  return success;
}

cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return success;
}

cusparseStatus_t cusparseDestroy(cusparseHandle_t handle) { return destroy(handle); }
cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t matrix) { return destroy(matrix); }
cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t vector) { return destroy(vector); }
cusparseStatus_t cusparseDestroyDnMat(cusparseConstDnMatDescr_t matrix) { return destroy(matrix); }

cusparseStatus_t cusparseCreateCoo(cusparseSpMatDescr_t* matrix, int64_t rows, int64_t columns, int64_t entries,
                                   void* row_of, void* column_of, void* values, cusparseIndexType_t index,
                                   cusparseIndexBase_t base, cudaDataType type) {
  if (index != CUSPARSE_INDEX_32I || base != CUSPARSE_INDEX_BASE_ZERO || type != CUDA_R_32F) return invalid;
  *matrix = new cusparseSpMatDescr{rows, columns, download<int>(row_of, entries), download<int>(column_of, entries),
                                   download<float>(values, entries)};
  return success;
}

cusparseStatus_t cusparseCreateCsr(cusparseSpMatDescr_t* matrix, int64_t rows, int64_t columns, int64_t entries,
                                   void* offsets, void* column_of, void* values, cusparseIndexType_t offset_type,
                                   cusparseIndexType_t index, cusparseIndexBase_t base, cudaDataType type) {
  const std::vector<int> ends = download<int>(offsets, rows + 1);
  if (offset_type != index || ends.front() != 0 || ends.back() != entries) return invalid;
  const cusparseStatus_t status =
      cusparseCreateCoo(matrix, rows, columns, entries, column_of, column_of, values, index, base, type);
  for (std::size_t row = 0; status == success && row + 1 < ends.size(); ++row) {
    std::fill_n((*matrix)->row_of.begin() + ends[row], ends[row + 1] - ends[row], static_cast<int>(row));
  }
  return status;
}

cusparseStatus_t cusparseCreateDnMat(cusparseDnMatDescr_t* matrix, int64_t rows, int64_t columns, int64_t leading,
                                     void* values, cudaDataType type, cusparseOrder_t order) {
  const bool by_rows = order == CUSPARSE_ORDER_ROW;
  if (type != CUDA_R_32F || leading < (by_rows ? columns : rows)) return invalid;
  *matrix = new cusparseDnMatDescr{rows, columns, by_rows ? leading : 1, by_rows ? 1 : leading, values};
  return success;
}

// Refuses one algorithm, as cuSPARSE may.
cusparseStatus_t cusparseSpMM_bufferSize(cusparseHandle_t, cusparseOperation_t, cusparseOperation_t, const void*,
                                         cusparseConstSpMatDescr_t, cusparseConstDnMatDescr_t, const void*,
                                         cusparseDnMatDescr_t, cudaDataType, cusparseSpMMAlg_t algorithm,
                                         std::size_t* bytes) {
  *bytes = 0;
  return algorithm == CUSPARSE_SPMM_CSR_ALG3 ? CUSPARSE_STATUS_NOT_SUPPORTED : success;
}

cusparseStatus_t cusparseSpMM_preprocess(cusparseHandle_t, cusparseOperation_t, cusparseOperation_t, const void*,
                                         cusparseConstSpMatDescr_t, cusparseConstDnMatDescr_t, const void*,
                                         cusparseDnMatDescr_t, cudaDataType, cusparseSpMMAlg_t, void*) {
  return success;
}

cusparseStatus_t cusparseSpMM(cusparseHandle_t handle, cusparseOperation_t, cusparseOperation_t, const void* alpha,
                              cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b, const void* beta,
                              cusparseDnMatDescr_t c, cudaDataType, cusparseSpMMAlg_t, void*) {
  return multiply(handle, alpha, a, b, beta, c);
}

cusparseStatus_t cusparseCreateDnVec(cusparseDnVecDescr_t* vector, int64_t size, void* values, cudaDataType type) {
  if (type != CUDA_R_32F) return invalid;
  *vector = new cusparseDnVecDescr{{size, 1, 1, 1, values}};
  return success;
}

cusparseStatus_t cusparseSpMV_bufferSize(cusparseHandle_t, cusparseOperation_t, const void*, cusparseConstSpMatDescr_t,
                                         cusparseConstDnVecDescr_t, const void*, cusparseDnVecDescr_t, cudaDataType,
                                         cusparseSpMVAlg_t, std::size_t* bytes) {
  *bytes = 0;
  return success;
}

cusparseStatus_t cusparseSpMV_preprocess(cusparseHandle_t, cusparseOperation_t, const void*, cusparseConstSpMatDescr_t,
                                         cusparseConstDnVecDescr_t, const void*, cusparseDnVecDescr_t, cudaDataType,
                                         cusparseSpMVAlg_t, void*) {
  return success;
}

cusparseStatus_t cusparseSpMV(cusparseHandle_t handle, cusparseOperation_t, const void* alpha,
                              cusparseConstSpMatDescr_t a, cusparseConstDnVecDescr_t x, const void* beta,
                              cusparseDnVecDescr_t y, cudaDataType, cusparseSpMVAlg_t, void*) {
  return multiply(handle, alpha, a, x, beta, y);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-named-parameter)
