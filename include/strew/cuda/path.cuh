// The merge path: the one form in which kernels see groups, whatever their kind.
//
// Merge the n items of a line with the m + 1 boundaries of its groups, and write 0 for an item and 1 for a boundary.
// Offsets [0, 2, 2, 3] and sorted ids [0, 0, 2] both give 1 0 0 1 1 0 1. An item's group is the number of boundaries
// before it, less one; in groups -1 and m are the items that belong to none. Equal stretches of the path are equal
// work, however skewed the groups, and with a count of boundaries now and then, a thread can start anywhere.
#pragma once

#include "../core/layout.hpp"
#include "audit.cuh"

namespace strew::detail::gpu {

/// A word has a step for each lane, the first in its lowest bit.
inline constexpr int word_steps = warp_size;

/// The distance between counts of boundaries. Lines are padded to it, with items of group m.
inline constexpr int milestone_steps = 2 * word_steps;

/// What a step of the path stands for.
struct path_step {
  bool is_boundary;
  int64_t group;  // That of the item, or the one that the boundary ends
  int64_t item;   // The number of items before the step
};

struct path_line {
  const lane_mask* words;
  const int64_t* milestones;
  const uint32_t* order;

  /// The group that is open before `step`, a multiple of milestone_steps.
  STREW_DETAIL_DEVICE int64_t group_at(int64_t step) const { return milestones[step / milestone_steps] - 1; }

  /// Where the item that the path counts as `item` stands among the user's.
  STREW_DETAIL_DEVICE int64_t position(int64_t item) const { return order == nullptr ? item : order[item]; }

  STREW_DETAIL_DEVICE path_step operator[](int64_t step) const {
    const uint64_t bits = reinterpret_cast<const uint64_t*>(words)[step / milestone_steps];
    const auto bit = static_cast<int>(step % milestone_steps);
    const int64_t group = group_at(step - bit) + __popcll(bits & ((uint64_t{1} << bit) - 1));
    return {(bits >> bit & 1) != 0, group, step - group - 1};
  }
};

struct path {
  int64_t items = 0;
  int64_t groups = 0;
  lane_mask* words = nullptr;
  int64_t* milestones = nullptr;
  const uint32_t* order = nullptr;  // The permutation that sorts unsorted ids
  gate entry;                       // If it is shut, the words may be nonsense.

  STREW_HOST_DEVICE int64_t steps() const { return items + groups + 1; }
  STREW_HOST_DEVICE int64_t padded_steps() const { return (steps() + milestone_steps - 1) & -milestone_steps; }

