// Makes a plan.
#pragma once

#include "grouper.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

inline arena allocate_plan(const context& call, plan_contents& plan, size_t bytes) {
  plan.memory = allocate_lasting(bytes, call.how.stream);
  plan.device = current_device();
  return arena(plan.memory.get());
}

/// Moves the order out of scratch.
inline void keep_order(const context& call, const grouping& grouped, arena& lasting, path& route) {
  uint32_t* order = lasting.take<uint32_t>(entry_count(grouped));
  const auto bytes = static_cast<size_t>(entry_count(grouped)) * sizeof(uint32_t);
  if (!call.rehearses && bytes > 0) {
    check(cudaMemcpyAsync(order, route.order, bytes, cudaMemcpyDeviceToDevice, call.how.stream), "making a plan");
  }
  route.order = order;
}

template <class Groups>
void fill_plan(context& call, const grouping& grouped, const Groups& groups, grouper<Groups>& given, arena& lasting,
               plan_contents& plan) {
  if constexpr (is_per_item(Groups::kind) || Groups::kind == group_kind::size) {
    plan.route = given.route();
  } else {
    given.checked_entries();
    plan.copy = gpu::copy_lines(call, groups.ids.first, grouped, lasting.take<int64_t>(entry_count(grouped)));
  }
  if constexpr (Groups::kind == group_kind::index) keep_order(call, grouped, lasting, plan.route);
}

template <class Policy, class Groups>
cuda::plan make_plan(const Policy& where, const grouping& grouped, const settings& asked, const Groups& groups) {
  const auto plan = std::make_shared<plan_contents>();
  plan->description = plan_spec(grouped, asked);
  arena lasting;
  gpu::run(where, !asked.unchecked, [&](context& call) {
    if (!call.rehearses) {
      call.refuse_capture("make the plan beforehand");
      lasting = allocate_plan(call, *plan, lasting.bytes());
    }
    inquiry checks(call, lasting);
    gpu::close_with_groups(checks, grouped, groups, [&](grouper<Groups>& given) {
      gpu::fill_plan(call, grouped, groups, given, lasting, *plan);
    });
    if (plan->has_path()) plan->found = checks.unheard_findings();
  });
  return access::make<cuda::plan>(plan);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
