// A product for each item: attention scores, SDDMM, and the gradient of weights.
#pragma once

#include "verbs/dot.hpp"

namespace strew {

/// out[i] = the sum of a[i] * b[i] over the last axis, for arrays or lazy items. Complex numbers are not conjugated.
///
/// - Shapes: [n, d] gives [n], [n, heads, d] gives [n, heads], and [n] gives [n]; `out` may keep the last axis, with
///   extent 1. Items run along axis 0, or along dim(k). The two sides broadcast as in expressions.
/// - An item that is dropped on either side gives 0. include_self() and keep_empty() have no effect.
/// - Throws and returns as reduce does. After an error, `out` is unspecified.
template <class Policy, class A, class B, class Out>
void dot(const Policy& policy, const A& items_a, const B& items_b, Out&& out, const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>()) {
    detail::dot_items(policy, detail::as_items(items_a, "items_a"), detail::as_items(items_b, "items_b"),
                      detail::as_outputs(out), detail::settings_for<Policy>(opts));
  }
}

}  // namespace strew
