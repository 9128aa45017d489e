// The CPU's steps, as core/backend.hpp describes them. Each erases its groups, readies its items, and runs a pass.
//
// Readying lazy items fills in their look-ups, so a step copies them, unless it may change the caller's.
#pragma once

#include <memory>

#include "../core/backend.hpp"
#include "attention_gradient_pass.hpp"
#include "attention_pass.hpp"
#include "ids/distinct.hpp"
#include "items/graph_bag.hpp"
#include "items/lookups.hpp"
#include "kernels/put_at_positions.hpp"
#include "kernels/sum_rows.hpp"
#include "ordering/order_kernels.hpp"
#include "scanning/typed_scan_kernels.hpp"
#include "schedule/gather.hpp"
#include "schedule/row_sums.hpp"
#include "schedule/sorted/repeat_rows.hpp"
#include "tables/update_tables.hpp"
#include "typed_passes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

class host_steps {
 public:
  static constexpr bool on_device = false;

  explicit host_steps(const host_context& context) : context_(context), taken_(context) {}

  template <class T>
  T* take(int64_t count) {
    return taken_.take<T>(count);
  }

  overflow_log* open_overflow_logs(size_t outputs) {
    auto* const logs = take<overflow_log>(static_cast<int64_t>(outputs));
    std::uninitialized_value_construct_n(logs, outputs);
    return logs;
  }

  template <size_t Outputs>
  static void close_overflow_logs(const overflow_log* logs, const output_range (&ranges)[Outputs]) {
    for (size_t k = 0; k < Outputs; ++k) throw_if_any(logs[k], ranges[k]);
  }

  template <class Items, class Groups, class Reducer, class Writer>
  void reduce(const problem& call, Items&& given, const Groups& groups, const Reducer& reducer, const Writer& out,
              const fused_gather* then = nullptr) const {
    std::conditional_t<std::is_const_v<std::remove_reference_t<Items>>, plain_t<Items>, Items&> items = given;
    scratch offsets(context_);
    scratch_pile lookups(context_);
    id_lines ids = read_groups(context_.threads, call.grouped, call.asked, groups, offsets);
    const auto rows = read_items(context_, call, items, lookups);
    constexpr item_order order = item_order_of<Groups>();
    if constexpr (is_presorted<Groups> && is_graph_bag<plain_t<decltype(rows)>> &&
                  !traits_of<Reducer>::uses_positions) {
      if (then == nullptr && call.merged.batches == 1) {
        const auto bag = graph_bag_preparer<Groups>{context_.threads, call, groups, ids, lookups}(rows);
        return reduce_rows<order>(context_, call, ids, bag, reducer, out);
      }
    }
    if (then == nullptr && reduce_by_element_weights<order>(context_, call, ids, rows, reducer, out)) return;
    if (then == nullptr && reduce_by_sheets<order>(context_, call, ids, rows, reducer, out)) return;
    reduce_rows<order>(context_, call, ids, rows, reducer, out, then);
  }

  template <class Table, class Groups, class Out>
  void gather(const problem& call, Table table, const Groups& groups, const Out& out,
              const typename Out::value_type& fallback) const {
    scratch offsets(context_);
    scratch_pile lookups(context_);
    const id_lines ids = read_groups(context_.threads, call.grouped, call.asked, groups, offsets);
    const auto rows = read_items(context_, call, table, lookups);
    const gather_call<plain_t<decltype(rows)>, Out> typed{rows, out, fallback, call.merged.width};
    if constexpr (is_plain_copy<plain_t<decltype(rows)>, Out> && item_order_of<Groups>() >= item_order::by_offsets) {
      const auto* first = reinterpret_cast<const std::byte*>(rows.first);
      if (!gathers_best_by_sheets(call) &&
          repeat_rows(context_.threads, call, ids, {first, rows.strides, raw_output_of(out), &typed.fallback}))
        return;
    }
    if (call.merged.batches > 1 && gather_sheets(context_.threads, call, ids, select_sheet_copier<false>(typed)))
      return;
    const row_writer write(call, select_gather(typed), &typed, raw_output_of(out));
    list_items(context_.threads, call, ids, write.value_bytes(), write);
  }

  template <class Groups>
  int64_t rows_in_flight(const grouping& grouped, const settings& asked, const Groups& /*groups*/,
                         int64_t columns) const {
    if (item_order_of<Groups>() == item_order::by_ids || !can_fuse_gather(grouped, asked, columns))
      return grouped.groups;
    return cpu::rows_in_flight(grouped, columns, context_.threads.size());
  }

  template <class Items, class Groups, class Reducer, class Writer, class Table, class Out>
  void reduce_and_gather(const problem& call, const Items& items, const Groups& groups, const Reducer& reducer,
                         const Writer& results, const gather_step<Table, Out>& then) const {
    if constexpr (item_order_of<Groups>() != item_order::by_ids) {
      const bool takes_sheets =
          has_tiny_batches(call, true) &&
          has_tiny_lines(call.grouped, greatest(call.grouped.items, call.grouped.groups), then.columns) &&
          (!traits_of<Reducer>::is_costly || fills_sheet_lanes(call));
      if (!takes_sheets && can_fuse_gather(call.grouped, call.asked, then.columns)) {
        scratch_pile lookups(context_);
        Table table = then.table;
        const auto rows = read_items(context_, call, table, lookups);
        const gather_call<plain_t<decltype(rows)>, Out> typed{rows, then.out, then.fallback, call.merged.width};
        const row_writer write(call, select_gather(typed), &typed, raw_output_of(then.out));
        const fused_gather gather{write, then.table_rows};
        return reduce(call, items, groups, reducer, results, &gather);
      }
    }
    reduce(call, items, groups, reducer, results);
    gather(checked_before(call), then.table, groups, then.out, then.fallback);
  }

