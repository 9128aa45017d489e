// The C interface of the report's libraries. timing/native.py is its other side.
//
// Each function returns null, or the message of its failure. timed_prepare_NAME makes a call from its operands, and
// does all that need not be timed. The caller then runs the call any number of times, and releases it.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <string>

namespace strew::bench {

// Arrays are contiguous and in device memory. Those that a family does not have are null.
struct operands {
  std::int64_t items;
  std::int64_t groups;
  std::int64_t width;
  const std::int64_t* ids;      // [items]: the group of each item
  const std::int64_t* offsets;  // [groups + 1], if the ids are sorted
  const std::int64_t* rows;     // [items]: the row of `values` that each item looks up
  const void* values;           // [items, width]
  const float* grads;           // The gradient of the forward call's result
  const float* scores;          // [items]
  void* out;
  int* matrix_rows;  // For cuSPARSE: the arrays of a sparse_problem
  int* matrix_columns;
  float* matrix_values;
  cudaStream_t stream;
  bool waits;  // Whether strew runs under par, rather than par_nosync
};

using call = std::function<void()>;

template <class Work>
const char* failure_of(const Work& work) {
  static std::string message;
  try {
    work();
    return nullptr;
  } catch (const std::exception& error) {
    message = error.what();
    return message.c_str();
  }
}

}  // namespace strew::bench

// Defines timed_prepare_NAME. The expression makes the call from the operands `o`.
#define STREW_TIMED_CALL(name, ...)                                                                             \
  extern "C" const char* timed_prepare_##name(const strew::bench::operands* given, strew::bench::call** made) { \
    using namespace strew::bench;                                                                               \
    return failure_of([&, o = *given] { *made = new call(__VA_ARGS__); });                                      \
  }
