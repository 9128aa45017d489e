// Writes the results of a range of groups in ascending order, and fills in the empty groups between them.
//
// A large output is staged a window of groups at a time (staging.hpp).
#pragma once

#include "job.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class result_stream {
 public:
  /// `staging` has reduction_job::staging_bytes(), or is null to write directly.
  result_stream(const reduction_job& work, const batch_index& batch, std::byte* staging, interval groups)
      : work_(work),
        kernels_(work.kernels),
        batch_(batch),
        window_(staging == nullptr ? 0 : work.window()),
        window_first_(groups.first),
        next_(groups.first),
        last_(groups.last) {
    arena buffers(staging);
    for (size_t k = 0; window_ > 0 && k < kernels_.dense_outputs; ++k) {
      staging_[k] = buffers.take<std::byte>(window_ * kernels_.outputs[k].row_pitch());
    }
  }

  /// Calls store(destination, part) for parts of a list of groups, which ascend and are counted from `first_group`.
  template <class Store>
  void write(const int64_t* groups, int64_t first_group, int64_t size, const Store& store) {
    for (interval part{0, size}; part.size() > 0; part = {part.last, size}) {
      if (window_ > 0) {
        while (first_group + groups[part.first] >= window_last()) flush_window();
        const int64_t limit = window_last() - first_group;
        part.last =
            first_where(part.first, least(size, part.first + window_), [&](int64_t k) { return groups[k] >= limit; });
      }
      fill_gaps(groups + part.first, first_group, part.size());
      store(target(first_group), part);
    }
  }

  /// Finishes at most a block of a table's slots. Slot k holds counts[k] items, and is the result for group first_group
  /// + groups[k]. Returns those that it has looked at, which are all that have items.
  result_list finish(const state_table& table, const int64_t* counts, const int64_t* groups, int64_t first_group,
                     int64_t size, bool skips_empty_slots) {
    result_list results{consecutive_slots(), groups, counts, size};

    if (skips_empty_slots || !kernels_.finishes_any_group) {
      results = {kept_slots_, kept_groups_, kept_counts_, 0};
      for (int64_t k = 0; k < size; ++k) {
        kept_slots_[results.size] = k;
        kept_groups_[results.size] = groups[k];
        kept_counts_[results.size] = counts[k];
        results.size += counts[k] > 0 ? 1 : 0;
      }
    }
    write(results.groups, first_group, results.size, [&](const destination& to, interval part) {
      const int64_t k = part.first;
      kernels_.finish(to, {results.slots + k, results.groups + k, results.counts + k, part.size()}, table);
    });
    return results;
  }

  /// Folds runs into a table of so many slots, and finishes them from there. Their groups count from `first_group`.
  void fold_and_finish(const run_list& runs, int64_t first_group, const state_table& table, int64_t slots) {
    int64_t counts[tuning::block];
    for (int64_t first = 0; first < runs.size; first += slots) {
      const int64_t count = least(runs.size - first, slots);
      kernels_.fold_runs({batch_}, run_list::into_slots(runs.bounds + first, count, counts, runs.order), table);
      finish(table, counts, runs.groups + first, first_group, count, false);
    }
  }

  /// Passes over a group that is not empty, but whose result is written later and by someone else.
  void leave_out(int64_t group) {
    while (window_ > 0 && group >= window_last()) flush_window();
    fill_up_to(window_ > 0 ? group + 1 : group);
    next_ = group + 1;
  }

  /// Treats the groups that are not written yet as empty, up to one in the current window.
  void fill_up_to(int64_t group) {
    if (group > next_) kernels_.finish_empty(target(next_), 0, group - next_);
    next_ = group;
  }

  void close() {
    if (window_ == 0) return fill_up_to(last_);
    while (window_first_ < last_) flush_window();
    end_streaming();
  }

 private:
  int64_t window_last() const { return least(window_first_ + window_, last_); }
  destination target(int64_t first_group) const {
    return window_ > 0 ? destination{batch_, staging_, first_group - window_first_}
                       : destination{batch_, nullptr, first_group};
  }

  STREW_DETAIL_NOINLINE void fill_gaps(const int64_t* groups, int64_t first_group, int64_t size) {
    const int64_t last = first_group + groups[size - 1] + 1;
    const int64_t empties = kernels_.ignores_empty_groups ? 0 : last - next_ - size;
    // Writing some rows twice is cheaper than a branch for each gap, unless the rows are wide and the gaps few.
    const bool fill_all = kernels_.rules.overwrites() && (work_.out_row_bytes() <= cache_line || empties > size);
    if (empties > 0 && fill_all) fill_up_to(last);
    for (int64_t k = 0; empties > 0 && !fill_all && k < size; ++k) {
      fill_up_to(first_group + groups[k]);
      ++next_;
    }
    next_ = last;
  }

  STREW_DETAIL_NOINLINE void flush_window() {
    const int64_t last = window_last();
    const bool is_blank = next_ == window_first_ && last - next_ == window_;
    if (!(is_blank && was_blank_)) fill_up_to(last);
    was_blank_ = is_blank;
    next_ = last;
    for (size_t k = 0; k < kernels_.dense_outputs; ++k)
      stream_rows(kernels_.outputs[k], batch_, window_first_, last - window_first_, staging_[k]);
    window_first_ = last;
  }

  const reduction_job& work_;
  const reduction_kernels& kernels_;
  const batch_index& batch_;
  int64_t window_;
  int64_t window_first_;
  int64_t next_;  // The first group that is not written yet
  int64_t last_;
  bool was_blank_ = false;  // Whether the last window was all empty groups, and can be streamed again as it is
  std::byte* staging_[max_staged_outputs] = {};
  int64_t kept_slots_[tuning::block];
  int64_t kept_groups_[tuning::block];
  int64_t kept_counts_[tuning::block];
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
