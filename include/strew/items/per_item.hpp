// Lets a table depend on the item that looks a row up, which turns a gather into any function of an item and its group.
#pragma once

#include "weighted.hpp"

namespace strew::detail {

enum class aspect { value, position, weight };

template <class Items, aspect Aspect>
using aspect_t = std::conditional_t<Aspect == aspect::position, int64_t, typename Items::value_type>;

/// The row of the asking item. The row that a lookup names is ignored.
template <class Items>
struct per_item_rows : node_rows<per_item_rows<Items>, Items> {
  template <class Others>
  STREW_DETAIL_INLINE static per_item_rows<Others> with_children(const Others& items) {
    return {{detail::tuple_of(items)}};
  }

  STREW_DETAIL_INLINE bool has(lookup at) const { return this->child().has(at.item); }

  template <class Flag>
  STREW_DETAIL_INLINE auto look_up(lookup at, Flag& is_present) const {
    return this->child().look_up(at.item, is_present);
  }

  template <class F>
  STREW_DETAIL_INLINE void locate(lookup at, const F& f) const {
    this->child().locate(at.item, f);
  }

  template <class F>
  STREW_DETAIL_INLINE void locate_entries(lookup at, const F& f) const {
    this->child().locate_entries(at.item, f);
  }

  template <class F>
  STREW_DETAIL_INLINE void locate_own(int64_t item, const F& f) const {
    this->child().locate(item, f);
  }
};

/// The position or the weight of the asking item.
template <class Items, aspect Aspect>
struct per_item_number_rows : uniform_rows<per_item_number_rows<Items, Aspect>, aspect_t<Items, Aspect>, Items> {
  using value_type = aspect_t<Items, Aspect>;
  static constexpr int64_t column_bytes = 0;

  template <class Others>
  STREW_DETAIL_INLINE static per_item_number_rows<Others, Aspect> with_children(const Others& items) {
    return {{{detail::tuple_of(items)}}};
  }

  STREW_DETAIL_INLINE bool has(lookup at) const { return this->child().has(at.item); }

  template <class Flag>
  STREW_DETAIL_INLINE value_type look_up(lookup at, Flag& is_present) const {
    const value_type number = is_present ? number_of(at.item) : value_type{};
    is_present = is_present && has(at);
    return number;
  }

  /// Returns a scalar whatever the lanes, since a vector of 64-bit positions would take several registers. So on the
  /// CPU, only a lane_function can take this node's values in vectors.
  template <class Lanes, class Raw>
  STREW_DETAIL_INLINE static value_type values(const value_type& number, const Raw& /*raw*/) {
    return number;
  }

  template <class F>
  STREW_DETAIL_INLINE static void locate(lookup /*at*/, const F& /*f*/) {}

  template <class F>
  STREW_DETAIL_INLINE void locate_entries(lookup at, const F& f) const {
    this->child().locate_entries(at.item, f);
  }

 private:
  STREW_DETAIL_INLINE value_type number_of(int64_t item) const {
    if constexpr (Aspect == aspect::position) {
      return item;
    } else {
      return cast<value_type>(this->child().weights()[item]);
    }
  }
};

/// Its child was placed in the call beforehand. The node itself takes as many rows as the table that it is part of.
template <class Items, aspect Aspect>
struct per_item_items : item_node<Items> {
  using value_type = aspect_t<Items, Aspect>;

  explicit per_item_items(const Items& items) : item_node<Items>(items) { this->shape = items.shape; }

  static std::optional<int64_t> count(int /*axis*/) { return std::nullopt; }
  static bool is_shared(int /*axis*/) { return true; }
  void place(const item_site& site) { this->shape.extent[site.axis] = site.count; }

  /// The positions of stored items read no array.
  void list_inputs([[maybe_unused]] argument_list& inputs) const {
    if constexpr (Aspect == aspect::value || !is_stored<Items>) this->child().list_inputs(inputs);
  }

  auto batches(const layout& merged) const {
    using rows = decltype(this->child().batches(merged));
    using node = std::conditional_t<Aspect == aspect::value, per_item_rows<rows>, per_item_number_rows<rows, Aspect>>;
    return node::with_children(this->child().batches(merged));
  }
};

/// A table whose every row is the value, the position or the weight of the item that asks for it. The items must have
/// been placed. If the asking item is dropped, so is the row.
template <aspect Aspect = aspect::value, class Items>
per_item_items<Items, Aspect> per_item(const Items& items) {
  return per_item_items<Items, Aspect>(items);
}

}  // namespace strew::detail
