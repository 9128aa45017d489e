// Conversions between offsets, lengths and sorted ids. To or from ids they read the path, a thread for each step.
#pragma once

#include "grouper.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The output of a conversion. Where the input is broadcast, it has more lines than that.
struct conversion_target {
  integer_lines values;
  addressing source_line;
  id_checker checker;

  STREW_HOST_DEVICE int64_t lines() const { return values.lines.batches; }
  STREW_DETAIL_DEVICE int64_t source_of(int64_t line) const { return source_line.offset(values.lines.locate(line)); }

  STREW_DETAIL_DEVICE void set(int64_t line, int64_t k, int64_t value) const {
    if (value > values.largest()) lower(&checker.found->overflow, ~value);
    values[line].set(k, value);
  }
};

template <class Lazy = void>
STREW_DETAIL_KERNEL void write_from_path(merge_path path, bool writes_ids, conversion_target out) {
  if (thread_index() >= out.lines() * path.steps() || path.abort.is_set()) return;
  const auto [line, k] = split_index(thread_index(), out.lines(), path.steps());
  const path_step step = path[out.source_of(line)][k];
  if (writes_ids && !step.is_boundary) out.set(line, step.item, step.group);
  if (!writes_ids && step.is_boundary) out.set(line, step.group + 1, step.item);
}

template <class Lazy = void>
STREW_DETAIL_KERNEL void write_from_offsets(integer_lines offsets, int64_t length, bool writes_lengths,
                                            conversion_target out, abort_flag abort) {
  if (thread_index() >= out.lines() * length || abort.is_set()) return;
  const auto [line, k] = split_index(thread_index(), out.lines(), length);
  const integer_line values = offsets[out.source_of(line)];
  out.set(line, k, writes_lengths ? values[k + 1] - values[k] : values[k]);
}

template <group_kind Target, class Groups, class Out>
void convert_groups(context& ctx, const grouping& grouped, grouper<Groups>& groups, const Out& out) {
  constexpr bool writes_ids = is_per_item(Target);
  groups.source().must_cover_items = writes_ids;
  if (out.shape.size() == 0) {
    groups.checked_entries();
    return;
  }
  ctx.check_argument("out", out.first);
  grouping of_out = grouped;
  of_out.ids = out.shape;
  const layout lines = layout_of_lines(of_out);
  const conversion_target target{gpu::strided_lines(out.first, lines, out.shape),
                                 lines.address(grouped.packed_lines(1)), groups.checker()};
  groups.source().largest_result = target.values.largest();
  const int64_t length = out.shape.extent[grouped.axis];
  const auto finish_from = [&](const integer_lines& offsets) {
    ctx.launch(write_from_offsets<>, target.lines() * length, offsets, length, Target == group_kind::lengths, target,
               groups.checker().abort());
  };

  if constexpr (!writes_ids && !grouper<Groups>::has_ids) {
    finish_from(groups.checked_entries().values);
  } else if constexpr (Target != group_kind::lengths) {
    const merge_path path = groups.path();
    ctx.launch(write_from_path<>, capped_product(target.lines(), path.steps()), path, writes_ids, target);
  } else {
    const merge_path path = groups.path();
    const int64_t count = grouped.lines();
    const integer_lines offsets = packed_lines(ctx.scratch.take<int64_t>(count * (length + 1)), count, length + 1);
    ctx.launch(write_from_path<>, capped_product(count, path.steps()), path, false, {offsets, {{1}, 0, 0}, {}});
    finish_from(offsets);
  }
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
