// Finds the row sums in the scores of a whole tile of attention, and puts a leaf that reads them in their place.
//
// Rows that are looked up miss the translation buffer, and only as many misses overlap as fit in the processor's window
// of instructions. So the fewer instructions an item takes here, the sooner memory delivers.
#pragma once

#include "../../items/broadcasting.hpp"
#include "../../items/transformed.hpp"
#include "../items/row_adder.hpp"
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
  static constexpr int64_t lines_at_once = 4;  // In each turn of its loop

  int64_t first;
  int64_t count;
  uint64_t* fetched;  // For each array, the last row
  size_t& array;

  template <int64_t Bits, int64_t Trailer>
  STREW_DETAIL_ALWAYS_INLINE void operator()(row_address<Bits, Trailer> row) const {
    if (std::exchange(fetched[array++ % most_arrays], row.start) == row.start) return;
    constexpr int64_t step = lines_at_once * cache_line * 8 / greatest<int64_t>(Bits, 1);
    if (Bits == 0 || count < step) return column_prefetcher<>{first, count, true}(row);
    for (int64_t done = 0; done + step < count; done += step) column_prefetcher<step>{first + done, step, false}(row);
    column_prefetcher<step>{first + count - step, step, true}(row);
  }

  STREW_DETAIL_ALWAYS_INLINE new_row_prefetcher for_sums(int64_t terms, bool varies) const {
    return {varies ? first * terms : 0, varies ? count * terms : terms, fetched, array};
  }
};

/// Some spans of each item's row: span k has `terms` columns, from `first` + k `spacing` on.
struct row_spans {
  int64_t terms;
  int64_t first;
  int64_t spacing;
  int64_t count;
};

/// Writes the sums of those spans, for each item of a request. Rows of `sums` have a place for each of its heads. A
/// span is one piece (row_total.hpp).
template <class Rows, class T, class Lanes>
struct add_tile_spans {
  using function = void (*)(const Rows*, const row_spans*, const score_request*, T*);
  using total = row_total<T, Lanes>;

  STREW_DETAIL_ALWAYS_INLINE static void run(const Rows* all, const row_spans* given, const score_request* wanted,
                                             T* sums) {
    const Rows rows = *all;
    const row_spans spans = *given;
    const item_window window = wanted->window;
    const int64_t* const positions = wanted->positions;
    const int64_t pitch = wanted->heads;
    const int64_t columns = (spans.count - 1) * spans.spacing + spans.terms;
    uint64_t fetched[new_row_prefetcher::most_arrays] = {};
    const auto prefetch_after = [&](int64_t i) STREW_DETAIL_INLINE_LAMBDA {
      size_t array = 0;
      window.prefetch_after(rows, i, new_row_prefetcher{spans.first, columns, fetched, array});
    };

    // Four spans of one item spread the prefetches more evenly than one span of four items.
    if (Lanes::count >= 4 && spans.count % 4 == 0) {
      for (int64_t i = 0; i < window.size; ++i, sums += pitch) {
        prefetch_after(i);
        const auto row = rows[positions[i]];
        const auto span = [&](int64_t k) STREW_DETAIL_INLINE_LAMBDA { return row_from{row, k * spans.spacing}; };
        for (int64_t k = 0, first = spans.first; k < spans.count; k += 4, first += 4 * spans.spacing)
          total::write_piece(sums + k, {first, first + spans.terms}, row, span(1), span(2), span(3));
      }
      return;
    }
    for (int64_t i = 0; i < window.size; i += 4, sums += 4 * pitch) {
      for (int64_t k = 0; window.ahead > 0 && k < 4; ++k) prefetch_after(i + k);
      const auto a = rows[positions[i]];
      const auto b = rows[positions[i + 1]];
      const auto c = rows[positions[i + 2]];
      const auto d = rows[positions[i + 3]];
      for (int64_t span = 0, first = spans.first; span < spans.count; ++span, first += spans.spacing) {
        T four[4];
        total::write_piece(four, {first, first + spans.terms}, a, b, c, d);
        STREW_DETAIL_UNROLL
        for (int64_t k = 0; k < 4; ++k) sums[k * pitch + span] = four[k];
      }
    }
  }
};

/// Undoes with_broadcasting, whose tests cost a sum as much as its loads. The result is of no use if an array does
/// broadcast.
struct without_broadcasting {
  bool& broadcasts;

  template <class Rows>
  auto operator()(const Rows& rows) const {
    if constexpr (Rows::is_leaf) {
      return rows;
    } else if constexpr (Rows::has_columns) {
      return rows.map_children(*this);
    } else {
      return rows;
    }
  }

  template <class Array>
  Array operator()(const broadcasting_rows<Array>& rows) const {
    broadcasts = broadcasts || rows.is_uniform();
    return rows.child();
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
      if (!add_together(rows, sums)) add_item_by_item(rows, sums);
      return tile_sums<T>{{}, sums, wanted.first_column, wanted.heads};
    }
  }

 private:
  /// Returns false, and does nothing, for sums that add_tile_spans cannot take.
  template <class Sums>
  bool add_together(const Sums& rows, T* sums) const {
    bool broadcasts = false;
    const auto slices = without_broadcasting{broadcasts}(rows.child());
    if (broadcasts || rows.terms > tuning::inner_piece_terms) return false;
    const row_adder& adder = rows.adder;
    const auto add_up = adder.select<add_tile_spans, plain_t<decltype(slices)>, T>();
    const int64_t count = adder.is_even ? wanted.heads : 1;
    const row_spans spans{rows.terms, adder.is_even ? wanted.first_column * adder.spacing : 0, adder.spacing, count};
    for (int64_t head = 0; head < wanted.heads; head += count) {
      const auto slice = skip_slices<>{adder.is_even ? 0 : wanted.first_column + head}(slices);
      add_up(&slice, &spans, &wanted, sums + head);
    }
    return true;
  }

  template <class Sums>
  void add_item_by_item(const Sums& rows, T* sums) const {
    for (int64_t i = 0; i < wanted.window.size; ++i) {
      wanted.window.prefetch_after(rows, i, column_prefetcher<>{wanted.first_column, wanted.heads, true});
      const lookup at{wanted.positions[i], wanted.positions[i]};
      rows.adder.add_up(rows.child(), rows.terms, at, wanted.first_column, static_cast<int>(wanted.heads),
                        sums + i * wanted.heads);
    }
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
