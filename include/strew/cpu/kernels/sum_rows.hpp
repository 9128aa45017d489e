// Adds up the columns of each item. Work is cut by items, and lanes run across columns.
#pragma once

#include "../../core/backend.hpp"
#include "../runtime/team.hpp"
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

  /// A row of floats goes in pieces, whose sums are added in double.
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
auto choose_sum_rows([[maybe_unused]] const Items& items, int64_t width) {
  using kernel = void (*)(const Items*, const Out*, const batch_index*, int64_t, interval);
  if (width == 1) return kernel{&baseline_isa::run<sum_rows<Items, Out, one_lane<>, true>, void>};
  kernel chosen = &baseline_isa::run<sum_rows<Items, Out, one_lane<>>, void>;
#if STREW_DETAIL_SIMD
  if constexpr (moves_in_vectors<Items>) {
    with_best_isa([&](auto isa) {
      using isa_type = decltype(isa);
      constexpr int lanes = isa_type::vector_bytes / sizeof(typename Items::value_type);
      if (width < lanes || !has_unit_columns(items, width)) return;
      chosen = &isa_type::template run<sum_rows<Items, Out, vector_lanes<isa_type, lanes, int32_t>>, void>;
#if STREW_DETAIL_AVX2
      // Rows that are looked up are often in cache.
      if constexpr (isa_type::vector_bytes > 16 && Items::is_indirect &&
                    std::is_same_v<typename Items::value_type, float>) {
        if (width >= 4 * lanes && avx512_isa::is_available())
          chosen = &avx512_isa::run<sum_rows<Items, Out, vector_lanes<avx512_isa, 2 * lanes, int32_t>>, void>;
      }
#endif
    });
  }
#endif
  return chosen;
}

/// The batches of a few items are done together, since heads share their rows' pages and ids.
inline void run_sum_rows(const team& threads, const problem& call, int64_t column_bytes,
                         function_ref<void(const batch_index&, interval)> kernel) {
  const layout& merged = call.merged;
  const int64_t row_bytes = capped_sum(capped_product(merged.width, 2 * column_bytes), tuning::item_overhead_bytes);
  const int64_t tile = merged.batches == 1
                           ? size_limit
                           : greatest<int64_t>(tuning::plane_tile_bytes / greatest(row_bytes, cache_line), 1);
  const int64_t tiles = divide_up(call.grouped.items, tile);
  threads.for_bytes(capped_product(merged.batches * call.grouped.items, row_bytes))
      .for_line_parts(tiles == 1 ? merged.batches : 1, call.grouped.items, [&](int64_t line, interval part) {
        if (tiles == 1) return kernel(merged.locate(line), part);
        for (int64_t first = part.first; first < part.last; first += tile) {
          for (int64_t b = 0; b < merged.batches; ++b)
            kernel(merged.locate(b), {first, least(first + tile, part.last)});
        }
      });
}

}  // namespace strew::detail::STREW_DETAIL_CPU
