// The CUDA side of the seam between verbs and back ends.
#pragma once

#include "../core/backend.hpp"
#include "convert.cuh"
#include "gather.cuh"
#include "make_plan.cuh"
#include "reduce.cuh"

namespace strew::detail {

template <class Source>
struct backend<gpu::policy<Source>> {
  using policy = gpu::policy<Source>;
  static constexpr bool reaches_device = true;

  template <class Items, class Groups, class Reducer, class Out>
  static void reduce(const policy& where, const problem& task, const Items& items, const Groups& groups,
                     const Reducer& reducer, const Out& out) {
    gpu::run(where, !task.asked.unchecked, [&](gpu::context& call) {
      gpu::grouper<Groups> given(call, task.how, groups);
      gpu::reduce_groups(call, task, items.batches(task.merged), given, reducer, out);
      given.finish();
    });
  }

  template <class PerGroup, class Groups, class Out>
  static void gather(const policy& where, const problem& task, const PerGroup& per_group, const Groups& groups,
                     const Out& out) {
    gpu::run(where, !task.asked.unchecked, [&](gpu::context& call) {
      gpu::grouper<Groups> given(call, task.how, groups);
      gpu::gather_groups(call, task, per_group, given, out);
      given.finish();
    });
  }

  template <group_kind Target, class Groups, class Out>
  static void convert(const policy& where, const grouping& how, const Groups& groups, const Out& out) {
    gpu::run(where, true, [&](gpu::context& call) {
      gpu::grouper<Groups> given(call, how, groups);
      gpu::convert_groups<Target>(call, how, given, out);
      given.finish();
    });
  }

  template <class Groups>
  static cuda::plan make_plan(const policy& where, const grouping& how, const settings& asked, const Groups& groups) {
    return gpu::make_plan(where, how, asked, groups);
  }

  template <class Groups>
  static int64_t largest_id(const policy& where, const grouping& how, const Groups& groups) {
    return gpu::largest_id(where, how, groups);
  }
};

}  // namespace strew::detail
