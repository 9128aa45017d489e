// The bodies of prefix_sums.cuh.
//
// A warp takes a tile of one line. Longer lines first get their tiles' totals, and those are added up the same way.
#pragma once

#include "prefix_sums.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

struct running_total {
  int64_t tiles;                         // In a line
  int64_t* tile_totals = nullptr;        // If set, they are all that is written.
  const int64_t* tile_starts = nullptr;  // tiles + 1 for each line; null for a single tile
  int64_t* totals = nullptr;             // length + 1 for each line
};

template <class...>
STREW_DETAIL_KERNEL void add_up_tiles(entries source, running_total job, id_checker checker) {
  const int64_t warp = thread_index() / warp_size;
  if (warp >= source.lines() * job.tiles) return;
  const auto [line, tile] = split_index(warp, source.lines(), job.tiles);
  const integer_line lengths = source.values[line];
  const int lane = lane_index();
  const int64_t end = least((tile + 1) * lengths_tile, source.length);
  const int64_t first_total = line * (source.length + 1);

  int64_t before = job.tile_starts == nullptr ? 0 : job.tile_starts[line * (job.tiles + 1) + tile];
  for (int64_t first = tile * lengths_tile; first < end; first += warp_size) {
    const int64_t k = first + lane;
    const int64_t length = k < end ? lengths[k] : 0;
    const int64_t total =
        capped_sum(before, gpu::inclusive_scan(clamp(length, int64_t{0}, int64_t{size_limit}),
                                               [](int64_t a, int64_t b) { return capped_sum(a, b); }));
    before = gpu::shuffle(total, warp_size - 1);
    if (job.totals == nullptr || k >= end) continue;
    job.totals[first_total + k + 1] = total;
    if (checker.is_on() && source.find_length_fault(k, total, length).kind != fault_kind::none)
      checker.note(source, {line, k}, true);
  }
  if (lane != 0) return;
  if (job.totals == nullptr) job.tile_totals[warp] = before;
  if (job.totals != nullptr && tile == 0) job.totals[first_total] = 0;
}

STREW_DETAIL_CUDA_COMPILED void prefix_sums(context& ctx, const entries& lengths, int64_t* totals,
                                            const id_checker& checker) {
  running_total job{greatest<int64_t>(divide_up(lengths.length, lengths_tile), 1)};
  const int64_t warps = lengths.lines() * job.tiles;
  if (job.tiles > 1) {
    job.tile_totals = ctx.scratch.take<int64_t>(warps);
    ctx.launch(add_up_tiles<>, warps * warp_size, lengths, job, {});
    entries tiles = lengths;
    tiles.length = job.tiles;
    tiles.values = packed_lines(job.tile_totals, lengths.lines(), job.tiles);
    int64_t* const tile_starts = take_prefix_sums(ctx, tiles);
    prefix_sums(ctx, tiles, tile_starts, {});
    job.tile_starts = tile_starts;
  }
  job.totals = totals;
  ctx.launch(add_up_tiles<>, warps * warp_size, lengths, job, checker);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
