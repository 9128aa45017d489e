// Lets the sorted pass take groups in another order than that of their rows in out.
#pragma once

#include "../forwarding_kernels.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// The pass's group g is row rows[g] of out. Results are never staged, since those rows lie apart.
class renumbering_kernels final : public forwarding_kernels {
 public:
  renumbering_kernels(const reduction_kernels& inner, const uint32_t* rows) : forwarding_kernels(inner), rows_(rows) {
    states_are_results = false;
  }

  void fold_runs(const destination& to, const run_list& runs, const state_table& table) const override {
    if (!runs.finishes()) return inner_.fold_runs(to, runs, table);
    int64_t rows[tuning::block];
    run_list renumbered = runs;
    renumbered.groups = renumber(to, runs.groups, runs.size, rows);
    inner_.fold_runs({to.batch}, renumbered, table);
  }

  void finish(const destination& to, const result_list& results, const state_table& table) const override {
    int64_t rows[tuning::block];
    result_list renumbered = results;
    renumbered.groups = renumber(to, results.groups, results.size, rows);
    inner_.finish({to.batch}, renumbered, table);
  }

  void finish_empty(const destination& to, int64_t first_group, int64_t last_group) const override {
    for (int64_t group = first_group; group < last_group; ++group) {
      const int64_t row = rows_[to.first_group + group];
      inner_.finish_empty({to.batch}, row, row + 1);
    }
  }

 private:
  /// A pass lists at most a block of groups at a time.
  const int64_t* renumber(const destination& to, const int64_t* groups, int64_t size, int64_t* rows) const {
    for (int64_t k = 0; k < size; ++k) rows[k] = rows_[to.first_group + groups[k]];
    return rows;
  }

  const uint32_t* rows_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
