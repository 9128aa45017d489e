// Counts a group's dropped items too, for sets of weights that drop different ones.
//
// The sets share a slot's count. Were it that of one set, a group which only that set leaves empty would be passed over
// in all. Such items go only into plain sums, whose results do not depend on the count.
#pragma once

#include "../../core/sizes.hpp"
#include "forwarding_kernels.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class counting_all_items final : public forwarding_kernels {
 public:
  explicit counting_all_items(const reduction_kernels& inner) : forwarding_kernels(inner) {}

  void fold_runs(const destination& to, const run_list& runs, const state_table& table) const override {
    inner_.fold_runs(to, runs, table);
    for (int64_t r = 0; !runs.finishes() && r < runs.size; ++r) runs.counts[r] = runs.bounds[r + 1] - runs.bounds[r];
  }

  bool fold_items(const batch_index& batch, const item_list& items, const state_table& table) const override {
    for (int64_t k = 0; table.counts != nullptr && k < items.size; ++k) {
      if (in_range(items.slots[k], items.table_size)) ++table.count(items.slots[k]);
    }
    return inner_.fold_items(batch, items, {table.states, table.pitch, nullptr, 0});
  }

  void finish(const destination& to, const result_list& results, const state_table& table) const override {
    inner_.finish(to, results, table);
  }

  void finish_empty(const destination& to, int64_t first_group, int64_t last_group) const override {
    inner_.finish_empty(to, first_group, last_group);
  }
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
