// Stores lazy items.
#pragma once

#include "verbs/copy.hpp"

namespace strew {

/// out[i] = items[i], for an array or lazy items. It never competes with std::copy.
///
/// - Shapes: `out` has the items' shape. Items run along axis 0, or along dim(k).
/// - A dropped item gives 0. include_self() and keep_empty() have no effect.
/// - `out` may be an array whose row i only item i reads. Any other overlap is a shape_error.
/// - Throws and returns as gather does. After an error, `out` is unspecified.
template <class Policy, class Items, class Out,
          std::enable_if_t<!detail::is_iterator<std::decay_t<const Policy>>, int> = 0>
void copy(const Policy& policy, const Items& items, Out&& out, const options& opts = {}) {
  if constexpr (detail::check_policy<Policy>()) {
    detail::copy_items(policy, detail::as_items(items, "items"), detail::as_outputs(out),
                       detail::settings_for<Policy>(opts));
  }
}

}  // namespace strew
