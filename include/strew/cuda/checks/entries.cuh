// Ids, offsets and lengths as kernels read and check them.
#pragma once

#include "../../core/fault.hpp"
#include "integers.cuh"

namespace strew::detail::gpu {

/// A call's ids, offsets, starts or lengths, with the rules that they must obey.
struct entries {
  group_kind kind;
  int64_t items;
  int64_t groups;
  int64_t size;  // Of by_size
  bool skip_out_of_range;
  bool is_padded;
  bool pads_by_bits;  // See padding_id
  int64_t padding;
  int64_t padding_bits;
  int64_t length;       // Of a line
  int64_t inner_lines;  // How many lines have an entry between two neighbours of one line, in row-major order
  integer_lines values;
  int64_t* totals = nullptr;  // For lengths: the groups + 1 offsets of each line

  bool must_cover_items = false;  // In a conversion to ids, where each item needs a group
  int64_t largest_result = 0;     // In a conversion, the most that out's type holds

  entries() = default;
  entries(const grouping& grouped, const integer_lines& given)
      : kind(grouped.kind),
        items(grouped.items),
        groups(grouped.groups),
        size(grouped.size),
        skip_out_of_range(grouped.skip_out_of_range),
        is_padded(grouped.padding.is_set),
        pads_by_bits(grouped.padding.needs_bits && !given.is_signed),
        padding(grouped.padding.value),
        padding_bits(grouped.padding.bits),
        length(grouped.ids.extent[grouped.axis]),
        inner_lines(1),
        values(given) {
    values.lines.batches = grouped.lines();
    for (int k = grouped.axis + 1; k < grouped.ids.rank; ++k)
      inner_lines *= grouped.varies_along(k) ? grouped.ids.extent[k] : 1;
  }

  STREW_HOST_DEVICE int64_t lines() const { return values.lines.batches; }

  STREW_DETAIL_DEVICE bool is_padding(entry_index at, int64_t id) const {
    return is_padded && id == padding && (!pads_by_bits || values[at.line].bits(at.k) == padding_bits);
  }
  STREW_DETAIL_DEVICE bool names_group(int64_t id) const {
    return in_range(id, groups) && !(is_padded && id == padding);
  }

  /// Numbers the entries in the order of their positions.
  STREW_DETAIL_DEVICE int64_t place_of(entry_index at) const {
    return (at.line / inner_lines * length + at.k) * inner_lines + at.line % inner_lines;
  }
  STREW_DETAIL_DEVICE entry_index entry_at(int64_t place) const {
    return {place / inner_lines / length * inner_lines + place % inner_lines, place / inner_lines % length};
  }

  /// A quick test that nearly all good entries pass, which spares them find_fault.
  STREW_DETAIL_DEVICE bool is_plainly_good(int64_t previous, int64_t value) const {
    return both(both(previous <= value, !must_cover_items), in_range(value, is_per_item(kind) ? groups : items + 1));
  }

  /// What is wrong with an entry that is neither a length nor padding, if anything. `previous` is the value itself at
  /// the start of a line.
  STREW_DETAIL_DEVICE fault find_fault(entry_index at, int64_t previous, int64_t value) const {
    const fault found = check_entry(kind, skip_out_of_range, items, groups, previous, value);
    if (found.kind != fault_kind::none || !must_cover_items) return found;
    if (at.k == 0 && value != 0) return {fault_kind::items_left_out, 0, value, 0};
    if (at.k == groups && value != items) return {fault_kind::items_left_out, 0, value, items};
    return {};
  }

  /// What is wrong with a length, if anything. `total` includes it.
  STREW_DETAIL_DEVICE fault find_length_fault(int64_t k, int64_t total, int64_t value) const {
    if (value < 0 || total > items || total == size_limit) return {fault_kind::bad_length, 0, value, items};
    if (k == groups - 1 && total < items && items != unknown_items) return {fault_kind::short_lengths, 0, total, items};
    return {};
  }
};

/// The threads that for_own_entries needs.
STREW_HOST_DEVICE inline int64_t threads_for(const entries& source) {
  return source.lines() * divide_up(source.length, staged_loads);
}

/// Calls f(entry_index, value) for each entry of one of those threads, which it loads at once.
template <class F>
STREW_DETAIL_DEVICE void for_entries_of(int64_t thread, const entries& source, const F& f) {
  const int64_t stride = divide_up(source.length, staged_loads);
  const entry_index first = split_index(thread, source.lines(), stride);
  int64_t values[staged_loads];
  source.values[first.line].load(first.k, stride, source.length, values);
#pragma unroll
  for (int s = 0; s < staged_loads; ++s) {
    if (first.k + s * stride < source.length) f(entry_index{first.line, first.k + s * stride}, values[s]);
  }
}

template <class F>
STREW_DETAIL_DEVICE void for_own_entries(const entries& source, const F& f) {
  if (thread_index() < threads_for(source)) gpu::for_entries_of(thread_index(), source, f);
}

}  // namespace strew::detail::gpu
