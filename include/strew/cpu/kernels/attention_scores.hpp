// Reads the scores of a tile.
//
// A row_sum would call its kernel for each item. So the sums of the whole tile are found first (tile_sums.hpp),
// and the rest of the expression then reads them from a buffer.
#pragma once

#include "../schedule/attention_side.hpp"
#include "tile_sums.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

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
