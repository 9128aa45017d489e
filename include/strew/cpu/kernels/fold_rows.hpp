// The inner loop for sorted groups.
//
// Lanes run across columns, and a run is folded from first to last into a block of states, which stay in registers.
#pragma once

#include "kernel_frame.hpp"
#include "term_batch.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Folds `Block` states of each run. All but the last two of the block's states must be whole ones. `MayPermute` is
/// whether runs may come with an order. If the block `IsRow`, exactly, its columns are constants, which leaves the
/// registers to the look-ups.
template <class Call, class Lanes, int Block, bool MayPermute, bool IsRow = Block == 1>
class fold_rows {
  using frame = kernel_frame<Call, Lanes, IsRow ? Block : 0>;
  using state = typename frame::state;
  using items_type = typename Call::items_type;
  using traits = typename frame::traits;
  using batch = term_batch<state, Block>;
  static constexpr int64_t columns = Block * Lanes::count;
  static constexpr int64_t known_columns = columns - Lanes::count + 1;
  static constexpr int64_t streamed_rows_ahead = rows_ahead<items_type>(columns, 2, tuning::block);

  template <int64_t... K>
  STREW_DETAIL_ALWAYS_INLINE static void run(const frame& f, const destination& to, const run_list runs,
                                             const state_table table, std::integer_sequence<int64_t, K...> /*block*/) {
    const auto items = f.call.items()[to.batch];
    const auto out = f.writer(to);
    const int64_t first_group = to.first_group;
    const int64_t* const order = MayPermute ? runs.order : nullptr;
    const int64_t last_item = f.call.item_count() - 1;
    const bool jumps = items_type::is_indirect || order != nullptr;
    // How far to look ahead is a constant for a whole row, which saves a register. Rows of 16 lanes imply AVX-512.
    const bool looks_far = IsRow ? Lanes::count > 8 : this_processor().looks_far_ahead;
    const int64_t ahead = jumps ? lookups_ahead<items_type>(columns, looks_far) : streamed_rows_ahead;
    const int64_t first_state = IsRow ? 0 : runs.first_state;
    const int64_t last_columns[] = {f.column(first_state + Block - 2), f.column(first_state + Block - 1)};
    const auto column = [&](int64_t first, int64_t k) STREW_DETAIL_INLINE_LAMBDA {
      return k < Block - 2 ? first + k * Lanes::count : last_columns[k - (Block - 2)];
    };

    const int64_t start = first_state * Lanes::count;
    const column_prefetcher<known_columns> block{start, least(columns, f.width - start), jumps && columns > 1};

    int64_t i = runs.bounds[0];
    pass_prefetcher<known_columns, Block >= 8> upcoming(block, {i, runs.bounds[runs.size]}, ahead, runs.sweep_lead);
    [[maybe_unused]] typename batch::storage terms;
    for (int64_t r = 0; r < runs.size; ++r) {
      const int64_t end = runs.bounds[r + 1];
      int64_t dropped = 0;
      state totals[] = {(static_cast<void>(K), f.reducer.identity())...};
      if (!IsRow && !STREW_DETAIL_LIKELY(!runs.resumes)) ((totals[K] = table.row<state>(r)[first_state + K]), ...);
      [[maybe_unused]] batch waiting(terms);

      for (; i < end; i = items_type::has_weights ? unhoisted(i + 1) : i + 1) {
        const int64_t first = IsRow ? 0 : unhoisted(start);
        if (order != nullptr)
          items.locate_entries(order[least(i + ahead + tuning::entries_ahead, last_item)], first_column);
        if (traits::uses_values && !IsRow && !jumps) {
          upcoming.advance(items);
        } else if (traits::uses_values && (columns > 1 || order != nullptr)) {
          items.locate(order == nullptr ? i + ahead : order[least(i + ahead, last_item)], block);
        }
        const int64_t position = order == nullptr ? i : order[i];
        if (STREW_DETAIL_LIKELY(items.has(position))) {
          const auto row = items[position];
          if constexpr (batch::is_used) {
            waiting.take(totals, row.template load<Lanes>(column(first, K))...);
          } else if (frame::skips_identity && i == runs.bounds[r] && !runs.resumes) {
            ((totals[K] = detail::lift(f.reducer, row.template load<Lanes>(column(first, K)), position)), ...);
          } else {
            if constexpr (traits::is_costly) ((totals[K] = detail::share_with(f.reducer, totals[K], totals[0])), ...);
            ((totals[K] = f.with_item(totals[K], row, column(first, K), position)), ...);
          }
        } else {
          ++dropped;
        }
      }

      if constexpr (batch::is_used) waiting.flush(totals);
      const int64_t count = end - runs.bounds[r] - dropped;
      if (STREW_DETAIL_LIKELY(runs.finishes())) {
        const int64_t first = IsRow ? 0 : unhoisted(start);
        const int64_t group = first_group + runs.groups[r];
        (out.template store<Lanes>(f.reducer, totals[K], count, group, column(first, K)), ...);
      } else {
        ((table.row<state>(r)[first_state + K] = totals[K]), ...);
        runs.counts[r] = count;
      }
    }
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static void run(const kernel_arguments& call, const destination& to, const run_list& runs,
                                             const state_table& table) {
    run(frame(call), to, runs, table, std::make_integer_sequence<int64_t, Block>{});
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
