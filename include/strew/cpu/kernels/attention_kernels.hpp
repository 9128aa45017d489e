// Attention as a reduction, so that the sorted pass shares out its groups, cuts the long ones, and joins their pieces.
//
// Runs go tile by tile: read the scores, turn them into weights, and add the weighted values. A short run lies in one
// tile, and is finished there. A longer one is cut into tiles from its start, and keeps a running softmax in a slot. So
// the bits of a run never depend on its neighbours.
#pragma once

#include "../runtime/scratch.hpp"
#include "../schedule/reduction_kernels.hpp"
#include "select_attention.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// A call's expressions and outputs, with their types erased, and the loops that know those.
template <class T>
struct attention_parts {
  const void* scores;
  const void* values;
  const void* out;
  strided_batches<T*> stats;  // Null if the call has none
  attention_side score_side;
  attention_side value_side;
  score_function<T> read_scores;
  score_function<T> leave_out_dropped;  // Null if no value can be dropped
  value_function<T> add_values;
  int64_t items_ahead;
  int64_t item_bytes;
  int64_t out_bytes;
};

/// The heads of a row go through tiles in blocks of nearly equal size.
inline int64_t count_head_blocks(int64_t heads) { return divide_up(heads, tuning::attention_tile_heads); }
inline int64_t fewest_block_heads(int64_t heads) { return heads / greatest<int64_t>(count_head_blocks(heads), 1); }

template <class T>
class attention_kernels final : public reduction_kernels {
  using tile_type = attention_tile<T>;

 public:
  /// A batch of the pass has `heads` heads, of `width` columns each.
  attention_kernels(const attention_parts<T>& parts, int64_t items, int64_t heads, int64_t width)
      : reduction_kernels(facts_of(parts, heads, width)),
        parts_(parts),
        weigh_(select_weigh_loop<T>(fewest_block_heads(heads))),
        items_(items),
        heads_(heads),
        pitch_(pitch_of(width)) {}

  void fold_runs(const destination& to, const run_list& runs, const state_table& table) const override {
    tile_type tile;
    for_each_block(to.batch, tile, [&](int64_t first_head) {
      if (!runs.finishes()) {
        for (int64_t r = 0; r < runs.size; ++r) {
          fold_in_tiles(tile, {runs.bounds[r], runs.bounds[r + 1]}, runs.order, slot_of(table, r, first_head));
          runs.counts[r] = runs.bounds[r + 1] - runs.bounds[r];
        }
      } else {
        finish_runs(tile, runs, to.first_group, slot_of(table, 0, first_head));
      }
    });
  }

  /// The sorted pass folds item by item only where states are results.
  bool fold_items(const batch_index& /*batch*/, const item_list& /*items*/,
                  const state_table& /*table*/) const override {
    return false;
  }

  void clear(const state_table& table, const int64_t* slots, int64_t size, int64_t /*table_size*/) const override {
    for (int64_t k = 0; k < size; ++k) empty(slot_of(table, slots[k], 0), heads_);
  }

  void merge(const state_table& into, const state_table& later, int64_t slots) const override {
    for (int64_t k = 0; k < slots; ++k) {
      const slot a = slot_of(into, k, 0);
      const slot b = slot_of(later, k, 0);
      for (int64_t head = 0; head < heads_; ++head) {
        const auto scales = detail::scales_of(a.largest[head], b.largest[head]);
        const auto merged = [&](T first, T second) { return first * at<0>(scales) + second * at<1>(scales); };
        a.largest[head] = detail::at_least(a.largest[head], b.largest[head]);
        a.totals[head] = merged(a.totals[head], b.totals[head]);
        for (int64_t j = head * pitch_; j < (head + 1) * pitch_; ++j) a.sums[j] = merged(a.sums[j], b.sums[j]);
      }
    }
  }

  void finish(const destination& to, const result_list& results, const state_table& table) const override {
    tile_type tile;
    for_each_block(to.batch, tile, [&](int64_t first_head) {
      for (int64_t k = 0; k < results.size; ++k)
        finish_slot(tile, to.first_group + results.groups[k], slot_of(table, results.slots[k], first_head));
    });
  }

