// Kernels that fetch the first rows of a section before they fold it.
#pragma once

#include "../base/function_ref.hpp"
#include "../schedule/forwarding_kernels.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// The inner loops fetch a steady distance ahead, and only from their own table. So nothing else fetches a table's
/// first rows, which in a small batch are all of them.
class primed_kernels final : public forwarding_kernels {
 public:
  primed_kernels(const reduction_kernels& inner, int64_t first_item, function_ref<void()> fetch)
      : forwarding_kernels(inner), first_item_(first_item), fetch_(fetch) {}

  void fold_runs(const destination& to, const run_list& runs, const state_table& table) const override {
    if (runs.bounds[0] == first_item_) fetch_();
    inner_.fold_runs(to, runs, table);
  }
  void finish(const destination& to, const result_list& results, const state_table& table) const override {
    inner_.finish(to, results, table);
  }
  void finish_empty(const destination& to, int64_t first_group, int64_t last_group) const override {
    inner_.finish_empty(to, first_group, last_group);
  }

 private:
  int64_t first_item_;
  function_ref<void()> fetch_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
