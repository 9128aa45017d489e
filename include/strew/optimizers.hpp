// The optimisers of embedding_bags_update. In their formulas, w is a weight, and g its gradient over the whole batch.
#pragma once

#include "optimizers/row_step.hpp"
#include "table_set.hpp"

namespace strew {

/// A rule with its states, each of which is what make_tables returns for a view a feature. States are of float, or of
/// double beside tables of double. Each member returns a changed copy.
///
/// The rule is trivially copyable, and for CUDA its members are STREW_HOST_DEVICE. It returns an element's new weight:
///
///     T operator()(T w, T g, T&... states) const;
///
/// Or it is row-wise. Its first `row_states` states are then [rows, 1], and it returns the rule for one row's elements,
/// which gets the other states:
///
///     static constexpr int row_states;
///     auto for_row(T mean_of_squared_g, T&... row_states) const;
template <class Rule, class... States>
class optimizer {
 public:
  explicit optimizer(const Rule& rule, const States&... states) : inside_{{rule}, {states...}, nullptr} {}

  /// Adds x * w to g, in the rows that are updated.
  [[nodiscard]] optimizer weight_decay(double x) const {
    if (!detail::is_finite_number(x)) detail::fail<error>({"the weight decay must be finite"});
    optimizer changed = *this;
    changed.inside_.settings.decay = x;
    return changed;
  }

  /// The seed for the stochastic rounding of half and bfloat16 tables. By default it is 0.
  [[nodiscard]] optimizer seed(std::uint64_t value) const {
    optimizer changed = *this;
    changed.inside_.settings.seed = value;
    return changed;
  }

  /// The number of this step, from 1: an integer, or an array of one in the policy's memory. Rounding draws new noise
  /// for each step. By default, the tables' handle counts its updates.
  template <class Step>
  [[nodiscard]] optimizer step(Step&& number) const {
    optimizer changed = *this;
    detail::keeper kept;
    changed.inside_.settings.step = {std::true_type{}, std::forward<Step>(number), kept};
    changed.inside_.settings.states_step = true;
    detail::add_owner(changed.inside_.temporaries, kept.release());
    return changed;
  }

 private:
  friend detail::access;

  struct {
    detail::step_settings<Rule> settings;
    std::tuple<States...> states;
    detail::shared_owner temporaries;
  } inside_;
};

namespace detail {

template <class Rule, class Rate, class... States>
optimizer<Rule, States...> with_rate(Rule rule, Rate&& rate, const States&... states) {
  keeper kept;
  rule.rate = {std::false_type{}, std::forward<Rate>(rate), kept};
  optimizer<Rule, States...> made(rule, states...);
  access::writable(made).temporaries = kept.release();
  return made;
}

/// With an epsilon of 0, a first gradient of 0 would turn its weight into NaN.
inline double checked_epsilon(double epsilon) {
  if (!(epsilon > 0)) fail<error>({"epsilon must be more than 0"});
  return epsilon;
}

inline double checked_beta(const char* name, double beta) {
  if (!(beta >= 0 && beta < 1)) fail<error>({name, " must be in [0, 1)"});
  return beta;
}

}  // namespace detail

// A rate is a finite number, or an array of one in the policy's memory, which is read when the update runs.

/// w -= rate * g
template <class Rate>
auto sgd(Rate&& rate) {
  return detail::with_rate(detail::sgd_rule{}, std::forward<Rate>(rate));
}

/// s += g * g, and w -= rate * g / (sqrt(s) + epsilon). The sums are [rows, width].
template <class Sums, class Rate>
auto adagrad(const Sums& sums, Rate&& rate, double epsilon = 1e-10) {
  return detail::with_rate(detail::adagrad_rule<detail::adagrad_step>{{}, {}, detail::checked_epsilon(epsilon)},
                           std::forward<Rate>(rate), sums);
}

/// Likewise, but s grows by the row's mean of g * g. The sums are [rows, 1].
template <class Sums, class Rate>
auto rowwise_adagrad(const Sums& sums, Rate&& rate, double epsilon = 1e-10) {
  return detail::with_rate(detail::adagrad_rule<detail::rowwise_adagrad_step>{{}, {}, detail::checked_epsilon(epsilon)},
                           std::forward<Rate>(rate), sums);
}

/// As torch.optim.SparseAdam. Both states are [rows, width]. `step` is as in optimizer::step.
template <class Means, class Squares, class Step, class Rate>
auto adam(const Means& means, const Squares& squares, Step&& step, Rate&& rate, double beta1 = 0.9,
          double beta2 = 0.999, double epsilon = 1e-8) {
  const detail::adam_rule rule{{},
                               {},
                               detail::checked_beta("beta1", beta1),
                               detail::checked_beta("beta2", beta2),
                               detail::checked_epsilon(epsilon)};
  return detail::with_rate(rule, std::forward<Rate>(rate), means, squares).step(std::forward<Step>(step));
}

}  // namespace strew
