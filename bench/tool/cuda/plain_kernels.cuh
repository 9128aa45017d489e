// Peers that follow torch_scatter's kernels: a thread for each value or for each output, and no care for hubs.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <stdexcept>

#include "tool/cuda/runtime.hpp"

namespace strew::bench {

inline constexpr unsigned plain_block = 256;

// The blocks for that many threads. The kernels number them in 32 bits, where division is cheap.
inline unsigned plain_grid(std::int64_t threads) {
  if (threads > std::numeric_limits<int>::max()) throw std::runtime_error("too many values for a 32-bit index");
  return static_cast<unsigned>(threads / plain_block + 1);
}

template <class T>
__global__ void add_each_value(const T* items, const std::int64_t* ids, unsigned values, unsigned width, T* out) {
  const unsigned k = blockIdx.x * plain_block + threadIdx.x;
  if (k < values) atomicAdd(out + ids[k / width] * width + k % width, items[k]);
}

// out[ids[i]] += items[i], for n rows.
template <class T>
void add_atomically(const T* items, const std::int64_t* ids, std::int64_t n, std::int64_t width, T* out,
                    cudaStream_t stream) {
  add_each_value<<<plain_grid(n * width), plain_block, 0, stream>>>(items, ids, static_cast<unsigned>(n * width),
                                                                    static_cast<unsigned>(width), out);
  require(cudaGetLastError(), "launching the atomicAdd kernel");
}

struct add {
  static constexpr float identity = 0;
  __host__ __device__ float operator()(float a, float b) const { return a + b; }
};

struct greater_of {
  static constexpr float identity = -INFINITY;
  __host__ __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <class Op, class T>
__global__ void fold_each_output(const T* items, const std::int64_t* offsets, unsigned outputs, unsigned width,
                                 T* out) {
  const unsigned k = blockIdx.x * plain_block + threadIdx.x;
  if (k >= outputs) return;
  const std::int64_t first = offsets[k / width];
  const std::int64_t last = offsets[k / width + 1];
  float total = Op::identity;
  for (std::int64_t i = first; i < last; ++i) total = Op{}(total, static_cast<float>(items[i * width + k % width]));
  out[k] = static_cast<T>(first < last ? total : 0);
}

// Folds the rows of each of m segments in float. An empty one gives 0.
template <class Op, class T>
void fold_segments(const T* items, const std::int64_t* offsets, std::int64_t m, std::int64_t width, T* out,
                   cudaStream_t stream) {
  fold_each_output<Op><<<plain_grid(m * width), plain_block, 0, stream>>>(
      items, offsets, static_cast<unsigned>(m * width), static_cast<unsigned>(width), out);
  require(cudaGetLastError(), "launching the kernel for segments");
}

}  // namespace strew::bench
