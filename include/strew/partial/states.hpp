// Accumulates, merges, clears and finishes arrays of unfinished states. Each of these is a reduction, so none has a
// kernel of its own.
#pragma once

#include "../core/fault.hpp"
#include "../core/position_span.hpp"
#include "../reducers/unfinished.hpp"
#include "../reducers/updating_output.hpp"
#include "../verbs/reduce.hpp"

namespace strew::detail {

template <class Reducer>
using state_array = array<unfinished_t<Reducer>*>;

/// What the host knows of the items that some states hold.
struct coverage {
  position_span span;
  unsigned group_axes = 0;   // Bit k is set if counts may vary along axis k.
  bool is_captured = false;  // Whether a graph may change the states at any time. Only the device knows the span then.
};

/// The states of `reducer`, and which items they hold.
template <class Reducer>
struct kept_states {
  Reducer reducer;
  state_array<Reducer> states;
  coverage covered;
  position_span* counted = nullptr;  // On the device, if the states are

  /// Points to the position after the last item, for kernels.
  template <class Policy>
  auto end_position() const {
    if constexpr (backend<Policy>::reaches_device) {
      return static_cast<const int64_t*>(&counted->end);
    } else {
      return known_position{covered.span.end};
    }
  }
};

/// The arguments of a reduction of placed items into states.
template <class Items, class State>
argument_list arguments_into_states(const Items& items, const footprint& ids, const array<State*>& states) {
  argument_list arguments;
  arguments.add_rows(detail::footprint_of("the partial result", states));
  detail::list_inputs(items, arguments);
  arguments.add(ids);
  return arguments;
}

/// Bit k is set if counts may vary along axis k: the reduced one, and those along which any ids of the call vary.
unsigned group_axes_of(const grouping& grouped, const argument_list& arguments);

struct checked_batch {
  problem call;
  unsigned group_axes;
};

/// Checks a reduction of placed items into states, which need not have memory yet.
template <class Reducer, class Items, class Groups, class State>
checked_batch check_batch(const Items& items, const Groups& groups, const array<State*>& states, settings asked) {
  if (asked.accumulates()) {
    fail<error>({"include_self() and keep_empty() are about out's old values, which partial results never read"});
  }
  asked.keep_empty = true;
  const argument_list arguments = detail::arguments_into_states(items, detail::footprint_of(groups), states);
  const problem call =
      check_reduction(groups.spec(), asked, items.shape, arguments, 1, !traits_of<Reducer>::uses_values);
  return {call, group_axes_of(call.grouped, arguments)};
}

// The functions that change states return their new coverage. Unless the reducer throws, an error leaves them
// untouched.

/// Reduces placed items, and merges each group's result into its state. `Kept` is `Reducer`, or its widened form.
template <class Policy, class Items, class Groups, class Reducer, class Kept>
coverage accumulate_states(const Policy& policy, const Items& items, const Groups& groups, const Reducer& reducer,
                           const kept_states<Kept>& kept, const settings& asked) {
  const checked_batch checked = detail::check_batch<Reducer>(items, groups, kept.states, asked);
  const problem& call = checked.call;
  coverage reached = kept.covered;
  reached.span.end =
      checked_count("the position after the last item", capped_sum(reached.span.end, call.grouped.items));
  reached.group_axes |= checked.group_axes;

  const auto start = kept.template end_position<Policy>();
  using batch = batch_of<Reducer, plain_t<decltype(start)>>;
  const auto out = detail::make_updating_writer<unfinished_t<Kept>>(kept.states, merger<Kept>{{}, kept.reducer},
                                                                    call.merged, reached.span.end);
  backend<Policy>::run(policy, call.asked, [&](auto& steps) {
    steps.reduce(call, items, groups, batch{reducer, start}, out);
    if constexpr (backend<Policy>::reaches_device) steps.counter(kept.counted).extend(call.grouped.items);
  });
  return reached;
}

/// Settings that reduce along the longest of `axes`. Merging and finishing treat each state alone, so any axis would
/// do, and the longest gives threads the most to share.
settings along_longest(const geometry& shape, unsigned axes = ~0U);

template <class State>
auto as_state_items(const array<State*>& states) {
  return detail::as_items(states, "the partial result");
}

/// A checked reduction of each `size` states of `from` into one of `into`, ready to run as a step.
template <class Reducer>
class merge_step {
 public:
  merge_step(const state_array<Reducer>& from, int64_t size, const kept_states<Reducer>& into, const settings& asked)
      : items_(detail::as_state_items(from)), groups_(by_size(size)), into_(into) {
    detail::place_like(from.shape, items_, static_cast<int>(*asked.dim), asked);
    const argument_list arguments = detail::arguments_into_states(items_, detail::footprint_of(groups_), into.states);
    call_ = check_reduction(groups_.spec(), asked, items_.shape, arguments, 1, false);
  }

