// Selects the loops of attention, and runs the sorted pass on them.
#pragma once

#include "items/lookups.hpp"
#include "kernels/attention_kernels.hpp"
#include "typed_passes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Items>
attention_side attention_side_of(const attention_problem& call, const Items& items) {
  argument_list inputs;
  items.list_inputs(inputs);
  return attention_side::of(call, items.shape, inputs);
}

/// `ids` are sorted, or come with the order that sorts them.
template <item_order Order, class Scores, class Values, class Out, class T>
void run_attention(const host_context& context, const attention_problem& call, const id_lines& ids, Scores& scores,
                   Values& values, const Out& out, const array<T*>& stats) {
  const attention_side score_side = attention_side_of(call, scores);
  const attention_side value_side = attention_side_of(call, values);
  scratch_pile lookups(context);
  const auto score_rows = read_items(context, {call.grouped, score_side.merged, call.asked}, scores, lookups);
  const auto value_rows = read_items(context, {call.grouped, value_side.merged, call.asked}, values, lookups);
  const layout by_head = attention_out_layout(call);
  const auto out_rows = detail::batches_of(out, by_head);
  using score_type = plain_t<decltype(score_rows)>;
  using value_type = plain_t<decltype(value_rows)>;
  using out_type = plain_t<decltype(out_rows)>;

  const problem pass{call.grouped, attention_pass_layout(call), call.asked};
  const int64_t heads = pass.merged.batch_rank == 0 ? call.heads : 1;
  const bool is_cached = capped_sum(score_side.bytes, value_side.bytes) <= tuning::attention_cached_bytes;
  const attention_parts<T> parts{
      &score_rows,
      &value_rows,
      &out_rows,
      detail::batches_of(stats, by_head),
      score_side,
      value_side,
      select_score_loop<T>(score_rows, score_side, fewest_block_heads(heads)),
      value_type::is_indirect ? leave_out_dropped<value_type, T> : nullptr,
      select_value_loop<T>(value_rows, value_side, out_rows),
      is_cached ? 0 : lookups_ahead<value_type>(2 * pass.merged.width),  // Rows of both sides are in flight.
      value_type::column_bytes + score_type::column_bytes,
      out_type::column_bytes};
  run_reduction<Order, false>(context, pass, ids, attention_kernels<T>(parts, call.grouped.items, heads, call.width),
                              nullptr);
}

}  // namespace strew::detail::STREW_DETAIL_CPU
