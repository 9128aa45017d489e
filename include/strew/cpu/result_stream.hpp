// Writes the results of a range of groups in ascending order, and fills in the empty groups between them.
//
// A large output is put together a window at a time in the first-level cache, and leaves by stores that bypass the
// caches.
#pragma once

#include <cstring>

#include "id_table.hpp"
#include "kernel_set.hpp"
#include "scratch.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

#if STREW_DETAIL_SIMD && defined(__SSE2__)
inline constexpr bool has_streaming_stores = true;

inline void stream_out(std::byte* to, const std::byte* from, size_t bytes) {
  using chunk = long long __attribute__((vector_size(16)));
  const size_t head = least(bytes, (0 - reinterpret_cast<std::uintptr_t>(to)) % sizeof(chunk));
  const size_t tail = bytes - (bytes - head) % sizeof(chunk);
  if (head > 0) std::memcpy(to, from, head);
  for (size_t at = head; at < tail; at += sizeof(chunk)) {
    chunk value;
    std::memcpy(&value, from + at, sizeof(chunk));
#if defined(__clang__)
    __builtin_nontemporal_store(value, reinterpret_cast<chunk*>(to + at));
#else
    __builtin_ia32_movntdq(reinterpret_cast<chunk*>(to + at), value);
#endif
  }
  if (tail < bytes) std::memcpy(to + tail, from + tail, bytes - tail);
}

inline void end_streaming() { __builtin_ia32_sfence(); }
#else
inline constexpr bool has_streaming_stores = false;
inline void stream_out(std::byte* to, const std::byte* from, size_t bytes) { std::memcpy(to, from, bytes); }
inline void end_streaming() {}
#endif

/// One reduction, as the passes see it.
struct job {
  const layout& merged;
  const id_table& ids;
  const kernel_set& kernels;

  int64_t items() const { return ids.how.items; }
  int64_t groups() const { return ids.how.groups; }
  int64_t out_row_bytes() const { return capped_product(merged.width, kernels.out_bytes); }

  /// The cost of one batch, in bytes of streaming.
  int64_t batch_bytes() const {
    const int64_t item = capped_sum(capped_product(merged.width, kernels.item_bytes), tuning::item_overhead_bytes);
    return capped_sum(capped_product(items(), item), capped_product(groups(), out_row_bytes()));
  }

  /// How many groups are staged at once; 0 if results go straight to the outputs.
  int64_t window() const {
    const bool streams = has_streaming_stores && kernels.dense_outputs > 0 && kernels.rules.overwrites() &&
                         capped_product(groups(), out_row_bytes()) >= tuning::streaming_bytes;
    return streams ? greatest<int64_t>(tuning::staging_bytes / out_row_bytes(), 1) : 0;
  }

  int64_t staging_bytes() const {
    return window() == 0 ? 0 : whole_lines(window() * out_row_bytes()) + cache_line * int64_t{max_staged_outputs};
  }
};

class result_stream {
 public:
  /// `staging` has job::staging_bytes(), or is null to write directly.
  result_stream(const job& work, const batch_index& batch, std::byte* staging, interval groups)
      : work_(work),
        kernels_(work.kernels),
        batch_(batch),
        window_(staging == nullptr ? 0 : work.window()),
        window_first_(groups.first),
        next_(groups.first),
        last_(groups.last) {
    arena buffers(staging);
    for (size_t k = 0; window_ > 0 && k < kernels_.dense_outputs; ++k) {
      staging_[k] = buffers.take<std::byte>(window_ * row_bytes(k));
    }
  }

  /// The groups ascend.
  void write(result_list results, const state_table& table) {
    while (results.size > 0) {
      result_list now = results;
      if (window_ > 0) {
        while (results.first_group + results.groups[0] >= window_last()) flush_window();
        const int64_t limit = window_last() - results.first_group;
        now.size = first_where(0, least(results.size, window_), [&](int64_t k) { return results.groups[k] >= limit; });
      }
      fill_gaps(now);
      now.first_group -= origin();
      kernels_.finish(kernels_.call, target(), now, table);
      results.slots += now.size;
      results.groups += now.size;
      results.counts += now.size;
      results.size -= now.size;
    }
  }

  /// Passes over a group that is not empty, but whose result is written later and by someone else.
  void leave_out(int64_t group) {
    while (window_ > 0 && group >= window_last()) flush_window();
    fill_up_to(window_ > 0 ? group + 1 : group);
    next_ = group + 1;
  }

  void close() {
    if (window_ == 0) return fill_up_to(last_);
    while (window_first_ < last_) flush_window();
    end_streaming();
  }

 private:
  int64_t row_bytes(size_t output) const { return work_.merged.width * kernels_.outputs[output].element_bytes; }
  int64_t window_last() const { return least(window_first_ + window_, last_); }
  int64_t origin() const { return window_ > 0 ? window_first_ : 0; }
  destination target() const { return {batch_, window_ > 0 ? staging_ : nullptr}; }

  void fill_up_to(int64_t group) {
    if (group > next_) kernels_.finish_empty(kernels_.call, target(), next_ - origin(), group - origin());
    next_ = group;
  }

  void fill_gaps(const result_list& results) {
    const int64_t last = results.first_group + results.groups[results.size - 1] + 1;
    const int64_t empties = last - next_ - results.size;
    // Writing some rows twice is cheaper than a branch for each gap, unless the rows are wide and the gaps few.
    const bool fill_all =
        kernels_.rules.overwrites() && (work_.out_row_bytes() <= cache_line || empties > results.size);
    if (empties > 0 && fill_all) fill_up_to(last);
    for (int64_t k = 0; empties > 0 && !fill_all && k < results.size; ++k) {
      fill_up_to(results.first_group + results.groups[k]);
      ++next_;
    }
    next_ = last;
  }

  void flush_window() {
    const int64_t last = window_last();
    fill_up_to(last);
    for (size_t k = 0; k < kernels_.dense_outputs; ++k) {
      const dense_output& out = kernels_.outputs[k];
      stream_out(out.first + out.strides->offset(batch_) * out.element_bytes + window_first_ * row_bytes(k),
                 staging_[k], static_cast<size_t>((last - window_first_) * row_bytes(k)));
    }
    window_first_ = last;
  }

  const job& work_;
  const kernel_set& kernels_;
  const batch_index& batch_;
  int64_t window_;
  int64_t window_first_;
  int64_t next_;  // The first group that is not written yet
  int64_t last_;
  std::byte* staging_[max_staged_outputs] = {};
};

/// 0, 1, 2, ...: the slots of a table that is used in order.
inline const int64_t* consecutive_slots() {
  struct numbers {
    int64_t values[tuning::block] = {};
    constexpr numbers() {
      for (int64_t k = 0; k < tuning::block; ++k) values[k] = k;
    }
  };
  static constexpr numbers table;
  return table.values;
}

}  // namespace strew::detail::STREW_DETAIL_CPU
