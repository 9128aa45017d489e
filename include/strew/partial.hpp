// Partial results: a reduction whose items come batch after batch, or are reduced in several places.
//
// They work under any policy of the back end that made them, and each call returns when its policy says so. A call
// that throws for bad input or for lack of memory leaves them as they were.
#pragma once

#include "partial/result.hpp"

namespace strew {
namespace detail {

template <class Policy, bool OnDevice>
constexpr bool check_partial_policy() {
  if constexpr (check_policy<Policy>()) {
    constexpr bool matches = backend<Policy>::reaches_device == OnDevice;
    static_assert(matches, "strew: a partial result works only on the back end that made it: the CPU, or CUDA.");
    return matches;
  } else {
    return false;
  }
}

template <class Given, class Stated>
constexpr bool check_partial_item() {
  constexpr bool matches = std::is_same_v<Given, Stated>;
  static_assert(matches,
                "strew: the items must have the value type that make_partial<Item> was given. Weighted items have that "
                "of their products, and weighted_mean and weighted_sqrt_n take no others.");
  return matches;
}

template <class Stated, class Out, class... Outs>
constexpr bool check_partial_outputs(const output_list<Out, Outs...>* /*out*/) {
  constexpr bool matches = std::is_same_v<typename Out::value_type, Stated>;
  static_assert(matches, "strew: the first output must have the value type that make_partial<Item, Out> was given.");
  return matches && is_writable<Out> && (is_writable<Outs> && ...);
}

template <class Reducer, class Item, class... Outs>
constexpr bool check_result_fits(const output_list<Outs...>* /*out*/) {
  return check_reducer<Reducer, Item, typename Outs::value_type...>();
}

/// A call that only measures its scratch must leave no trace.
template <class Policy>
void record(const Policy& policy, position_range& positions, position_range reached) {
  if (!backend<Policy>::only_measures(policy)) positions = reached;
}

}  // namespace detail

/// Empties a partial result, and keeps its memory. Its next item gets the position `first_position`.
template <class Policy, bool OnDevice, class... Types>
void reset(const Policy& policy, partial_result<OnDevice, Types...>& so_far, std::int64_t first_position = 0) {
  if constexpr (detail::check_partial_policy<Policy, OnDevice>()) {
    auto& inside = detail::access::writable(so_far);
    detail::checked_count("first_position", first_position);
    detail::clear_states(policy, inside.reducer, inside.states());
    detail::record(policy, inside.positions, {first_position, first_position});
  }
}

/// An empty partial result in the policy's kind of memory, for items of type Item and an out of type Out and the given
/// extents. Positions count from `first_position`.
///
///     auto so_far = strew::make_partial<float>(strew::par, {m, d}, strew::variance{});
template <class Item, class Out = Item, class Policy, class Reducer = sum<>>
auto make_partial(const Policy& policy, const detail::integer_list& extents, const Reducer& reducer = {},
                  std::int64_t first_position = 0) {
  using item = std::conditional_t<detail::wants_weights<Reducer>, detail::weighted_value<Item>, Item>;
  using bound = decltype(detail::bind_reducer<item, Out>(reducer));
  if constexpr (detail::check_policy<Policy>() && detail::check_reducer_members<bound, item>()) {
    using backend = detail::backend<Policy>;
    using state = detail::unfinished_t<bound>;
    const detail::geometry shape = detail::make_geometry(extents, nullptr, sizeof(state));
    auto made = detail::access::make<partial_result<backend::reaches_device, bound, item, Out>>(
        detail::partial_contents<bound>{detail::bind_reducer<item, Out>(reducer), shape,
                                        backend::template allocate<state>(policy, shape.size()), {}});
    strew::reset(policy, made, first_position);
    return made;
  }
}

/// Adds a batch: as reduce does, with `so_far` in the place of out. The positions of its items follow those before.
/// Throws as reduce does, and strew::error for include_self() or keep_empty().
template <class Policy, class Items, class Groups, bool OnDevice, class Reducer, class Item, class Out>
void accumulate(const Policy& policy, const Items& items, const Groups& groups,
                partial_result<OnDevice, Reducer, Item, Out>& so_far, const options& opts = {}) {
  if constexpr (detail::check_partial_policy<Policy, OnDevice>() && detail::check_groups_type<Groups>()) {
    auto batch = detail::items_for<Item>(items);
    const auto& grouped = detail::groups_inside(groups);
    if constexpr (detail::check_partial_item<typename decltype(batch)::value_type, Item>() &&
                  detail::check_reach<Policy, decltype(batch), detail::plain_t<decltype(grouped)>>()) {
      auto& inside = detail::access::writable(so_far);
      const detail::settings& asked = detail::access::inside(opts);
      detail::place_items(policy, batch, grouped.spec(), inside.shape, asked);
      const std::int64_t end =
          detail::accumulate_states(policy, batch, grouped, inside.reducer, inside.positions.end, inside.states(), asked);
      detail::record(policy, inside.positions, {inside.positions.first, end});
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
    if constexpr (detail::may_use_positions<Reducer>) total.positions.check_apart(part.positions);
    detail::merge_states(policy, total.reducer, total.states(), part.states());
    detail::record(policy, total.positions, total.positions.joined(part.positions));
  }
}

/// Overwrites `out` with what one reduce of all the items so far would give. More may follow. Where a position is not
/// that of an item, it is so_far.next_position().
///
/// Throws shape_error if out has other extents, or overlaps itself.
template <class Policy, bool OnDevice, class Reducer, class Item, class Out, class Outputs>
void finish(const Policy& policy, const partial_result<OnDevice, Reducer, Item, Out>& so_far, Outputs&& out) {
  using outs = decltype(detail::as_outputs(out));
  constexpr const outs* types = nullptr;
  if constexpr (detail::check_partial_policy<Policy, OnDevice>() && detail::check_partial_outputs<Out>(types)) {
    if constexpr (detail::check_reach<Policy, outs>() && detail::check_result_fits<Reducer, Item>(types)) {
      const auto& inside = detail::access::inside(so_far);
      detail::finish_states(policy, inside.reducer, inside.states(), inside.positions.end, detail::as_outputs(out));
    }
  }
}

}  // namespace strew
