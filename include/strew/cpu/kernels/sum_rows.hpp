// The inner loop that adds up the columns of each item. Lanes run across columns.
#pragma once

#include "../base/variants.hpp"
#include "../simd/prefetch.hpp"
#include "../simd/vector_lanes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// With `IsColumn`, the width is 1, and loops over it would cost more than the items.
template <class Items, class Out, class Lanes, bool IsColumn = false>
class sum_rows {
  using value = compute_t<typename Items::value_type>;
  using values = typename Lanes::template of<value>;
  static constexpr int64_t lanes = Lanes::count;
  static constexpr bool rounds = std::is_same_v<real_t<value>, float>;
  static constexpr int64_t piece = rounds ? tuning::inner_piece_terms * lanes : size_limit;

  /// A row's sum. Floats go in pieces, whose sums are added in double.
  template <class Row>
  STREW_DETAIL_ALWAYS_INLINE static value total(const Row& row, int64_t width) {
    long_sum_t<value> earlier{};
    for (int64_t first = 0;; first += piece) {
      const value sum = total(row, {first, least(first + piece, width)});
      if (!rounds || STREW_DETAIL_LIKELY(width <= piece)) return sum;
      earlier = add(earlier, cast<long_sum_t<value>>(sum));
      if (first + piece >= width) return cast<value>(earlier);
    }
  }

  template <class Row>
  STREW_DETAIL_ALWAYS_INLINE static value total(const Row& row, interval columns) {
    const int64_t width = columns.last;
    values sum = cast<values>(value{});
    int64_t column = columns.first;
    for (; column + lanes <= width; column += lanes) sum = add(sum, cast<values>(row.template load<Lanes>(column)));
    if constexpr (lanes == 1) {
      return sum;
    } else {
      if (column < width) {  // The last vector ends with the row, and leaves out the columns that it has again.
        using mask = typename values::mask;
        const auto is_new = cast<mask>(column - (width - lanes)) <= mask::iota();
        sum = add(sum, choose(is_new, cast<values>(row.template load<Lanes>(width - lanes)), cast<values>(value{})));
      }
      return sum.total();
    }
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static void run(const Items* all_items, const Out* all_outs, const batch_index* batch,
                                             int64_t given_width, interval part) {
    const int64_t width = IsColumn ? 1 : given_width;
    const auto items = (*all_items)[*batch];
    const auto out = (*all_outs)[*batch];
    // A product has two rows to fetch.
    const int64_t ahead =
        Items::is_indirect ? lookups_ahead<Items>(2 * width) : rows_ahead<Items>(width, 2, tuning::block);
    for (int64_t i = part.first; i < part.last; ++i) {
      prefetch_row(items, i + ahead, width);
      if (STREW_DETAIL_LIKELY(items.has(i))) {
        out[i].template store<one_lane<>>(0, total(items[i], width));
      } else {
        out[i].template store<one_lane<>>(0, value{});
      }
    }
  }
};

template <class Items, class Out>
using sum_rows_function = void (*)(const Items*, const Out*, const batch_index*, int64_t width, interval part);

/// The table of its kernels. `w` is the width if the columns are adjacent, and else 0.
template <class Items, class Out, class Isa>
sum_rows_function<Items, Out> select_sum_rows(int64_t width, int64_t w) {
  using function = sum_rows_function<Items, Out>;
  using value = typename Items::value_type;
  constexpr int n = greatest<int>(Isa::vector_bytes / sizeof(value), 1);
  using wide = vector_lanes<avx512_isa, 2 * n, int32_t>;
  using full = vector_lanes<Isa, n, int32_t>;
  constexpr bool vectors = STREW_DETAIL_SIMD != 0 && moves_in_vectors<Items>;
  // Rows that are looked up are often in cache, so each instruction counts.
  constexpr bool cached = vectors && Isa::vector_bytes > 16 && Items::is_indirect && std::is_same_v<value, float>;
  const int64_t w512 = uses_avx512() ? w : 0;

  // clang-format off
  return first_match<function>({
    {"sum 1 column",          width == 1,     entry_if<true, baseline_isa, sum_rows<Items, Out, one_lane<>, true>, function>},
    {"sum vectors, AVX-512",  w512 >= 4 * n,  entry_if<cached, avx512_isa, sum_rows<Items, Out, wide>, function>},
    {"sum vectors",           w >= n,         entry_if<vectors, Isa, sum_rows<Items, Out, full>, function>},
    {"sum scalars",           true,           entry_if<true, baseline_isa, sum_rows<Items, Out, one_lane<>>, function>},
  });
  // clang-format on
}

template <class Out, class Items>
sum_rows_function<Items, Out> select_sum_rows(const Items& items, int64_t width) {
  const int64_t w = has_unit_columns(items, width) ? width : 0;
  return with_best_isa([=](auto isa) { return select_sum_rows<Items, Out, decltype(isa)>(width, w); });
}

}  // namespace strew::detail::STREW_DETAIL_CPU