  template <class Steps>
  void run(Steps& steps) const {
    const auto out = detail::make_writer<merger<Reducer>>(detail::tuple_of(into_.states), call_.merged, call_.asked,
                                                          call_.grouped.items);
    steps.reduce(call_, items_, groups_, merger<Reducer>{{}, into_.reducer}, out);
  }

 private:
  decltype(detail::as_state_items(state_array<Reducer>{})) items_;
  equal_groups groups_;
  const kept_states<Reducer>& into_;
  problem call_{};
};

/// Throws if two partial results span a common position.
void check_positions_apart(const position_span& a, const position_span& b);

/// Merges each state of `later` into that of `into`: a reduction by groups of one, under include_self().
template <class Policy, class Reducer>
coverage merge_states(const Policy& policy, const kept_states<Reducer>& into, const kept_states<Reducer>& later) {
  constexpr bool on_device = backend<Policy>::reaches_device;
  const bool is_captured = into.covered.is_captured || later.covered.is_captured;
  if (may_use_positions<Reducer> && !is_captured) check_positions_apart(into.covered.span, later.covered.span);
  settings asked = along_longest(into.states.shape);
  asked.include_self = true;
  const merge_step<Reducer> merge(later.states, 1, into, asked);
  backend<Policy>::run(policy, asked, [&](auto& steps) {
    if constexpr (on_device && may_use_positions<Reducer>) steps.counter(into.counted).check_apart(later.counted);
    merge.run(steps);
    if constexpr (on_device) steps.counter(into.counted).join(later.counted);
  });
  return {into.covered.span.joined(later.covered.span), into.covered.group_axes | later.covered.group_axes,
          is_captured};
}

/// Sets every state to the identity: a reduction by empty groups, so that it shares the kernels of merge_states.
template <class Policy, class Reducer>
coverage clear_states(const Policy& policy, const kept_states<Reducer>& kept, int64_t first_position) {
  const settings asked = along_longest(kept.states.shape);
  state_array<Reducer> none = kept.states;
  none.shape.extent[*asked.dim] = 0;
  const merge_step<Reducer> clear(none, 0, kept, asked);
  backend<Policy>::run(policy, asked, [&](auto& steps) {
    clear.run(steps);
    if constexpr (backend<Policy>::reaches_device) steps.counter(kept.counted).restart(first_position);
  });
  // A captured graph may still add batches, so their axes stay on record.
  const bool is_captured = kept.covered.is_captured;
  return {{first_position, first_position}, is_captured ? kept.covered.group_axes : 0, is_captured};
}

/// Throws unless `out` has the extents of the states. A count may leave out the axes along which it cannot vary.
void check_result_shape(const geometry& out, const geometry& states, bool is_count, unsigned group_axes);

/// Writes the result of each state to the outputs: a reduction by groups of one.
template <class Policy, class Reducer, class... Outs, size_t... I>
void finish_states(const Policy& policy, const kept_states<Reducer>& kept, const tuple<Outs...>& outs,
                   std::index_sequence<I...> /*outputs*/) {
  using traits = traits_of<Reducer>;
  const coverage& covered = kept.covered;
  const geometry& shape = kept.states.shape;
  (check_result_shape(at<I>(outs).shape, shape, (traits::count_outputs >> I & 1U) != 0, covered.group_axes), ...);
  (check_holds_positions<typename Outs::value_type, (traits::position_outputs >> I & 1U) != 0>(covered.span.end), ...);
  // Before the first batch, no axis is known to hold groups, so take the first.
  const unsigned axes = covered.group_axes != 0 ? covered.group_axes : 1U;
  const auto end = kept.template end_position<Policy>();
  detail::reduce_bound(policy, detail::as_state_items(kept.states), by_size(1), outs,
                       finisher<Reducer, plain_t<decltype(end)>>{{{}, kept.reducer}, end}, along_longest(shape, axes),
                       /*items_are_states=*/true);
}

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "states.inl"
#endif
