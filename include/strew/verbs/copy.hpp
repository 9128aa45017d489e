// The body of copy: a gather in which each item is a group of its own.
#pragma once

#include "gather.hpp"

namespace strew::detail {

/// Checks the shapes and the overlap of a copy, and returns its grouping. `out` may be an array that the items read in
/// step with it, which `asked` then notes.
template <class Items, class Out>
grouping check_copy(Items items, const Out& out, settings& asked) {
  const int axis = resolve_axis(asked.dim.value_or(0), items.rank());
  detail::place_like(out.shape, items, axis, asked);
  check_same_extents("out", out.shape, "the items", items.shape);
  argument_list arguments;
  arguments.add_rows(detail::footprint_of("out", out));
  detail::list_inputs(items, arguments);
  asked.include_self = asked.keep_empty = false;
  asked.overwrites_input = check_overlap_in_step(arguments, 1);
  return make_grouping(by_size(1).spec(), asked, out.shape, axis, out.shape.extent[axis]);
}

template <class Policy, class Items, class Out>
void copy_items(const Policy& policy, const Items& items, const output_list<Out>& outs, settings asked) {
  constexpr bool converts = is_castable<typename Out::value_type, typename Items::value_type>;
  static_assert(converts, "strew: copy needs items that convert to out's type.");
  if constexpr (check_reach<Policy, Items, Out>() && converts && is_writable<Out>) {
    const Out& out = at<0>(outs.arrays);
    const grouping grouped = detail::check_copy(items, out, asked);
    constexpr bool narrows = may_overflow<typename Out::value_type, typename Items::value_type>;
    backend<Policy>::run(policy, for_overflow(narrows, asked),
                         [&](auto& steps) { detail::gather_into(steps, grouped, asked, items, by_size(1), out, {}); });
  }
}

}  // namespace strew::detail
