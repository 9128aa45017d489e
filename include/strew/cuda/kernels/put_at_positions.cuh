// Clears out, and writes each group's values at its positions.
//
// A first kernel checks the positions, and marks each in a string with a bit for each element of out. If none repeats,
// as none does that a reduction has found, each write has a thread. Otherwise one thread takes a whole line in order.
#pragma once

#include "../../core/put_problem.hpp"
#include "../checks/error_reporter.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Numbers the elements of lines of some length in the order of out's memory, so that a warp's are neighbours.
struct put_order {
  int64_t length;
  int64_t inner_lines = 1;  // How many lines have an element between two neighbours of one line

  put_order(const put_axes& axes, int64_t given) : length(given) {
    for (int k = 0; k < axes.inner_rank; ++k) inner_lines *= axes.others[k].extent;
  }

  STREW_DETAIL_DEVICE entry_index entry_at(int64_t number) const {
    const int64_t row = number / inner_lines;
    return {row / length * inner_lines + number % inner_lines, row % length};
  }
};

/// `marks` starts with a word that tells whether a position repeats.
template <class Positions>
STREW_DETAIL_KERNEL void mark_positions(Positions positions, put_axes axes, put_order groups, unsigned* marks,
                                        id_checker checker) {
  if (thread_index() >= axes.lines * groups.length) return;
  const auto [line, group] = groups.entry_at(thread_index());
  const put_offsets at = axes.locate(line).plus(group, axes.groups.stride);
  const int64_t position = to_int64(one_lane<>::load(positions, at.positions, 1));
  if (in_range(position, axes.items)) {
    const int64_t inner = line % groups.inner_lines;
    const int64_t element = (line - inner) * axes.items + position * groups.inner_lines + inner;
    const unsigned bit = 1U << (element % 32);
    if ((atomicOr(marks + 1 + element / 32, bit) & bit) != 0) atomicOr(marks, 1U);
  } else if (position != axes.items && checker.is_on()) {
    lower(&checker.record->first_fault, at.place);
    lower(&checker.record->first_fatal, at.place);
  }
}

template <class T, class Out>
STREW_DETAIL_KERNEL void clear_items(Out out, put_axes axes, put_order items, abort_flag abort) {
  if (thread_index() >= axes.lines * items.length || abort.is_set()) return;
  const auto [line, item] = items.entry_at(thread_index());
  one_lane<>::store(out, axes.locate(line).out + item * axes.item_stride, 1, T{});
}

template <class T, class Values, class Positions, class Out>
STREW_DETAIL_KERNEL void put_values(Values values, Positions positions, Out out, put_axes axes, put_order groups,
                                    const unsigned* marks, abort_flag abort) {
  if (thread_index() >= axes.lines * groups.length || abort.is_set()) return;
  const auto [line, own] = groups.entry_at(thread_index());
  const int64_t last = *marks == 0 ? own + 1 : own == 0 ? groups.length : 0;
  const put_offsets start = axes.locate(line);
#pragma unroll 1
  for (int64_t group = own; group < last; ++group) {
    const put_offsets at = start.plus(group, axes.groups.stride);
    const int64_t position = to_int64(one_lane<>::load(positions, at.positions, 1));
    if (in_range(position, axes.items))
      one_lane<>::store(out, at.out + position * axes.item_stride, 1, cast<T>(one_lane<>::load(values, at.values, 1)));
  }
}

/// Whether out's elements fill the memory from its first one on.
inline bool has_no_gaps(const put_axes& axes) {
  int64_t size = 1;
  for (int k = 0; k <= axes.rank; ++k) {
    const put_axis along =
        k == axes.inner_rank ? put_axis{axes.items, {axes.item_stride}} : axes.others[k < axes.inner_rank ? k : k - 1];
    if (along.extent > 1 && along.stride.out != size) return false;
    size *= along.extent;
  }
  return true;
}

/// Values pass through the type T on their way to out.
template <class T, class Values, class Positions, class Out>
void put_at_positions(context& ctx, error_reporter& errors, const put_problem& call, const Values& values,
                      const Positions& positions, const Out& out) {
  const put_axes& axes = call.axes;
  if (axes.lines == 0) return;
  const put_order groups(axes, axes.groups.extent);
  const int64_t outputs = axes.lines * groups.length;
  const int64_t elements = axes.lines * axes.items;
  if (outputs > 0) gpu::check_iterator(ctx, "grad_out", values);
  if (elements > 0) gpu::check_iterator(ctx, call.asked.out_name, out);
  const entries source(call.saved, gpu::erase_type(ctx, positions, call.saved));
  const id_checker checker = errors.watch(call.saved, source, call.asked.unchecked);

  const int64_t words = 1 + divide_up(elements, 32);
  auto* const marks = ctx.scratch.take<unsigned>(words);
  ctx.fill(marks, 0, words * int64_t{sizeof(unsigned)});
  ctx.launch(mark_positions<Positions>, outputs, positions, axes, groups, marks, checker);

  // A memset is faster than the kernel, but no error can stop it.
  bool is_cleared = false;
  if constexpr (std::is_pointer_v<Out> && is_number<iterator_value_t<Out>>) {
    is_cleared = !call.asked.overwrites_input && has_no_gaps(axes);
    if (is_cleared) ctx.fill(out, 0, elements * int64_t{sizeof *out});
  }
  if (!is_cleared) ctx.launch(clear_items<T, Out>, elements, out, axes, put_order(axes, axes.items), checker.abort());
  ctx.launch(put_values<T, Values, Positions, Out>, outputs, values, positions, out, axes, groups, marks,
             checker.abort());
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
