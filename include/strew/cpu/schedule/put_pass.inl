// Cuts put_at_positions into tasks, and clears out.
#pragma once

#include <atomic>
#include <cstring>
#include <utility>

#include "../ids/faults.hpp"
#include "put_pass.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Three nested loops, innermost first.
struct put_nest {
  put_offsets start;
  put_axis loop[3];
};

/// The nest of those loops that run more than once.
inline put_nest nest_of(const put_offsets& start, const put_axis& inner, const put_axis& middle,
                        const put_axis& outer) {
  put_nest nest{start, {}};
  put_axis* next = nest.loop;
  for (const put_axis* loop : {&inner, &middle, &outer}) {
    if (loop->extent != 1) *next++ = *loop;
  }
  return nest;
}

/// Clears `bytes` at each step of a nest whose strides count bytes. `Stores` of `Size` cover them, unless that is 0.
template <size_t Size, int Stores>
void clear_runs(std::byte* first, const put_nest nest, size_t bytes) {
  for (int64_t k = 0; k < nest.loop[2].extent; ++k) {
    for (int64_t j = 0; j < nest.loop[1].extent; ++j) {
      std::byte* const row = first + k * nest.loop[2].stride.out + j * nest.loop[1].stride.out;
      for (int64_t i = 0; i < nest.loop[0].extent; ++i) {
        std::byte* const run = row + i * nest.loop[0].stride.out;
        std::memset(run, 0, Size == 0 ? bytes : Size);
        if constexpr (Stores == 2) std::memset(run + bytes - Size, 0, Size);
      }
    }
  }
}

/// Clears the elements of a nest, in runs of bytes that are as long as its gaps allow.
inline void clear_bytes(std::byte* out, int64_t element_bytes, const put_nest& nest) {
  put_nest runs;
  put_axis* last = nullptr;
  int64_t bytes = element_bytes;
  for (const put_axis& loop : nest.loop) {
    const int64_t pitch = loop.stride.out * element_bytes;
    if (last == nullptr && pitch == bytes) {
      bytes *= loop.extent;
    } else if (last != nullptr && pitch == last->extent * last->stride.out) {
      last->extent *= loop.extent;
    } else {
      last = last == nullptr ? runs.loop : last + 1;
      *last = {loop.extent, {pitch}};
    }
  }
  const auto clear = bytes < 4 || bytes > 64 ? clear_runs<0, 1>
                     : bytes == 4            ? clear_runs<4, 1>
                     : bytes < 8             ? clear_runs<4, 2>
                     : bytes <= 16           ? clear_runs<8, 2>
                     : bytes <= 32           ? clear_runs<16, 2>
                                             : clear_runs<32, 2>;
  clear(out + nest.start.out * element_bytes, runs, static_cast<size_t>(bytes));
}

/// Throws for the first position that is out of range.
[[noreturn]] inline void report_bad_positions(const id_lines& positions) {
  const grouping& saved = positions.grouped;
  fault_collector faults(positions);
  for (int64_t number = 0, lines = saved.lines(); number < lines; ++number) {
    const id_line line = positions.line(number);
    int64_t group = 0;
    while (group < saved.groups && in_range(line[group], saved.items + 1)) ++group;
    if (group < saved.groups) faults.add(number, {fault_kind::bad_offset, group, 0, saved.items});
  }
  faults.throw_if_any();
  fail<error>({saved.name, " changed during the call"});
}

/// A slice is the lines along the innermost axis, if their elements lie between those of one line, and else one line.
///
/// Threads take whole slices if there are enough, or else some lines of a wide slice. Otherwise each takes a range of
/// a slice's items, and reads all of its positions. So no two threads write to one element, even where positions
/// repeat.
class put_pass {
 public:
  put_pass(const team& all, const put_axes& axes, const put_kernels& kernels)
      : axes_(axes),
        kernels_(kernels),
        outer_axis_(least(axes.inner_rank, 1)),
        inner_(outer_axis_ == 1 ? axes.others[0] : put_axis{}),
        outer_(axes.others[outer_axis_]),
        threads_(all.for_bytes(capped_product(axes.lines, line_bytes(tuning::clear_speedup)))) {}

