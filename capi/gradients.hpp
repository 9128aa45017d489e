// What the backward verbs take of a forward call.
#pragma once

#include "capi/reducers.hpp"

namespace strew::capi {

template <strew_type Type, strew_reducer Reducer>
auto saved_of(const strew_outputs& out) {
  if constexpr (has_positions(Reducer) || Reducer == strew_logsumexp) {
    return outputs_of<Type, Reducer>(out);
  } else {
    return none;
  }
}

template <strew_type Type, strew_reducer Reducer>
auto upstream_of(const strew_outputs& grad_out) {
  if constexpr (Reducer == strew_fused) {
    return outputs_of<Type, Reducer>(grad_out);
  } else {
    return input<Type>("grad_out", grad_out.at[0]);
  }
}

}  // namespace strew::capi
