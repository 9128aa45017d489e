// Marks: the steps of the merge path that entries place. They are the items for sorted ids, and else the boundaries.
#pragma once

#include "merge_path.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Reads the entries as marks. Mark k of a line is step k + clamp(its value + shift, 0, others).
struct path_input {
  entries source;
  int64_t line_bias;  // What each line adds to its ids, where all lines were sorted together
  int64_t marks;      // In a line
  int64_t others;     // The steps of a line that are no marks
  int shift;
  int64_t plain_end;  // Values in [0, plain_end) need neither a clamp nor, if they are in order, a check.
  int block_words;

  path_input(const entries& given, int64_t bias, const merge_path& path)
      : source(given),
        line_bias(bias),
        marks(are_items() ? source.items : source.groups + 1),
        others(path.steps - marks),
        shift(are_items() ? 1 : 0),
        plain_end(source.must_cover_items ? 0 : others + 1 - 2 * shift) {
    const int64_t for_marks = capped_product(path.steps / greatest<int64_t>(marks, 1), path_block_marks / word_steps);
    const int64_t for_grid = capped_product(source.lines(), path.line_words) / fewest_long_path_blocks;
    block_words = static_cast<int>(clamp<int64_t>(greatest(for_marks, for_grid), warp_size, block_size));
  }

  STREW_HOST_DEVICE bool are_items() const { return is_per_item(source.kind); }

  /// The value of a mark, or the one that by_size or the end of by_starts implies.
  STREW_DETAIL_DEVICE int64_t value(const integer_line& line, entry_index at) const {
    if (at.k < source.length) return line[at.k] - at.line * line_bias;
    return source.kind == group_kind::size ? at.k * source.size : source.items;
  }

  STREW_DETAIL_DEVICE int64_t step(int64_t k, int64_t value) const {
    return k + shift + clamp<int64_t>(value, -shift, others - shift);
  }

  /// How many marks, of all lines, come before a word. A whole warp searches, with a lane for each probe.
  STREW_DETAIL_DEVICE int64_t count_before(int64_t word, const merge_path& path) const {
    if (word >= source.lines() * path.line_words) return source.lines() * marks;
    const entry_index at = split_index(word, source.lines(), path.line_words);
    if (at.k == 0) return at.line * marks;
    const int64_t target = at.k * word_steps;
    const integer_line stored = source.values[at.line];
    int64_t low = greatest<int64_t>(target - others, 0);
    int64_t high = least(target, marks);
    while (low < high) {
      const auto stride = static_cast<int64_t>(static_cast<uint64_t>(high - low + warp_size - 1) / warp_size);
      const int64_t probe = low + (lane_index() + 1) * stride - 1;
      const bool is_before = probe < high && step(probe, value(stored, {at.line, probe})) < target;
      low += __popc(__ballot_sync(all_lanes, is_before)) * stride;
      high = least(low + stride - 1, high);
    }
    return at.line * marks + high;
  }
};

/// A byte for each step of a block, so that setting one needs no atomic. Plane p has bit p of each byte of the words,
/// so a word is the union of its planes. The padding puts neighbouring steps in different banks.
class step_flags {
 public:
  static constexpr unsigned steps = block_size * word_steps;

  STREW_DETAIL_DEVICE void clear_word(unsigned k) {
#pragma unroll
    for (auto& plane : planes_) plane[k] = 0;
  }

  STREW_DETAIL_DEVICE void set(unsigned step) {
    reinterpret_cast<uint8_t*>(planes_[step % 8])[step / 8] = static_cast<uint8_t>(1U << step % 8);
  }

  STREW_DETAIL_DEVICE uint64_t word(unsigned k) const {
    uint64_t bits = 0;
#pragma unroll
    for (const auto& plane : planes_) bits |= plane[k];
    return bits;
  }

 private:
  uint64_t planes_[8][block_size + 1];
};

/// Flags marks and checks their entries.
struct mark_flagger {
  const path_input& given;
  const merge_path& path;
  const id_checker& checker;
  int64_t first_word;
  step_flags& flags;

  /// A warp takes the marks [begin, end), one line at a time. Returns whether all were plain, and so have been flagged.
  STREW_DETAIL_DEVICE bool if_plain(int64_t begin, int64_t end) const {
    if (given.source.lines() == 1) return begin >= end || if_plain_in_line({0, begin}, end - begin);
#pragma unroll 1
    for (int64_t count = 0; begin < end; begin += count) {
      const entry_index first{begin / given.marks, begin % given.marks};
      count = least(end - begin, given.marks - first.k);
      if (!if_plain_in_line(first, count)) return false;
    }
    return true;
  }

  /// A lane takes a mark at a time, with every check.
  STREW_DETAIL_DEVICE void one_by_one(int64_t own, int64_t end) const {
#pragma unroll 1
    for (; own < end; own += warp_size) {
      const entry_index at = split_index(own, given.source.lines(), given.marks);
      const integer_line line = given.source.values[at.line];
      const int64_t value = given.value(line, at);
      if (checker.is_on() && at.k < given.source.length)
        checker.check<false>(given.source, at, at.k > 0 ? given.value(line, {at.line, at.k - 1}) : value, value);
      flag(origin_of(at.line) + given.step(at.k, value));
    }
  }

 private:
  /// Has several loads in flight.
  STREW_DETAIL_DEVICE bool if_plain_in_line(entry_index first, int64_t count) const {
    if (first.k + count > given.source.length || count > INT32_MAX / 2) return false;
    const int lane = lane_index();
    const integer_line line = given.source.values[first.line];
    const int64_t bias = first.line * given.line_bias;
    int64_t last = first.k > 0 ? line[first.k - 1] - bias : 0;
    int64_t k = first.k + lane;
    bool are_plain = true;
#pragma unroll 1
    for (auto left = static_cast<int>(count); left > 0;
         left -= staged_loads * warp_size, k += staged_loads * warp_size) {
      int64_t values[staged_loads];
      line.load(k, warp_size, first.k + count, values);
#pragma unroll
      for (int s = 0; s < staged_loads; ++s) {
        if (s * warp_size >= left) break;
        const int64_t value = values[s] - bias;
        const int64_t previous = gpu::shuffle(choose(lane == warp_size - 1, last, value), lane - 1);
        last = value;
        if (s * warp_size + lane >= left) continue;
        const bool is_plain = both(previous <= value, in_range(value, given.plain_end));
        are_plain = both(are_plain, is_plain);
        if (is_plain) flag(origin_of(first.line) + given.shift + k + s * warp_size + value);
      }
    }
    return __all_sync(all_lanes, are_plain) != 0;
  }

  /// The first step of a line, counted from the block's.
  STREW_DETAIL_DEVICE int64_t origin_of(int64_t line) const {
    return (line * path.line_words - first_word) * word_steps;
  }

  STREW_DETAIL_DEVICE void flag(int64_t step) const {
    if (in_range(step, step_flags::steps)) flags.set(static_cast<unsigned>(step));
  }
};

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