  void finish_empty(const destination& to, int64_t first_group, int64_t last_group) const override {
    tile_type tile;
    for_each_block(to.batch, tile, [&](int64_t /*first_head*/) {
      for (int64_t first = first_group; first < last_group; first += tile_type::most_items) {
        set_without_items(tile, to.first_group + first, least(tile_type::most_items, last_group - first));
        for (int64_t k = 0; k < tile.runs * tile.heads.size(); ++k) {
          tile.largest[k] = lowest<T>;
          tile.totals[k] = tile.shares[k] = 0;
        }
        add_values(tile, nullptr);
      }
    });
  }

 private:
  /// The states of a row's heads, from some head on. Totals and sums are relative to the largest scores.
  struct slot {
    T* sums;  // `pitch_` for each head
    T* largest;
    T* totals;
  };

  /// Leaves room for whole vectors, of any size that a head fills.
  static int64_t pitch_of(int64_t width) {
    int64_t lanes = greatest<int64_t>(avx512_isa::vector_bytes / int64_t{sizeof(T)}, 1);
    while (lanes > 1 && lanes > width) lanes /= 2;
    return divide_up(width, lanes) * lanes;
  }

  static kernel_facts facts_of(const attention_parts<T>& parts, int64_t heads, int64_t width) {
    kernel_facts facts;
    facts.row_bytes = round_to_cache_lines(capped_product(capped_product(heads, pitch_of(width) + 2), sizeof(T)));
    facts.state_bytes = sizeof(typename running_softmax<T>::state);
    facts.item_bytes = parts.item_bytes;
    facts.out_bytes = parts.out_bytes;
    facts.rounds = std::is_same_v<T, float>;
    facts.finishes_any_group = true;
    return facts;
  }

  slot slot_of(const state_table& table, int64_t number, int64_t head) const {
    T* const sums = table.row<T>(number);
    T* const largest = sums + heads_ * pitch_ + head;
    return {sums + head * pitch_, largest, largest + heads_};
  }

  void empty(const slot& state, int64_t heads) const {
    for (int64_t j = 0; j < heads * pitch_; ++j) state.sums[j] = 0;
    for (int64_t head = 0; head < heads; ++head) {
      state.largest[head] = lowest<T>;
      state.totals[head] = 0;
    }
  }

  /// Sets the tile to each block of a batch's heads, and calls f with the first of them, as slots count it.
  template <class F>
  void for_each_block(const batch_index& batch, tile_type& tile, const F& f) const {
    const int64_t first = batch.rank == 0 ? 0 : batch.at[0];
    const int64_t blocks = count_head_blocks(heads_);
    for (int64_t k = 0; k < blocks; ++k) {
      const interval block = blocks == 1 ? interval{0, heads_} : share(heads_, blocks, k);
      tile.heads = {first + block.first, first + block.last};
      f(block.first);
    }
  }

  /// Folds and finishes runs, as many at once as fit in a tile. `state` is a slot to work in.
  void finish_runs(tile_type& tile, const run_list& runs, int64_t first_group, const slot& state) const {
    for (int64_t first = 0, count = 0; first < runs.size; first += greatest<int64_t>(count, 1)) {
      const int64_t start = runs.bounds[first];
      const int64_t most = least(runs.size - first, tile_type::most_items);
      tile.bounds[0] = 0;
      for (count = 0; count < most && runs.bounds[first + count + 1] - start <= tile_type::most_items; ++count)
        tile.bounds[count + 1] = runs.bounds[first + count + 1] - start;
      if (count == 0) {
        fold_in_tiles(tile, {start, runs.bounds[first + 1]}, runs.order, state);
        finish_slot(tile, first_group + runs.groups[first], state);
        continue;
      }
      tile.runs = count;
      tile.groups = runs.groups + first;
      tile.first_group = first_group;
      for (T& earlier : tile.earlier) earlier = lowest<T>;
      weigh(tile, {start, start + tile.bounds[count]}, runs.order);
      add_values(tile, nullptr);
    }
  }

