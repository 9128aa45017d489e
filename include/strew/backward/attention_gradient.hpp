// The body of attention_backward. It stores two numbers for each item and head:
//
//     share      = exp(score - largest[g]) / total[g]
//     grad_score = share * dot(grad_out[g], value - out[g])
//
// The gradient of a value is share * grad_out[g], and stays lazy.
#pragma once

#include "../items/per_item.hpp"
#include "../reducers/running_softmax.hpp"
#include "../verbs/attention.hpp"
#include "arguments.hpp"
#include "backpropagation.hpp"
#include "graph_attention_gradient.hpp"

namespace strew::detail {

struct score_term_rule {
  template <class V>
  STREW_DETAIL_INLINE V operator()(const V& share, const V& grad, const V& value, const V& result) const {
    return multiply(multiply(share, grad), subtract(value, result));
  }
};

/// The steps of attention_backward, whose arguments have been placed and checked.
template <class Scores, class Values, class Groups, class Out, class Stats, class GradOut>
struct attention_gradient_pass {
  using type = attention_t<typename Scores::value_type, typename Values::value_type,
                           wider_t<typename Out::value_type, typename GradOut::value_type>>;

  const attention_problem& call;
  const Scores& scores;
  const Values& values;
  const Groups& groups;
  const Out& out;
  const Stats& stats;
  const GradOut& grad_out;
  const gradient_list& gradients;

  template <class Steps>
  void run(Steps& steps) const {
    if constexpr (is_graph_attention<Scores, Values, Groups, Out, Stats, GradOut>) {
      if (detail::run_graph_attention_gradient(steps, call, scores, values, groups, out, stats, grad_out)) return;
    }
    const array<type*> shares = find_shares(steps);
    backpropagation<Steps, tracking_of<Scores, Values>, type> pass(steps, call.asked, 0, gradients);
    const auto share = detail::as_row_factors(shares);
    const auto grad = expand(grad_out);
    pass.through(values, detail::terms_of(detail::lanewise<type>(product_rule{}, share, grad), values.shape));
    if constexpr (tracks<Scores>) {
      const auto terms = detail::lanewise<type>(score_term_rule{}, share, grad, values, expand(out));
      const auto grad_scores = pass.factors_of(detail::terms_of(terms, values.shape), scores.shape);
      pass.reuse(shares);
      pass.through(scores, detail::terms_of(grad_scores, scores.shape));
    }
  }

 private:
  template <class Table>
  auto expand(const Table& table) const {
    auto rows = detail::make_expanded(table, groups);
    rows.place({0, call.grouped.items, call.asked});
    return rows;
  }

  /// An item that counts nowhere gets 0.
  template <class Steps>
  array<type*> find_shares(Steps& steps) const {
    const auto table = detail::lanewise<type>(share_rule{}, detail::per_item(detail::filtered(scores, values)),
                                              copy_of_stat(steps, 0), copy_of_stat(steps, 1));
    const auto shares = detail::take_array<type>(steps, scores.shape);
    detail::gather_into(steps, call.grouped, call.asked.writing("scratch"), table, detail::groups_inside(groups),
                        shares, {});
    return shares;
  }

  /// One of the two stats, with its heads side by side, so that they load in vectors.
  template <class Steps>
  auto copy_of_stat(Steps& steps, int64_t k) const {
    Stats stat = stats;
    stat.shape.rank = call.last_axis();
    if (!stat.shape.is_empty()) stat.first += k * stats.shape.stride[call.last_axis()];
    const auto copy = detail::take_array<type>(steps, stat.shape);
    detail::copy_into(steps, 0, stat, copy);
    return detail::as_items(copy, "scratch");
  }
};

template <class Policy, class Scores, class Values, class Groups, class... Results, class GradOut>
void attention_gradients(const Policy& policy, Scores scores, Values values, const Groups& groups,
                         const tuple<Results...>& results, const GradOut& grad_out, const settings& asked) {
  using tracking = tracking_of<Scores, Values>;
  constexpr bool has_stats = sizeof...(Results) == 2;
  static_assert(has_stats, "strew: attention_backward needs strew::outputs(out, stats) of the forward call.");
  if constexpr (has_stats && check_tracks<tracking>() &&
                check_reach<Policy, Scores, Values, plain_t<decltype(detail::groups_inside(groups))>, Results...,
                            GradOut, tracking>() &&
                check_real_numbers<typename Scores::value_type, typename Values::value_type,
                                   typename GradOut::value_type, typename Results::value_type...>()) {
    const auto& out = at<0>(results);
    auto stats = at<1>(results);
    stats.name = "stats";
    const auto& inside = detail::groups_inside(groups);
    const attention_problem call =
        detail::place_attention(policy, scores, values, inside.spec(), out.shape, &stats.shape, asked);
    check_same_extents("grad_out", grad_out.shape, "out", out.shape);

    gradient_list gradients;
    detail::add_gradients(scores, gradients);
    detail::add_gradients(values, gradients);
    argument_list arguments;
    gradients.list(arguments);
    const size_t outputs = arguments.size;
    arguments.add(detail::footprint_of(inside));
    detail::list_tracked_inputs(arguments, scores, values, out, stats, grad_out);
    check_overlap(arguments.all, outputs, arguments.size);

    const attention_gradient_pass<Scores, Values, Groups, Results..., GradOut> pass{call, scores, values,   groups,
                                                                                    out,  stats,  grad_out, gradients};
    backend<Policy>::run(policy, asked, [&](auto& steps) { pass.run(steps); });
  }
}

}  // namespace strew::detail