  STREW_DETAIL_DEVICE path_line operator[](int64_t line) const {
    const int64_t first = line * (padded_steps() / milestone_steps);
    return {words + first * (milestone_steps / word_steps), milestones + first,
            order == nullptr ? nullptr : order + line * items};
  }
};

inline namespace STREW_DETAIL_ARCHITECTURES {

inline path allocate_path(arena& memory, const grouping& how) {
  path route;
  route.items = how.items;
  route.groups = how.groups;
  const int64_t steps = capped_product(how.lines(), capped_sum(how.items, how.groups) + milestone_steps);
  route.words = memory.take<lane_mask>(steps / word_steps);
  route.milestones = memory.take<int64_t>(steps / milestone_steps);
  return route;
}

/// The steps of which the entries tell: the items for ids, else the boundaries. All other steps are the other sort.
struct marks {
  entries source;
  int64_t line_bias;  // What each line adds to its ids, where all lines were sorted together

  STREW_DETAIL_DEVICE bool are_items() const { return is_per_item(source.kind); }
  STREW_DETAIL_DEVICE int64_t per_line() const { return are_items() ? source.items : source.groups + 1; }

  STREW_DETAIL_DEVICE int64_t value(entry_index at) const {
    if (at.k < source.length) return source.values[at.line][at.k] - at.line * line_bias;
    return source.kind == group_kind::size ? at.k * source.size : source.items;  // The end of by_starts
  }

  STREW_DETAIL_DEVICE int64_t step(int64_t k, int64_t value) const {
    return k + (are_items() ? clamp<int64_t>(value, -1, source.groups) + 1 : clamp<int64_t>(value, 0, source.items));
  }

  /// How many marks, of all lines, come before a step of the padded path.
  STREW_DETAIL_DEVICE int64_t count_before(int64_t global_step, const path& route) const {
    const int64_t line = global_step / route.padded_steps();
    if (line >= source.lines()) return source.lines() * per_line();
    const int64_t target = global_step - line * route.padded_steps();
    int64_t low = greatest<int64_t>(target - (route.steps() - per_line()), 0);
    int64_t high = least(target, per_line());
    while (low < high) {
      const int64_t middle = low + (high - low) / 2;
      if (step(middle, value({line, middle})) < target) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return line * per_line() + high;
  }
};

inline constexpr int trace_steps = block_size * word_steps;

/// Left to itself, ptxas spills a few registers to fit more blocks on an SM.
inline constexpr int resident_trace_blocks = 2;

/// Sets flags[s] for the marks in [begin, end), where s counts from `first_step`, and checks their entries.
STREW_DETAIL_DEVICE void flag_marks(const marks& given, const path& route, const audit& log, int64_t begin, int64_t end,
                                    int64_t first_step, uint8_t* flags) {
  const entries& source = given.source;
  for (int64_t first = begin; first < end; first += staged_loads * block_size) {
    int64_t values[staged_loads];
    entry_index places[staged_loads];
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      const int64_t index = first + s * block_size + threadIdx.x;
      places[s] = split_index(index, source.lines(), given.per_line());
      values[s] = index < end ? given.value(places[s]) : 0;
    }
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      const entry_index at = places[s];
      int64_t previous = gpu::shuffle(values[s], lane_index() - 1);
      if (first + s * block_size + threadIdx.x >= end) continue;
      if (log.is_on() && at.k < source.length) {
        if (at.k == 0) previous = values[s];
        if (at.k > 0 && lane_index() == 0) previous = given.value({at.line, at.k - 1});
        log.check(source, at, previous, values[s]);
      }
      const int64_t step = at.line * route.padded_steps() + given.step(at.k, values[s]) - first_step;
      if (in_range(step, trace_steps)) flags[step] = 1;
    }
  }
}

/// Packs word_steps flags of 0 or 1.
STREW_DETAIL_DEVICE lane_mask pack_flags(const uint64_t* flags) {
  constexpr uint64_t gather_low_bits = 0x0102040810204080;
  lane_mask bits = 0;
#pragma unroll
  for (int k = 0; k < word_steps / 8; ++k) bits |= static_cast<lane_mask>(flags[k] * gather_low_bits >> 56) << (8 * k);
  return bits;
}

/// A block makes trace_steps of the path, a word for each thread. It finds its marks by a binary search at either end.
/// Even among bad entries, neighbouring blocks agree where they meet, so that every entry is checked.
template <class Lazy = void>
__global__ __launch_bounds__(block_size, resident_trace_blocks) void trace_path(marks given, path route, audit log) {
  __shared__ uint64_t flags[block_size][word_steps / 8];
  __shared__ int64_t ends[2];
  __shared__ int warp_marks[block_size / warp_size];
  const int64_t first_step = int64_t{blockIdx.x} * trace_steps;

  for (uint64_t& eight : flags[threadIdx.x]) eight = 0;
  if (threadIdx.x < 2) ends[threadIdx.x] = given.count_before(first_step + threadIdx.x * trace_steps, route);
  __syncthreads();
  flag_marks(given, route, log, ends[0], ends[1], first_step, reinterpret_cast<uint8_t*>(flags));
  __syncthreads();

  const lane_mask marked = pack_flags(flags[threadIdx.x]);
  int before = gpu::inclusive_scan(__popc(marked), [](int a, int b) { return a + b; });
  if (lane_index() == warp_size - 1) warp_marks[threadIdx.x / warp_size] = before;
  __syncthreads();
  before -= __popc(marked);
  for (unsigned warp = 0; warp < threadIdx.x / warp_size; ++warp) before += warp_marks[warp];

  const int64_t global_step = thread_index() * word_steps;
  if (global_step >= given.source.lines() * route.padded_steps()) return;
  const auto [line, step] = split_index(global_step, given.source.lines(), route.padded_steps());
  const lane_mask unpadded = low_bits(static_cast<int>(clamp<int64_t>(route.steps() - step, 0, word_steps)));
  route.words[thread_index()] = given.are_items() ? ~marked & unpadded : marked;
  if (step % milestone_steps != 0) return;
  const int64_t marks_before = ends[0] + before - line * given.per_line();
  route.milestones[global_step / milestone_steps] = given.are_items() ? step - marks_before : marks_before;
}

/// Fills in the words and milestones from sorted ids, offsets, starts or a size.
template <class Lazy = void>
void trace(const context& call, const marks& given, const path& route, const audit& log) {
  const int64_t steps = capped_product(given.source.lines(), route.padded_steps());
  call.launch(trace_path<Lazy>, steps / word_steps, given, route, log);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
