// An optimiser as the back ends take it.
#pragma once

#include "../core/fault.hpp"
#include "../core/table_list.hpp"
#include "rules.hpp"
#include "stochastic_rounding.hpp"

namespace strew::detail {

/// One step of an optimiser, in the type T.
template <class T, class Rule>
struct row_step {
  using rule_type = Rule;

  Rule rule;
  T decay;
  uint64_t noise;

  template <class Lanes, class V>
  STREW_DETAIL_INLINE V with_decay(const V& gradients, const V& weights) const {
    return decay == 0 ? gradients : multiply_add(Lanes::broadcast(decay), weights, gradients);
  }

  STREW_DETAIL_INLINE uint32_t noise_of_row(int64_t key) const {
    return static_cast<uint32_t>(mix_bits(noise + static_cast<uint64_t>(key)));
  }
};

/// An optimiser without its states. Its parameters may be in the policy's memory, so only there can a step start.
template <class Rule>
struct step_settings {
  Rule rule;
  double decay = 0;
  uint64_t seed = 0;
  bool states_step = false;
  parameter step = {};

  STREW_DETAIL_INLINE fault find_fault(bool reads_arrays = true) const {
    const auto is_known = [&](const parameter& one) { return reads_arrays || one.address() == nullptr; };
    if (states_step && is_known(step) && step.read() < 1) return {fault_kind::bad_step, 0, cast<int64_t>(step.read())};
    if constexpr (is_built_in<Rule>) {
      if (is_known(rule.rate) && !is_finite_number(rule.rate.read())) return {fault_kind::bad_rate};
    }
    return {};
  }

  /// `updates` is the number of those before, which gives the step where none is stated.
  template <class T>
  STREW_DETAIL_INLINE auto start(uint64_t updates) const {
    const uint64_t number = states_step ? cast<uint64_t>(step.read()) : updates + 1;
    const uint64_t noise = mix_bits(mix_bits(seed + 1) + number);
    if constexpr (is_built_in<Rule>) {
      using started = decltype(rule.template start<T>(number));
      return row_step<T, started>{rule.template start<T>(number), static_cast<T>(decay), noise};
    } else {
      return row_step<T, Rule>{rule, static_cast<T>(decay), noise};
    }
  }

  /// Calls f(name, parameter) for each.
  template <class F>
  void for_each_parameter(const F& f) const {
    f("step", step);
    if constexpr (is_built_in<Rule>) f("rate", rule.rate);
  }
};

template <class T, class Rule>
using row_step_t = decltype(std::declval<const step_settings<Rule>&>().template start<T>(0));

/// The settings, and the tables of `States` states. One more entry spares the array a size of 0.
template <class Rule, size_t States>
struct bound_optimizer {
  step_settings<Rule> settings;
  const table_list* states[States + 1];
};

}  // namespace strew::detail