  template <class Items, class Index, class Reducer, class Writer>
  void update(const problem& call, Items items, const Index& index, const Reducer& reducer, const Writer& out) const {
    scratch_pile lookups(context_);
    const id_lines ids = read_index(call, index);
    const auto rows = read_items(context_, call, items, lookups);
    update_rows(context_, call, ids, rows, reducer, out);
  }

  template <class Index>
  auto distinct(const problem& call, const Index& index) {
    return as_groups<Index::kind>(rank_ids(context_, read_index(call, index), call.asked, taken_));
  }

  auto distinct(const problem& call, const host_plan& stored) { return rank_plan(stored, call.grouped, taken_); }

  template <class Items, class Index, class Ids, class Count>
  auto compact(const problem& call, Items items, const Index& index, const Ids& distinct, const Count& count) {
    scratch_pile lookups(context_);
    const id_lines ids = read_index(call, index);
    const auto rows = read_items(context_, call, items, lookups);
    const auto find_present = [&](const batch_index& batch, interval some, bool* is_present) {
      const auto in_batch = rows[batch];
      for (int64_t i = 0; i < some.size(); ++i) is_present[i] = either(is_present[i], in_batch.has(some.first + i));
    };
    const auto found = rank_present(context_, call, ids, find_present, taken_);
    for (int64_t k = 0; k < distinct.shape.extent[0]; ++k)
      one_lane<>::store(distinct.first, k, distinct.shape.stride[0], k < *found.counts ? found.ids[k] : -1);
    one_lane<>::store(count.first, 0, 0, *found.counts);
    return as_groups<group_kind::index>(found);
  }

  template <class Items, class Out>
  void sum_rows(const problem& call, Items items, const Out& out) const {
    scratch_pile lookups(context_);
    const auto rows = read_items(context_, call, items, lookups);
    const auto kernel = select_sum_rows<Out>(rows, call.merged.width);
    run_sum_rows(context_.threads, call, decltype(rows)::column_bytes, [&](const batch_index& batch, interval part) {
      kernel(&rows, &out, &batch, call.merged.width, part);
    });
  }

  template <class Items, class Groups, class Rule>
  void order(const problem& call, Items items, const Groups& groups, const Rule& rule) const {
    scratch offsets(context_);
    scratch_pile lookups(context_);
    const id_lines ids = read_groups(context_.threads, call.grouped, call.asked, groups, offsets);
    order_rows(context_, call, ids, read_items(context_, call, items, lookups), rule);
  }

  template <class Items, class Groups, class Reducer, class Writer>
  void scan(const problem& call, Items items, const Groups& groups, const Reducer& reducer, const Writer& out,
            scan_kind kind) const {
    scratch offsets(context_);
    scratch_pile lookups(context_);
    const id_lines ids = read_groups(context_.threads, call.grouped, call.asked, groups, offsets);
    scan_rows(context_, call, ids, read_items(context_, call, items, lookups), reducer, out, kind);
  }

  template <class Scores, class Values, class Groups, class Out, class Stats>
  void attend(const attention_problem& call, Scores scores, Values values, const Groups& groups, const Out& out,
              const Stats& stats) const {
    scratch offsets(context_);
    const id_lines ids = read_groups(context_.threads, call.grouped, call.asked, groups, offsets);
    if constexpr (item_order_of<Groups>() == item_order::by_ids) {
      const id_lines sorted = sort_in_scratch(context_, ids, call.asked, offsets);
      run_attention<item_order::by_sorted_ids>(context_, call, sorted, scores, values, out, stats);
    } else {
      run_attention<item_order_of<Groups>()>(context_, call, ids, scores, values, out, stats);
    }
  }

  template <score_form Form, class Targets>
  void attend_backward(const attention_problem& call, const graph_attention& arrays, const Targets& targets) const {
    run_attention_gradient<Form>(context_, call, arrays, targets);
  }

  template <class T, class Values, class Positions, class Out>
  void put_at_positions(const put_problem& call, const Values& values, const Positions& positions,
                        const Out& out) const {
    run_put(context_.threads, call, typed_put<T, Values, Positions, Out>(call.axes, values, positions, out));
  }

  template <class Stored, bool KeepsWeight, class... Arguments>
  void reduce_bags(const Arguments&... arguments) const {
    cpu::reduce_bags<Stored, KeepsWeight>(context_, arguments...);
  }

  template <class Stored, class Sum, bag_share Share, class... Arguments>
  void update_tables(const Arguments&... arguments) const {
    cpu::update_tables<Stored, Sum, Share>(context_, arguments...);
  }

 private:
  static bool gathers_best_by_sheets(const problem& call) {
    return has_tiny_batches(call, true) &&
           (call.merged.inner_lines > 1 || call.grouped.items < tuning::least_repeated_items);
  }

  template <class Index>
  id_lines read_index(const problem& call, const Index& index) const {
    return without_padding(context_.threads, lines_of(call.grouped, index), call.asked);
  }

  const host_context& context_;
  scratch_pile taken_;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
