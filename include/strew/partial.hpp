// Partial results: a reduction whose items come batch after batch, or are reduced in several places.
//
// They work under any policy of the back end that made them, and each call returns when its policy says so. A call
// that throws for bad input or for lack of memory leaves them as they were.
#pragma once

#include "partial/checks.hpp"
#include "partial/result.hpp"

namespace strew {

/// Empties a partial result, and keeps its memory. Its next item gets the position `first_position`.
template <class Policy, bool OnDevice, class... Types>
void reset(const Policy& policy, partial_result<OnDevice, Types...>& so_far, std::int64_t first_position = 0) {
  if constexpr (detail::check_partial_policy<Policy, OnDevice>()) {
    auto& inside = detail::access::writable(so_far);
    detail::checked_count("first_position", first_position);
    inside.record(policy, detail::clear_states(policy, inside.kept(), first_position));
  }
}

/// An empty partial result in the policy's kind of memory, for outputs with the given extents.
///
///     auto so_far = strew::make_partial<float>(strew::par, {m, d}, strew::variance{});
///
/// Item is the type of the items' values. Outs are those of the first outputs, which choose the accumulators as they do
/// in reduce. The last one stands for any further outputs, and by default there is one, Item.
template <class Item, class... Outs, class Policy, class Reducer = sum<>>
auto make_partial(const Policy& policy, const detail::integer_list& extents, const Reducer& reducer = {},
                  std::int64_t first_position = 0) {
  using item = std::conditional_t<detail::wants_weights<Reducer>, detail::weighted_value<Item>, Item>;
  if constexpr (sizeof...(Outs) == 0) {
    return strew::make_partial<Item, Item>(policy, extents, reducer, first_position);
  } else if constexpr (detail::check_policy<Policy>()) {
    using bound = decltype(detail::bind_reducer<item, Outs...>(reducer));
    if constexpr (detail::check_members<bound, item>()) {
      using backend = detail::backend<Policy>;
      using state = detail::unfinished_t<detail::widened_t<bound>>;
      const detail::geometry shape = detail::make_geometry(extents, nullptr, sizeof(state));
      auto made = detail::access::make<partial_result<backend::reaches_device, bound, item, Outs...>>(
          detail::partial_contents<bound>{detail::bind_reducer<item, Outs...>(reducer), shape,
                                          backend::template allocate<state>(policy, shape.size()),
                                          detail::allocate_span(policy)});
      strew::reset(policy, made, first_position);
      return made;
    }
  }
}

/// Adds a batch: as reduce does, with `so_far` in the place of out. The positions of its items follow those before.
/// Throws as reduce does, and strew::error for include_self() or keep_empty().
template <class Policy, class Items, class Groups, bool OnDevice, class Reducer, class Item, class... Outs>
void accumulate(const Policy& policy, const Items& items, const Groups& groups,
                partial_result<OnDevice, Reducer, Item, Outs...>& so_far, const options& opts = {}) {
  if constexpr (detail::check_partial_policy<Policy, OnDevice>() && detail::check_groups_type<Groups>()) {
    auto batch = detail::items_to_reduce<detail::is_weighted_value<Item>>(items);
    const auto& grouped = detail::groups_inside(groups);
    if constexpr (detail::check_partial_item<typename decltype(batch)::value_type, Item>() &&
                  detail::check_reach<Policy, decltype(batch), detail::plain_t<decltype(grouped)>>()) {
      auto& inside = detail::access::writable(so_far);
      const detail::settings asked = detail::settings_for<Policy>(opts);
      detail::place_items(policy, batch, grouped.spec(), inside.shape, asked);
      inside.record(policy, detail::accumulate_states(policy, batch, grouped, inside.reducer, inside.kept(), asked));
    }
  }
}

/// Adds the items of `later`, which stays as it is, to `into`. Both come from the same types and reducer.
///
/// Throws shape_error if their extents differ. If the reducer may use positions, as any of the user's own may, throws
/// strew::error unless all positions of one come before those of the other.
template <class Policy, bool OnDevice, class Reducer, class... Types, class Later>
void merge(const Policy& policy, partial_result<OnDevice, Reducer, Types...>& into, const Later& later) {
  constexpr bool matches = std::is_same_v<Later, partial_result<OnDevice, Reducer, Types...>>;
  static_assert(matches, "strew: merge needs two partial results of the same back end, types and reducer.");
  if constexpr (matches && detail::check_partial_policy<Policy, OnDevice>()) {
    auto& total = detail::access::writable(into);
    const auto& part = detail::access::inside(later);
    if (&total == &part) detail::fail<shape_error>({"a partial result cannot be merged into itself"});
    if (!detail::same_extents(total.shape, part.shape)) {
      detail::fail<shape_error>({"the partial results have shapes ", detail::to_text(total.shape), " and ",
                                 detail::to_text(part.shape), ", but must agree"});
    }
    total.record(policy, detail::merge_states(policy, total.kept(), part.kept()));
  }
}

/// Overwrites `out` with what one reduce of all the items so far would give. More may follow. Where a position is not
/// that of an item, it is so_far.next_position().
///
/// Throws shape_error if out has other extents, or overlaps itself.
template <class Policy, bool OnDevice, class Reducer, class Item, class... Outs, class Out>
void finish(const Policy& policy, const partial_result<OnDevice, Reducer, Item, Outs...>& so_far, Out&& out) {
  using given = decltype(detail::as_outputs(out));
  if constexpr (detail::check_partial_policy<Policy, OnDevice>()) {
    if constexpr (detail::check_partial_outputs<Policy, Reducer, Item, detail::type_list<Outs...>>(
                      detail::type_tag<given>{})) {
      detail::finish_states(policy, detail::access::inside(so_far).kept(), detail::as_outputs(out).arrays,
                            std::make_index_sequence<given::count>{});
    }
  }
}

}  // namespace strew
