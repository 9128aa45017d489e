// Unsorted ids become sorted ones and a permutation, by a stable radix sort on the bits that the groups need.
#pragma once

#include <cub/device/device_radix_sort.cuh>

#include "build_merge_path.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The keys and positions of a sort, each with a second array to move into.
template <class Word>
struct sort_buffers {
  Word* keys[2];
  Word* positions[2];
};

template <class Word>
sort_buffers<Word> take_sort_buffers(context& ctx, int64_t count) {
  return {{ctx.scratch.take<Word>(count), ctx.scratch.take<Word>(count)},
          {ctx.scratch.take<Word>(count), ctx.scratch.take<Word>(count)}};
}

/// Leaves the result in the first array of each. This is strew's only use of CUB, and most of its compile time.
template <class Word>
void radix_sort(context& ctx, sort_buffers<Word>& buffers, Word count, int bits) {
  cub::DoubleBuffer<Word> keys(buffers.keys[0], buffers.keys[1]);
  cub::DoubleBuffer<Word> positions(buffers.positions[0], buffers.positions[1]);
  // CUB takes an error that is still pending for its own, and then reports an invalid device.
  check(cudaGetLastError(), "an earlier CUDA call of this thread");
  size_t bytes = 0;
  const auto sort = [&](void* storage) {
    check(cub::DeviceRadixSort::SortPairs(storage, bytes, keys, positions, count, 0, bits, ctx.config.stream),
          "sorting the ids");
  };
  sort(nullptr);
  char* storage = ctx.scratch.take<char>(static_cast<int64_t>(bytes));
  if (!ctx.is_dry_run) sort(storage);
  buffers = {{keys.Current(), keys.Alternate()}, {positions.Current(), positions.Alternate()}};
}

/// All lines are sorted at once, each in its own range of keys. Bad ids get the key of group m.
template <class Lazy = void>
STREW_DETAIL_KERNEL void make_keys(entries source, id_checker checker, uint32_t* keys, uint32_t* positions) {
  gpu::for_own_entries(source, [&](entry_index at, int64_t id) {
    const int64_t index = at.line * source.length + at.k;
    keys[index] =
        static_cast<uint32_t>(at.line * (source.groups + 1) + (checker.admits(source, at, id) ? id : source.groups));
    positions[index] = static_cast<uint32_t>(at.k);
  });
}

/// Traces the path of unsorted ids. Its order is left in scratch.
template <class Word = uint32_t>
void sort_into_path(context& ctx, const entries& source, merge_path& path, const id_checker& checker) {
  const int64_t count = source.lines() * source.length;
  const int64_t key_count = capped_product(source.lines(), source.groups + 1);
  if (greatest(count, key_count) > int64_t{UINT32_MAX}) {
    fail<error>({"an unsorted index has ", count, " ids for ", key_count - source.lines(),
                 " groups, but on CUDA both must stay under 2^32: sort the ids, or split the call"});
  }
  sort_buffers<Word> buffers = gpu::take_sort_buffers<Word>(ctx, count);
  ctx.launch(make_keys<Word>, threads_for(source), source, checker, buffers.keys[0], buffers.positions[0]);
  int bits = 1;
  while (key_count > int64_t{1} << bits) ++bits;
  if (count > 0) gpu::radix_sort(ctx, buffers, static_cast<Word>(count), bits);

  entries sorted = source;
  sorted.values = gpu::packed_lines(buffers.keys[0], source.lines(), source.length);
  gpu::build_merge_path(ctx, {sorted, source.groups + 1}, path, {});
  path.order = buffers.positions[0];
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
