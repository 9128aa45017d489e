// Adds up the weighted values of a tile.
//
// A block of vectors keeps its sums in registers while it passes over a run. Each vector lies within one head, and
// loads its own weight, so any heads and width take the same loops.
#pragma once

#include <new>

#include "../../core/blend.hpp"
#include "../../items/node.hpp"
#include "../schedule/attention_side.hpp"
#include "attention_tile.hpp"
#include "kernel_frame.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Where the sums of a tile's runs start from and go.
template <class T>
struct attention_sums {
  T* earlier;  // Those of the tile's first head. If null, each run starts from 0, and must be finished.
  int64_t pitch;
  const void* out;
};

/// Gives the score -inf to the items whose values are dropped.
template <class Values, class T>
void leave_out_dropped(const void* all, const head_span* span, attention_tile<T>* tile) {
  const auto values = (*static_cast<const Values*>(all))[span->batch];
  const item_window window = tile->items;
  for (int64_t i = 0; i < window.size; ++i) {
    if (!STREW_DETAIL_LIKELY(values.has(window.position(i)))) tile->leave_out(i, span->heads);
  }
}

/// Adds each run's weighted values to the earlier sums. They go to out if the tile finishes its runs, and else back.
template <class Values, class Out, class T, class Lanes>
class add_values {
  using tile_type = attention_tile<T>;
  using vector = typename Lanes::template of<T>;
  using rows_type = in_batch_t<Values>;
  using ref = decltype(std::declval<const rows_type&>().look_up(int64_t{}, std::declval<known_present&>()));
  static constexpr int64_t lanes = Lanes::count;

  /// The vectors of a block whose columns are adjacent, which comes in two sizes, and of any other.
  static constexpr size_t long_block = 8;
  static constexpr size_t plain_block = 4;
  static constexpr size_t any_block = lanes == 1 ? 2 : 4;

  /// The vectors that are listed at once.
  static constexpr int64_t panel = 64;

  /// The place of a vector. The last one of a head ends with that head, as in kernel_frame.
  struct place {
    int64_t head;    // In the tile
    int64_t column;  // In a row of values
    int64_t sum;     // Among the earlier sums
    int64_t result;  // In a row of out
  };

  /// What all blocks of a tile read.
  struct frame {
    const rows_type& values;
    const item_window window;
    const ref* refs;
    const bool* is_present;
    const tile_type& tile;
    const int64_t heads;
    T* const earlier;
    const in_batch_t<Out> out;
  };

  /// Takes some vectors through run r. If `IsPlain`, they are adjacent everywhere, and no item is left out.
  template <bool IsPlain, size_t... K>
  STREW_DETAIL_ALWAYS_INLINE static void add_block(const frame& f, const place* places, int64_t r,
                                                   std::index_sequence<K...> /*vectors*/) {
    const place first = places[0];
    const auto at = [&](int64_t start, int64_t place::*offset, size_t k) STREW_DETAIL_INLINE_LAMBDA {
      return IsPlain ? start + static_cast<int64_t>(k) * lanes : places[k].*offset;
    };
    vector sums[] = {(static_cast<void>(K), cast<vector>(0))...};
    if (f.earlier != nullptr) ((sums[K] = Lanes::load(f.earlier, at(first.sum, &place::sum, K), 1)), ...);

    const int64_t heads[] = {places[K].head...};
    constexpr int64_t width = sizeof...(K) * lanes;
    const column_prefetcher<width> later{first.column, width, Values::is_indirect};
    if (f.window.ahead > 0 && f.tile.groups != nullptr)
      f.out.locate(f.tile.first_group + f.tile.groups[r] + tuning::attention_groups_ahead,
                   column_prefetcher<width>{first.result, width, false});
    const int64_t last = f.tile.bounds[r + 1];
    for (int64_t i = f.tile.bounds[r]; i < last; ++i) {
      f.window.prefetch_after(f.values, i, later);
      if (!IsPlain && !STREW_DETAIL_LIKELY(f.is_present[i])) continue;
      const node_row<rows_type, ref> row{f.values, f.refs[i]};
      const T* const weights = f.tile.weights + unhoisted(i * f.heads);
      const int64_t column = unhoisted(first.column);
      ((sums[K] = with_item<IsPlain>(sums[K], weights[heads[K]], row, at(column, &place::column, K))), ...);
    }

    if (f.tile.groups == nullptr) return (Lanes::store(f.earlier, at(first.sum, &place::sum, K), 1, sums[K]), ...);
    const T* const shares = f.tile.shares + r * f.heads;
    const auto results = f.out[f.tile.first_group + f.tile.groups[r]].first;
    (Lanes::store(results, at(first.result, &place::result, K), 1,
                  multiply(sums[K], Lanes::broadcast(shares[heads[K]]))),
     ...);
  }

