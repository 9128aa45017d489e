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

/// A stretch of sorted keys.
struct key_range {
  uint32_t begin;
  uint32_t end;

  STREW_DETAIL_DEVICE uint32_t size() const { return end - begin; }

  /// The part that lies in `outer`, or else the nearer end of that.
  STREW_DETAIL_DEVICE key_range within(const key_range& outer) const {
    return {clamp(begin, outer.begin, outer.end), clamp(end, outer.begin, outer.end)};
  }
};

/// Moves the start of each range to its first key that is no less than its bound. The binary searches advance
/// together, so that their loads are in flight at once.
template <class Key, int N>
STREW_DETAIL_DEVICE void find_bounds(const Key* keys, key_range (&ranges)[N], const Key (&bounds)[N],
                                     uint32_t longest) {
#pragma unroll 1
  for (uint32_t step = 1U << bit_width(longest) >> 1; step > 0; step /= 2) {
    Key probed[N];
#pragma unroll
    for (int j = 0; j < N; ++j) probed[j] = step <= ranges[j].size() ? keys[ranges[j].begin + step - 1] : ~Key{0};
#pragma unroll
    for (int j = 0; j < N; ++j) ranges[j].begin += probed[j] < bounds[j] ? step : 0;
  }
}

/// A thread moves one id to its rank: its place in its own run, plus the ids that precede it in each of the others.
///
/// A block's ids lie in one run, so those ranks fall in a short window of each other run. A warp finds each window by
/// searching for the block's first and last id, and copies it to shared memory, where all threads then search. If a
/// window is too long for that, they search the runs themselves.
template <class Key>
STREW_DETAIL_ROOMY_KERNEL void merge_runs(run_merge runs, sorted_ids<Key> in, sorted_ids<Key> out) {
  constexpr int others = merge_fan - 1;
  static_assert(others * warp_size <= block_size && sort_tile % block_size == 0);
  __shared__ key_range windows[others];
  __shared__ Key copies[others * longest_merge_window];

  const uint32_t first = blockIdx.x * block_size;
  const uint32_t last = least(first + block_size, runs.count) - 1;
  const uint32_t index = least(first + threadIdx.x, last);
  const Key key = in.keys[index];
  const uint32_t position = in.positions[index];

  const uint32_t earlier_runs = first / runs.run_length % runs.fan;
  const uint32_t merged_begin = (first / runs.run_length - earlier_runs) * runs.run_length;
  const key_range merged{merged_begin, least(merged_begin + runs.fan * runs.run_length, runs.count)};
  const auto other_run = [&](uint32_t j) {
    const uint32_t begin = merged.begin + (j < earlier_runs ? j : j + 1) * runs.run_length;
    return key_range{begin, begin + runs.run_length}.within(merged);
  };
  const auto line_of = [&](uint32_t k) {
    const uint32_t begin = k - k % runs.line_length;
    return key_range{begin, begin + runs.line_length};
  };
  // Equal keys precede an id only in earlier runs.
  const auto bound_in = [&](uint32_t j, Key own) { return j < earlier_runs ? own + 1 : own; };

  if (const uint32_t j = threadIdx.x / warp_size; j < others) {
    const uint32_t edge = lane_index() == 0 ? first : last;
    key_range found[] = {line_of(edge).within(other_run(j))};
    gpu::find_bounds(in.keys, found, {bound_in(j, in.keys[edge])}, other_run(j).size());
    const key_range window{gpu::shuffle(found->begin, 0), gpu::shuffle(found->begin, 1)};
    if (lane_index() == 0) windows[j] = window;
    const uint32_t copied = window.size() <= longest_merge_window ? window.size() : 0;
#pragma unroll staged_entries
    for (uint32_t k = threadIdx.x % warp_size; k < copied; k += warp_size)
      copies[j * longest_merge_window + k] = in.keys[window.begin + k];
  }
  __syncthreads();

  const key_range line = line_of(index);
  key_range ranges[others];
  Key bounds[others];
  uint32_t longest = 0;
  uint32_t rank = index - earlier_runs * runs.run_length;
#pragma unroll
  for (uint32_t j = 0; j < others; ++j) {
    ranges[j] = line.within(windows[j]);
    bounds[j] = bound_in(j, key);
    longest = greatest(longest, windows[j].size());
    rank -= other_run(j).begin;
  }
  if (longest > longest_merge_window) {
    gpu::find_bounds(in.keys, ranges, bounds, longest);
  } else {
#pragma unroll
    for (uint32_t j = 0; j < others; ++j) {
      const uint32_t shift = j * longest_merge_window - windows[j].begin;
      ranges[j] = {ranges[j].begin + shift, ranges[j].end + shift};
      rank -= shift;
    }
    gpu::find_bounds(copies, ranges, bounds, longest);
  }
#pragma unroll
  for (uint32_t j = 0; j < others; ++j) rank += ranges[j].begin;
  if (first + threadIdx.x > last) return;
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
  for (sorted_ids<Key> spare = take(); count > runs.run_length; runs.run_length *= runs.fan) {
    ctx.launch(merge_runs<Key>, count, runs, sorted, spare);
    std::swap(sorted, spare);
  }
  return sorted;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
