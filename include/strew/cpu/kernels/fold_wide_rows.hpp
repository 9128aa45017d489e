// An inner loop for sorted groups whose rows are wider than the registers.
//
// A run's states wait in its slot, in cache. So the items are read in the order of memory, and no
// column's arithmetic waits for that of the last. The bits are those of fold_rows.
#pragma once

#include "../base/interval.hpp"
#include "kernel_frame.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// No item may be dropped or permuted. Runs that are finished share the first slot.
template <class Call, class Lanes>
struct fold_wide_rows {
  using frame = kernel_frame<Call, Lanes>;
  using state = typename frame::state;

  STREW_DETAIL_ALWAYS_INLINE static void run(const kernel_arguments& call, const destination& to,
                                             const run_list& listed, const state_table& stored) {
    const frame f(call);
    const run_list runs = listed;
    const state_table table = stored;
    const auto items = f.call.items()[to.batch];
    const auto out = f.writer(to);
    const int64_t first_group = to.first_group;
    const int64_t ahead = rows_ahead<typename Call::items_type>(f.width, 2, tuning::block);
    for (int64_t r = 0; r < runs.size; ++r) {
      state* const states = table.row<state>(runs.finishes() ? 0 : r);
      const interval run{runs.bounds[r], runs.bounds[r + 1]};
      int64_t i = run.first;
      const auto take_item = [&](const auto& update) STREW_DETAIL_INLINE_LAMBDA {
        const auto row = items[i];
        f.for_each_state([&](int64_t j, int64_t column) STREW_DETAIL_INLINE_LAMBDA {
          items.locate(i + ahead, column_prefetcher<1>{column, 1, false});
          states[j] = update(states[j], row, column);
        });
        ++i;
      };
      if (frame::skips_identity && i < run.last) {
        take_item([&](const state& /*stale*/, const auto& row, int64_t column) STREW_DETAIL_INLINE_LAMBDA {
          return detail::lift(f.reducer, row.template load<Lanes>(column), i);
        });
      } else {
        for (int64_t j = 0; j < f.states(); ++j) states[j] = f.reducer.identity();
      }
      while (i < run.last) {
        take_item([&](const state& so_far, const auto& row, int64_t column)
                      STREW_DETAIL_INLINE_LAMBDA { return f.with_item(so_far, row, column, i); });
      }
      if (runs.finishes()) {
        const int64_t group = first_group + runs.groups[r];
        f.for_each_state([&](int64_t j, int64_t column) STREW_DETAIL_INLINE_LAMBDA {
          out.template store<Lanes>(f.reducer, states[j], run.size(), group, column);
        });
      } else {
        runs.counts[r] = run.size();
      }
    }
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
