// The bodies of build_merge_path.cuh.
//
// A mark is a step of the path that an entry places: an item for sorted ids, and a boundary for other groups. Each
// block searches for the marks in its stretch of the path, flags them in shared memory, and packs the flags into words.
#pragma once

#include "build_merge_path.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Reads the entries as marks.
struct path_input {
  entries source;
  int64_t line_bias;  // What each line adds to its ids, where all lines were sorted together

  STREW_DETAIL_DEVICE bool are_items() const { return is_per_item(source.kind); }
  STREW_DETAIL_DEVICE int64_t per_line() const { return are_items() ? source.items : source.groups + 1; }

  /// The value of a mark: its `stored` entry, or the one that by_size or the end of by_starts implies.
  STREW_DETAIL_DEVICE int64_t value(entry_index at, int64_t stored) const {
    if (at.k < source.length) return stored - at.line * line_bias;
    return source.kind == group_kind::size ? at.k * source.size : source.items;  // The end of by_starts
  }

  STREW_DETAIL_DEVICE int64_t value(const integer_line& line, entry_index at) const {
    return value(at, at.k < source.length ? line[at.k] : 0);
  }

  STREW_DETAIL_DEVICE int64_t step(int64_t k, int64_t value) const {
    return k + (are_items() ? clamp<int64_t>(value, -1, source.groups) + 1 : clamp<int64_t>(value, 0, source.items));
  }

  /// How many marks, of all lines, come before a step of the padded path. A whole warp searches, a lane for each probe.
  STREW_DETAIL_DEVICE int64_t count_before(int64_t global_step, const merge_path& path) const {
    if (global_step >= source.lines() * path.padded_steps()) return source.lines() * per_line();
    const auto [line, target] = split_index(global_step, source.lines(), path.padded_steps());
    const integer_line stored = source.values[line];
    int64_t low = greatest<int64_t>(target - (path.steps() - per_line()), 0);
    int64_t high = least(target, per_line());
    while (low < high) {
      const int64_t stride = divide_up(high - low, warp_size);
      const int64_t probe = low + (lane_index() + 1) * stride - 1;
      const bool is_before = probe < high && step(probe, value(stored, {line, probe})) < target;
      low += __popc(__ballot_sync(all_lanes, is_before)) * stride;
      high = least(low + stride - 1, high);
    }
    return line * per_line() + high;
  }
};

inline constexpr int block_steps = block_size * word_steps;

/// For launch bounds. Left to itself, ptxas spills a few registers to fit more blocks on an SM.
inline constexpr int resident_path_blocks = 2;

/// Sets flags[s] for each mark, where s counts from `first_step`, and checks its entry. A warp takes [begin, end).
struct mark_flagger {
  const path_input& given;
  const merge_path& path;
  const id_checker& checker;
  int64_t first_step;
  uint8_t* flags;

  /// Takes one line at a time, with several loads in flight.
  STREW_DETAIL_DEVICE void in_long_lines(int64_t begin, int64_t end) const {
    const int lane = lane_index();
    while (begin < end) {
      const entry_index first = split_index(begin, given.source.lines(), given.per_line());
      const auto count =
          static_cast<int>(least<int64_t>(least(end - begin, given.per_line() - first.k), staged_entries * warp_size));
      const integer_line line = given.source.values[first.line];
      int64_t values[staged_entries];
      line.load(first.k + lane, warp_size, least(first.k + count, given.source.length), values);
      int64_t last = value_before(line, first);
#pragma unroll
      for (int s = 0; s < staged_entries; ++s) {
        if (s * warp_size >= count) break;
        const entry_index at{first.line, first.k + (s * warp_size + lane)};
        const int64_t value = given.value(at, values[s]);
        const int64_t previous = gpu::shuffle(choose(lane == warp_size - 1, last, value), lane - 1);
        if (s * warp_size + lane < count) flag(at, previous, value);
        last = value;
      }
      begin += count;
    }
  }

  /// Takes a mark for each lane, for lines so short that one would leave most lanes idle.
  STREW_DETAIL_DEVICE void in_short_lines(int64_t begin, int64_t end) const {
#pragma unroll 1
    for (int64_t index = begin + lane_index(); index < end; index += warp_size) {
      const entry_index at = split_index(index, given.source.lines(), given.per_line());
      const integer_line line = given.source.values[at.line];
      flag(at, value_before(line, at), given.value(line, at));
    }
  }

 private:
  STREW_DETAIL_DEVICE int64_t value_before(const integer_line& line, entry_index at) const {
    return checker.is_on() ? given.value(line, {at.line, greatest<int64_t>(at.k - 1, 0)}) : 0;
  }

  STREW_DETAIL_DEVICE void flag(entry_index at, int64_t previous, int64_t value) const {
    if (checker.is_on() && at.k < given.source.length) checker.check<false>(given.source, at, previous, value);
    const int64_t step = at.line * path.padded_steps() - first_step + given.step(at.k, value);
    if (in_range(step, block_steps)) flags[step] = 1;
  }
};

