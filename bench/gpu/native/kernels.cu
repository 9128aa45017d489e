// The peers that are compiled here: CUB's reductions, and plain kernels. Their scratch is allocated beforehand.
#include <cuda_bf16.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>

#include "gpu/native/call.hpp"
#include "tool/cuda/plain_kernels.cuh"

namespace strew::bench {
namespace {

using std::int64_t;

const float* values(const operands& o) { return static_cast<const float*>(o.values); }
float* out(const operands& o) { return static_cast<float*>(o.out); }

call atomic_sum(operands o, bool clears) {
  return [=] {
    const auto bytes = static_cast<std::size_t>(o.groups * o.width) * sizeof(float);
    if (clears) require(cudaMemsetAsync(o.out, 0, bytes, o.stream), "clearing out");
    add_atomically(values(o), o.ids, o.items, o.width, out(o), o.stream);
  };
}

template <class T, class Op>
call thread_per_output(operands o) {
  return [=] {
    fold_segments<Op>(static_cast<const T*>(o.values), o.offsets, o.groups, o.width, static_cast<T*>(o.out), o.stream);
  };
}

constexpr unsigned warp_size = 32;

template <class Op>
__global__ void fold_by_warps(const float* items, const int64_t* offsets, int64_t groups, float* out) {
  using warp_reduce = cub::WarpReduce<float>;
  __shared__ warp_reduce::TempStorage storage[plain_block / warp_size];
  const unsigned group = (blockIdx.x * plain_block + threadIdx.x) / warp_size;
  const unsigned lane = threadIdx.x % warp_size;
  if (group >= groups) return;
  float total = Op::identity;
  for (int64_t i = offsets[group] + lane; i < offsets[group + 1]; i += warp_size) total = Op{}(total, items[i]);
  total = warp_reduce(storage[threadIdx.x / warp_size]).Reduce(total, Op{});
  if (lane == 0) out[group] = total;
}

// For one column. It suits short groups, to each of which DeviceSegmentedReduce gives a whole block.
template <class Op>
call warp_per_group(operands o) {
  return [=] {
    fold_by_warps<Op>
        <<<plain_grid(o.groups * warp_size), plain_block, 0, o.stream>>>(values(o), o.offsets, o.groups, out(o));
    require(cudaGetLastError(), "launching the kernel of warps");
  };
}

// Binds one of CUB's device algorithms, `run(scratch, bytes)`, to scratch of the size that it asks for.
template <class Algorithm>
call with_scratch(Algorithm run) {
  std::size_t bytes = 0;
  require(run(nullptr, bytes), "measuring CUB's scratch");
  return [=, scratch = device_array<char>(std::max<std::size_t>(bytes, 1))]() mutable {
    require(run(scratch.data(), bytes), "running CUB");
  };
}

template <class Op>
call segmented_reduce(operands o) {
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return cub::DeviceSegmentedReduce::Reduce(scratch, bytes, values(o), out(o), static_cast<int>(o.groups), o.offsets,
                                              o.offsets + 1, Op{}, float{Op::identity}, o.stream);
  });
}

// Its sums leave out the empty groups.
call sum_by_key(operands o) {
  const device_array<int64_t> keys(static_cast<std::size_t>(o.groups));
  const device_array<int> key_count(1);
  return with_scratch([=](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::ReduceByKey(scratch, bytes, o.ids, keys.data(), values(o), out(o), key_count.data(),
                                          add{}, static_cast<int>(o.items), o.stream);
  });
}

}  // namespace
}  // namespace strew::bench

STREW_TIMED_CALL(atomic_sum, atomic_sum(o, true))
STREW_TIMED_CALL(atomic_update, atomic_sum(o, false))
STREW_TIMED_CALL(thread_sum, thread_per_output<float, add>(o))
STREW_TIMED_CALL(thread_sum_bfloat16, thread_per_output<__nv_bfloat16, add>(o))
STREW_TIMED_CALL(thread_max, thread_per_output<float, greater_of>(o))
STREW_TIMED_CALL(warp_sum, warp_per_group<add>(o))
STREW_TIMED_CALL(warp_max, warp_per_group<greater_of>(o))
STREW_TIMED_CALL(segmented_sum, segmented_reduce<add>(o))
STREW_TIMED_CALL(segmented_max, segmented_reduce<greater_of>(o))
STREW_TIMED_CALL(sum_by_key, sum_by_key(o))