  /// The value of an item that is left out may be NaN, so it is cleared rather than multiplied by 0.
  template <bool IsPlain, class Row>
  STREW_DETAIL_ALWAYS_INLINE static vector with_item(const vector& sum, T weight, const Row& row, int64_t column) {
    const vector weights = Lanes::broadcast(weight);
    const vector value = cast<vector>(row.template load<Lanes>(column));
    if constexpr (IsPlain) {
      return multiply_add(weights, value, sum);
    } else {
      return multiply_add(weights, detail::blend(weights < cast<vector>(0), cast<vector>(0), value), sum);
    }
  }

  /// The first `plain` of the vectors fill plain blocks. The last is repeated up to the end of its block.
  STREW_DETAIL_ALWAYS_INLINE static void add_panel(const frame& f, const place* places, int64_t count,
                                                   [[maybe_unused]] int64_t plain) {
    for (int64_t r = 0; r < f.tile.runs; ++r) {
      int64_t k = 0;
      if constexpr (lanes > 1) {
        for (; k + int64_t{long_block} <= plain; k += int64_t{long_block})
          add_block<true>(f, places + k, r, std::make_index_sequence<long_block>{});
        for (; k < plain; k += int64_t{plain_block})
          add_block<true>(f, places + k, r, std::make_index_sequence<plain_block>{});
      }
      for (; k < count; k += int64_t{any_block})
        add_block<false>(f, places + k, r, std::make_index_sequence<any_block>{});
    }
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static void run(const void* all, const head_span* span, const tile_type* tile,
                                             const attention_sums<T>* sums) {
    const rows_type values = (*static_cast<const Values*>(all))[span->batch];
    const item_window window = tile->items;
    alignas(ref) std::byte memory[tile_type::most_items * sizeof(ref)];
    auto* const refs = reinterpret_cast<ref*>(memory);
    bool is_present[tile_type::most_items];
    for (int64_t i = 0; i < window.size; ++i) {
      known_present present;
      is_present[i] = values.has(window.position(i));
      if (is_present[i]) new (refs + i) ref(values.look_up(window.position(i), present));
    }

    const Out& results = *static_cast<const Out*>(sums->out);
    const frame f{values, window, refs, is_present, *tile, tile->heads.size(), sums->earlier, results[batch_index{}]};
    const addressing& out = results.strides;
    const int64_t width = span->width;
    const bool is_plain = !tile->leaves_out && width % lanes == 0 &&
                          (span->heads.size() == 1 || (sums->pitch == width && out.batch[0] == width));
    place places[panel + any_block];
    for (int64_t head = span->heads.first, first = 0; head < span->heads.last;) {
      int64_t count = 0;
      while (count < panel && head < span->heads.last) {
        const int64_t column = least(first, width - lanes);
        const int64_t in_tile = head - tile->heads.first;
        places[count++] = {in_tile, span->first_column + (head - span->heads.first) * width + column,
                           in_tile * sums->pitch + span->first_in_head + first,
                           head * out.batch[0] + (span->first_in_head + column) * out.column};
        first = first + lanes < width ? first + lanes : 0;
        head += first == 0 ? 1 : 0;
      }
      for (int64_t k = 0; k < int64_t{any_block}; ++k) places[count + k] = places[count - 1];
      add_panel(f, places, count, is_plain ? count - count % int64_t{plain_block} : 0);
    }
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
