// The back end of this file's kernels: CUDA if nvcc compiles it, and else the CPU. Each gives policy_of, and the types
// that its handles hold. A table set's is table_set<T, plan_type::on_device>.
#pragma once

#include <strew/strew.hpp>

#include "strew_c.h"

namespace strew::c {
inline namespace on_cpu {

using plan_type = plan;
using graph_type = graph<plan_type>;

template <strew_policy Policy>
auto policy_of(const strew_how& how) {
  if constexpr (Policy == strew_seq) {
    return seq;
  } else {
    return how.threads == 0 ? par : par.threads(how.threads);
  }
}

}  // namespace on_cpu
}  // namespace strew::c
