// Adds up the columns of a row, for dot and row_sum.
#pragma once

#include "../base/interval.hpp"
#include "../base/tuning.hpp"
#include "../simd/vector_lanes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Sums in T, of rows that have at least as many columns as there are lanes, or none.
template <class T, class Lanes>
struct row_total {
  using values = typename Lanes::template of<T>;
  static constexpr int64_t lanes = Lanes::count;
  static constexpr bool rounds = std::is_same_v<real_t<T>, float>;
  static constexpr int64_t piece = rounds ? tuning::inner_piece_terms * lanes : size_limit;

  /// A row's sum. Floats go in pieces, whose sums are added in double.
  template <class Row>
  STREW_DETAIL_ALWAYS_INLINE static T of(const Row& row, int64_t width) {
    long_sum_t<T> earlier{};
    for (int64_t first = 0;; first += piece) {
      values sums[1];
      add_by_lane({first, least(first + piece, width)}, sums, std::index_sequence<0>{}, row);
      const T sum = across_lanes(sums[0]);
      if (!rounds || STREW_DETAIL_LIKELY(width <= piece)) return sum;
      earlier = add(earlier, cast<long_sum_t<T>>(sum));
      if (first + piece >= width) return cast<T>(earlier);
    }
  }

  /// Sets sums[K] to what each lane makes of some columns of row K.
  template <size_t... K, class... Rows>
  STREW_DETAIL_ALWAYS_INLINE static void add_by_lane(interval columns, values* sums, std::index_sequence<K...> /*rows*/,
                                                     const Rows&... rows) {
    ((sums[K] = cast<values>(T{})), ...);
    int64_t column = columns.first;
    for (; column + lanes <= columns.last; column += lanes)
      ((sums[K] = add(sums[K], cast<values>(rows.template load<Lanes>(column)))), ...);
    if constexpr (lanes > 1) {
      if (column == columns.last) return;
      // The last vector ends with the row, and leaves out the columns that it has again.
      using mask = typename values::mask;
      const int64_t last = columns.last - lanes;
      const auto is_new = cast<mask>(column - last) <= mask::iota();
      ((sums[K] = add(sums[K], choose(is_new, cast<values>(rows.template load<Lanes>(last)), cast<values>(T{})))), ...);
    }
  }

 private:
  STREW_DETAIL_ALWAYS_INLINE static T across_lanes(const values& sums) {
    if constexpr (lanes == 1) {
      return sums;
    } else {
      return sums.total();
    }
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
