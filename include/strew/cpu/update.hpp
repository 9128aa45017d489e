// Adds items to some rows of out, at a cost that does not depend on how many others it has.
//
// Where out has few rows for each item, this is the unsorted pass as it is. Else that pass runs on the ranks of the
// ids, and each result is redirected to the row that its rank stands for.
#pragma once

#include "batches.hpp"
#include "choose_kernels.hpp"
#include "distinct.hpp"
#include "planes.hpp"
#include "put.hpp"
#include "unsorted_pass.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// For kernels that leave empty groups alone.
class redirection {
 public:
  redirection(const kernel_set& inner, const int64_t* rows, const addressing& lines)
      : inner_(inner), outer_(inner), rows_(rows), lines_(lines) {
    outer_.call = this;
    outer_.fold_items = forward<&kernel_set::fold_items>;
    outer_.clear = forward<&kernel_set::clear>;
    outer_.merge = forward<&kernel_set::merge>;
    outer_.finish = finish;
    outer_.finish_empty = [](const void* /*call*/, const destination& /*to*/, int64_t /*first*/, int64_t /*last*/) {};
    outer_.states_are_results = false;
    outer_.dense_outputs = 0;
  }

  redirection(const redirection&) = delete;
  redirection& operator=(const redirection&) = delete;

  const kernel_set& kernels() const { return outer_; }

 private:
  template <auto Kernel, class Result, class... Args>
  static Result forward(const void* erased, Args... args) {
    const kernel_set& inner = static_cast<const redirection*>(erased)->inner_;
    return (inner.*Kernel)(inner.call, args...);
  }

  static void finish(const void* erased, const destination& to, const result_list& results, const state_table& table) {
    const redirection& self = *static_cast<const redirection*>(erased);
    const int64_t* line = self.rows_ + self.lines_.offset(to.batch);
    int64_t rows[tuning::block];
    for (int64_t k = 0; k < results.size; ++k) rows[k] = line[to.first_group + results.groups[k]];
    self.inner_.finish(self.inner_.call, {to.batch}, {results.slots, rows, results.counts, results.size}, table);
  }

  const kernel_set& inner_;
  kernel_set outer_;
  const int64_t* rows_;
  addressing lines_;
};

STREW_DETAIL_NOINLINE inline void run_update(const context& policy, const problem& call, const id_table& ids,
                                             const kernel_set& kernels) {
  if (call.how.groups / tuning::most_rows_per_item <= call.how.items || call.merged.is_empty()) {
    return run_batches<unsorted_pass>(policy, call, ids, kernels);
  }
  if (kernels.states_are_results) {
    // Out is the table, and needs no buckets unless there are threads to partition for.
    const context few{policy.threads.limited_to(tuning::threads_to_partition - 1), policy.allocate, policy.deallocate};
    return run_batches<unsorted_pass>(few, call, ids, kernels);
  }
  scratch_pile memory(policy);
  const auto found = rank_ids(policy, ids, call.asked, memory);
  const redirection keyed(kernels, found.ids, call.merged.address(call.how.packed_lines(found.room)));
  run_batches<unsorted_pass>(policy, {found.how, call.merged, call.asked},
                             packed_table(found.how, group_kind::index, found.groups, call.how.items), keyed.kernels());
}

template <class Items, class Reducer, class Out>
void add_rows(const context& policy, const problem& call, const id_table& ids, const Items& items,
              const Reducer& reducer, const writer<Out>& out) {
  const typed_call<Items, Reducer, writer<Out>> typed{items, reducer, out, call.how.items, call.merged.width};
  const kernel_chooser<item_order::by_ids, Items, Reducer, Out> chosen(typed, call.merged, false);
  if constexpr (Items::has_weights) {
    const planes fused(call, chosen.kernels());
    run_update(policy, fused.call(), ids, fused.kernels());
  } else {
    run_update(policy, call, ids, chosen.kernels());
  }
}

template <class Items, class Reducer, class Out>
void update_rows(const context& policy, const problem& call, const id_table& ids, const Items& items,
                 const Reducer& reducer, const writer<Out>& out) {
  if constexpr (traits_of<Reducer>::picks_last) {
    put_rows(policy, call, ids, items, at<0>(out.outputs));
  } else {
    add_rows(policy, call, ids, items, reducer, out);
  }
}

}  // namespace strew::detail::STREW_DETAIL_CPU
