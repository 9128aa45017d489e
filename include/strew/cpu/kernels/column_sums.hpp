// Unsorted sums and means of one column of floats, which accumulate in double.
//
// Such a sum takes so few instructions that counting its items, to cut the long groups, would nearly double its time. A
// state in double needs no cuts.
#pragma once

#include "../../core/backend.hpp"
#include "../../reducers/mean.hpp"
#include "kernel_frame.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Reducer>
inline constexpr bool is_float_sum =
    std::is_same_v<Reducer, sum_of<float>> || std::is_same_v<Reducer, scaled_sum_of<float, false>>;

/// The same reducer with its state in double. Items are still rounded to float first.
template <class Reducer>
struct in_double : reducer_traits {
  static constexpr bool needs_count = Reducer::needs_count;
  static constexpr bool keeps_single_item = true;

  STREW_DETAIL_INLINE static double identity() { return 0; }
  template <class Value>
  STREW_DETAIL_INLINE static double lift(const Value& value, int64_t position) {
    return Reducer{}.lift(value, position);
  }
  STREW_DETAIL_INLINE static double combine(double a, double b) { return add(a, b); }
  STREW_DETAIL_INLINE static float finish(double total, int64_t count) {
    return static_cast<float>(needs_count ? scaled_sum_of<double, false>{}.finish(total, count) : total);
  }
};

template <class Reducer>
inline constexpr bool is_in_double = false;
template <class Reducer>
inline constexpr bool is_in_double<in_double<Reducer>> = true;

/// Whether a call gains by it. Few items need no cuts, and few to a group do not repay the larger table, above all
/// where out could be the table.
inline bool adds_in_double(const problem& call) {
  const grouping& grouped = call.grouped;
  const bool has_weight_sets = (call.merged.weight_axes & ~(1U << grouped.axis)) != 0;
  if (call.merged.full_width != 1 || has_weight_sets || grouped.items <= tuning::longest_chain) return false;
  const bool is_cheap =
      !call.asked.accumulates() && grouped.groups <= tuning::double_table_bytes / int64_t{sizeof(double)};
  return grouped.items / (is_cheap ? 1 : tuning::chunk_items_per_group) >= grouped.groups;
}

}  // namespace strew::detail::STREW_DETAIL_CPU
