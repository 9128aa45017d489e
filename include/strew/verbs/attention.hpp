// The body of attention. The backward call places its arguments, and checks their shapes, in the same way.
#pragma once

#include "../core/attention_problem.hpp"
#include "../core/outputs.hpp"
#include "../items/place.hpp"
#include "../reducers/contract.hpp"

namespace strew::detail {

/// The type in which attention computes, and that of its stats.
template <class Score, class Value, class Out>
using attention_t = floating_accumulator_t<void, wider_t<Score, Value>, Out>;

/// Throws unless scores and values of these ranks are [n] and [n, d], or [n, heads] and [n, heads, d], and are grouped
/// along their first axis.
void check_attention_ranks(int scores, int values, const group_spec& spec, const settings& asked);

/// Checks the shapes of placed scores and values against the groups, `out` and `stats`, which may be null.
attention_problem check_attention_shapes(const geometry& scores, const geometry& values, const group_spec& spec,
                                         const geometry& out, const geometry* stats, const settings& asked);

/// Places the scores and the values along axis 0, and checks all shapes. Overlap is left to the caller.
template <class Policy, class Scores, class Values>
attention_problem place_attention(const Policy& policy, Scores& scores, Values& values, const group_spec& spec,
                                  const geometry& out, const geometry* stats, const settings& asked) {
  check_attention_ranks(scores.rank(), values.rank(), spec, asked);
  item_node<Scores, Values> both(scores, values);
  std::optional<int64_t> count = both.count(0);
  if (!count) count = stated_item_count(spec, 0, out.extent[0]);
  const item_site site{0, count ? *count : detail::read_item_count(policy, both, 0, asked), asked};
  scores.place(site);
  values.place(site);
  return check_attention_shapes(scores.shape, values.shape, spec, out, stats, asked);
}

/// Checks the overlap of a forward call, and that its values are dropped a head at a time. `arguments` has the outputs,
/// then the inputs.
void check_attention_inputs(const attention_problem& call, const argument_list& arguments, size_t outputs);

/// The stats among a call's outputs, or an array with a null pointer.
template <class T, class Out, class... Stats>
array<T*> stats_among([[maybe_unused]] const output_list<Out, Stats...>& outs) {
  if constexpr (sizeof...(Stats) == 0) {
    return {};
  } else {
    return {at<1>(outs.arrays).first, at<1>(outs.arrays).shape};
  }
}

template <class T, class... Stats>
constexpr bool check_stats_types() {
  constexpr bool fit = sizeof...(Stats) <= 1 && (std::is_same_v<typename Stats::iterator, T*> && ...);
  static_assert(fit,
                "strew: attention writes out, or outputs(out, stats). The stats are an array of float, or of double if "
                "the scores, the values or out are doubles or integers.");
  return fit;
}

template <class Policy, class Scores, class Values, class Groups, class Out, class... Stats>
void attend_items(const Policy& policy, Scores scores, Values values, const Groups& groups,
                  const output_list<Out, Stats...>& outs, const settings& asked) {
  using score = typename Scores::value_type;
  using value = typename Values::value_type;
  constexpr bool are_real = is_real<score> && is_real<value> && is_real<typename Out::value_type>;
  static_assert(are_real, "strew: attention needs real numbers.");
  static_assert(Scores::arrays + Values::arrays + 3 <= max_arguments, "strew: this call is made of too many arrays.");
  if constexpr (check_reach<Policy, Scores, Values, Groups, Out, Stats...>() && is_writable<Out> && are_real) {
    using type = attention_t<score, value, typename Out::value_type>;
    if constexpr (check_stats_types<type, Stats...>()) {
      constexpr bool has_stats = sizeof...(Stats) > 0;
      const Out& out = at<0>(outs.arrays);
      const array<type*> stats = detail::stats_among<type>(outs);
      const attention_problem call = detail::place_attention(policy, scores, values, groups.spec(), out.shape,
                                                             has_stats ? &stats.shape : nullptr, asked);
      argument_list arguments;
      arguments.add(detail::footprint_of("out", out));
      if (has_stats) arguments.add(detail::footprint_of("stats", stats));
      scores.list_inputs(arguments);
      values.list_inputs(arguments);
      arguments.add(detail::footprint_of(groups));
      check_attention_inputs(call, arguments, has_stats ? 2 : 1);
      backend<Policy>::run(policy, asked, [&](auto& steps) { steps.attend(call, scores, values, groups, out, stats); });
    }
  }
}

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "attention.inl"
#endif
