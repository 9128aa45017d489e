// Makes a plan with a group for each distinct key. It waits twice: for the bits that vary, and for the number of keys.
#pragma once

#include <memory>

#include "../../core/keyed_plan.hpp"
#include "plan.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Fills in `plan` from one line of keys, and returns its distinct keys, of the same type. A dry run assumes the
/// worst, that all bits vary and that no key repeats, and returns null.
STREW_DETAIL_CUDA_COMPILED const void* fill_keyed_plan(context& ctx, const grouping& given, const settings& asked,
                                                       const integer_lines& keys, key_kind kind, plan_contents& plan);

template <class Key, class Index>
keyed_plan<Key, cuda::plan> make_keyed_plan(const any_policy& where, const grouping& grouped, const settings& asked,
                                            const key_groups<Key, Index>& groups) {
  const auto plan = std::make_shared<plan_contents>();
  const void* keys = nullptr;
  gpu::run(where, !asked.unchecked, [&](context& ctx) {
    keys =
        fill_keyed_plan(ctx, grouped, asked, gpu::erase_type(ctx, groups.index.ids.first, grouped), groups.kind, *plan);
  });
  // A plan that was only measured has no keys, but a view of them needs an address.
  if (keys == nullptr) keys = plan.get();
  return access::make<keyed_plan<Key, cuda::plan>>(access::make<cuda::plan>(plan),
                                                   std::shared_ptr<const Key>(plan, static_cast<const Key*>(keys)));
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "keyed_plan.inl"
#endif
