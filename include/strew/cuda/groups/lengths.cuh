// Offsets from lengths: a running total of each line that saturates, so that bad lengths cannot overflow it.
//
// A warp takes a tile of one line. Longer lines first get their tiles' totals, and those are added up the same way.
#pragma once

#include "../checks/id_checker.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

struct running_total {
  int64_t tiles;                         // In a line
  int64_t* tile_totals = nullptr;        // If set, they are all that is written.
  const int64_t* tile_starts = nullptr;  // tiles + 1 for each line; null for a single tile
  int64_t* totals = nullptr;             // length + 1 for each line
};

template <class Lazy = void>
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
    if (checker.is_on() && source.judge_length(k, total, length).kind != fault_kind::none)
      checker.note(source, {line, k}, true);
  }
  if (lane != 0) return;
  if (job.totals == nullptr) job.tile_totals[warp] = before;
  if (job.totals != nullptr && tile == 0) job.totals[first_total] = 0;
}

/// Checks the lengths, and returns length + 1 offsets for each line.
template <class Lazy = void>
const int64_t* add_up(context& ctx, const entries& source, const id_checker& checker) {
  running_total job{greatest<int64_t>(divide_up(source.length, lengths_tile), 1)};
  const int64_t warps = source.lines() * job.tiles;
  if (job.tiles > 1) {
    job.tile_totals = ctx.scratch.take<int64_t>(warps);
    ctx.launch(add_up_tiles<Lazy>, warps * warp_size, source, job, {});
    entries tiles = source;
    tiles.length = job.tiles;
    tiles.values = packed_lines(job.tile_totals, source.lines(), job.tiles);
    job.tile_starts = gpu::add_up<Lazy>(ctx, tiles, {});
  }
  job.totals = ctx.scratch.take<int64_t>(source.lines() * (source.length + 1));
  ctx.launch(add_up_tiles<Lazy>, warps * warp_size, source, job, checker);
  return job.totals;
}

/// Fills in source.totals, and returns them as offsets.
template <class Lazy = void>
entries offsets_of_lengths(context& ctx, entries& source, const id_checker& checker) {
  if (ctx.checks && source.length == 0 && source.lines() > 0 && source.items > 0 && source.items != unknown_items) {
    report({fault_kind::short_lengths, 0, 0, source.items}, "lengths", false);  // There is no entry to blame.
  }
  source.totals = gpu::add_up<Lazy>(ctx, source, checker);
  entries offsets = source;
  offsets.kind = group_kind::offsets;
  offsets.length = source.groups + 1;
  offsets.values = packed_lines(source.totals, source.lines(), offsets.length);
  return offsets;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
