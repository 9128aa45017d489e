// The bodies of sort.cuh. CUB's radix sort is most of strew's compile time.
#pragma once

#include <cub/device/device_radix_sort.cuh>
#include <utility>

#include "build_merge_path.cuh"
#include "merge_sort.cuh"
#include "sort.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

STREW_DETAIL_CUDA_COMPILED void radix_sort(context& ctx, sort_buffers& buffers, uint32_t count, int bits) {
  cub::DoubleBuffer<uint32_t> keys(buffers.keys[0], buffers.keys[1]);
  cub::DoubleBuffer<uint32_t> positions(buffers.positions[0], buffers.positions[1]);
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
  if (keys.selector != 0) std::swap(buffers.keys[0], buffers.keys[1]);
  if (positions.selector != 0) std::swap(buffers.positions[0], buffers.positions[1]);
}

/// Writes the key and position of each id. Each line has its own range of keys, so that one sort serves all. Bad ids
/// get the key of group m.
template <class...>
STREW_DETAIL_KERNEL void make_keys(entries source, id_checker checker, uint32_t* keys, uint32_t* positions) {
  gpu::for_own_entries(source, [&](entry_index at, int64_t id) {
    const int64_t index = at.line * source.length + at.k;
    keys[index] =
        static_cast<uint32_t>(at.line * (source.groups + 1) + (checker.admits(source, at, id) ? id : source.groups));
    positions[index] = static_cast<uint32_t>(at.k);
  });
}

STREW_DETAIL_CUDA_COMPILED merge_path trace_unsorted(context& ctx, const any_groups& groups, arena& memory) {
  const entries& source = groups.source;
  const int64_t count = source.lines() * source.length;
  const int64_t key_count = capped_product(source.lines(), source.groups + 1);
  if (greatest(count, key_count) > int64_t{UINT32_MAX}) {
    fail<error>({"an unsorted index has ", count, " ids for ", key_count - source.lines(),
                 " groups, but on CUDA both must stay under 2^32: sort the ids, or split the call"});
  }
  merge_path path = allocate_path(memory, groups.grouped);
  entries sorted = source;
  if (count <= most_small_ids) {
    const sorted_ids<uint32_t> ids = gpu::merge_sort<uint32_t>(ctx, source);
    sorted.values = gpu::packed_lines(ids.keys, source.lines(), source.length);
    groups.check_later();
    build_merge_path(ctx, sorted, path, groups.errors);
    path.order = ids.positions;
    return path;
  }

  sort_buffers buffers(ctx.scratch, count);
  ctx.launch(make_keys<>, threads_for(source), source, groups.checker(), buffers.keys[0], buffers.positions[0]);
  int bits = 1;
  while (key_count > int64_t{1} << bits) ++bits;
  gpu::radix_sort(ctx, buffers, static_cast<uint32_t>(count), bits);

  sorted.values = gpu::packed_lines(buffers.keys[0], source.lines(), source.length);
  build_merge_path(ctx, sorted, path, groups.errors, nullptr, source.groups + 1);
  path.order = buffers.positions[0];
  return path;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
