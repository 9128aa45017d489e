// Which of a backward call's arrays belong to which rule.
#pragma once

#include "../derivatives/grad_rules.hpp"
#include "../verbs/stats_tables.hpp"

namespace strew::detail {

template <class Rule>
using stats_reducer_t = decltype(std::declval<const Rule&>().stats(stats_settings{}));

/// The number of arrays of statistics that a rule needs.
template <class Rule>
constexpr size_t stats_outputs() {
  if constexpr (detected<stats_reducer_t, Rule>) {
    return stats_types_t<stats_reducer_t<Rule>>::size;
  } else {
    return 0;
  }
}

/// Whether a rule's statistics read the items' values, and do not just count them.
template <class Rule>
constexpr bool stats_read_values() {
  if constexpr (detected<stats_reducer_t, Rule>) {
    return traits_of<stats_reducer_t<Rule>>::uses_values;
  } else {
    return false;
  }
}

/// The sum of the first k sizes.
template <size_t... I, class... Sizes>
constexpr size_t sum_before(size_t k, std::index_sequence<I...> /*rules*/, Sizes... sizes) {
  return ((I < k ? sizes : 0) + ...);
}

/// Where the arrays of rule k start in each list of a call. `Grads`, `Outs` and `Olds` are the sizes of the user's
/// lists of gradients, forward outputs and old values.
template <size_t Grads, size_t Outs, size_t Olds, class... Rules>
struct rule_places {
  using each_rule = std::index_sequence_for<Rules...>;
  static constexpr size_t rules = sizeof...(Rules);

  static constexpr size_t first_output(size_t k) { return sum_before(k, each_rule{}, Rules::outputs...); }
  static constexpr size_t first_gradient(size_t k) { return sum_before(k, each_rule{}, Rules::gradients...); }
  static constexpr size_t first_stats(size_t k) { return sum_before(k, each_rule{}, stats_outputs<Rules>()...); }
  static constexpr size_t first_old(size_t k) {
    return sum_before(k, each_rule{}, least<size_t>(Rules::gradients, 1)...);
  }

  /// The user may list an array for every output, or only for those that have a gradient.
  static constexpr size_t grad_place(size_t k) {
    return Grads == first_output(rules) ? first_output(k) : first_gradient(k);
  }
  static constexpr size_t old_place(size_t k) { return Olds == first_output(rules) ? first_output(k) : first_old(k); }

  /// The n-th of the rules that have a gradient.
  static constexpr size_t rule_with_gradient(size_t n) {
    size_t k = 0;
    while (first_old(k + 1) <= n) ++k;
    return k;
  }

  static constexpr bool has_stats = first_stats(rules) > 0;
  static constexpr size_t old_gradients = first_old(rules);

  /// Checks the sizes of the lists.
  static constexpr bool check_lists() {
    constexpr bool has_gradient = first_gradient(rules) > 0;
    constexpr bool grads_fit = Grads == first_output(rules) || Grads == first_gradient(rules);
    constexpr bool outs_fit = Outs == first_output(rules) || (Outs == 0 && !(Rules::reads_out || ...));
    constexpr bool olds_fit = Olds == 0 || Olds == first_output(rules) || Olds == old_gradients;
    static_assert(has_gradient, "strew: count, any and all have no gradient.");
    static_assert(
        !has_gradient || (grads_fit && olds_fit),
        "strew: grad_out, and old values, need an array for each output that has a gradient, in strew::outputs(...).");
    static_assert(!has_gradient || !grads_fit || !olds_fit || outs_fit,
                  "strew: out must be the forward call's, such as strew::outputs(values, positions). argmin "
                  "and argmax read it, and for other reducers it may be strew::none.");
    return has_gradient && grads_fit && outs_fit && olds_fit;
  }
};

}  // namespace strew::detail