  /// Overwrites a slot with the state of some items.
  void fold_in_tiles(tile_type& tile, interval items, const int64_t* order, const slot& state) const {
    const int64_t heads = tile.heads.size();
    empty(state, heads);
    tile.runs = 1;
    tile.groups = nullptr;
    for (int64_t first = items.first; first < items.last; first += tile_type::most_items) {
      tile.bounds[0] = 0;
      tile.bounds[1] = least(tile_type::most_items, items.last - first);
      for (int64_t head = 0; head < heads; ++head) tile.earlier[head] = state.largest[head];
      weigh(tile, {first, first + tile.bounds[1]}, order);
      for (int64_t head = 0; head < heads; ++head) {
        if (first > items.first && state.largest[head] < tile.largest[head]) {
          const T scale = detail::exponential(state.largest[head] - tile.largest[head]);
          state.totals[head] *= scale;
          for (int64_t j = head * pitch_; j < (head + 1) * pitch_; ++j) state.sums[j] *= scale;
        }
        state.largest[head] = tile.largest[head];
        state.totals[head] += tile.totals[head];
      }
      add_values(tile, state.sums);
    }
  }

  /// Writes a slot's results.
  void finish_slot(tile_type& tile, int64_t group, const slot& state) const {
    set_without_items(tile, group, 1);
    for (int64_t head = 0; head < tile.heads.size(); ++head) {
      tile.largest[head] = state.largest[head];
      tile.totals[head] = state.totals[head];
      tile.shares[head] = detail::share_of(state.totals[head]);
    }
    add_values(tile, state.sums);
  }

  /// Makes a tile that only finishes some consecutive groups.
  static void set_without_items(tile_type& tile, int64_t first_group, int64_t groups) {
    tile.items = {};
    tile.runs = groups;
    tile.groups = consecutive_slots();
    tile.first_group = first_group;
    tile.leaves_out = false;
    for (int64_t r = 0; r <= groups; ++r) tile.bounds[r] = 0;
  }

  /// Finds the weights of some items, whose runs the tile has.
  void weigh(tile_type& tile, interval items, const int64_t* order) const {
    tile.items = {items.first, items.size(), order, items_ - 1, parts_.items_ahead};
    parts_.score_side.for_each_span(tile.heads,
                                    [&](const head_span& span) { parts_.read_scores(parts_.scores, &span, &tile); });
    if (parts_.leave_out_dropped != nullptr) {
      parts_.value_side.for_each_span(tile.heads, [&](const head_span& span) {
        if (span.first_in_head == 0) parts_.leave_out_dropped(parts_.values, &span, &tile);
      });
    }
    weigh_(&tile);
  }

  /// Adds a tile's values to the sums, and writes the results and the stats of the runs that it finishes.
  void add_values(const tile_type& tile, T* sums) const {
    const attention_sums<T> into{sums, pitch_, parts_.out};
    parts_.value_side.for_each_span(
        tile.heads, [&](const head_span& span) { parts_.add_values(parts_.values, &span, &tile, &into); });
    if (tile.groups == nullptr || parts_.stats.first == nullptr) return;
    const int64_t heads = tile.heads.size();
    for (int64_t head = 0; head < heads; ++head) {
      const strided_rows<T*> stats = parts_.stats[batch_index{1, {tile.heads.first + head}}];
      for (int64_t r = 0; r < tile.runs; ++r) {
        const strided_row<T*> pair = stats[tile.first_group + tile.groups[r]];
        pair.first[0] = tile.largest[r * heads + head];
        pair.first[pair.stride] = tile.totals[r * heads + head];
      }
    }
  }

  const attention_parts<T>& parts_;
  weigh_function<T> weigh_;
  int64_t items_;
  int64_t heads_;
  int64_t pitch_;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
