// The policies and the handles' types of the CPU.
#pragma once

#include <strew/strew.hpp>

#include "strew_c.h"

namespace strew::c {
inline namespace on_cpu {

using plan_type = plan;
using graph_type = graph<plan_type>;

template <strew_policy Policy>
auto policy_of(const strew_how& how) {
  static_assert(Policy != strew_cuda, "strew: a kernel whose name ends in -cuda needs nvcc.");
  if constexpr (Policy == strew_seq) {
    return seq;
  } else {
    return how.threads == 0 ? par : par.threads(how.threads);
  }
}

}  // namespace on_cpu
}  // namespace strew::c
