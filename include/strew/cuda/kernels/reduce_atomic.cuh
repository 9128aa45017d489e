// Reduces narrow rows with unsorted ids by atomics, into a table in scratch that a second kernel finishes.
//
// A lane takes an item, and up to four of its columns. Lanes with the same id merge by shuffles, and one of them goes
// to memory, so no address sees more than one atomic for 32 items. The commonest id of a warp's first round stays in
// registers for all of its rounds, which makes a hub cheaper than uniform ids.
#pragma once

#include "../checks/id_checker.cuh"
#include "../runtime/lanes.cuh"
#include "atomic_forms.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The state table in scratch. A small one has several copies, to spread the atomics.
template <class Word>
struct atomic_table {
  layout merged;
  addressing line_of_batch;
  int64_t groups;
  int64_t copies;
  int64_t pitch;     // The words of a row: whole packs of atomic_columns, unless there is less than one
  Word* words;       // [copy][batch][group][pitch]
  uint32_t* counts;  // [copy][batch][group], or null

  STREW_HOST_DEVICE int64_t packs() const { return divide_up(merged.width, atomic_columns); }
  STREW_HOST_DEVICE int64_t row(int64_t copy, int64_t batch, int64_t group) const {
    return (copy * merged.batches + batch) * groups + group;
  }
};

/// Merges the first `columns` words of each set of peers into its lowest lane, pairing them off in each pass.
template <class Form, class Words>
STREW_DETAIL_DEVICE void merge_peers(Words& words, int columns, lane_mask peers) {
  const int lane = lane_index();
  int rank = __popc(peers & low_bits(lane));
  lane_mask later = peers & ~low_bits(lane + 1);
  while (__any_sync(all_lanes, later != 0)) {
    const int next = lowest_bit(later);
#pragma unroll
    for (int k = 0; k < atomic_columns; ++k) {
      if (k >= columns) break;
      const auto other = gpu::shuffle(words.at[k], next);
      if (later != 0) words.at[k] = Form::merge(words.at[k], other);
    }
    later &= ~__ballot_sync(all_lanes, rank % 2 != 0);
    rank /= 2;
  }
}

/// Merges a lane's words into the table, by one vector atomic where the device has it.
template <class Form, class Word>
STREW_DETAIL_DEVICE void send_words(Word* target, const pack<Word, atomic_columns>& words, int columns) {
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12010
  if constexpr (std::is_same_v<Word, float>) {
    if (columns == atomic_columns) {
      atomicAdd(reinterpret_cast<float4*>(target), float4{words.at[0], words.at[1], words.at[2], words.at[3]});
      return;
    }
  }
#endif
#pragma unroll
  for (int k = 0; k < atomic_columns; ++k) {
    if (k < columns) Form::merge_into(target + k, words.at[k]);
  }
}

/// The id that most lanes hold. Those without an item hold different negative ones.
STREW_DETAIL_DEVICE int commonest(int id) {
  const int votes = __popc(__match_any_sync(all_lanes, id)) * warp_size + lane_index();
  const int most = gpu::inclusive_scan(votes, [](int a, int b) { return greatest(a, b); });
  return gpu::shuffle(id, gpu::shuffle(most, warp_size - 1));
}

template <class Form, class Items, class Reducer>
__global__ __launch_bounds__(block_size,
                             resident_blocks<Items>) void scatter_atomically(Items all_items, Reducer reducer,
                                                                             entries source, id_checker checker,
                                                                             atomic_table<typename Form::word> table) {
  using words = pack<typename Form::word, atomic_columns>;
  const int64_t tiles = divide_up(source.items, atomic_tile);
  const int64_t piece = thread_index() / warp_size / table.packs();
  const int64_t column = thread_index() / warp_size % table.packs() * atomic_columns;
  if (piece >= table.merged.batches * tiles) return;
  const auto [batch, tile] = split_index(piece, table.merged.batches, tiles);
  const batch_index index = table.merged.locate(batch);
  const auto items = all_items[index];
  const int64_t line = table.line_of_batch.offset(index);
  const integer_line ids = source.values[line];

  const int lane = lane_index();
  const auto columns = static_cast<int>(least<int64_t>(table.merged.width - column, atomic_columns));
  const int64_t first_row = table.row(tile % table.copies, batch, 0);
  const int64_t begin = tile * atomic_tile;
  const int64_t end = least(begin + atomic_tile, source.items);
  int hot = -1;
  words hot_words(0);
  uint32_t hot_count = 0;

  // One more round than the items need sends what was kept for the hot id.
#pragma unroll 1
  for (int64_t first = begin; first < end + warp_size; first += warp_size) {
    const int64_t position = first + lane;
    int group = ~lane;
    words own(0);
    if (position < end) {
      const int64_t id = ids[position];
      bool is_present = true;
      const auto ref = items.look_up(position, is_present);
#pragma unroll
      for (int k = 0; k < atomic_columns; ++k) {
        if (k >= columns || !is_present) break;
        own.at[k] = Form::encode(detail::lift(reducer, gpu::read_value(items, ref, column + k), position), position);
      }
      if (checker.admits(source, {line, position}, id) && is_present) group = static_cast<int>(id);
    }
    if (first == begin) hot = commonest(group);

    hot_count += static_cast<uint32_t>(__popc(__ballot_sync(all_lanes, group == hot)));
    if (first >= end) {
      group = hot;
      own = hot_words;
    } else if (group == hot) {
#pragma unroll
      for (int k = 0; k < atomic_columns; ++k) hot_words.at[k] = Form::merge(hot_words.at[k], own.at[k]);
      group = ~lane;
    }

    const lane_mask peers = __match_any_sync(all_lanes, group);
    gpu::merge_peers<Form>(own, columns, peers);
    if (group < 0 || (peers & low_bits(lane)) != 0) continue;
    gpu::send_words<Form>(table.words + (first_row + group) * table.pitch + column, own, columns);
    if (table.counts != nullptr && column == 0) {
      atomicAdd(table.counts + first_row + group, first >= end ? hot_count : static_cast<uint32_t>(__popc(peers)));
    }
  }
}

