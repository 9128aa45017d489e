// The inner loops that add up the columns of each item. Lanes run across columns, where there are enough.
#pragma once

#include "../base/variants.hpp"
#include "../items/row_total.hpp"
#include "../items/speculation.hpp"
#include "../simd/prefetch.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Writes the sum of each item's row. Unless `MostColumns` is 0, a row has from 1 to that many, and takes no loop.
template <class Items, class Out, class Lanes, int MostColumns = 0>
class sum_rows {
  using value = compute_t<typename Items::value_type>;
  static constexpr int64_t lanes = Lanes::count;

  template <class Row>
  STREW_DETAIL_ALWAYS_INLINE static value total(const Row& row, int64_t width) {
    if constexpr (MostColumns > 0) {
      return short_total(row, width);
    } else {
      value sum;
      row_total<value, Lanes>::write(&sum, {0, width}, row);
      return sum;
    }
  }

  template <class Row>
  STREW_DETAIL_ALWAYS_INLINE static value short_total(const Row& row, int64_t width) {
    value sum{};
    STREW_DETAIL_UNROLL
    for (int64_t column = 0; column < MostColumns; ++column) {
      if (column > 0 && column >= width) break;
      sum = add(sum, cast<value>(row.template load<Lanes>(column)));
    }
    return sum;
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static void run(const Items* all_items, const Out* all_outs, const batch_index* batch,
                                             int64_t width, interval part) {
    const auto items = (*all_items)[*batch];
    const auto out = (*all_outs)[*batch];
    if (lanes == 1 && MostColumns == 0 && width == 0) {  // Sums over an empty axis. Items along it have no ids to read.
      for (int64_t i = part.first; i < part.last; ++i) out[i].template store<one_lane<>>(0, value{});
      return;
    }
    // A product has two rows to fetch.
    [[maybe_unused]] const int64_t ahead =
        Items::is_indirect ? lookups_ahead<Items>(2 * width) : rows_ahead<Items>(width, 2, tuning::block);
    for (int64_t i = part.first; i < part.last; ++i) {
      if constexpr (MostColumns == 0 || Items::is_indirect)
        prefetch_row(items, i + ahead, MostColumns == 1 ? 1 : width);
      if (STREW_DETAIL_LIKELY(items.has(i))) {
        out[i].template store<one_lane<>>(0, total(items[i], width));
      } else {
        out[i].template store<one_lane<>>(0, value{});
      }
    }
  }
};

/// Like sum_rows, one value at a time, for items that are not looked up. Four rows share each loop over columns, which
/// would cost a narrow row as much as its work. A tile of rows is added a panel of columns at a time, so that
/// column-major items are read in a few streams.
template <class Items, class Out>
class sum_panels {
  using value = compute_t<typename Items::value_type>;
  using long_sum = long_sum_t<value>;
  static constexpr int64_t rows_at_once = 4;
  using several = std::make_integer_sequence<int64_t, rows_at_once>;
  using one = std::integer_sequence<int64_t, 0>;

  static bool has_rows_in_order(const Items& items) {
    bool has = false;
    items.for_each_array([&](const auto& array) { has = has || array.has_unit_columns(); });
    return has;
  }

  /// Adds some columns of the rows from `first`, to what `earlier` panels have given.
  template <class Rows, class OutRows, int64_t... K>
  STREW_DETAIL_ALWAYS_INLINE static void add_panel(const Rows& items, const OutRows& out, int64_t first,
                                                   interval columns, bool is_last, long_sum* earlier,
                                                   std::integer_sequence<int64_t, K...> /*rows*/) {
    value sums[sizeof...(K)] = {};
    for (int64_t column = columns.first; column < columns.last; ++column)
      ((sums[K] = add(sums[K], cast<value>(items[first + K].template load<one_lane<>>(column)))), ...);
    if (columns.first > 0 || !is_last) {
      ((earlier[K] = add(columns.first > 0 ? earlier[K] : long_sum{}, cast<long_sum>(sums[K]))), ...);
      if (!is_last) return;
      ((sums[K] = cast<value>(earlier[K])), ...);
    }
    (out[first + K].template store<one_lane<>>(0, sums[K]), ...);
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static void run(const Items* all_items, const Out* all_outs, const batch_index* batch,
                                             int64_t width, interval part) {
    const auto items = (*all_items)[*batch];
    const auto out = (*all_outs)[*batch];
    const int64_t panel = has_rows_in_order(*all_items) ? tuning::inner_piece_terms : tuning::column_panel;
    long_sum earlier[tuning::block];
    for (int64_t first = part.first; first < part.last; first += tuning::block) {
      const int64_t size = least(tuning::block, part.last - first);
      for (int64_t column = 0; column == 0 || column < width; column += panel) {
        const interval columns{column, least(column + panel, width)};
        const bool is_last = columns.last == width;
        int64_t k = 0;
        for (; k + rows_at_once <= size; k += rows_at_once)
          add_panel(items, out, first + k, columns, is_last, earlier + k, several{});
        for (; k < size; ++k) add_panel(items, out, first + k, columns, is_last, earlier + k, one{});
      }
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

  using scalars = std::conditional_t<Items::is_indirect, sum_rows<Items, Out, one_lane<>>, sum_panels<Items, Out>>;

  static constexpr bool vectors = STREW_DETAIL_SIMD != 0 && moves_in_vectors<Items>;
  // Adding up the lanes costs more than a few scalars, unless the row must be looked up.
  static constexpr int least_width = Items::is_indirect ? n : greatest(n, 8);
  // Rows that are looked up are often in cache, so each instruction counts.
  static constexpr bool cached = vectors && Isa::vector_bytes > 16 && Items::is_indirect&& std::is_same_v<value, float>;

  template <bool IsCompiled, class RowIsa, class Lanes, int MostColumns = 0>
  static constexpr sum_rows_function<Items, Out> when =
      entry_if<IsCompiled, entry_isa<RowIsa, Items, !std::is_same_v<Lanes, one_lane<>>>,
               sum_rows<Items, Out, Lanes, MostColumns>, sum_rows_function<Items, Out>>;

 public:
  // clang-format off
  static constexpr variant<sum_rows_function<Items, Out>> rows[] = {
    {"sum 1 column",         width_is(1),                   when<true, baseline_isa, one_lane<>, 1>},
    {"sum 2 to 4 columns",   condition{2, 4},               when<!Items::is_indirect, baseline_isa, one_lane<>, 4>},
    {"sum vectors, AVX-512", width_from(4 * n) & on_avx512, when<cached, avx512_isa, wide>},
    {"sum vectors",          width_from(least_width),       when<vectors, Isa, full>},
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
