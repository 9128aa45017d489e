// Adds up the columns of rows, for dot and row_sum.
#pragma once

#include "../base/interval.hpp"
#include "../base/tuning.hpp"
#include "../simd/vector_lanes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// The columns of a row from `first` on.
template <class Row>
struct row_from {
  const Row& row;
  int64_t first;

  template <class Lanes>
  STREW_DETAIL_ALWAYS_INLINE auto load(int64_t column) const {
    return row.template load<Lanes>(first + column);
  }
};

template <class Row>
row_from(const Row&, int64_t) -> row_from<Row>;

/// Sums in T, of rows that have at least as many columns as there are lanes, or none.
template <class T, class Lanes>
class row_total {
  using values = typename Lanes::template of<T>;
  static constexpr int64_t lanes = Lanes::count;
  static constexpr bool rounds = std::is_same_v<real_t<T>, float>;
  static constexpr int64_t piece = tuning::inner_piece_terms * lanes;

 public:
  /// Writes the sum of some columns of each row. Several rows share a loop, and four the shuffles that add up their
  /// lanes, which does not change the order of additions. Floats go in pieces, whose sums are added in double.
  template <class... Rows>
  STREW_DETAIL_ALWAYS_INLINE static void write(T* totals, interval columns, const Rows&... rows) {
    constexpr size_t count = sizeof...(Rows);
    long_sum_t<T> earlier[count] = {};
    for (int64_t first = columns.first;; first += piece) {
      const int64_t last = rounds ? least(first + piece, columns.last) : columns.last;
      write_piece(totals, {first, last}, rows...);
      if (!rounds || STREW_DETAIL_LIKELY(columns.size() <= piece)) return;
      for (size_t k = 0; k < count; ++k) {
        earlier[k] = add(earlier[k], cast<long_sum_t<T>>(totals[k]));
        totals[k] = cast<T>(earlier[k]);
      }
      if (last == columns.last) return;
    }
  }

  /// The same, for at most tuning::inner_piece_terms columns a lane.
  template <class... Rows>
  STREW_DETAIL_ALWAYS_INLINE static void write_piece(T* totals, interval columns, const Rows&... rows) {
    add_piece(totals, columns, std::index_sequence_for<Rows...>{}, rows...);
  }

 private:
  template <size_t... K, class... Rows>
  STREW_DETAIL_ALWAYS_INLINE static void add_piece(T* totals, interval columns, std::index_sequence<K...> /*rows*/,
                                                   const Rows&... rows) {
    values sums[] = {(static_cast<void>(K), cast<values>(T{}))...};
    int64_t column = columns.first;
    for (; column + lanes <= columns.last; column += lanes)
      ((sums[K] = add(sums[K], cast<values>(rows.template load<Lanes>(column)))), ...);
    if constexpr (lanes == 1) {
      ((totals[K] = sums[K]), ...);
    } else {
      if (column < columns.last) {  // The last vector ends with the row, and leaves out the columns that it has again.
        using mask = typename values::mask;
        const int64_t last = columns.last - lanes;
        const auto is_new = cast<mask>(column - last) <= mask::iota();
        const values zero = cast<values>(T{});
        ((sums[K] = add(sums[K], choose(is_new, cast<values>(rows.template load<Lanes>(last)), zero))), ...);
      }
      if constexpr (sizeof...(K) == 4 && lanes >= 4) {
        fold_to_four(add_pairs<2>(add_pairs<1>(sums[0], sums[1]), add_pairs<1>(sums[2], sums[3]))).store(totals);
      } else {
        ((totals[K] = sums[K].total()), ...);
      }
    }
  }

  template <size_t Distance>
  STREW_DETAIL_ALWAYS_INLINE static values add_pairs(const values& a, const values& b) {
    return add(a.template paired<Distance, false>(b), a.template paired<Distance, true>(b));
  }

  /// Every fourth lane from k holds a part of sum k.
  template <class Parts>
  STREW_DETAIL_ALWAYS_INLINE static auto fold_to_four(const Parts& parts) {
    constexpr int half = sizeof(Parts) / sizeof(T) / 2;
    if constexpr (half == 2) {
      return parts;
    } else if constexpr (half == 4) {
      return add(parts.template slice<0, half>(), parts.template slice<half, half>());
    } else {
      return add(fold_to_four(parts.template slice<0, half>()), fold_to_four(parts.template slice<half, half>()));
    }
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
