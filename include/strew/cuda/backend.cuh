// The CUDA side of the seam between verbs and back ends.
#pragma once

#include "../core/backend.hpp"
#include "convert.cuh"
#include "gather.cuh"
#include "largest_entry.cuh"
#include "lookups.cuh"
#include "make_plan.cuh"
#include "reduce.cuh"
#include "sum_rows.cuh"

namespace strew::detail {

template <class Source>
struct backend<gpu::policy<Source>> {
  using policy = gpu::policy<Source>;
  static constexpr bool reaches_device = true;

  template <class Items, class Groups, class Reducer, class Out>
  static void reduce(const policy& where, const problem& task, const Items& items, const Groups& groups,
                     const Reducer& reducer, const Out& out) {
    gpu::run(where, !task.asked.unchecked, [&](gpu::context& call) {
      gpu::inquiry checks(call);
      const Items ready = gpu::with_lookups(checks, task.asked, items);
      gpu::close_with_groups(checks, task.how, groups,
                             [&](auto& given) { gpu::reduce_groups(call, task, ready, given, reducer, out); });
    });
  }

  template <class PerGroup, class Groups, class Out>
  static void gather(const policy& where, const problem& task, const PerGroup& per_group, const Groups& groups,
                     const Out& out) {
    gpu::run(where, !task.asked.unchecked, [&](gpu::context& call) {
      gpu::inquiry checks(call);
      gpu::close_with_groups(checks, task.how, groups,
                             [&](auto& given) { gpu::gather_groups(call, task, per_group, given, out); });
    });
  }

  template <class Items, class Out>
  static void sum_rows(const policy& where, const problem& task, const Items& items, const Out& out) {
    gpu::run(where, !task.asked.unchecked, [&](gpu::context& call) {
      gpu::inquiry checks(call);
      const Items ready = gpu::with_lookups(checks, task.asked, items);
      gpu::sum_rows(call, task, ready, checks.verdict_gate(), out);
      checks.close<std::void_t<Items>>();
    });
  }

  template <group_kind Target, class Groups, class Out>
  static void convert(const policy& where, const grouping& how, const Groups& groups, const Out& out) {
    gpu::run(where, true, [&](gpu::context& call) {
      gpu::inquiry checks(call);
      gpu::close_with_groups(checks, how, groups,
                             [&](auto& given) { gpu::convert_groups<Target>(call, how, given, out); });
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

  template <class Groups>
  static int64_t covered_items(const policy& where, const grouping& how, const Groups& groups) {
    return gpu::covered_items(where, how, groups);
  }
};

}  // namespace strew::detail
