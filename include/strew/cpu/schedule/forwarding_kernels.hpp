// Kernels that pass on to others.
#pragma once

#include "reduction_kernels.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Folds, clears and merges as the inner kernels do. A derived class says how to finish. By default, empty
/// groups are left alone.
class forwarding_kernels : public reduction_kernels {
 public:
  void fold_runs(const destination& to, const run_list& runs, const state_table& table) const override {
    inner_.fold_runs(to, runs, table);
  }
  bool fold_items(const batch_index& batch, const item_list& items, const state_table& table) const override {
    return inner_.fold_items(batch, items, table);
  }
  void clear(const state_table& table, const int64_t* slots, int64_t size, int64_t table_size) const override {
    inner_.clear(table, slots, size, table_size);
  }
  void merge(const state_table& into, const state_table& later, int64_t slots) const override {
    inner_.merge(into, later, slots);
  }
  void finish_empty(const destination& /*to*/, int64_t /*first_group*/, int64_t /*last_group*/) const override {}

 protected:
  explicit forwarding_kernels(const reduction_kernels& inner)
      : reduction_kernels(static_cast<const kernel_facts&>(inner)), inner_(inner) {
    dense_outputs = 0;
  }
  ~forwarding_kernels() = default;

  const reduction_kernels& inner_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
