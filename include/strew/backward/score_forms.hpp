// Recognises the scores of GAT, GATv2 and graph transformers, over tracked arrays of floats. Operands may be swapped.
#pragma once

#include "../core/graph_attention.hpp"
#include "../items/graph_lookup.hpp"
#include "../items/operations.hpp"
#include "../items/row_sum.hpp"
#include "../items/tracked.hpp"

namespace strew::detail {

template <class Rule, class A>
using unary_floats = transformed_items<elementwise<operation<float, Rule>, float, float>, A>;
template <class Rule, class A, class B>
using binary_floats = transformed_items<elementwise<operation<float, Rule>, float, float, float>, A, B>;

template <class Array>
inline constexpr bool is_float_array = std::is_convertible_v<decltype(Array::first), const float*>;

template <class Items>
inline constexpr bool is_tracked_floats = false;
template <class Array, class Gradient>
inline constexpr bool is_tracked_floats<tracked_items<stored_items<Array>, Gradient>> = (is_float_array<Array> &&
                                                                                         is_float_array<Gradient>);

/// Whether items are rows of tracked floats at one `End` of a graph's edges.
template <template <class> class End, class Items>
inline constexpr bool is_edge_end = false;
template <template <class> class End, class Table, class Plan>
inline constexpr bool is_edge_end<End, graph_lookup_items<Table, End<Plan>>> = is_tracked_floats<Table>;

/// Whether items are Rule(one end, the other).
template <class Rule, class Items>
inline constexpr bool joins_edge_ends = false;
template <class Rule, class A, class B>
inline constexpr bool joins_edge_ends<Rule, binary_floats<Rule, A, B>> = (is_edge_end<graph_sources, A> &&
                                                                          is_edge_end<graph_targets, B>) ||
                                                                         (is_edge_end<graph_targets, A> &&
                                                                          is_edge_end<graph_sources, B>);

/// What scores of a form have. Each specialisation also has the `form`, the `factor` of some scores, and their `ends`,
/// which is the node that joins those. That of gatv2 has their `vector` too.
template <class Scores, class = void>
struct score_parts {
  static constexpr bool exist = false;
};

template <class Ends>
using activated_ends = unary_floats<with_number<leaky_relu_rule, float, false>, Ends>;

template <class Items>
inline constexpr bool is_activated_sum = false;
template <class Ends>
inline constexpr bool is_activated_sum<activated_ends<Ends>> = joins_edge_ends<sum_rule, Ends>;

template <class Scores>
struct score_parts<Scores, std::enable_if_t<is_activated_sum<Scores>>> {
  static constexpr bool exist = true;
  static constexpr score_form form = score_form::gat;

  static float factor(const Scores& scores) { return scores.function.f.rule.number; }
  static const auto& ends(const Scores& scores) { return scores.child(); }
};

template <class Ends>
struct score_parts<row_sum_items<Ends>, std::enable_if_t<joins_edge_ends<product_rule, Ends>>> {
  static constexpr bool exist = true;
  static constexpr score_form form = score_form::dot;

  static float factor(const row_sum_items<Ends>& /*scores*/) { return 1; }
  static const auto& ends(const row_sum_items<Ends>& scores) { return scores.child(); }
};

template <class Ends, bool NumberIsFirst>
struct score_parts<unary_floats<with_number<product_rule, float, NumberIsFirst>, row_sum_items<Ends>>,
                   std::enable_if_t<joins_edge_ends<product_rule, Ends>>> {
  using scores_type = unary_floats<with_number<product_rule, float, NumberIsFirst>, row_sum_items<Ends>>;
  static constexpr bool exist = true;
  static constexpr score_form form = score_form::dot;

  static float factor(const scores_type& scores) { return scores.function.f.rule.number; }
  static const auto& ends(const scores_type& scores) { return scores.child().child(); }
};

template <class A, class B>
struct score_parts<
    row_sum_items<binary_floats<product_rule, A, B>>,
    std::enable_if_t<(is_tracked_floats<A> && is_activated_sum<B>) || (is_activated_sum<A> && is_tracked_floats<B>)>> {
  using scores_type = row_sum_items<binary_floats<product_rule, A, B>>;
  static constexpr bool exist = true;
  static constexpr score_form form = score_form::gatv2;

  static float factor(const scores_type& scores) { return activated(scores).function.f.rule.number; }
  static const auto& ends(const scores_type& scores) { return activated(scores).child(); }
  static const auto& vector(const scores_type& scores) { return at<1 - place>(scores.child().children); }

 private:
  static constexpr size_t place = is_activated_sum<A> ? 0 : 1;

  static const auto& activated(const scores_type& scores) { return at<place>(scores.child().children); }
};

/// One of the two children of `ends`.
template <template <class> class End, class Ends>
const auto& edge_end(const Ends& ends) {
  return at<(is_edge_end<End, plain_t<decltype(at<0>(ends.children))>> ? 0 : 1)>(ends.children);
}

}  // namespace strew::detail