  /// Returns whether all positions are in range.
  bool run(bool writes) const {
    const int64_t slices = axes_.lines / inner_.extent;
    const bool has_enough = slices % threads_.size() == 0 || slices >= threads_.task_count();
    const int64_t strips = has_enough ? 1 : clamp<int64_t>(inner_.extent / tuning::put_strip_lines, 1, threads_.size());
    const int64_t ranges = has_enough || !writes ? 1 : clamp<int64_t>(useful_ranges(), 1, threads_.size() / strips);
    const int64_t tile = greatest<int64_t>(tuning::put_tile_bytes / capped_product(line_bytes(), inner_.extent), 1);
    std::atomic<bool> is_valid{true};
    const int64_t parts = strips * ranges;
    threads_.for_line_parts(slices / outer_.extent * parts, outer_.extent, [&](int64_t number, interval some) {
      const interval lines = share(inner_.extent, strips, number % strips);
      const interval items = writes ? share(axes_.items, ranges, number % parts / strips) : interval{0, 0};
      const put_axis strip{lines.size(), inner_.stride};
      const put_offsets start = axes_.locate(number / parts, outer_axis_ + 1).plus(lines.first, strip.stride);
      for (int64_t first = some.first; first < some.last; first += tile) {
        const put_offsets at = start.plus(first, outer_.stride);
        const put_axis taken{least(tile, some.last - first), outer_.stride};
        if (items.size() > 0) clear(at, strip, taken, items);
        if (axes_.groups.extent > 0 && !put(at, strip, taken, items)) is_valid = false;
      }
    });
    return is_valid;
  }

 private:
  /// What a line costs, if clearing it counts so many times less.
  int64_t line_bytes(int64_t discount = 1) const {
    return capped_sum(divide_up(capped_product(axes_.items, kernels_.element_bytes), discount),
                      capped_product(axes_.groups.extent, tuning::put_group_bytes));
  }

  /// Each range of items reads all positions. That pays only if out is too large for the caches, and more than two
  /// ranges only if each has much to clear.
  int64_t useful_ranges() const {
    if (axes_.lines * axes_.items * kernels_.element_bytes < tuning::uncached_item_bytes) return 1;
    return greatest<int64_t>(axes_.items / greatest<int64_t>(axes_.groups.extent, 1) / 2, 2);
  }

  void clear(const put_offsets& start, const put_axis& strip, const put_axis& slices, interval items) const {
    const put_axis own{items.size(), {axes_.item_stride}};
    const put_nest nest = nest_of(start.plus(items.first, own.stride), strip, own, slices);
    if (kernels_.out_bytes != nullptr) return clear_bytes(kernels_.out_bytes, kernels_.element_bytes, nest);
    for (int64_t k = 0; k < nest.loop[2].extent; ++k)
      kernels_.clear(nest.start.plus(k, nest.loop[2].stride), nest.loop[0], nest.loop[1]);
  }

  /// A short inner loop changes places with a longer one, of which it takes blocks that stay in cache. In any order of
  /// the loops, the groups of a line ascend.
  bool put(const put_offsets& start, const put_axis& strip, const put_axis& slices, interval items) const {
    put_nest nest = nest_of(start, strip, axes_.groups, slices);
    auto& [inner, middle, outer] = nest.loop;
    const bool is_short = inner.extent < tuning::least_put_run && greatest(middle.extent, outer.extent) > inner.extent;
    if (is_short && middle.extent < least(outer.extent, tuning::least_put_run)) std::swap(middle, outer);
    const int64_t block = is_short ? tuning::put_block : middle.extent;
    for (int64_t first = 0; first < middle.extent; first += block) {
      const put_axis some{least(block, middle.extent - first), middle.stride};
      for (int64_t k = 0; k < outer.extent; ++k) {
        const put_offsets at = start.plus(first, middle.stride).plus(k, outer.stride);
        if (!kernels_.put(at, is_short ? some : inner, is_short ? inner : some, items)) return false;
      }
    }
    return true;
  }

  const put_axes& axes_;
  const put_kernels& kernels_;
  int outer_axis_;
  put_axis inner_;
  put_axis outer_;
  team threads_;
};

STREW_DETAIL_COMPILED void run_put(const team& threads, const put_problem& call, const put_kernels& kernels) {
  if (call.axes.lines == 0) return;
  const put_pass pass(threads, call.axes, kernels);
  const bool checks_first = call.asked.overwrites_input && !call.asked.unchecked;
  if ((checks_first && !pass.run(false)) || !pass.run(true)) report_bad_positions({call.saved, kernels.positions});
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
