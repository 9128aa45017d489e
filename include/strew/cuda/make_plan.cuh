// Makes a plan, and finds the largest id or offset.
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
    given.check();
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
  });
  return access::make<cuda::plan>(plan);
}

inline constexpr int ids_per_thread = 16;

/// Raises *count to the largest id plus one, or to 2^63 if that is less. Without a stated number of resident blocks,
/// ptxas spills for sm_100.
template <class Lazy = void>
__global__ __launch_bounds__(block_size, 1) void count_groups(entries source, atomic_word* count) {
  int64_t largest = -1;
  for (int64_t index = thread_index(); index < source.lines() * source.length;
       index += int64_t{gridDim.x} * block_size) {
    const entry_index at = split_index(index, source.lines(), source.length);
    const int64_t id = source.values[at.line][at.k];
    if (!source.is_padding(id)) largest = greatest(largest, id);
  }
  largest = gpu::inclusive_scan(largest, [](int64_t a, int64_t b) { return greatest(a, b); });
  if (lane_index() == warp_size - 1) atomicMax(count, static_cast<atomic_word>(largest) + 1);
}

/// Waits. At least -1.
template <class Lazy>
int64_t largest_entry(context& call, const entries& source) {
  atomic_word* count = call.scratch.take<atomic_word>(1);
  call.fill(count, 0, sizeof(atomic_word));
  call.launch(count_groups<Lazy>, divide_up(source.lines() * source.length, ids_per_thread), source, count);
  return call.rehearses ? -1 : static_cast<int64_t>(call.fetch(count) - 1);
}

template <class Policy, class Groups>
int64_t largest_id(const Policy& where, const grouping& how, const Groups& groups) {
  if (access::inside(where).how.measured != nullptr) {
    fail<error>({"scratch_bytes reads no ids, so it needs the number of groups stated, as in by_index(index, m)"});
  }
  int64_t largest = -1;
  gpu::run(where, true, [&](context& call) {
    if (call.rehearses) call.refuse_capture("group_count must wait, so state the number of groups");
    const entries source(how, gpu::erase_type(call, groups.ids.first, how));
    largest = gpu::largest_entry<std::void_t<Groups>>(call, source);
  });
  return largest;
}

template <class Policy, class Groups>
int64_t covered_items(const Policy& where, const grouping& how, const Groups& groups) {
  if (access::inside(where).how.measured != nullptr) {
    fail<error>({"scratch_bytes reads no offsets or lengths, so another argument must tell the number of items"});
  }
  int64_t covered = 0;
  gpu::run(where, true, [&](context& call) {
    if (call.rehearses) call.refuse_capture("counting expanded items must wait, so let another argument tell it");
    inquiry checks(call);
    gpu::close_with_groups(checks, how, groups, [&](grouper<Groups>& given) {
      entries ends = given.without_lengths();
      if (!call.rehearses && ends.lines() > 0)
        ends.values.first += how.groups * ends.values.strides.row * ends.values.bytes;
      ends.length = 1;
      covered = greatest<int64_t>(gpu::largest_entry<std::void_t<Groups>>(call, ends), 0);
    });
  });
  return covered;
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
