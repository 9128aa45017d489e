// How the blocks of an opening kernel (opening.cuh) report bad input.
//
// No memory has been cleared before a call's first kernel, so its blocks cannot meet in one error_record. Each writes a
// verdict of its own instead. The next kernel reads them all, and its first block settles them: it moves the first
// fault to the record, where later kernels and the host look for it.
#pragma once

#include "id_checker.cuh"

namespace strew::detail::gpu {

/// The bits of a verdict, which is 0 for a block that found nothing.
inline constexpr uint8_t found_fault = 1;
inline constexpr uint8_t found_fatal = 2;

/// The first fault that a block found.
struct block_fault {
  atomic_word precedence;  // The least is the call's error.
  error_info info;
};

/// Moves the first of the blocks' faults to the record, and posts it to `slot`. For all threads of one block.
inline __device__ __noinline__ void settle_verdicts(const uint8_t* verdicts, const block_fault* faults, int count,
                                                    error_record* record, error_slot* slot) {
#pragma unroll 1
  for (int block = static_cast<int>(threadIdx.x); block < count; block += block_size) {
    if (verdicts[block] != 0) atomicMin(&record->first_fault, faults[block].precedence);
    if ((verdicts[block] & found_fatal) != 0) atomicMin(&record->first_fatal, atomic_word{0});
  }
  __syncthreads();
#pragma unroll 1
  for (int block = static_cast<int>(threadIdx.x); block < count; block += block_size) {
    if (verdicts[block] != 0 && faults[block].precedence == record->first_fault)
      record->describe(faults[block].info, slot);
  }
}

/// Takes the place of an abort_flag in the kernel that follows an opening one.
struct block_verdicts {
  uint8_t* verdicts = nullptr;
  block_fault* faults = nullptr;
  int count = 0;
  uint8_t stopping = found_fault;  // The bit that ends the call
  error_record* record = nullptr;
  error_slot* slot = nullptr;
  abort_flag earlier;

  /// Settles the verdicts, of which there are at most block_size, and returns whether the kernel must return at once.
  /// All threads of the grid must call it, and all get the same answer.
  STREW_DETAIL_DEVICE bool stops_block() const {
    int own = static_cast<int>(threadIdx.x) < count ? verdicts[threadIdx.x] : 0;
    if (threadIdx.x == block_size - 1 && earlier.is_set_meanwhile()) own = stopping;
    if (__syncthreads_or(own) == 0) return false;
    if (blockIdx.x == 0) settle_verdicts(verdicts, faults, count, record, slot);
    return __syncthreads_or(own & stopping) != 0;
  }
};

}  // namespace strew::detail::gpu
