// The call of the library behind each case, for any policy.
#pragma once

#include <cstdint>
#include <optional>
#include <strew/strew.hpp>

#include "tool/cases.hpp"

namespace strew::bench {

// Where the policy can reach them.
struct call_arguments {
  view<const std::int64_t> index;
  view<const std::int64_t> sorted_index;
  view<const std::int64_t> offsets;
  const float* input;
  float* values;
  std::int64_t* positions;
};

// `plan` holds one for the operation of that name.
template <class Policy, class Plan>
void call_strew(const Policy& policy, const timed_case& which, const call_arguments& given,
                const std::optional<Plan>& plan) {
  const std::int64_t n = given.index.extent(0);
  const std::int64_t m = given.offsets.extent(0) - 1;
  const auto rows = [&](auto* first, std::int64_t count) { return view(first, {count, which.width}); };
  if (!which.reducer) return gather(policy, rows(given.input, m), by_index(given.index), rows(given.values, n));

  const auto items = rows(given.input, n);
  const auto reduce_into = [&](const auto& out, auto reducer) {
    if (plan) return strew::reduce(policy, items, *plan, out, reducer);
    if (which.op == operation::coo) return segment_coo(policy, items, given.sorted_index, out, reducer);
    if (which.op == operation::csr) return segment_csr(policy, items, given.offsets, out, reducer);
    scatter(policy, items, given.index, out, reducer,
            which.op == operation::any_order ? options().any_order() : options());
  };
  const auto out = rows(given.values, m);
  switch (*which.reducer) {
    case reduction::sum: return reduce_into(out, sum{});
    case reduction::mean: return reduce_into(out, mean{});
    case reduction::max: return reduce_into(out, max{});
    case reduction::argmax: return reduce_into(outputs(out, rows(given.positions, m)), argmax{});
  }
}

}  // namespace strew::bench
