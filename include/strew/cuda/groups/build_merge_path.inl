// The bodies of build_merge_path.cuh.
//
// Each block searches for the marks in its stretch of the path, flags them in shared memory, and packs the flags into
// words.
#pragma once

#include "build_merge_path.cuh"
#include "path_marks.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Stores where a line's first or last boundary is. It is atomic, since bad entries can give several threads that job.
STREW_DETAIL_DEVICE void claim(int64_t& place, int64_t item) {
  atomicExch(reinterpret_cast<atomic_word*>(&place), static_cast<atomic_word>(item));
}

/// Writes word number `index`, given its marks and the number of those in all lines up to its end.
STREW_DETAIL_DEVICE void write_word(const path_input& given, const merge_path& path, int64_t index, uint64_t marked,
                                    int64_t marks_through) {
  const entry_index at = split_index(index, given.source.lines(), path.line_words);
  const int64_t first = at.k * word_steps;
  path_word word{marked, marks_through - at.line * given.marks - 1};
  if (given.are_items()) {
    const int64_t end = least(first + word_steps, path.steps);
    word = {~marked & (~uint64_t{0} >> (first + word_steps - end)), end - word.last_group - 2};
  }
  path.words[index] = word;
  if (word.bits == 0) return;
  item_range& grouped_items = path.grouped_items[at.line];
  const auto bits = static_cast<long long>(word.bits);  // NOLINT(google-runtime-int)
  if (word.group_at(0) == -1) claim(grouped_items.begin, first + __ffsll(bits) - 1);
  if (word.last_group == path.groups) claim(grouped_items.end, first + (word_steps - 1 - __clzll(bits)) - path.groups);
}

/// A block makes up to a word for each thread. It finds its marks by a search at either end. Even among bad entries,
/// neighbouring blocks agree where they meet, so that every entry is checked.
STREW_DETAIL_DEVICE void write_path_block(const path_input& given, const merge_path& path, unsigned block,
                                          const id_checker& checker) {
  constexpr int warps = block_size / warp_size;
  __shared__ step_flags flags;
  __shared__ int64_t ends[2];
  __shared__ int marks_before[warps];
  const int64_t first_word = int64_t{block} * given.block_words;
  const auto warp = static_cast<int>(threadIdx.x / warp_size);
  const int lane = lane_index();

  flags.clear_word(threadIdx.x);
  if (threadIdx.x < warps) marks_before[threadIdx.x] = 0;
  if (const int side = warp - (warps - 2); side >= 0) {  // The last warps have the least else to do.
    const int64_t end = given.count_before(first_word + side * given.block_words, path);
    if (lane == 0) ends[side] = end;
  }
  __syncthreads();

  const auto share = static_cast<int64_t>(
                         static_cast<uint64_t>(greatest<int64_t>(ends[1] - ends[0], 0) + block_size - 1) / block_size) *
                     warp_size;
  const int64_t begin = ends[0] + warp * share;
  const int64_t end = least(begin + share, ends[1]);
  const mark_flagger flagger{given, path, checker, first_word, flags};
  // Lines of under a warp would leave most lanes idle.
  if (given.marks < warp_size || !flagger.if_plain(begin, end)) flagger.one_by_one(begin + lane, end);
  __syncthreads();

  const uint64_t marked = flags.word(threadIdx.x);
  const int through = inclusive_sum(__popcll(marked));
  const int in_warp = gpu::shuffle(through, warp_size - 1);
  if (lane > warp && lane < warps) atomicAdd(&marks_before[lane], in_warp);
  __syncthreads();

  const int64_t index = first_word + threadIdx.x;
  if (static_cast<int>(threadIdx.x) < given.block_words && index < given.source.lines() * path.line_words)
    write_word(given, path, index, marked, ends[0] + (marks_before[warp] + through));
}

/// For launch bounds. Left to itself, ptxas spills a few registers to fit more blocks on an SM.
inline constexpr int resident_path_blocks = 2;

template <class...>
__global__ __launch_bounds__(block_size, resident_path_blocks) void write_merge_path(
    path_input given, merge_path path, const __grid_constant__ opening_chores chores) {
  chores.run([&](unsigned block, const id_checker& checker) { write_path_block(given, path, block, checker); });
}

STREW_DETAIL_CUDA_COMPILED merge_path allocate_path(arena& memory, const grouping& grouped) {
  merge_path path;
  path.items = grouped.items;
  path.groups = grouped.groups;
  path.steps = path_steps(grouped);
  path.line_words = divide_up(path.steps, word_steps);
  path.words = memory.take<path_word>(capped_product(grouped.lines(), path.line_words));
  path.grouped_items = memory.take<item_range>(grouped.lines());
  return path;
}

STREW_DETAIL_CUDA_COMPILED void build_merge_path(const context& ctx, const entries& source, const merge_path& path,
                                                 error_reporter* errors, const named_entries* checked,
                                                 int64_t line_bias) {
  const path_input given(source, line_bias, path);
  const int64_t blocks = divide_up(capped_product(source.lines(), path.line_words), given.block_words);
  const opening_chores chores = errors == nullptr ? opening_chores{} : errors->take_chores(blocks, checked);
  ctx.launch(write_merge_path<>, (chores.checking_blocks() + blocks) * block_size, given, path, chores);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
