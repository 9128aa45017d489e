// A tile of attention: some consecutive items and heads, whose scores become weights while they are in cache.
//
// A tile has several whole runs, or else a part of one. Its loops know no expression, and so are shared by all calls.
#pragma once

#include "../../reducers/running_softmax.hpp"
#include "../base/interval.hpp"
#include "../base/tuning.hpp"
#include "../simd/prefetch.hpp"
#include "../simd/vector_lanes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// The items of a tile, and the prefetches for those that follow them.
struct item_window {
  int64_t first;
  int64_t size;
  const int64_t* order;  // If not null, item i stands at order[i].
  int64_t last_item;     // Of the call
  int64_t ahead;         // How many items the prefetches run ahead, or 0 for none

  STREW_DETAIL_ALWAYS_INLINE int64_t position(int64_t i) const {
    return STREW_DETAIL_LIKELY(order == nullptr) ? first + i : order[least(first + i, last_item)];
  }

  template <class Rows, class Columns>
  STREW_DETAIL_ALWAYS_INLINE void prefetch_after(const Rows& rows, int64_t i, const Columns& columns) const {
    if (ahead > 0) rows.locate(position(i + ahead), columns);
  }
};

/// Arrays of numbers have a row for each item or run, with a column for each of the tile's heads, and no gaps.
template <class T>
struct attention_tile {
  static constexpr int64_t most_items = tuning::attention_tile_items;
  static constexpr int64_t most_heads = tuning::attention_tile_heads;

  /// The weight of an item that is left out. It differs from 0, to which that of any other may underflow.
  static constexpr T no_weight = -1;

  interval heads;
  item_window items;
  int64_t runs;
  int64_t bounds[most_items + 1];  // Run r is the items from bounds[r] up to bounds[r + 1].
  const int64_t* groups;           // Those of the runs, from `first_group`. Null if the runs are not to be finished.
  int64_t first_group;
  bool leaves_out;  // Whether any weight is no_weight

  alignas(cache_line) T scores[(most_items + 1) * most_heads];
  alignas(cache_line) T weights[(most_items + 1) * most_heads];

  alignas(cache_line) T earlier[most_heads];  // The largest scores of a run before this tile
  T largest[most_items * most_heads];
  T totals[most_items * most_heads];  // Of this tile's weights
  T shares[most_items * most_heads];  // See share_of

  STREW_DETAIL_ALWAYS_INLINE void leave_out(int64_t item, interval some_heads) {
    for (int64_t head = some_heads.first; head < some_heads.last; ++head)
      scores[item * heads.size() + head - heads.first] = lowest<T>;
  }
};

/// Turns a tile's scores into weights, and finds the largest score and the total of each run. `Lanes` run across the
/// heads. The exponentials of all items and heads are taken in whole vectors.
template <class T, class Isa, class Lanes>
class weigh_scores {
  using tile_type = attention_tile<T>;
  using values = typename Lanes::template of<T>;
  using flat =
      std::conditional_t<has_vectors<T>, vector_lanes<Isa, Isa::vector_bytes / sizeof(T), int32_t>, one_lane<>>;

  /// Calls f(head, its place in the row of a run, those in the rows of its items) for each vector of heads. The last
  /// vector ends with the row, so f may see a head twice.
  template <class F>
  STREW_DETAIL_ALWAYS_INLINE static void for_each_run(const tile_type& tile, const F& f) {
    const int64_t heads = tile.heads.size();
    const int64_t runs = tile.runs;
    for (int64_t first = 0; first < heads; first += Lanes::count) {
      const int64_t head = least(first, heads - Lanes::count);
      for (int64_t r = 0; r < runs; ++r)
        f(head, r * heads + head, interval{tile.bounds[r] * heads + head, tile.bounds[r + 1] * heads + head});
    }
  }

  STREW_DETAIL_ALWAYS_INLINE static values load(const T* array, int64_t at) { return Lanes::load(array, at, 1); }

  STREW_DETAIL_ALWAYS_INLINE static void store(T* array, int64_t at, const values& given) {
    Lanes::store(array, at, 1, given);
  }

  /// Returns whether any item is left out.
  STREW_DETAIL_ALWAYS_INLINE static bool take_exponentials(T* weights, T* scores, int64_t count) {
    using vector = typename flat::template of<T>;
    flat::store(scores, count, 1, cast<vector>(0));
    flat::store(weights, count, 1, cast<vector>(0));
    vector lightest = cast<vector>(0);
    for (int64_t k = 0; k < count; k += flat::count) {
      const vector weight = choose(detail::is_left_out(flat::load(scores, k, 1)), cast<vector>(+tile_type::no_weight),
                                   detail::exponential(flat::load(weights, k, 1)));
      lightest = detail::at_most(lightest, weight);
      flat::store(weights, k, 1, weight);
    }
    if constexpr (flat::count == 1) {
      return lightest < 0;
    } else {
      return lightest.total() < 0;
    }
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static void run(tile_type* tile) {
    const int64_t heads = tile->heads.size();
    for_each_run(*tile, [=](int64_t head, int64_t run, interval rows) STREW_DETAIL_INLINE_LAMBDA {
      values largest = load(tile->earlier, head);
      for (int64_t k = rows.first; k < rows.last; k += heads)
        largest = detail::at_least(largest, load(tile->scores, k));
      store(tile->largest, run, largest);
      for (int64_t k = rows.first; k < rows.last; k += heads)
        store(tile->weights, k, subtract(load(tile->scores, k), largest));
    });
    tile->leaves_out = take_exponentials(tile->weights, tile->scores, tile->items.size * heads);
    const values zero = cast<values>(detail::opaque(T{0}));
    for_each_run(*tile, [=, &zero](int64_t /*head*/, int64_t run, interval rows) STREW_DETAIL_INLINE_LAMBDA {
      values total = zero;
      for (int64_t k = rows.first; k < rows.last; k += heads)
        total = add(total, detail::at_least(load(tile->weights, k), zero));
      store(tile->totals, run, total);
      store(tile->shares, run, detail::share_of(total));
    });
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
