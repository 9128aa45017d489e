// Merges items with unsorted ids into the cells of their groups, by atomics.
//
// A warp takes a tile of items, and a slab of their columns. Its lanes form teams, which take one item each in a round,
// with their lanes across the columns. Several rounds are loaded at once. Lanes with the same id and column merge by
// shuffles, and one of them goes to memory. The commonest id at the start of the tile stays in registers for all of its
// rounds, which makes a hub cheaper than uniform ids.
#pragma once

#include "../checks/verdicts.cuh"
#include "atomic_cells.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Where the cells of a call lie: in `out`, or in scratch, where a small table has several copies.
struct atomic_table {
  layout merged;
  int64_t groups;
  addressing strides;
  int copies = 1;
  uint32_t* counts = nullptr;  // [copy][batch][group], or null

  STREW_HOST_DEVICE int64_t rows() const { return merged.batches * groups; }

  /// The offset of group 0. Only tables without gaps have copies.
  STREW_DETAIL_DEVICE int64_t first_cell(int copy, const batch_index& batch, int64_t column) const {
    return copy * rows() * merged.width + strides.offset(batch) + column * strides.column;
  }
  STREW_DETAIL_DEVICE int64_t first_count(int copy, int64_t batch) const { return copy * rows() + batch * groups; }
};

/// How the kernel learns of bad input: it checks the ids itself, or an earlier kernel has.
struct atomic_checks {
  id_checker checker;
  block_verdicts verdicts;
};

struct atomic_grid {
  addressing line_of_batch;
  int team_shift;
  int tile_items;
  int64_t tiles;  // In a batch
  int64_t slabs;  // In a row
};

/// Merges the words of each set of peers into its lowest lane, pairing them off in each pass.
template <class Cells, int N>
STREW_DETAIL_DEVICE void merge_peers(pack<typename Cells::word, N>& words, lane_mask peers) {
  const int lane = lane_index();
  auto rank = static_cast<unsigned>(__popc(peers & low_bits(lane)));
  lane_mask later = peers & ~low_bits(lane + 1);
#pragma unroll 1
  while (__any_sync(all_lanes, later != 0)) {
    const auto other = gpu::shuffle(words, lowest_bit(later));
#pragma unroll
    for (int k = 0; k < N; ++k) {
      if (later != 0) words.at[k] = Cells::merge(words.at[k], other.at[k]);
    }
    later &= ~__ballot_sync(all_lanes, rank % 2 != 0);
    rank /= 2;
  }
}

/// A lane's way to the cells of its columns. The whole warp calls each member, with the group -1 for no item.
template <class Cells, int N>
class cell_sender {
 public:
  using words = pack<typename Cells::word, N>;

  /// `counts` may be null.
  STREW_DETAIL_DEVICE cell_sender(const Cells& cells, int64_t first_cell, int64_t row_stride, uint32_t* counts,
                                  const column_teams& teams)
      : cells_(cells),
        first_cell_(first_cell),
        row_stride_(row_stride),
        counts_(counts),
        same_column_(all_lanes / low_bits(teams.size()) << teams.column) {}

  STREW_DETAIL_DEVICE auto context(int group) const { return cells_.context(first_cell_ + group * row_stride_); }

  /// Picks the group that most lanes name, to stay in registers until finish().
  STREW_DETAIL_DEVICE void elect_hot(int group) {
    const int peers = __popc(__match_any_sync(all_lanes, group));
    const int most = gpu::inclusive_scan((group < 0 ? 0 : peers) * warp_size + lane_index(),
                                         [](int a, int b) { return greatest(a, b); });
    hot_ = greatest(gpu::shuffle(group, gpu::shuffle(most, warp_size - 1)), 0);
  }

  STREW_DETAIL_DEVICE void add(int group, const words& own) {
    hot_items_ += __popc(__ballot_sync(all_lanes, group == hot_) & same_column_);
    if (group == hot_) {
#pragma unroll
      for (int k = 0; k < N; ++k) hot_words_.at[k] = Cells::merge(hot_words_.at[k], own.at[k]);
    }
    const lane_mask peers = __match_any_sync(all_lanes, group) & same_column_;
    send(group, group < 0 || group == hot_ ? 0 : peers, own, __popc(peers));
  }

  STREW_DETAIL_DEVICE void finish() const { send(hot_, hot_items_ > 0 ? same_column_ : 0, hot_words_, hot_items_); }

 private:
  /// A lane with no peers, not even itself, sends nothing.
  STREW_DETAIL_DEVICE void send(int group, lane_mask peers, words own, int items) const {
    gpu::merge_peers<Cells>(own, peers);
    if (lowest_bit(peers) != lane_index()) return;
    cells_.send(first_cell_ + group * row_stride_, own);
    if (counts_ != nullptr) atomicAdd(counts_ + group, static_cast<uint32_t>(items));
  }

  const Cells& cells_;
  int64_t first_cell_;
  int64_t row_stride_;
  uint32_t* counts_;
  lane_mask same_column_;
  int hot_ = 0;
  int hot_items_ = 0;
  words hot_words_{typename Cells::word{}};
};

