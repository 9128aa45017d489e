// Reduces items with unsorted ids by atomics. A small call launches:
//
//     into out       the check; the clearing of out, unless it accumulates; the atomics
//     a table        the check, which clears the table; the atomics; finish_table
//     fixed point    the same, with one pass of atomics for the scales and one for the sums
#pragma once

#include "atomic_route.cuh"
#include "scatter_atomically.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Sets the cells to 0. A thread takes one column of staged_entries groups, which are `stride` apart.
template <class Word>
STREW_DETAIL_KERNEL void clear_cells(Word* words, atomic_table table, int64_t stride, block_verdicts verdicts) {
  if (verdicts.stops_block()) return;
  const int64_t row = thread_index() / table.merged.width;
  if (row >= table.merged.batches * stride) return;
  const auto [batch, first_group] = split_index(row, table.merged.batches, stride);
  words += table.first_cell(0, table.merged.locate(batch), thread_index() % table.merged.width);
#pragma unroll 1
  for (int64_t group = first_group; group < table.groups; group += stride) words[group * table.strides.row] = 0;
}

/// Merges the table's copies, and writes the results. A thread takes one column of one group.
template <class Cells, class Items, class Reducer, class Out>
STREW_DETAIL_KERNEL void finish_table(Items items, Reducer reducer, Out out, Cells cells, atomic_table table,
                                      abort_flag abort) {
  const int64_t row = thread_index() / table.merged.width;
  const int64_t column = thread_index() % table.merged.width;
  if (row >= table.rows() || abort.is_set()) return;
  const auto [batch, group] = split_index(row, table.merged.batches, table.groups);
  const batch_index index = table.merged.locate(batch);

  typename Cells::total total{};
  int64_t count = 0;
#pragma unroll 4
  for (int copy = 0; copy < table.copies; ++copy) {
    total = cells.with(total, copy * table.rows() * table.merged.width + thread_index());
    if (table.counts != nullptr) count += table.counts[table.first_count(copy, batch) + group];
  }
  // Without counts, the result depends at most on whether the group is empty.
  if (table.counts == nullptr) count = Cells::may_have_items(total) ? 1 : 0;
  const state_t<Reducer> state = count == 0 ? reducer.identity() : Cells::decode(total, reducer, items[index], column);
  out[index].write(reducer, state, count, group, column);
}

/// Whether the file is built for a device with vector atomics. Without those, packs only put more sectors in a request.
constexpr bool has_vector_atomics() {
  bool has = false;
  for (const int architecture : {__CUDA_ARCH_LIST__}) has = has || architecture >= 900;
  return has && CUDART_VERSION >= 12010;
}

/// The stages of one reduction by atomics.
template <class Items, class Reducer, class Out>
struct atomic_reduction {
  using form = atomic_form_t<Reducer>;
  using word = typename form::word;

  context& ctx;
  const problem& call;
  const Items& items;
  const any_groups& groups;
  const Reducer& reducer;
  const Out& out;

  /// The check has a launch of its own, since a call that fails must not have written to out.
  void into_out() const {
    const auto& target = detail::at<0>(out.outputs);
    const word_cells<form> cells{{}, reinterpret_cast<word*>(target.first)};
    const atomic_table table{call.merged, call.grouped.groups, target.strides};
    if (out.rules.include_self) return scatter_words(cells, table, {{}, open_call(groups, {})});

    const int64_t stride = divide_up(table.groups, staged_entries);
    ctx.launch(clear_cells<word>, capped_product(call.merged.batches * stride, call.merged.width), cells.words, table,
               stride, open_call(groups, {}));
    scatter_words(cells, table, {{}, groups.errors->take_verdicts()});
  }

  void through_table() const {
    const bool needs_counts = !form::shows_empty && (wants_count(reducer) || out.rules.keep_empty);
    const cleared_table scratch = take_table(sizeof(word), needs_counts);
    const word_cells<form> cells{{}, reinterpret_cast<word*>(scratch.cells)};
    scatter_words(cells, scratch.table, scratch.checks);
    finish(cells, scratch.table);
  }

