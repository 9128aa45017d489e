// A problem for an operation, and the call that puts it to the library.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/backend.hpp"
#include "support/operation.hpp"
#include "support/phrasing.hpp"
#include "support/placed_tensor.hpp"
#include "support/reference.hpp"

namespace strew_test {

// Lazy items that lie ready in a back end's memory.
struct staged_items {
  raw_items raw;
  tensor<number> present;  // For each element, 1, or 0 if it is dropped.
  std::size_t axis = 0;
  bool has_bad_ids = false;
  bool has_weight_axis = false;  // Whether the first axis is the t of weighted_scatter, which its other arguments lack.
};

// What decides the answer.
struct problem {
  tensor<number> input;  // Items to reduce, or a row for each group to gather.
  reference::grouping groups;
  reference::old_values old_use;
  std::vector<number> old;                          // Of the first output. Without any, the outputs start poisoned.
  std::optional<staged_items> lazy = std::nullopt;  // What the library gets instead of the input.
};

// A call whose arguments lie ready in a back end's memory.
class staged_call {
 public:
  staged_call(const backend& owner, const operation& op, problem task, const phrasing& how);

  // Starts from the old values each time.
  void run(const backend& where);

  std::vector<tensor<number>> outputs() const;
  std::vector<tensor<number>> reference_outputs() const;
  bool wrote_only_its_outputs() const;
  bool kept_old_values() const;  // If its options promise that after an error.

  const operation& op() const { return *op_; }
  std::string description() const;

 private:
  void place_groups(const backend& owner, shape item_extents);
  void use_lazy_items(const staged_items& items);

  const operation* op_;
  problem task_;
  phrasing how_;
  std::vector<placed_tensor> outs_;
  raw_call call_;
};

}  // namespace strew_test