/// Merges the table's copies, and writes the results. A thread takes one column of one group.
template <class Form, class Items, class Reducer, class Out>
STREW_DETAIL_KERNEL void finish_table(Items items, Reducer reducer, Out out, atomic_table<typename Form::word> table,
                                      abort_flag abort) {
  const int64_t row = thread_index() / table.merged.width;
  const int64_t column = thread_index() % table.merged.width;
  if (row >= table.merged.batches * table.groups || abort.is_set()) return;
  const auto [batch, group] = split_index(row, table.merged.batches, table.groups);
  const batch_index index = table.merged.locate(batch);

  typename Form::word total = 0;
  int64_t count = 0;
#pragma unroll 4
  for (int64_t copy = 0; copy < table.copies; ++copy) {
    const int64_t slot = table.row(copy, batch, group);
    total = Form::merge(total, table.words[slot * table.pitch + column]);
    if (table.counts != nullptr) count += table.counts[slot];
  }
  // Without counts, the result depends at most on whether the group is empty.
  if (table.counts == nullptr) count = Form::shows_empty && total == 0 ? 0 : 1;
  const state_t<Reducer> state = count == 0 ? reducer.identity() : Form::decode(total, reducer, items[index], column);
  out[index].write(reducer, state, count, group, column);
}

/// Whether atomics are allowed, and cheaper than a sort. Weight sets count as columns, since each has its own atomics
/// while one sort serves them all.
template <class Form>
bool prefers_atomics(const problem& call, int64_t sets) {
  const grouping& grouped = call.grouped;
  const bool fits_words = grouped.items < UINT32_MAX && grouped.groups <= INT32_MAX;
  return (Form::is_exact || call.asked.any_order) && fits_words &&
         capped_product(call.merged.full_width, sets) <= widest_atomic_row &&
         grouped.groups <= grouped.items * most_atomic_groups_per_item;
}

template <class Form, class Items, class Reducer, class Out>
void reduce_atomically(context& ctx, const problem& call, const Items& items, const entries& source,
                       const id_checker& checker, const Reducer& reducer, const Out& out) {
  using word = typename Form::word;
  const layout& merged = call.merged;
  atomic_table<word> table{merged, lines_of_batches(call), source.groups, 1, merged.width, nullptr, nullptr};
  if (merged.width > atomic_columns) table.pitch = table.packs() * atomic_columns;
  const int64_t tiles = divide_up(source.items, atomic_tile);
  const int64_t rows = merged.batches * source.groups;
  table.copies = clamp<int64_t>(least(spread_states / rows / table.pitch, tiles), 1, most_table_copies);

  const int64_t word_count = capped_product(table.copies * rows, table.pitch);
  table.words = ctx.scratch.take<word>(word_count);
  ctx.fill(table.words, 0, capped_product(word_count, sizeof(word)));
  if (!Form::shows_empty && (traits_of<Reducer>::needs_count || out.rules.keep_empty)) {
    table.counts = ctx.scratch.take<uint32_t>(table.copies * rows);
    ctx.fill(table.counts, 0, capped_product(table.copies * rows, sizeof(uint32_t)));
  }
  ctx.launch(scatter_atomically<Form, Items, Reducer>,
             capped_product(merged.batches * tiles, table.packs() * warp_size), items, reducer, source, checker, table);
  auto winners = Form::items_to_decode(items);
  ctx.launch(finish_table<Form, decltype(winners), Reducer, Out>, rows * merged.width, winners, reducer, out, table,
             checker.abort());
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
