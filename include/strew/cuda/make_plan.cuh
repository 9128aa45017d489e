// Makes a plan.
#pragma once

#include "grouper.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

template <class Groups>
void fill_plan(context& call, const grouping& how, const Groups& groups, grouper<Groups>& given, arena& lasting,
               plan_contents& plan) {
  if constexpr (is_per_item(Groups::kind) || Groups::kind == group_kind::size) {
    plan.route = given.route();
  } else {
    given.checked_entries();
    plan.copy = gpu::copy_lines(call, groups.ids.first, how, lasting.take<int64_t>(entry_count(how)));
  }
  if constexpr (Groups::kind == group_kind::index) {
    uint32_t* order = lasting.take<uint32_t>(entry_count(how));
    const auto bytes = static_cast<size_t>(entry_count(how)) * sizeof(uint32_t);
    if (!call.rehearses && bytes > 0) {
      check(cudaMemcpyAsync(order, plan.route.order, bytes, cudaMemcpyDeviceToDevice, call.how.stream),
            "making a plan");
    }
    plan.route.order = order;
  }
}

template <class Policy, class Groups>
cuda::plan make_plan(const Policy& where, const grouping& how, const settings& asked, const Groups& groups) {
  const auto plan = std::make_shared<plan_contents>();
  plan->description = plan_spec(how, asked);
  arena lasting;
  gpu::run(where, !asked.unchecked, [&](context& call) {
    if (!call.rehearses) {
      call.refuse_capture("make the plan beforehand");
      const size_t bytes = greatest<size_t>(lasting.bytes(), 1);
      void* memory = nullptr;
      check_allocation(cudaMalloc(&memory, bytes), bytes);  // Not stream-ordered: its last use may be on any stream.
      plan->memory.reset(memory);
      plan->device = current_device();
      lasting = arena(memory);
    }
    inquiry checks(call, lasting);
    gpu::close_with_groups(checks, how, groups,
                           [&](grouper<Groups>& given) { gpu::fill_plan(call, how, groups, given, lasting, *plan); });
    if (plan->has_path()) plan->fault = checks.keep<std::void_t<Groups>>();
  });
  return access::make<cuda::plan>(plan);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