/// What a lane has loaded of an item.
template <class Rows, int N, class Context>
struct staged_item {
  int group;
  row_ref_t<Rows> ref;
  loaded_t<Rows, N> raw;
  Context context;
};

/// The blocks of an SM, for launch bounds. Only items in an array leave registers for more than one.
template <int N, class Items>
inline constexpr int resident_atomic_blocks = 1;
template <int N, class T>
inline constexpr int resident_atomic_blocks<N, strided_batches<T*>> = N == 1 ? light_blocks : 2;

template <int N, class Cells, class Items, class Reducer>
__global__ __launch_bounds__(block_size, (resident_atomic_blocks<N, Items>)) void scatter_atomically(
    Items all_items, Reducer reducer, entries source, Cells cells, atomic_table table, atomic_grid grid,
    atomic_checks checks) {
  if (checks.verdicts.stops_block()) return;
  const column_teams teams(grid.team_shift);
  const int64_t piece = thread_index() / warp_size / grid.slabs;
  const int64_t column = (thread_index() / warp_size % grid.slabs * teams.size() + teams.column) * N;
  if (piece >= table.merged.batches * grid.tiles) return;
  const auto [batch, tile] = split_index(piece, table.merged.batches, grid.tiles);
  const batch_index index = table.merged.locate(batch);
  const auto items = all_items[index];
  const int64_t line = grid.line_of_batch.offset(index);
  const integer_line stored = source.values[line];

  const int64_t begin = tile * grid.tile_items;
  const int64_t end = least(begin + grid.tile_items, source.items);
  const int copy = static_cast<int>(begin / longest_atomic_tile) % table.copies;
  uint32_t* const counts =
      table.counts == nullptr || column > 0 ? nullptr : table.counts + table.first_count(copy, batch);
  cell_sender<Cells, N> sender(cells, table.first_cell(copy, index, column), table.strides.row, counts, teams);
  bool all_name_groups = true;

#pragma unroll 1
  for (int64_t first = begin; first < end; first += staged_loads * teams.count) {
    const auto position = [&](int s) { return first + (s * teams.count + teams.own); };
    staged_item<in_batch_t<Items>, N, decltype(sender.context(0))> staged[staged_loads] = {};
    bool is_present[staged_loads];
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      is_present[s] = both(position(s) < end, column < table.merged.width);
      staged[s].ref = items.look_up(position(s), is_present[s]);
    }
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      if (is_present[s]) staged[s].raw = gpu::load_columns<N>(items, staged[s].ref, column);
    }
    int64_t ids[staged_loads];
    stored.load(position(0), teams.count, end, ids);
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      const bool names_group = source.names_group(ids[s]);
      all_name_groups = both(all_name_groups, names_group);
      staged[s].group = both(is_present[s], names_group) ? static_cast<int>(ids[s]) : -1;
      if (staged[s].group >= 0) staged[s].context = sender.context(staged[s].group);
    }
    if (first == begin) {
      const int64_t id = stored[least(begin + lane_index(), end - 1)];
      sender.elect_hot(source.names_group(id) ? static_cast<int>(id) : -1);
    }

#pragma unroll 1
    for (int s = 0; s < staged_loads; ++s, gpu::shift_down(staged)) {
      typename cell_sender<Cells, N>::words own(typename Cells::word{});
      if (staged->group >= 0) {
        const auto values = gpu::values_of<N>(items, staged->ref, staged->raw);
#pragma unroll
        for (int k = 0; k < N; ++k)
          own.at[k] = Cells::encode(detail::lift(reducer, values.at[k], position(s)), position(s), staged->context);
      }
      sender.add(staged->group, own);
    }
  }
  sender.finish();

  if (!checks.checker.is_on() || __all_sync(all_lanes, all_name_groups)) return;
#pragma unroll 1
  for (int64_t k = begin + lane_index(); k < end; k += warp_size) checks.checker.admits(source, {line, k}, stored[k]);
}

/// Launches the kernel with N columns to a lane. There must be an item, or no block would settle the verdicts.
template <int N, class Cells, class Items, class Reducer>
void launch_atomics(const context& ctx, const problem& call, const Items& items, const Reducer& reducer,
                    const entries& source, const Cells& cells, const atomic_table& table, const atomic_checks& checks) {
  static_assert(longest_atomic_tile % greatest(shortest_atomic_tile, staged_loads * warp_size) == 0);
  const int64_t packs = call.merged.width / N;
  const int team_shift = team_shift_for(least<int64_t>(packs, N == 1 ? widest_column_team : widest_pack_team));
  const int64_t slabs = divide_up(packs, int64_t{1} << team_shift);
  const int64_t warps_per_tile = capped_product(call.merged.batches, slabs);
  int tile_items = greatest(shortest_atomic_tile, staged_loads * warp_size >> team_shift);
  while (tile_items < longest_atomic_tile &&
         capped_product(warps_per_tile, source.items / (2 * tile_items)) >= atomic_warps) {
    tile_items *= 2;
  }
  const atomic_grid grid{lines_of_batches(call), team_shift, tile_items, divide_up(source.items, tile_items), slabs};
  ctx.launch(scatter_atomically<N, Cells, Items, Reducer>, capped_product(warps_per_tile, grid.tiles * warp_size),
             items, reducer, source, cells, table, grid, checks);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
