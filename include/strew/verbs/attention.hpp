// The body of attention. The backward call places its arguments, and checks their shapes, in the same way.
#pragma once

#include "../core/attention_problem.hpp"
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

}  // namespace strew::detail

#if !defined(STREW_SEPARATE_COMPILATION)
#include "attention.inl"
#endif
