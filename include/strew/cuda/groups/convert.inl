// The bodies of convert.cuh.
#pragma once

#include "convert.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The output of a conversion. If the input is broadcast, several of these lines come from one of the input's.
struct conversion_target {
  integer_lines values;
  addressing source_line;
  error_record* record;

  STREW_HOST_DEVICE int64_t lines() const { return values.lines.batches; }
  STREW_DETAIL_DEVICE int64_t source_of(int64_t line) const { return source_line.offset(values.lines.locate(line)); }

  STREW_DETAIL_DEVICE void set(int64_t line, int64_t k, int64_t value) const {
    if (value > values.largest()) lower(&record->overflow, ~value);
    values[line].set(k, value);
  }
};

template <class...>
STREW_DETAIL_KERNEL void write_from_path(merge_path path, bool writes_ids, conversion_target out) {
  if (thread_index() >= out.lines() * path.steps || path.abort.is_set()) return;
  const auto [line, k] = split_index(thread_index(), out.lines(), path.steps);
  const path_step step = path[out.source_of(line)][k];
  if (writes_ids && !step.is_boundary) out.set(line, step.item, step.group);
  if (!writes_ids && step.is_boundary) out.set(line, step.group + 1, step.item);
}

template <class...>
STREW_DETAIL_KERNEL void write_from_offsets(integer_lines offsets, int64_t length, bool writes_lengths,
                                            conversion_target out, abort_flag abort) {
  if (thread_index() >= out.lines() * length || abort.is_set()) return;
  const auto [line, k] = split_index(thread_index(), out.lines(), length);
  const integer_line values = offsets[out.source_of(line)];
  out.set(line, k, writes_lengths ? values[k + 1] - values[k] : values[k]);
}

/// Comes after the check of the groups.
STREW_DETAIL_CUDA_COMPILED conversion_target target_of(const any_groups& groups, const integer_lines& out) {
  return {out, out.lines.address(groups.grouped.packed_lines(1)), groups.checker().record};
}

/// A target in scratch, with a line for each of the input's. Its 64-bit entries cannot overflow.
inline conversion_target scratch_target(context& ctx, int64_t lines, int64_t length) {
  return {packed_lines(ctx.scratch.take<int64_t>(lines * length), lines, length), {{1}, 0, 0}, nullptr};
}

STREW_DETAIL_CUDA_COMPILED void convert_offsets(const context& ctx, const any_groups& groups, group_kind target,
                                                const integer_lines& out) {
  const bool writes_lengths = target == group_kind::lengths;
  const int64_t length = groups.grouped.groups + (writes_lengths ? 0 : 1);
  groups.check_later();
  const conversion_target results = target_of(groups, out);
  ctx.launch(write_from_offsets<>, out.lines.batches * length, groups.source.values, length, writes_lengths, results,
             groups.abort());
}

STREW_DETAIL_CUDA_COMPILED void convert_by_path(context& ctx, const any_groups& groups, group_kind target,
                                                const integer_lines& out) {
  const merge_path path = path_of_sorted(ctx, groups, ctx.scratch);
  const bool writes_lengths = target == group_kind::lengths;  // These go by way of offsets in scratch.
  const conversion_target first =
      writes_lengths ? scratch_target(ctx, groups.grouped.lines(), path.groups + 1) : target_of(groups, out);
  ctx.launch(write_from_path<>, capped_product(first.lines(), path.steps), path, is_per_item(target), first);
  if (!writes_lengths) return;
  ctx.launch(write_from_offsets<>, out.lines.batches * path.groups, first.values, path.groups, true,
             target_of(groups, out), path.abort);
}

STREW_DETAIL_CUDA_COMPILED integer_lines ids_on_path(context& ctx, const grouping& grouped, const merge_path& path) {
  const conversion_target ids = scratch_target(ctx, grouped.lines(), grouped.items);
  ctx.launch(write_from_path<>, capped_product(grouped.lines(), path.steps), path, true, ids);
  return ids.values;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
