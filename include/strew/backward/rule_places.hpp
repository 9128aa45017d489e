// Which of a backward call's arrays belong to which term.
#pragma once

#include "../derivatives/grad_rules.hpp"
#include "../verbs/stats_tables.hpp"

namespace strew::detail {

template <class Term>
using term_summary_t = decltype(std::declval<const Term&>().summary(summary_settings{}));

template <class Term>
constexpr size_t summary_outputs() {
  if constexpr (detected<term_summary_t, Term>) {
    return stats_types_t<term_summary_t<Term>>::size;
  } else {
    return 0;
  }
}

template <class Term>
constexpr bool summary_reads_values() {
  if constexpr (detected<term_summary_t, Term>) {
    return traits_of<term_summary_t<Term>>::uses_values;
  } else {
    return false;
  }
}

template <size_t... I, class... Sizes>
constexpr size_t sum_before(size_t k, std::index_sequence<I...> /*terms*/, Sizes... sizes) {
  return ((I < k ? sizes : 0) + ...);
}

/// The lists of gradients, forward outputs and old values have these sizes.
template <size_t Grads, size_t Outs, size_t Olds, class... Terms>
struct term_places {
  using each_term = std::index_sequence_for<Terms...>;
  static constexpr size_t terms = sizeof...(Terms);

  static constexpr size_t first_output(size_t k) { return sum_before(k, each_term{}, Terms::outputs...); }
  static constexpr size_t first_gradient(size_t k) { return sum_before(k, each_term{}, Terms::gradients...); }
  static constexpr size_t first_summary(size_t k) { return sum_before(k, each_term{}, summary_outputs<Terms>()...); }
  static constexpr size_t first_old(size_t k) {
    return sum_before(k, each_term{}, least<size_t>(Terms::gradients, 1)...);
  }

  /// A list has either an array for each output, or only those that matter.
  static constexpr size_t grad_place(size_t k) {
    return Grads == first_output(terms) ? first_output(k) : first_gradient(k);
  }
  static constexpr size_t old_place(size_t k) { return Olds == first_output(terms) ? first_output(k) : first_old(k); }

  static constexpr bool has_summary = first_summary(terms) > 0;
  static constexpr size_t old_gradients = first_old(terms);

  static constexpr bool check_lists() {
    constexpr bool has_gradient = first_gradient(terms) > 0;
    constexpr bool grads_fit = Grads == first_output(terms) || Grads == first_gradient(terms);
    constexpr bool outs_fit = Outs == first_output(terms) || (Outs == 0 && !(Terms::reads_out || ...));
    constexpr bool olds_fit = Olds == 0 || Olds == first_output(terms) || Olds == old_gradients;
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
