// The inner loop for sorted groups.
//
// Lanes run across columns, and a run is folded from first to last into `Block` states, which stay in registers. Wider
// rows take a pass for each block, over a tile of a few rows, so that memory is still read in about its own order.
#pragma once

#include "kernel_frame.hpp"
#include "team.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// A row has at least Block - 2 whole states. `MayPermute` is whether the runs may come with an order.
template <class Call, class Lanes, int Block, bool MayPermute>
class fold_rows {
  using frame = kernel_frame<Call, Lanes, Block == 1 ? 1 : 0>;
  using state = typename frame::state;
  using items_type = typename Call::items_type;
  static constexpr bool is_one_block = Block <= 2;  // Small blocks are only chosen for rows that fit.
  static constexpr int64_t states_per_line = greatest<int64_t>(columns_per_line<items_type> / Lanes::count, 1);

  template <int64_t... K>
  STREW_DETAIL_ALWAYS_INLINE static void run(const frame& f, const destination& to, const run_list runs,
                                             const state_table table, std::integer_sequence<int64_t, K...> /*block*/) {
    const auto items = f.call.items[to.batch];
    const auto out = f.writer(to);
    const int64_t* const order = MayPermute ? runs.order : nullptr;
    const int64_t last_item = f.call.item_count - 1;
    const bool jumps = items_type::is_indirect || order != nullptr;
    const int64_t ahead =
        rows_ahead<items_type>(f.width, tuning::min_tile_rows, jumps ? 2 * tuning::prefetch_rows : tuning::block);
    const int64_t states = is_one_block ? 1 : f.states();
    const int64_t last_block = greatest<int64_t>(states - Block, 0);
    const int64_t tile_rows = states > Block ? ahead : size_limit;

    for (int64_t r = 0; r < runs.size; ++r) {
      const interval run{runs.bounds[r], runs.bounds[r + 1]};
      state* const stored = table.row<state>(runs.finishes() ? 0 : r);
      int64_t count = run.size();
      interval tile{run.first, run.first};
      do {
        tile = {tile.last, is_one_block ? run.last : least(tile.last + tile_rows, run.last)};
        for (int64_t k = 0; k < states; k += Block) {
          // The last block moves back to end with the row. All but two of its columns are then a constant step apart.
          const int64_t first_state = is_one_block ? 0 : least(k, last_block);
          const int64_t columns[] = {K < Block - 2 || K == 0 ? (first_state + K) * Lanes::count
                                                             : f.column(first_state + K)...};
          state totals[] = {(static_cast<void>(K), f.reducer.identity())...};
          if (tile.first > run.first) ((totals[K] = stored[k + K]), ...);

          for (int64_t i = tile.first; i < tile.last; ++i) {
            if (order != nullptr && k == 0)
              items.locate_entries(order[least(i + ahead + tuning::page_prefetch_rows, last_item)], prefetcher{});
            const int64_t later = order == nullptr ? i + ahead : order[least(i + ahead, last_item)];
            ((K % states_per_line == 0 ? items.locate(later, columns[K], prefetcher{}) : void()), ...);
            // A row need not start on a line, and its end is not the start of the next.
            if (jumps && Block > 1) items.locate(later, columns[Block - 1] + Lanes::count - 1, prefetcher{});
            const int64_t position = order == nullptr ? i : order[i];
            if (!STREW_DETAIL_LIKELY(items.has(position))) {
              if (k == 0) --count;
              continue;
            }
            const auto row = items[position];
            ((totals[K] = f.with_item(totals[K], row, columns[K], position)), ...);
          }

          if (runs.finishes() && tile.last == run.last) {
            (out.template store<Lanes>(f.reducer, totals[K], count, runs.groups[r], columns[K]), ...);
          } else {
            state* const block = stored + (tile.last == run.last ? first_state : k);
            ((block[K] = totals[K]), ...);
          }
        }
      } while (tile.last < run.last);
      if (!runs.finishes()) runs.counts[r] = count;
    }
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static void run(const void* call, const destination& to, const run_list& runs,
                                             const state_table& table) {
    run(frame(call), to, runs, table, std::make_integer_sequence<int64_t, Block>{});
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
