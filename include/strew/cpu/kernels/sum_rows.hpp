// The inner loops that add up the columns of each item. Lanes run across columns, where there are enough.
#pragma once

#include "../base/variants.hpp"
#include "../simd/prefetch.hpp"
#include "speculation.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Writes the sum of each item's row. With `IsColumn` the width is 1, which spares the loops over columns.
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
    if (lanes == 1 && width == 0) {  // Sums over an empty axis. Items along it have no ids to read.
      for (int64_t i = part.first; i < part.last; ++i) out[i].template store<one_lane<>>(0, value{});
      return;
    }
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

/// Like sum_rows, one value at a time, for items that are not looked up. It takes a tile of rows column by column. So a
/// narrow row has no loop of its own, and column-major items are read in the order of memory.
template <class Items, class Out>
class sum_columns {
  using value = compute_t<typename Items::value_type>;
  static constexpr bool rounds = std::is_same_v<real_t<value>, float>;
  static constexpr int64_t piece = rounds ? tuning::inner_piece_terms : size_limit;

  static int64_t tile_for(const Items& items, int64_t width) {
    bool has_rows_in_order = false;
    items.for_each_array([&](const auto& array) { has_rows_in_order = has_rows_in_order || array.has_unit_columns(); });
    if (!has_rows_in_order) return tuning::block;
    return clamp(tuning::row_sum_tile_values / greatest<int64_t>(width, 1), tuning::least_row_sum_tile, tuning::block);
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static void run(const Items* all_items, const Out* all_outs, const batch_index* batch,
                                             int64_t width, interval part) {
    const auto items = (*all_items)[*batch];
    const auto out = (*all_outs)[*batch];
    const int64_t tile = tile_for(*all_items, width);
    value sums[tuning::block];
    long_sum_t<value> earlier[rounds ? tuning::block : 1];
    for (int64_t first = part.first; first < part.last; first += tile) {
      const int64_t size = least(tile, part.last - first);
      for (int64_t k = 0; k < size; ++k) sums[k] = value{};
      for (int64_t column = 0; column < width; ++column) {
        for (int64_t k = 0; k < size; ++k)
          sums[k] = add(sums[k], cast<value>(items[first + k].template load<one_lane<>>(column)));
        const bool is_last = column + 1 == width;
        if (!rounds || column < piece - (is_last ? 0 : 1) || !(is_last || (column + 1) % piece == 0)) continue;
        for (int64_t k = 0; k < size; ++k) {
          earlier[k] = add(column < piece ? long_sum_t<value>{} : earlier[k], cast<long_sum_t<value>>(sums[k]));
          sums[k] = is_last ? cast<value>(earlier[k]) : value{};
        }
      }
      for (int64_t k = 0; k < size; ++k) out[first + k].template store<one_lane<>>(0, sums[k]);
    }
  }
};

template <class Items, class Out>
using sum_rows_function = void (*)(const Items*, const Out*, const batch_index*, int64_t width, interval part);

template <class Items, class Out, class Isa>
class sum_rows_table {
  using value = typename Items::value_type;
  static constexpr int n = greatest<int>(Isa::vector_bytes / sizeof(value), 1);
  using wide = vector_lanes<avx512_isa, 2 * n, int32_t>;
  using full = vector_lanes<Isa, n, int32_t>;

  using scalars = std::conditional_t<Items::is_indirect, sum_rows<Items, Out, one_lane<>>, sum_columns<Items, Out>>;

  static constexpr bool vectors = STREW_DETAIL_SIMD != 0 && moves_in_vectors<Items>;
  // Rows that are looked up are often in cache, so each instruction counts.
  static constexpr bool cached = vectors && Isa::vector_bytes > 16 && Items::is_indirect&& std::is_same_v<value, float>;

  template <bool IsCompiled, class RowIsa, class Lanes, bool IsColumn = false>
  static constexpr sum_rows_function<Items, Out> when =
      entry_if<IsCompiled, entry_isa<RowIsa, Items, !std::is_same_v<Lanes, one_lane<>>>,
               sum_rows<Items, Out, Lanes, IsColumn>, sum_rows_function<Items, Out>>;

 public:
  // clang-format off
  static constexpr variant<sum_rows_function<Items, Out>> rows[] = {
    {"sum 1 column",         width_is(1),                   when<true, baseline_isa, one_lane<>, true>},
    {"sum vectors, AVX-512", width_from(4 * n) & on_avx512, when<cached, avx512_isa, wide>},
    {"sum vectors",          width_from(n),                 when<vectors, Isa, full>},
    {"sum scalars",          any_call,                      entry_if<true, baseline_isa, scalars, sum_rows_function<Items, Out>>},
  };
  // clang-format on
};

template <class Out, class Items>
sum_rows_function<Items, Out> select_sum_rows(const Items& items, int64_t width) {
  const call_shape shape{width, suits_vectors(items, width) ? adjacent_columns : 0U};
  return with_best_isa([&](auto isa) { return select_from<sum_rows_table<Items, Out, decltype(isa)>>(shape); });
}

}  // namespace strew::detail::STREW_DETAIL_CPU
