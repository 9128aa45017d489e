// The chores of an opening kernel, which spare a call its memsets and its launches for checks.
//
// An opening kernel needs no cleared memory. Beside any work of its own, it checks the arrays that wait for that, in
// its first blocks, and clears what later kernels need cleared. Each block that checks leaves a verdict (verdicts.cuh).
#pragma once

#include "table_ids.cuh"
#include "verdicts.cuh"

namespace strew::detail::gpu {

/// Scratch to be cleared. It is aligned as an arena does that, and its size is a multiple of 4.
struct zero_range {
  void* first = nullptr;
  int64_t bytes = 0;
};

/// Entries, with all that it takes to describe a bad one.
struct named_entries {
  entries source;
  short_name name;
  layout lines;
  addressing positions{};  // The row-major strides of the entries
  int64_t batch = 0;       // See grouping

  named_entries() = default;
  named_entries(const grouping& grouped, const entries& given)
      : source(given), name(grouped.name), lines(layout_of_lines(grouped)), batch(grouped.batch) {
    geometry dense = grouped.ids;
    dense.make_row_major();
    positions = lines.address(dense);
  }

  STREW_DETAIL_DEVICE error_info describe(const error_record& found) const {
    fault what;
    if (found.first_fault != error_record::nothing) {
      const auto [line, k] = source.entry_at(static_cast<int64_t>(found.first_fault));
      const integer_line values = source.values[line];
      if (source.kind != group_kind::lengths) {
        what = source.find_fault({line, k}, values[k > 0 ? k - 1 : 0], values[k]);
      } else {
        what = source.find_length_fault(k, source.totals[line * (source.groups + 1) + k + 1], values[k]);
      }
      if (what.kind != fault_kind::short_lengths) what.value = values.bits(k);
      what.position = positions.offset(lines.locate(line)) + k * positions.row;
      what.feature = feature_of_entry(source.kind, k, source.groups, batch);
    }
    const output_range out{0, static_cast<uint64_t>(source.largest_result)};
    return {what, name, !source.values.is_signed, {~found.overflow}, out};
  }
};

/// A kernel takes this as a __grid_constant__, since it picks among the arrays at run time.
struct opening_chores {
  static constexpr int most_queued = 2;  // The ids of a table, and an unsorted index
  static constexpr int own = most_queued;
  static constexpr int of_tables = own + 1;  // Those come last, since bad bags can make good ids look bad.

  named_entries arrays[most_queued + 1];  // In the order of their precedence. The last is the kernel's own to check.
  unsigned ends[most_queued] = {};        // The blocks before ends[k] check the arrays up to k.
  table_ids lookups;                      // Of a call with many tables
  short_name lookups_name;
  unsigned lookup_blocks = 0;
  bool checks_own = false;
  zero_range zeros;
  error_record* new_record = nullptr;  // The call's, if it is yet to be reset
  block_verdicts found;

  /// The blocks that come before the kernel's own.
  STREW_HOST_DEVICE unsigned checking_blocks() const { return ends[most_queued - 1] + lookup_blocks; }

  /// Does the chores of this block, or calls work(block, checker) if it is among the kernel's own.
  template <class Work>
  STREW_DETAIL_DEVICE void run(const Work& work) const {
    __shared__ atomic_word words[sizeof(error_record) / sizeof(atomic_word)];
    auto& record = *reinterpret_cast<error_record*>(words);
    const bool keeps_record = threadIdx.x == block_size - 1;
    if (keeps_record) record.reset();
    clear();
    __syncthreads();

    int k = own;
    if (blockIdx.x >= checking_blocks()) {
      work(blockIdx.x - checking_blocks(), id_checker{&record, false, !checks_own});
    } else if (blockIdx.x >= ends[most_queued - 1]) {
      k = of_tables;
      check_lookups(blockIdx.x - ends[most_queued - 1], record);
    } else {
      k = blockIdx.x >= ends[0] ? 1 : 0;
      const unsigned first = k == 0 ? 0 : ends[0];
      check(arrays[k].source, blockIdx.x - first, ends[k] - first, {&record});
    }
    __syncthreads();
    if (keeps_record && blockIdx.x < static_cast<unsigned>(found.count)) give_verdict(k, record);
  }

 private:
  STREW_DETAIL_DEVICE void clear() const {
    auto* const first = static_cast<char*>(zeros.first);
    int64_t at = thread_index() * vector_bytes;
#pragma unroll 1
    for (; at + vector_bytes <= zeros.bytes; at += int64_t{gridDim.x} * (block_size * vector_bytes))
      *reinterpret_cast<uint4*>(first + at) = {};
#pragma unroll 1
    for (; at < zeros.bytes; at += sizeof(uint32_t)) *reinterpret_cast<uint32_t*>(first + at) = 0;
  }

  STREW_DETAIL_DEVICE static void check(const entries& source, unsigned block, unsigned blocks,
                                        const id_checker& checker) {
    const int64_t threads = threads_for(source);
#pragma unroll 1
    for (int64_t t = int64_t{block} * block_size + threadIdx.x; t < threads; t += int64_t{blocks} * block_size) {
      gpu::for_entries_of(t, source, [&](entry_index at, int64_t value) {
        const bool follows = source.kind != group_kind::index && at.k > 0;
        checker.check(source, at, follows ? source.values[at.line][at.k - 1] : value, value);
      });
    }
  }

  STREW_DETAIL_DEVICE void check_lookups(unsigned block, error_record& record) const {
    const int64_t threads = int64_t{lookup_blocks} * block_size;
#pragma unroll 1
    for (int64_t item = int64_t{block} * block_size + threadIdx.x; item < lookups.bags.items; item += threads) {
      if (lookups.find_fault(item).kind != fault_kind::none) lower(&record.first_fault, item);
    }
  }

  STREW_DETAIL_DEVICE error_info describe(int k, const error_record& record) const {
    if (k != of_tables) return arrays[k].describe(record);
    return {lookups.find_fault(static_cast<int64_t>(record.first_fault)), lookups_name, !lookups.ids.is_signed};
  }

  STREW_DETAIL_DEVICE void give_verdict(int k, const error_record& record) const {
    constexpr int place_bits = 62;
    if (blockIdx.x == 0 && new_record != nullptr) new_record->reset();
    uint8_t verdict = 0;
    if (record.first_fault != error_record::nothing) {
      verdict = record.first_fatal == error_record::nothing ? found_fault : found_fault | found_fatal;
      found.faults[blockIdx.x] = {static_cast<atomic_word>(k) << place_bits | record.first_fault, describe(k, record)};
    }
    found.verdicts[blockIdx.x] = verdict;
  }
};

}  // namespace strew::detail::gpu
