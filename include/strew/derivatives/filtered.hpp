// Gives gradients the dropped items of the expression that they belong to.
#pragma once

#include "../items/graph_lookup.hpp"
#include "../items/row_sum.hpp"
#include "../items/tracked.hpp"
#include "../items/transformed.hpp"

namespace strew::detail {

/// Whether some items may be dropped. A graph's ids drop none.
template <class Items>
inline constexpr bool may_drop = decltype(std::declval<const Items&>().batches(layout{}))::is_indirect;
template <class Table, class Part>
inline constexpr bool may_drop<graph_lookup_items<Table, Part>> = may_drop<Table>;
template <class Function, class... Inputs>
inline constexpr bool may_drop<transformed_items<Function, Inputs...>> = (may_drop<Inputs> || ...);
template <class Items, class Weights>
inline constexpr bool may_drop<weighted_items<Items, Weights>> = may_drop<Items> || may_drop<Weights>;
template <class Items>
inline constexpr bool may_drop<row_sum_items<Items>> = may_drop<Items>;

/// Asks only whether an item is dropped, and reads none of its values.
template <class Filter>
struct filter_rows : uniform_rows<filter_rows<Filter>, bool, Filter> {
  using lane_types = type_list<>;
  static constexpr bool has_weights = false;
  static constexpr bool has_user_function = false;
  static constexpr int64_t column_bytes = 0;

  template <class Others>
  STREW_DETAIL_INLINE static filter_rows<Others> with_children(const Others& filter) {
    return {{{detail::tuple_of(filter)}}};
  }

  template <class Index, class F>
  STREW_DETAIL_INLINE static void locate(Index /*item*/, const F& /*f*/) {}

  template <class F>
  STREW_DETAIL_INLINE static void locate_own(int64_t /*item*/, const F& /*f*/) {}
};

template <class Items, class Filter>
struct filtered_rows : node_rows<filtered_rows<Items, Filter>, Items, Filter> {
  template <class Others, class OtherFilter>
  STREW_DETAIL_INLINE static filtered_rows<Others, OtherFilter> with_children(const Others& items,
                                                                              const OtherFilter& filter) {
    return {{detail::tuple_of(items, filter)}};
  }

  template <class Index, class Flag>
  STREW_DETAIL_INLINE auto look_up(Index item, Flag& is_present) const {
    is_present = is_present && detail::at<1>(this->children).has(item);
    return this->child().look_up(item, is_present);
  }
};

template <class Items, class Filter>
struct filtered_items : item_node<Items, Filter> {
  filtered_items(const Items& items, const Filter& filter) : item_node<Items, Filter>(items, filter) {
    this->shape = items.shape;
  }

  auto batches(const layout& merged) const {
    const auto items = this->child().batches(merged);
    const auto rows = detail::at<1>(this->children).batches(merged);
    const auto filter = filter_rows<plain_t<decltype(rows)>>::with_children(rows);
    return filtered_rows<plain_t<decltype(items)>, plain_t<decltype(filter)>>::with_children(items, filter);
  }
};

/// `items`, less those that `filter` drops. Both have been placed.
template <class Items, class Filter>
auto filtered(const Items& items, [[maybe_unused]] const Filter& filter) {
  if constexpr (may_drop<Filter>) {
    return filtered_items<Items, Filter>(items, filter);
  } else {
    return items;
  }
}

}  // namespace strew::detail
