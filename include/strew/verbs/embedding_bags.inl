// The checks of an update that need no types.
#pragma once

#include "embedding_bags.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED void check_update(const bags_problem& call, const table_list* const* states, size_t state_count,
                                        size_t row_states, const footprint (&inputs)[4]) {
  if (call.asked.scale_by_frequency) fail<error>({"embedding_bags_update does not take scale_by_frequency()"});
  for (const footprint& input : inputs) check_apart(input, call.tables, "table");
  for (size_t k = 0; k < state_count; ++k) {
    check_state(*states[k], call.tables, k < row_states);
    for (size_t j = 0; j < k; ++j) check_apart(*states[k], *states[j], "other state");
    for (const footprint& input : inputs) check_apart(input, *states[k], "optimiser's state");
  }
}

}  // namespace strew::detail