/// Packs word_steps flags of 0 or 1.
STREW_DETAIL_DEVICE lane_mask pack_flags(const uint64_t* flags) {
  constexpr uint64_t gather_low_bits = 0x0102040810204080;
  lane_mask bits = 0;
#pragma unroll
  for (int k = 0; k < word_steps / 8; ++k) bits |= static_cast<lane_mask>(flags[k] * gather_low_bits >> 56) << (8 * k);
  return bits;
}

/// Stores where a line's first or last boundary is. It is atomic, since bad entries can give several threads that job.
STREW_DETAIL_DEVICE void claim(int64_t& place, int64_t item) {
  atomicExch(reinterpret_cast<atomic_word*>(&place), static_cast<atomic_word>(item));
}

/// A block makes block_steps of the path, a word for each thread. It finds its marks by a search at either end.
/// Even among bad entries, neighbouring blocks agree where they meet, so that every entry is checked.
STREW_DETAIL_DEVICE void write_path_block(const path_input& given, const merge_path& path, unsigned block,
                                          const id_checker& checker) {
  __shared__ uint64_t flags[block_size][word_steps / 8];
  __shared__ int64_t ends[2];
  __shared__ int warp_marks[block_size / warp_size];
  const int64_t first_step = int64_t{block} * block_steps;
  const auto warp = static_cast<int>(threadIdx.x / warp_size);

  for (uint64_t& eight : flags[threadIdx.x]) eight = 0;
  if (warp < 2) {
    const int64_t end = given.count_before(first_step + warp * block_steps, path);
    if (lane_index() == 0) ends[warp] = end;
  }
  __syncthreads();
  const int64_t share = divide_up(greatest<int64_t>(ends[1] - ends[0], 0), block_size) * warp_size;
  const int64_t begin = ends[0] + warp * share;
  const mark_flagger flagger{given, path, checker, first_step, reinterpret_cast<uint8_t*>(flags)};
  if (given.per_line() < warp_size) {
    flagger.in_short_lines(begin, least(begin + share, ends[1]));
  } else {
    flagger.in_long_lines(begin, least(begin + share, ends[1]));
  }
  __syncthreads();

  const lane_mask marked = pack_flags(flags[threadIdx.x]);
  int before = sum_before(__popc(marked));
  if (lane_index() == warp_size - 1) warp_marks[warp] = before + __popc(marked);
  __syncthreads();
  for (int earlier = 0; earlier < warp; ++earlier) before += warp_marks[earlier];

  const int64_t global_step = first_step + threadIdx.x * word_steps;
  if (global_step >= given.source.lines() * path.padded_steps()) return;
  const auto [line, step] = split_index(global_step, given.source.lines(), path.padded_steps());
  const lane_mask unpadded = low_bits(static_cast<int>(clamp<int64_t>(path.steps() - step, 0, word_steps)));
  const lane_mask word = given.are_items() ? ~marked & unpadded : marked;
  const int64_t marks_before = ends[0] + before - line * given.per_line();
  const int64_t passed = given.are_items() ? step - marks_before : marks_before;
  path.words[int64_t{block} * block_size + threadIdx.x] = word;
  if (step % checkpoint_steps == 0) path.checkpoints[global_step / checkpoint_steps] = passed;
  if (word == 0) return;
  item_range& grouped_items = path.grouped_items[line];
  if (passed == 0) claim(grouped_items.begin, step + lowest_bit(word));
  if (passed + __popc(word) == path.groups + 1) claim(grouped_items.end, step + bit_width(word) - 1 - path.groups);
}

template <class...>
__global__ __launch_bounds__(block_size, resident_path_blocks) void write_merge_path(
    path_input given, merge_path path, const __grid_constant__ opening_chores chores) {
  chores.run([&](unsigned block, const id_checker& checker) { write_path_block(given, path, block, checker); });
}

STREW_DETAIL_CUDA_COMPILED merge_path allocate_path(arena& memory, const grouping& grouped) {
  merge_path path;
  path.items = grouped.items;
  path.groups = grouped.groups;
  const int64_t steps = capped_product(grouped.lines(), capped_sum(grouped.items, grouped.groups) + checkpoint_steps);
  path.words = memory.take<lane_mask>(steps / word_steps);
  path.checkpoints = memory.take<int64_t>(steps / checkpoint_steps);
  path.grouped_items = memory.take<item_range>(grouped.lines());
  return path;
}

STREW_DETAIL_CUDA_COMPILED void build_merge_path(const context& ctx, const entries& source, const merge_path& path,
                                                 error_reporter* errors, const named_entries* checked,
                                                 int64_t line_bias) {
  const int64_t blocks = divide_up(capped_product(source.lines(), path.padded_steps()), block_steps);
  const opening_chores chores = errors == nullptr ? opening_chores{} : errors->take_chores(blocks, checked);
  ctx.launch(write_merge_path<>, (chores.checking_blocks() + blocks) * block_size, {source, line_bias}, path, chores);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
