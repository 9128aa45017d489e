// What can be done with an array of unfinished states. Each is a reduction, so none has a kernel of its own.
#pragma once

#include "../reducers/absorber.hpp"
#include "../verbs/reduce.hpp"

namespace strew::detail {

template <class Reducer>
using state_array = array<unfinished_t<Reducer>*>;

/// What the host knows of the items that some states hold.
struct coverage {
  int64_t first_position = 0;
  int64_t end_position = 0;
  unsigned group_axes = 0;  // Bit k is set if counts may vary along axis k.

  bool is_empty() const { return first_position == end_position; }

  coverage joined(const coverage& other) const {
    const unsigned axes = group_axes | other.group_axes;
    if (other.is_empty()) return {first_position, end_position, axes};
    if (is_empty()) return {other.first_position, other.end_position, axes};
    return {least(first_position, other.first_position), greatest(end_position, other.end_position), axes};
  }
};

/// For items that have been placed. Unless the reducer throws, the states are untouched after an error.
template <class Policy, class Items, class Groups, class Reducer>
coverage accumulate_states(const Policy& policy, const Items& items, const Groups& groups, const Reducer& reducer,
                           int64_t first_position, const state_array<Reducer>& states, settings asked) {
  if (asked.accumulates()) {
    fail<error>({"include_self() and keep_empty() are about out's old values, which partial results never read"});
  }
  asked.keep_empty = true;
  argument_list arguments;
  arguments.add_rows(detail::footprint_of("the partial result", states));
  detail::list_inputs(items, arguments);
  arguments.add(detail::footprint_of(groups));
  const problem call =
      check_reduction(groups.spec(), asked, items.shape, arguments, 1, !traits_of<Reducer>::uses_values);
  const int64_t end = checked_count("the position after the last item", capped_sum(first_position, call.how.items));

  const batch_of<Reducer> batch{reducer, first_position};
  const array<absorber<Reducer>> into{{states.first, {{}, reducer}}, states.shape};
  const auto out = detail::make_writer<batch_of<Reducer>>(detail::tuple_of(into), call.merged, asked, end);
  backend<Policy>::run(policy, asked, [&](auto& steps) { steps.reduce(call, items, groups, batch, out); });

  unsigned group_axes = arguments.id_axes | 1U << call.how.axis;
  for (int k = 0; k < states.shape.rank; ++k) group_axes |= call.how.varies_along(k) ? 1U << k : 0;
  return {first_position, end, group_axes};
}

/// States are merged and finished each by itself, along any of `axes`. The longest gives threads the most to share.
inline settings along_longest(const geometry& shape, unsigned axes = ~0U) {
  settings asked;
  for (int k = 0; k < shape.rank; ++k) {
    if ((axes >> k & 1U) != 0 && (!asked.dim || shape.extent[k] > shape.extent[*asked.dim])) asked.dim = k;
  }
  return asked;
}

template <class State>
auto as_state_items(const array<State*>& states) {
  return detail::as_items(states, "the partial result");
}

/// Groups of one state each, after the old one.
template <class Policy, class Reducer>
void merge_states(const Policy& policy, const Reducer& reducer, const state_array<Reducer>& into,
                  const state_array<Reducer>& later) {
  settings asked = along_longest(into.shape);
  asked.include_self = true;
  detail::reduce_bound(policy, detail::as_state_items(later), by_size(1), detail::tuple_of(into),
                       merger<Reducer>{{}, reducer}, asked, std::index_sequence<0>{});
}

/// Empty groups, in the same kernels.
template <class Policy, class Reducer>
void clear_states(const Policy& policy, const Reducer& reducer, const state_array<Reducer>& states) {
  const settings asked = along_longest(states.shape);
  state_array<Reducer> none = states;
  none.shape.extent[*asked.dim] = 0;
  detail::reduce_bound(policy, detail::as_state_items(none), by_size(0), detail::tuple_of(states),
                       merger<Reducer>{{}, reducer}, asked, std::index_sequence<0>{});
}

/// A count need not have the axes along which it is the same.
inline void check_result_shape(const geometry& out, const geometry& states, bool is_count, unsigned group_axes) {
  bool fits = out.rank <= states.rank;
  for (int k = 0; k < states.rank; ++k) {
    const bool is_spare = is_count && (group_axes >> k & 1U) == 0;
    fits = fits && (k < out.rank ? out.extent[k] == states.extent[k] || (is_spare && out.extent[k] == 1) : is_spare);
  }
  if (!fits) fail<shape_error>({"out has shape ", to_text(out), ", but the result has ", to_text(states)});
}

template <class Policy, class Reducer, class... Outs, size_t... I>
void finish_states(const Policy& policy, const Reducer& reducer, const state_array<Reducer>& states,
                   const coverage& covered, const tuple<Outs...>& outs, std::index_sequence<I...> outputs) {
  constexpr unsigned counts = traits_of<Reducer>::count_outputs;
  (check_result_shape(at<I>(outs).shape, states.shape, (counts >> I & 1U) != 0, covered.group_axes), ...);
  // Before the first batch, nothing tells where the groups lie.
  const unsigned axes = covered.group_axes != 0 ? covered.group_axes : 1U;
  detail::reduce_bound(policy, detail::as_state_items(states), by_size(1), outs, finisher<Reducer>{{{}, reducer}},
                       along_longest(states.shape, axes), outputs, covered.end_position);
}

}  // namespace strew::detail
