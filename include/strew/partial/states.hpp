// What can be done with an array of unfinished states. Each is a reduction, so none has a kernel of its own.
#pragma once

#include "../core/position_span.hpp"
#include "../reducers/merging_output.hpp"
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

/// Checks a reduction of placed items into states.
template <class Items, class Groups, class State>
problem check_into_states(const Items& items, const Groups& groups, const array<State*>& states, const settings& asked,
                          bool only_counts = false) {
  argument_list arguments;
  arguments.add_rows(detail::footprint_of("the partial result", states));
  detail::list_inputs(items, arguments);
  arguments.add(detail::footprint_of(groups));
  return check_reduction(groups.spec(), asked, items.shape, arguments, 1, only_counts);
}

/// The axes along which groups may differ in their counts.
template <class Items>
unsigned group_axes_of(const Items& items, const grouping& grouped, int rank) {
  argument_list inputs;
  detail::list_inputs(items, inputs);
  unsigned axes = inputs.id_axes | 1U << grouped.axis;
  for (int k = 0; k < rank; ++k) axes |= grouped.varies_along(k) ? 1U << k : 0;
  return axes;
}

// The functions that change states return their new coverage. Unless the reducer throws, an error leaves them
// untouched.

/// For items that have been placed. `Kept` is `Reducer`, or its widened form.
template <class Policy, class Items, class Groups, class Reducer, class Kept>
coverage accumulate_states(const Policy& policy, const Items& items, const Groups& groups, const Reducer& reducer,
                           const kept_states<Kept>& kept, settings asked) {
  if (asked.accumulates()) {
    fail<error>({"include_self() and keep_empty() are about out's old values, which partial results never read"});
  }
  asked.keep_empty = true;
  const problem call = detail::check_into_states(items, groups, kept.states, asked, !traits_of<Reducer>::uses_values);
  coverage reached = kept.covered;
  reached.span.end =
      checked_count("the position after the last item", capped_sum(reached.span.end, call.grouped.items));
  reached.group_axes |= detail::group_axes_of(items, call.grouped, kept.states.shape.rank);

  const auto start = kept.template end_position<Policy>();
  using batch = batch_of<Reducer, plain_t<decltype(start)>>;
  const array<merging_output<Kept>> into{{kept.states.first, {{}, kept.reducer}}, kept.states.shape};
  const auto out = detail::make_writer<batch>(detail::tuple_of(into), call.merged, asked, reached.span.end);
  backend<Policy>::run(policy, asked, [&](auto& steps) {
    steps.reduce(call, items, groups, batch{reducer, start}, out);
    if constexpr (backend<Policy>::reaches_device) steps.counter(kept.counted).extend(call.grouped.items);
  });
  return reached;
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

/// The step that reduces each `size` states of `from` into one of `into`.
template <class Policy, class Reducer>
auto merging_step(const Policy& policy, const state_array<Reducer>& from, int64_t size,
                  const kept_states<Reducer>& into, const settings& asked) {
  auto items = detail::as_state_items(from);
  const auto groups = by_size(size);
  detail::place_items(policy, items, groups.spec(), into.states.shape, asked);
  const problem call = detail::check_into_states(items, groups, into.states, asked);
  const auto out =
      detail::make_writer<merger<Reducer>>(detail::tuple_of(into.states), call.merged, asked, call.grouped.items);
  const merger<Reducer> rule{{}, into.reducer};
  return [=](auto& steps) { steps.reduce(call, items, groups, rule, out); };
}

inline void check_positions_apart(const position_span& a, const position_span& b) {
  if (a.shared_with(b).is_empty()) return;
  fail<error>({"the partial results span the positions [", a.first, ", ", a.end, ") and [", b.first, ", ", b.end,
               "), which overlap: give each its own first_position, and merge neighbours"});
}

/// Groups of one state each, after the old one.
template <class Policy, class Reducer>
coverage merge_states(const Policy& policy, const kept_states<Reducer>& into, const kept_states<Reducer>& later) {
  constexpr bool on_device = backend<Policy>::reaches_device;
  const bool is_captured = into.covered.is_captured || later.covered.is_captured;
  if (may_use_positions<Reducer> && !is_captured) check_positions_apart(into.covered.span, later.covered.span);
  settings asked = along_longest(into.states.shape);
  asked.include_self = true;
  const auto merge = detail::merging_step(policy, later.states, 1, into, asked);
  backend<Policy>::run(policy, asked, [&](auto& steps) {
    if constexpr (on_device && may_use_positions<Reducer>) steps.counter(into.counted).check_apart(later.counted);
    merge(steps);
    if constexpr (on_device) steps.counter(into.counted).join(later.counted);
  });
  return {into.covered.span.joined(later.covered.span), into.covered.group_axes | later.covered.group_axes,
          is_captured};
}

/// Empty groups, in the same kernels.
template <class Policy, class Reducer>
coverage clear_states(const Policy& policy, const kept_states<Reducer>& kept, int64_t first_position) {
  const settings asked = along_longest(kept.states.shape);
  state_array<Reducer> none = kept.states;
  none.shape.extent[*asked.dim] = 0;
  const auto clear = detail::merging_step(policy, none, 0, kept, asked);
  backend<Policy>::run(policy, asked, [&](auto& steps) {
    clear(steps);
    if constexpr (backend<Policy>::reaches_device) steps.counter(kept.counted).restart(first_position);
  });
  // A graph may yet add its batches, along its own axes.
  const bool is_captured = kept.covered.is_captured;
  return {{first_position, first_position}, is_captured ? kept.covered.group_axes : 0, is_captured};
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
void finish_states(const Policy& policy, const kept_states<Reducer>& kept, const tuple<Outs...>& outs,
                   std::index_sequence<I...> outputs) {
  using traits = traits_of<Reducer>;
  const coverage& covered = kept.covered;
  const geometry& shape = kept.states.shape;
  (check_result_shape(at<I>(outs).shape, shape, (traits::count_outputs >> I & 1U) != 0, covered.group_axes), ...);
  (check_holds_positions<typename Outs::value_type, (traits::position_outputs >> I & 1U) != 0>(covered.span.end), ...);
  // Before the first batch, nothing tells where the groups lie.
  const unsigned axes = covered.group_axes != 0 ? covered.group_axes : 1U;
  const auto end = kept.template end_position<Policy>();
  detail::reduce_bound(policy, detail::as_state_items(kept.states), by_size(1), outs,
                       finisher<Reducer, plain_t<decltype(end)>>{{{}, kept.reducer}, end}, along_longest(shape, axes),
                       outputs, /*items_are_states=*/true);
}

}  // namespace strew::detail
