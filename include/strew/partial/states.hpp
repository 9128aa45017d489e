// What can be done with an array of unfinished states. Each is a reduction, so none has a kernel of its own.
#pragma once

#include "../reduce.hpp"
#include "../reducers/absorber.hpp"

namespace strew::detail {

template <class Reducer>
using state_array = array<unfinished_t<Reducer>*>;

/// For items that have been placed. Unless the reducer throws, the states are untouched after an error.
template <class Policy, class Items, class Groups, class Reducer>
void accumulate_states(const Policy& policy, const Items& items, const Groups& groups, const Reducer& reducer,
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

  const array<absorber<Reducer>> into{{states.first, {{}, reducer}}, states.shape};
  const writer<strided_batches<absorber<Reducer>>> out{detail::tuple_of(detail::batches_of(into, call.merged)),
                                                       make_write_rules<batch_of<Reducer>, absorber<Reducer>>(asked, end)};
  const batch_of<Reducer> batch{reducer, first_position};
  backend<Policy>::run(policy, asked, [&](auto& steps) { steps.reduce(call, items, groups, batch, out); });
}

/// Any axis can serve where elements are independent. The longest gives threads the most to share.
inline settings along_longest_axis(const geometry& shape) {
  int longest = 0;
  for (int k = 1; k < shape.rank; ++k) longest = shape.extent[k] > shape.extent[longest] ? k : longest;
  settings asked;
  asked.dim = longest;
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
  settings asked = along_longest_axis(into.shape);
  asked.include_self = true;
  detail::reduce_bound(policy, detail::as_state_items(later), by_size(1), detail::tuple_of(into),
                       merger<Reducer>{{}, reducer}, asked, std::index_sequence<0>{});
}

/// Empty groups, in the same kernels.
template <class Policy, class Reducer>
void clear_states(const Policy& policy, const Reducer& reducer, const state_array<Reducer>& states) {
  const settings asked = along_longest_axis(states.shape);
  state_array<Reducer> none = states;
  none.shape.extent[*asked.dim] = 0;
  detail::reduce_bound(policy, detail::as_state_items(none), by_size(0), detail::tuple_of(states),
                       merger<Reducer>{{}, reducer}, asked, std::index_sequence<0>{});
}

inline void check_result_shape(const geometry& out, const geometry& states) {
  if (same_extents(out, states)) return;
  fail<shape_error>({"out has shape ", to_text(out), ", but the result has ", to_text(states)});
}

/// `end_position` is what positions read where they are not that of an item.
template <class Policy, class Reducer, class... Outs>
void finish_states(const Policy& policy, const Reducer& reducer, const state_array<Reducer>& states,
                   int64_t end_position, const output_list<Outs...>& out) {
  unpack(out.arrays, [&](const Outs&... each) { (check_result_shape(each.shape, states.shape), ...); });
  detail::reduce_bound(policy, detail::as_state_items(states), by_size(1), out.arrays,
                       finisher<Reducer>{{{}, reducer}}, along_longest_axis(states.shape),
                       std::index_sequence_for<Outs...>{}, end_position);
}

}  // namespace strew::detail
