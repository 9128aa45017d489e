// A verb with its reducers and types fixed, behind a plain function, like an operation. Its results are rounded, so
// they are held to a bound on their error, and it may take and write any number of arrays.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "behaviour/numerics/support/formula.hpp"
#include "support/operation.hpp"

namespace strew_test::numerics {

enum class pass {
  reduce,
  softmax,
  log_softmax,
  reduce_backward,  // Also that of bags and of weighted_scatter, which the features tell.
  softmax_backward,
  log_softmax_backward,
};

enum feature : unsigned {
  // The kinds of groups that it is compiled for. Each has kernels of its own.
  on_index = 1U << 0,
  on_sorted_index = 1U << 1,
  on_runs = 1U << 2,
  on_plans = 1U << 3,
  on_any_groups = on_index | on_sorted_index | on_runs | on_plans,

  gathers = 1U << 4,
  weighs = 1U << 5,
  takes_sets = 1U << 6,  // Of weights, as weighted_scatter does.
  takes_old = 1U << 7,   // In a backward pass, which then writes their gradients too.
  omits_count = 1U << 8,
  omits_source_gradient = 1U << 9,
  omits_weight_gradient = 1U << 10,
};

// `input` is the items or their table. `outs` is all that the call writes; of a backward pass, the gradients of the
// input, of the weights and of the old values.
struct arguments : raw_call {
  raw_view ids;
  std::optional<std::int64_t> padding;
  raw_view weights;
  std::vector<raw_view> saved;  // The outputs of the forward pass.
  std::vector<raw_view> old;
  std::vector<raw_view> upstream;
  bool split_ties = false;
  bool scale_by_frequency = false;
};

struct routine {
  std::string name;
  pass verb;
  unsigned features;
  std::vector<formula> formulas;
  element_type item;  // Also of the weights.
  element_type result;
  std::function<void(const backend&, const arguments&)> run;

  bool has(unsigned any_of) const { return (features & any_of) != 0; }
  bool is_backward() const { return verb >= pass::reduce_backward; }
  bool is_softmax() const { return verb != pass::reduce && verb != pass::reduce_backward; }
  bool takes_log() const { return verb == pass::log_softmax || verb == pass::log_softmax_backward; }

  template <class Predicate>
  bool any_formula(Predicate holds) const {
    return std::any_of(formulas.begin(), formulas.end(), std::mem_fn(holds));
  }
  bool computes(fold kind) const {
    return std::any_of(formulas.begin(), formulas.end(), [&](const formula& each) { return each.kind == kind; });
  }
  // The gradient of the items alone needs only the saved positions, whose errors saved_positions_test.cpp tests.
  bool reads_ids() const {
    return verb != pass::reduce_backward || formulas.size() > 1 || !formulas[0].has_position() ||
           has(gathers | weighs | takes_old);
  }
  bool can_include_self() const {
    return !is_softmax() && (!is_backward() || has(takes_old) || !any_formula(&formula::backward_reads_old));
  }
  bool takes(group_kind kind, bool planned) const {
    if (planned) return has(on_plans);
    return has(kind == group_kind::index ? on_index : takes_ids(kind) ? on_sorted_index : on_runs);
  }

  // Of the accumulator.
  double epsilon() const { return std::min(epsilon_of<float>, result.epsilon); }
};

// All in the program. A static routine_set adds to them.
inline std::vector<routine>& routines() {
  static std::vector<routine> all;
  return all;
}

struct routine_set {
  routine_set(std::initializer_list<routine> some) { routines().insert(routines().end(), some); }
};

}  // namespace strew_test::numerics
