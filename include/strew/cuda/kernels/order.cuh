// The kernels of the step `order` that know its types. One turns items into keys, and one passes sorted items to the
// rule. In both, neighbouring threads take neighbouring columns, and then rows.
#pragma once

#include "../../core/ordering.hpp"
#include "../../items/expanded.hpp"
#include "../groups/column_sorter.cuh"
#include "../items/read.cuh"
#include "gather_job.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// A thread's place in a round.
struct round_cell {
  int64_t row;
  int64_t in_round;  // Its column there
  batch_index batch;
  int64_t column;  // In that batch

  STREW_DETAIL_DEVICE explicit round_cell(const column_round& round)
      : row(thread_index() / round.columns),
        in_round(thread_index() % round.columns),
        batch(round.merged.locate((round.first_column + in_round) / round.merged.width)),
        column((round.first_column + in_round) % round.merged.width) {}
};

/// Dropped items all get the key 0, and so stay in the order of their positions.
template <bool Descends, class Items>
STREW_DETAIL_ROOMY_KERNEL void write_order_keys(Items all_items, column_round round) {
  using keys = order_keys<typename Items::value_type>;
  const int64_t element = thread_index();
  if (element >= round.element_count() || round.abort.is_set()) return;
  const round_cell at(round);
  const auto items = all_items[at.batch];
  const int64_t group = round.ids[round.id_strides.offset(at.batch) + at.row];
  bool is_present = group >= 0;
  const auto ref = items.look_up(at.row, is_present);
  const auto key = is_present ? keys::template of<Descends>(gpu::read_value(items, ref, at.column)) : 0;
  round.keys[element] = static_cast<uint32_t>(key);
  if constexpr (keys::bits > 32) round.high_keys[element] = static_cast<uint32_t>(key >> 32);
  round.segments[element] = static_cast<uint32_t>(round.segment(at.in_round, is_present ? group : round.groups));
  round.elements[element] = static_cast<uint32_t>(element);
}

/// The sorted items of one segment.
template <class Rows>
struct ranked_items {
  const Rows& items;
  const uint32_t* elements;
  uint32_t columns;  // Of the round
  int64_t column;

  STREW_DETAIL_DEVICE int64_t position(int64_t rank) const { return elements[rank] / columns; }

  STREW_DETAIL_DEVICE typename Rows::value_type value(int64_t rank) const {
    bool is_present = true;
    return gpu::read_value(items, items.look_up(position(rank), is_present), column);
  }
};

/// A thread writes one slot, of which each column has `rows`.
template <class Items, class Rule>
STREW_DETAIL_ROOMY_KERNEL void write_ordered(Items all_items, Rule rule, column_round round, int64_t rows) {
  using keys = order_keys<typename Items::value_type>;
  if (thread_index() >= rows * round.columns || round.abort.is_set()) return;
  const round_cell cell(round);
  const int64_t column_start = cell.in_round * round.items;
  ranked_column at{cell.batch, cell.column, 0, 0, 0, false};
  if constexpr (Rule::is_per_item) {
    at.group = round.keys[column_start + cell.row] - round.segment(cell.in_round, 0);
  } else {
    at.group = cell.row / rule.slots;
  }
  const uint32_t* const starts = round.starts + round.segment(cell.in_round, at.group);
  at.first = starts[0] - column_start;
  if (at.group < round.groups) at.count = starts[1] - starts[0];

  const auto items = all_items[at.batch];
  const ranked_items<in_batch_t<Items>> ranked{items, round.elements + starts[0], static_cast<uint32_t>(round.columns),
                                               at.column};
  if constexpr (Rule::heeds_nan && keys::has_nan)
    at.has_nan = at.count > 0 && keys::of(ranked.value(at.count - 1)) == keys::largest;
  rule.write(at, cell.row - (Rule::is_per_item ? at.first : at.group * rule.slots), ranked);
}

template <bool HasIds, class Items, class Rule>
void order_groups(context& ctx, const problem& call, const Items& items, const any_groups& groups, const Rule& rule) {
  static_assert(sizeof(typename Items::value_type) <= 8, "strew: on CUDA, items of over 64 bits cannot be ordered.");
  const grouping& grouped = call.grouped;
  const int64_t rows = Rule::is_per_item ? grouped.items : grouped.groups * rule.slots;
  if (call.merged.is_empty() || rows == 0) return groups.check_later();
  gpu::check_item_memory(ctx, items);
  rule.for_each_array([&](const char* name, const auto& array) { gpu::check_memory(ctx, name, array); });

  const geometry id_shape = grouped.packed_lines(grouped.items);
  const int64_t id_count = capped_product(grouped.lines(), grouped.items);
  int64_t* const ids = ctx.scratch.take<int64_t>(id_count);
  abort_flag abort;
  if (id_count == 0) {
    groups.check_later();
  } else {
    const gather_job job = gpu::make_gather_job<HasIds>(ctx, numbering_problem(grouped, id_shape, call.asked), groups);
    number_items(ctx, job, ids, id_count, id_shape);
    abort = job.path.abort;
  }
  abort.word = groups.abort().word;

  const auto values = items.batches(call.merged);
  using values_type = plain_t<decltype(values)>;
  column_sorter sorter(ctx, {call.merged, grouped.items, grouped.groups, ids, call.merged.address(id_shape), abort},
                       order_keys<typename Items::value_type>::bits);
  const column_round& round = sorter.round();
  while (sorter.start_round()) {
    ctx.launch(write_order_keys<Rule::descends, values_type>, round.element_count(), values, round);
    sorter.sort();
    ctx.launch(write_ordered<values_type, Rule>, rows * round.columns, values, rule, round, rows);
  }
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
