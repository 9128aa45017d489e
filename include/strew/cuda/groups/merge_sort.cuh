// Sorts the ids of a small call in at most three launches, with no memory to clear and no hand-over between blocks.
//
// The first launch sorts tiles, and each later one merges several runs. Since ids are only compared, the work depends
// neither on how many bits they have nor on how often they repeat. All lines are sorted as one array, in which each
// keeps its own stretch.
#pragma once

#include <cub/block/block_merge_sort.cuh>
#include <utility>

#include "../checks/entries.cuh"
#include "../runtime/unsorted_tuning.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

template <class Key>
struct sorted_ids {
  Key* keys;            // The ids, with the number of groups for each that names none
  uint32_t* positions;  // Where each stood in its line
};

/// An id in a tile. Its tag orders lines and breaks ties, so no two are equal.
template <class Key>
struct alignas(2 * sizeof(Key)) tagged_key {
  static constexpr int place_bits = 16;
  static_assert(sort_tile < 1 << place_bits);

  Key key;
  uint32_t tag;  // Its line, counted from the tile's first, and below that its place in the tile

  STREW_DETAIL_DEVICE uint32_t line() const { return tag >> place_bits; }
  STREW_DETAIL_DEVICE uint32_t place() const { return tag & low_bits(place_bits); }

  STREW_DETAIL_DEVICE bool operator<(const tagged_key& other) const {
    return choose(both(line() == other.line(), key != other.key), key < other.key, tag < other.tag);
  }
};

/// Loads the ids `first`, `first + block_size` and so on, counted over all lines.
STREW_DETAIL_DEVICE void load_striped(const entries& source, uint32_t first, int64_t (&ids)[sorted_per_thread]) {
  if (source.lines() == 1) return source.values[0].load(first, block_size, source.length, ids);
  const auto length = static_cast<uint32_t>(source.length);
#pragma unroll 1
  for (uint32_t index = first; index < first + sort_tile; index += block_size) {
    gpu::shift_down(ids);
    if (index / length < source.lines()) ids[sorted_per_thread - 1] = source.values[index / length][index % length];
  }
}

/// A block sorts one tile. It passes the result through shared memory, so that neighbouring threads store neighbours.
template <class Key>
STREW_DETAIL_ROOMY_KERNEL void sort_tiles(entries source, sorted_ids<Key> out) {
  using block_sort = cub::BlockMergeSort<tagged_key<Key>, block_size, sorted_per_thread>;
  __shared__ union {
    typename block_sort::TempStorage sorting;
    tagged_key<Key> sorted[sort_tile];
  } shared;
  const auto length = static_cast<uint32_t>(source.length);
  const auto count = static_cast<uint32_t>(source.lines()) * length;
  const uint32_t first = blockIdx.x * sort_tile;
  const uint32_t lead = first % length;

  // Places past the last id fall in a later line than any, and so stay at the end.
  int64_t ids[sorted_per_thread] = {};
  load_striped(source, first + threadIdx.x, ids);
  tagged_key<Key> own[sorted_per_thread];
#pragma unroll
  for (int s = 0; s < sorted_per_thread; ++s) {
    const uint32_t place = s * block_size + threadIdx.x;
    own[s] = {static_cast<Key>(source.names_group(ids[s]) ? ids[s] : source.groups),
              (lead + place) / length << tagged_key<Key>::place_bits | place};
  }
  block_sort(shared.sorting).Sort(own, [](const tagged_key<Key>& a, const tagged_key<Key>& b) { return a < b; });

  __syncthreads();
#pragma unroll
  for (int s = 0; s < sorted_per_thread; ++s) shared.sorted[threadIdx.x * sorted_per_thread + s] = own[s];
  __syncthreads();
#pragma unroll
  for (int s = 0; s < sorted_per_thread; ++s) {
    const uint32_t index = first + s * block_size + threadIdx.x;
    if (index >= count) break;
    const tagged_key<Key> sorted = shared.sorted[index - first];
    out.keys[index] = sorted.key;
    out.positions[index] = lead + sorted.place() - sorted.line() * length;
  }
}

/// Sorted runs of one length, of which each `fan` become one.
struct run_merge {
  uint32_t count;
  uint32_t line_length;
  uint32_t run_length;
  uint32_t fan;
};

/// A thread moves one id to its rank: its place in its own run, plus the ids of its line that precede it in each of the
/// others. Those binary searches advance together, so their loads are in flight at once, and neighbouring threads
/// mostly probe the same keys.
template <class Key>
STREW_DETAIL_KERNEL void merge_runs(run_merge runs, sorted_ids<Key> in, sorted_ids<Key> out) {
  constexpr int others = merge_fan - 1;
  const auto index = static_cast<uint32_t>(thread_index());
  if (index >= runs.count) return;
  const Key key = in.keys[index];
  const uint32_t position = in.positions[index];
  const uint32_t own_run = index / runs.run_length;
  const uint32_t first_run = own_run - own_run % runs.fan;
  const uint32_t line_begin = index - index % runs.line_length;
  const uint32_t line_end = least(line_begin + runs.line_length, (first_run + runs.fan) * runs.run_length);
  const auto start_of = [&](uint32_t run) { return clamp(run * runs.run_length, line_begin, line_end); };

  uint32_t rank = start_of(first_run) + (index - start_of(own_run));
  uint32_t passed[others];
  uint32_t ends[others];
  Key bounds[others];  // Equal keys precede this one only in earlier runs.
#pragma unroll
  for (int j = 0; j < others; ++j) {
    const bool is_earlier = first_run + j < own_run;
    const uint32_t run = first_run + j + (is_earlier ? 0 : 1);
    passed[j] = start_of(run);
    ends[j] = start_of(run + 1);
    bounds[j] = is_earlier ? key + 1 : key;
    rank -= passed[j];
  }
#pragma unroll 1
  for (uint32_t step = 1U << (bit_width(least(runs.run_length, runs.line_length)) - 1); step > 0; step /= 2) {
    Key probed[others];
#pragma unroll
    for (int j = 0; j < others; ++j) probed[j] = passed[j] + step <= ends[j] ? in.keys[passed[j] + step - 1] : ~Key{0};
#pragma unroll
    for (int j = 0; j < others; ++j) passed[j] += probed[j] < bounds[j] ? step : 0;
  }
#pragma unroll
  for (int j = 0; j < others; ++j) rank += passed[j];
  out.keys[rank] = key;
  out.positions[rank] = position;
}

/// Sorts each line of at most most_small_ids ids in all, stably and without checking them. The number of groups must
/// be less than the largest Key.
template <class Key>
sorted_ids<Key> merge_sort(context& ctx, const entries& source) {
  const int64_t count = source.lines() * source.length;
  const auto take = [&] { return sorted_ids<Key>{ctx.scratch.take<Key>(count), ctx.scratch.take<uint32_t>(count)}; };
  const int64_t tiles = divide_up(count, sort_tile);
  sorted_ids<Key> sorted = take();
  ctx.launch(sort_tiles<Key>, tiles * block_size, source, sorted);
  if (tiles <= 1) return sorted;

  // Two merges share the work evenly.
  run_merge runs{static_cast<uint32_t>(count), static_cast<uint32_t>(source.length), sort_tile, merge_fan};
  while (tiles > merge_fan && (runs.fan - 1) * (runs.fan - 1) >= tiles) --runs.fan;
  for (sorted_ids<Key> spare = take(); runs.run_length < count; runs.run_length *= runs.fan) {
    ctx.launch(merge_runs<Key>, count, runs, sorted, spare);
    std::swap(sorted, spare);
  }
  return sorted;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
