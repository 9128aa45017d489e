// Reads the scores of a tile.
//
// A row_sum would call its kernel for each item. So the sums of the whole tile are found first, four items at a time,
// and the rest of the expression then reads them from a buffer.
#pragma once

#include "../items/row_adder.hpp"
#include "../schedule/attention_side.hpp"
#include "attention_tile.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// The items and heads whose scores are wanted. No item is dropped, and the last is repeated up to a multiple of four.
struct score_request {
  const item_window& window;
  const int64_t* positions;
  int64_t first_column;
  int64_t heads;
};

/// Fetches an item's row of each array, unless the item before had the same, as in a table that is expanded or shared.
struct new_row_prefetcher {
  static constexpr size_t most_arrays = 4;

  column_prefetcher<> columns;
  uint64_t* fetched;  // For each array, the last row
  size_t& array;

  template <class Address>
  STREW_DETAIL_ALWAYS_INLINE void operator()(Address row) const {
    if (std::exchange(fetched[array++ % most_arrays], row.start) != row.start) columns(row);
  }

  STREW_DETAIL_ALWAYS_INLINE new_row_prefetcher for_sums(int64_t terms, bool varies) const {
    return {columns.for_sums(terms, varies), fetched, array};
  }
};

/// Some spans of each item's row: span k has `terms` columns, from `first` + k `spacing` on.
struct row_spans {
  int64_t terms;
  int64_t first;
  int64_t spacing;
  int64_t count;
};

/// Writes the sums of those spans, for each item of a request. Rows of `sums` have a place for each of its heads.
template <class Rows, class T, class Lanes>
struct add_tile_spans {
  using function = void (*)(const Rows*, const row_spans*, const score_request*, T*);

  STREW_DETAIL_ALWAYS_INLINE static void run(const Rows* all, const row_spans* given, const score_request* wanted,
                                             T* sums) {
    const Rows rows = *all;
    const row_spans spans = *given;
    const item_window window = wanted->window;
    const int64_t* const positions = wanted->positions;
    const int64_t pitch = wanted->heads;
    const column_prefetcher<> later{spans.first, (spans.count - 1) * spans.spacing + spans.terms, true};
    uint64_t fetched[new_row_prefetcher::most_arrays] = {};
    for (int64_t i = 0; i < window.size; i += 4, sums += 4 * pitch) {
      for (int64_t k = 0; window.ahead > 0 && k < 4; ++k) {
        size_t array = 0;
        window.prefetch_after(rows, i + k, new_row_prefetcher{later, fetched, array});
      }
      const auto a = rows[positions[i]];
      const auto b = rows[positions[i + 1]];
      const auto c = rows[positions[i + 2]];
      const auto d = rows[positions[i + 3]];
      for (int64_t span = 0, first = spans.first; span < spans.count; ++span, first += spans.spacing) {
        T four[4];
        row_total<T, Lanes>::write(four, {first, first + spans.terms}, a, b, c, d);
        STREW_DETAIL_UNROLL
        for (int64_t k = 0; k < 4; ++k) sums[k * pitch + span] = four[k];
      }
    }
  }
};

/// The leaf that reads such sums. Its index is a lookup, whose `item` is the place in the tile.
template <class T>
struct tile_sums : array_traits<const T*> {
  const T* sums;
  int64_t first_column;
  int64_t heads;

  STREW_DETAIL_INLINE const T* look_up(lookup at, known_present /*is_present*/) const { return sums + at.item * heads; }

  template <class Lanes>
  STREW_DETAIL_INLINE auto load(const T* row, int64_t column) const {
    return Lanes::load(row, column - first_column, 1);
  }

  template <class Lanes, class Raw>
  STREW_DETAIL_INLINE static const Raw& values(const T* /*row*/, const Raw& raw) {
    return raw;
  }

  STREW_DETAIL_INLINE node_row<tile_sums, const T*> operator[](lookup at) const { return {*this, look_up(at, {})}; }

  template <class F>
  STREW_DETAIL_INLINE static void locate(int64_t /*item*/, const F& /*f*/) {}
};

/// The number of sums in T that only functions stand above. Those are read for the tile's own items.
template <class Rows, class T>
inline constexpr int sums_on_top = 0;
template <class Slices, class T>
inline constexpr int sums_on_top<row_sum_rows<Slices, row_adder>, T> =
    std::is_same_v<row_sum_t<typename Slices::value_type>, T> ? 1 : 0;