  void in_fixed_point() const {
    const cleared_table scratch = take_table(sizeof(fixed_point) + sizeof(uint32_t), wants_count(reducer));
    fixed_point_cells cells{};
    if (scratch.cells != nullptr) {
      const int64_t count = scratch.table.copies * count_cells(call);
      auto* const limbs = reinterpret_cast<atomic_word*>(scratch.cells);
      cells = {reinterpret_cast<uint32_t*>(limbs + 2 * count), limbs, limbs + count};
    }
    atomic_table uncounted = scratch.table;
    uncounted.counts = nullptr;
    scatter<1>(word_cells<raising_scale>{{}, cells.scales}, uncounted, scratch.checks);
    scatter<1>(cells, scratch.table, {});
    finish(cells, scratch.table);
  }

 private:
  struct cleared_table {
    char* cells;
    atomic_table table;
    atomic_checks checks;  // For the next launch
  };

  /// Takes a table without gaps, and its counts, as one block of zeros. A large call leaves the check of its ids to the
  /// atomic kernel, which saves a pass over them.
  cleared_table take_table(int64_t cell_bytes, bool has_counts) const {
    const layout& merged = call.merged;
    atomic_table table{merged, call.grouped.groups, {{}, merged.width, 1}, count_table_copies(call)};
    int64_t stride = table.groups * merged.width;
    for (int k = 0; k < merged.batch_rank; stride *= merged.batch_extent[k++]) table.strides.batch[k] = stride;

    const int64_t counts_offset = capped_product(table.copies * count_cells(call), cell_bytes);
    const int64_t count_bytes = has_counts ? capped_product(table.copies * table.rows(), sizeof(uint32_t)) : 0;
    const int64_t bytes = capped_sum(counts_offset, count_bytes);
    char* const block = ctx.scratch.take<char>(bytes);
    if (has_counts && block != nullptr) table.counts = reinterpret_cast<uint32_t*>(block + counts_offset);
    if (entry_count(call.grouped) <= most_small_ids) return {block, table, {{}, open_call(groups, {block, bytes})}};
    ctx.fill(block, 0, bytes);
    return {block, table, {groups.checker(), {}}};
  }

  /// Sums and means share their kernels.
  template <int N, class Cells>
  void scatter(const Cells& cells, const atomic_table& table, const atomic_checks& checks) const {
    if constexpr (is_summing<Reducer>) {
      gpu::launch_atomics<N>(ctx, call, items, sum_of<state_t<Reducer>>{}, groups.source, cells, table, checks);
    } else {
      gpu::launch_atomics<N>(ctx, call, items, reducer, groups.source, cells, table, checks);
    }
  }

  void scatter_words(const word_cells<form>& cells, const atomic_table& table, const atomic_checks& checks) const {
    constexpr int n = atomic_pack_columns;
    if constexpr (has_vector_atomics() && std::is_same_v<word, float> && Items::pack_columns >= n) {
      const strided_batches<float*> words{{}, cells.words, table.strides};
      if (gpu::suits_lanes<n>(items, call.merged.width) && gpu::suits_lanes<n>(words, call.merged.width)) {
        return scatter<n>(cells, table, checks);
      }
    }
    scatter<1>(cells, table, checks);
  }

  template <class Cells>
  void finish(const Cells& cells, const atomic_table& table) const {
    auto winners = Cells::items_to_decode(items);
    ctx.launch(finish_table<Cells, decltype(winners), Reducer, Out>, count_cells(call), winners, reducer, out, cells,
               table, groups.abort());
  }
};

/// Returns false, and does nothing, if the ids are to be sorted instead.
template <class Items, class Reducer, class Out>
bool reduce_atomically([[maybe_unused]] context& ctx, [[maybe_unused]] const problem& call,
                       [[maybe_unused]] const Items& items, [[maybe_unused]] int64_t sets,
                       [[maybe_unused]] const any_groups& groups, [[maybe_unused]] const Reducer& reducer,
                       [[maybe_unused]] const Out& out) {
  atomic_route route = atomic_route::none;
  if constexpr (!std::is_void_v<atomic_form_t<Reducer>>) {
    route = gpu::route_of<Items>(call, groups, sets, reducer, out);
    const atomic_reduction<Items, Reducer, Out> reduction{ctx, call, items, groups, reducer, out};
    if (route == atomic_route::table) reduction.through_table();
    if constexpr (may_add_into<Reducer, Out>) {
      if (route == atomic_route::into_out) reduction.into_out();
    }
    if constexpr (may_use_fixed_point<Reducer, Items>) {
      if (route == atomic_route::fixed_point) reduction.in_fixed_point();
    }
  }
  return route != atomic_route::none;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
