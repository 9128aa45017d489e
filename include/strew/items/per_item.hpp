// Lets a table depend on the item that looks a row up, which turns a gather into any function of an item and its group.
#pragma once

#include "weighted.hpp"

namespace strew::detail {

enum class aspect { value, position, weight };

/// The same number in all columns. Whatever the lanes, it comes as a scalar, which only a lane_function takes.
template <class T>
struct uniform_row {
  T value;

  template <class Lanes>
  STREW_DETAIL_INLINE T load(int64_t /*column*/) const {
    return value;
  }
};

template <class Items, aspect Aspect>
using aspect_t = std::conditional_t<Aspect == aspect::position, int64_t, typename Items::value_type>;

/// Takes a lookup, and passes over its row.
template <class Items, aspect Aspect>
struct per_item_rows {
  static constexpr bool reads_rows = Aspect == aspect::value;
  using value_type = aspect_t<Items, Aspect>;
  using lane_types = std::conditional_t<reads_rows, typename Items::lane_types, type_list<value_type>>;
  static constexpr bool is_addressable = !reads_rows || Items::is_addressable;
  static constexpr bool is_indirect = Items::is_indirect;
  static constexpr bool has_weights = Items::has_weights;
  static constexpr int64_t column_bytes = reads_rows ? Items::column_bytes : 0;

  Items items;

  STREW_DETAIL_INLINE auto operator[](const batch_index& batch) const {
    return per_item_rows<decltype(items[batch]), Aspect>{items[batch]};
  }

  STREW_DETAIL_INLINE bool has(lookup at) const { return items.has(at.item); }

  STREW_DETAIL_INLINE auto operator[](lookup at) const {
    if constexpr (reads_rows) {
      return items[at.item];
    } else if constexpr (Aspect == aspect::position) {
      return uniform_row<value_type>{at.item};
    } else {
      return uniform_row<value_type>{cast<value_type>(items.weights[at.item])};
    }
  }

  template <class F>
  STREW_DETAIL_INLINE void locate([[maybe_unused]] lookup at, [[maybe_unused]] const F& f) const {
    if constexpr (reads_rows) items.locate(at.item, f);
  }

  template <class F>
  STREW_DETAIL_INLINE void locate_entries(lookup at, const F& f) const {
    items.locate_entries(at.item, f);
  }

  template <class F>
  void for_each_array([[maybe_unused]] const F& f) const {
    if constexpr (reads_rows) items.for_each_array(f);
  }
};

template <class Items>
inline constexpr bool is_stored = false;
template <class Array>
inline constexpr bool is_stored<stored_items<Array>> = true;

template <class Items, aspect Aspect>
struct per_item_items : described_items {
  using value_type = aspect_t<Items, Aspect>;
  static constexpr bool on_device = Items::on_device;
  static constexpr size_t arrays = Items::arrays;

  Items items;
  geometry shape;

  int rank() const { return items.rank(); }
  static std::optional<int64_t> count(int /*axis*/) { return std::nullopt; }
  void place(const item_site& site) { shape.extent[site.axis] = site.count; }

  void list_inputs([[maybe_unused]] argument_list& inputs) const {
    if constexpr (Aspect == aspect::value || !is_stored<Items>) items.list_inputs(inputs);
  }

  template <class F>
  void for_each_lookup(const F& f) {
    items.for_each_lookup(f);
  }

  auto batches(const layout& merged) const {
    return per_item_rows<decltype(items.batches(merged)), Aspect>{items.batches(merged)};
  }
};

/// In any row of a table, the value, position or weight of the item that asks. The items have been placed. Where one is
/// dropped, so is the row.
template <aspect Aspect = aspect::value, class Items>
per_item_items<Items, Aspect> per_item(const Items& items) {
  return {{}, items, items.shape};
}

}  // namespace strew::detail