template <class Function, class Indices, class... Inputs, class T>
inline constexpr int sums_on_top<transformed_rows<Function, Indices, Inputs...>, T> = (sums_on_top<Inputs, T> + ...);

/// Computes those sums into buffers, and puts tile_sums in their place.
template <class T>
struct tile_summer {
  static constexpr int64_t buffer_size = attention_tile<T>::most_items * attention_tile<T>::most_heads;

  const score_request& wanted;
  T*& next_buffer;

  template <class Rows>
  auto operator()(const Rows& rows) const {
    if constexpr (sums_on_top<Rows, T> == 0) {
      return rows;
    } else if constexpr (Rows::is_elementwise) {
      return rows.map_children(*this);
    } else {
      T* const sums = std::exchange(next_buffer, next_buffer + buffer_size);
      const row_adder& adder = rows.adder;
      const auto add_up = adder.select<add_tile_spans, plain_t<decltype(rows.child())>, T>();
      const int64_t count = adder.is_even ? wanted.heads : 1;
      const row_spans spans{rows.terms, adder.is_even ? wanted.first_column * adder.spacing : 0, adder.spacing, count};
      for (int64_t head = 0; head < wanted.heads; head += count) {
        const auto slice = skip_slices<>{adder.is_even ? 0 : wanted.first_column + head}(rows.child());
        add_up(&slice, &spans, &wanted, sums + head);
      }
      return tile_sums<T>{{}, sums, wanted.first_column, wanted.heads};
    }
  }
};

/// Writes some heads of a tile's scores, with -inf for a dropped item. Lanes run across the heads.
template <class Scores, class T, class Lanes>
class read_scores {
  using rows_type = in_batch_t<Scores>;
  using tile_type = attention_tile<T>;
  static constexpr int sums = sums_on_top<rows_type, T>;

  /// Lists the positions, with that of another item in the place of each that is dropped. Returns how many are not.
  STREW_DETAIL_ALWAYS_INLINE static int64_t list_present(const rows_type& scores, const item_window window,
                                                         int64_t* positions) {
    int64_t present = 0;
    int64_t spare = 0;
    for (int64_t i = 0; i < window.size; ++i) {
      positions[i] = window.position(i);
      if (!STREW_DETAIL_LIKELY(scores.has(positions[i]))) continue;
      spare = positions[i];
      ++present;
    }
    for (int64_t i = 0; present < window.size && i < window.size; ++i) {
      if (!scores.has(positions[i])) positions[i] = spare;
    }
    for (int64_t i = window.size; i % 4 != 0; ++i) positions[i] = spare;
    return present;
  }

  template <class Rows>
  STREW_DETAIL_ALWAYS_INLINE static void read(const Rows scores, const score_request& wanted, T* to, int64_t pitch) {
    using values = typename Lanes::template of<T>;
    const item_window window = wanted.window;
    const int64_t heads = wanted.heads;
    const column_prefetcher<> later{wanted.first_column, heads, heads > 1};
    for (int64_t i = 0; i < window.size; ++i, to += pitch) {
      window.prefetch_after(scores, i, later);
      const int64_t position = wanted.positions[i];
      const auto row = scores[lookup{position, is_tiled ? i : position}];
      int64_t first = 0;
      do {
        const int64_t head = least(first, heads - Lanes::count);
        Lanes::store(to, head, 1, cast<values>(row.template load<Lanes>(later.first + head)));
        first += Lanes::count;
      } while (first < heads);
    }
  }

  static constexpr bool is_tiled = sums > 0 && sums <= tuning::most_tiled_sums;

 public:
  STREW_DETAIL_ALWAYS_INLINE static void run(const void* all, const head_span* span, tile_type* tile) {
    const rows_type scores = (*static_cast<const Scores*>(all))[span->batch];
    const int64_t pitch = tile->heads.size();
    T* const to = tile->scores + (span->heads.first - tile->heads.first);
    int64_t positions[tile_type::most_items];
    const int64_t present = list_present(scores, tile->items, positions);
    const score_request wanted{tile->items, positions, span->first_column, span->heads.size()};
    if (present > 0) {
      if constexpr (is_tiled) {
        T buffers[sums * tile_summer<T>::buffer_size];
        T* next_buffer = buffers;
        read(tile_summer<T>{wanted, next_buffer}(scores), wanted, to, pitch);
      } else {
        read(scores, wanted, to, pitch);
      }
    }
    for (int64_t i = 0; present < tile->items.size && i < tile->items.size; ++i) {
      if (positions[i] != tile->items.position(i) || present == 0) tile->leave_out(i, span->heads);
    }
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
