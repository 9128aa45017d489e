// Checks the description of some items against a call: counts the items, places them, and lists their arrays.
#pragma once

#include "../core/backend.hpp"
#include "stored.hpp"

namespace strew::detail {

/// Lists the arrays of the user's items. They may take half of the list, since a verb adds arrays of its own.
template <class Items>
void list_inputs(const Items& items, argument_list& inputs) {
  static_assert(Items::arrays <= max_arguments / 2, "strew: these items are made of too many arrays.");
  items.list_inputs(inputs);
}

/// Lists the arrays of items that a verb has built from its arguments. They may take all of the list but one output.
template <class Items>
void list_parts(const Items& items, argument_list& inputs) {
  static_assert(Items::arrays < max_arguments, "strew: this call is made of too many arrays.");
  items.list_inputs(inputs);
}

/// Has the back end read the number of items from the offsets or lengths that expand them. This is the last resort,
/// since it waits for a GPU.
template <class Policy, class Items>
int64_t read_item_count(const Policy& policy, Items& items, int axis, const settings& asked) {
  std::optional<int64_t> count;
  items.for_each_lookup([&](const auto& node) {
    if constexpr (plain_t<decltype(node)>::is_expanded) {
      const group_spec spec = node.spec();
      if (count || (spec.kind != group_kind::offsets && spec.kind != group_kind::lengths)) return;
      settings along_axis = asked;
      along_axis.dim = axis;
      count = backend<Policy>::covered_items(policy, standalone_grouping(spec, along_axis), node.groups());
    }
  });
  if (!count)
    fail<shape_error>({"nothing in the call tells the number of items: expand by offsets rather than by starts"});
  return checked_count("the number of items", *count);
}

/// Places items for an `out` with a row for each item. That tells their number, if they do not tell it themselves.
template <class Items>
void place_like(const geometry& out, Items& items, int axis, const settings& asked) {
  items.place({axis, items.count(axis).value_or(axis < out.rank ? out.extent[axis] : 0), asked});
}

/// Places items for a reduction into `out`.
template <class Policy, class Items>
void place_items(const Policy& policy, Items& items, const group_spec& spec, const geometry& out,
                 const settings& asked) {
  const int axis = reduced_axis(spec, asked, items.rank());
  std::optional<int64_t> count = items.count(axis);
  if (!count) count = stated_item_count(spec, axis, axis < out.rank ? out.extent[axis] : 0);
  items.place({axis, count ? *count : detail::read_item_count(policy, items, axis, asked), asked});
}

}  // namespace strew::detail
