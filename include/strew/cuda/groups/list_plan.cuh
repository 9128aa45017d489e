// Writes out what a plan of one line holds: its offsets, its order, or other ids in that order.
#pragma once

#include "convert.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

enum class plan_part { offsets, order };

template <class Array>
integer_lines one_line(const Array& vector) {
  integer_lines line = gpu::packed_lines(vector.first, 1, vector.shape.extent[0]);
  line.strides.row = vector.shape.stride[0];
  return line;
}

STREW_DETAIL_CUDA_COMPILED void list_plan(const any_policy& where, const grouping& grouped, const plan_contents& plan,
                                          plan_part part, const integer_lines& out);

/// Writes the entries of `index` in the order of a path. If `index` has no values, writes that order itself.
STREW_DETAIL_CUDA_COMPILED void write_in_order(const context& ctx, const merge_path& path, const integer_lines& index,
                                               const integer_lines& out);

/// For a plan that has kept no fault.
template <class Index>
void list_in_order(const any_policy& where, const grouping& grouped, const settings& asked, const Index& index,
                   const plan_contents& plan, const integer_lines& out) {
  gpu::run(where, !asked.unchecked, [&](context& ctx) {
    error_reporter errors(ctx);
    const any_groups given = gpu::open_groups(ctx, errors, grouped, index, asked.unchecked);
    given.check_later();
    merge_path path = plan.path;
    path.abort = given.abort();
    write_in_order(ctx, path, given.source.values, out);
    errors.finish();
  });
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "list_plan.inl"
#endif
