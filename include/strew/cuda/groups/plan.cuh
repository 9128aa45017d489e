// Groups that have been checked, sorted and turned into a merge path once.
#pragma once

#include <memory>

#include "../../core/backend.hpp"
#include "merge_path.cuh"

namespace strew {
namespace detail::gpu {

struct plan_contents {
  static constexpr bool on_device = true;

  group_spec description;
  int device = 0;
  owned_memory memory = nullptr;  // Null in a plan that scratch_bytes only measured
  bool is_scratch = false;        // Made by a step, for the rest of its call. It then owns nothing.

  // The path of offsets, starts or lengths depends on the number of items, which only a call knows. Their plan keeps a
  // copy of them in its place. A plan in scratch has sorted ranks there, and of its path only the order and the abort
  // flag, so that the step which uses it traces the rest in its opening kernel.
  merge_path path;
  integer_lines copy;
  const error_record* record = nullptr;  // Of a path whose make_plan did not wait. Each call checks a copy anew.

  bool has_path() const { return is_per_item(description.kind) || description.kind == group_kind::size; }
  const group_spec& spec() const { return description; }
  const uint32_t* positions() const { return path.order; }
};

}  // namespace detail::gpu

namespace cuda {

/// What make_plan returns under a CUDA policy. It owns device memory, which its copies share, and never changes, so any
/// thread or stream on its device may use it. Destroying the last copy waits for the device, as cudaFree does.
class plan {
 public:
  static constexpr bool on_device = true;

  // There is no move, so that no plan is ever empty.
  plan(const plan&) = default;
  plan& operator=(const plan&) = default;

  std::int64_t group_count() const { return *inside_->description.count; }

 private:
  friend detail::access;

  explicit plan(std::shared_ptr<const detail::gpu::plan_contents> contents) : inside_(std::move(contents)) {}

  std::shared_ptr<const detail::gpu::plan_contents> inside_;
};

}  // namespace cuda

template <>
inline constexpr bool detail::is_plan<cuda::plan> = true;

}  // namespace strew
