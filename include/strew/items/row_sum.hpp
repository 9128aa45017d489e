// Items that are the sums of other items over their last axis.
//
// The child is read in a layout of its own. Its columns are the summed axis, and each of the call's columns is one of
// its slices (slices.hpp). Where the call's columns lie along no axis of the sums, as when those scale a whole head,
// look_up finds the one sum that they all share.
#pragma once

#include "slices.hpp"
#include "weighted.hpp"

namespace strew {
namespace detail {

/// The type in which values of T are added up along a row.
template <class T>
using row_sum_t = product_t<T, T>;

/// The rank of the sums of items of the given rank. Throws if they have no axis to spare.
int rank_of_row_sums(int rank);

/// The shape of the sums of items of the given shape.
geometry shape_of_row_sums(geometry items);

/// Adds sums of the given shape to `inputs`, from the list of their child. Throws if its ids or weights vary along the
/// summed axis.
void list_row_sums(const geometry& sums, const argument_list& child, argument_list& inputs);

/// How the child of sums is read in a call.
struct row_sum_layout {
  layout merged;
  int slice_coordinate;  // The batch coordinate that stands for the call's columns
  bool varies;           // Whether those columns have different sums

  static row_sum_layout of(const layout& call, const geometry& child);
};

/// The adder that kernel forms start with. The CPU replaces it (cpu/items/row_adder.hpp).
struct thread_adder {
  bool has_packs;  // Whether all rows are made of whole, aligned packs

  /// Defined in cuda/items/row_adder.cuh.
  template <class Rows>
  struct loops;

  template <class Lanes, class T, class Rows>
  STREW_DETAIL_INLINE typename Lanes::template of<T> sums(const Rows& rows, int64_t terms, lookup at,
                                                          int64_t column) const {
    return loops<Rows>::template sums<Lanes, T>(rows, terms, has_packs, at, column);
  }
};

/// Whether the rows of all slices of a leaf start on a pack of N columns.
template <int N, class Leaf>
bool starts_on_packs(const Leaf& /*leaf*/) {
  return false;
}

template <int N, class T>
bool starts_on_packs(const strided_batches<T*>& array) {
  bool starts = array.has_unit_columns() && array.strides.row % N == 0;
  for (const int64_t stride : array.strides.batch) starts = starts && stride % N == 0;
  return starts && reinterpret_cast<std::uintptr_t>(array.first) % (N * sizeof(T)) == 0;
}

template <class T>
struct row_sum_ref {
  lookup at;
  T shared;  // The sum, if all columns have the same
};

/// An `Adder` has sums<Lanes, T>(rows, terms, at, column), which adds up the rows of Lanes::count slices.
template <class Slices, class Adder>
struct row_sum_rows : node_rows<row_sum_rows<Slices, Adder>, Slices> {
  using value_type = row_sum_t<typename Slices::value_type>;
  using lane_types = type_list<value_type>;  // The child's columns pass through the adder's lanes, not the kernel's.
  static constexpr bool has_columns = false;
  static constexpr bool is_addressable = true;
  static constexpr bool has_user_function = false;
  static constexpr int pack_columns = array_traits<const value_type*>::pack_columns;

  Adder adder;
  int64_t terms;
  bool varies;

  template <class Others>
  STREW_DETAIL_INLINE row_sum_rows<Others, Adder> with_children(const Others& slices) const {
    return {{detail::tuple_of(slices)}, adder, terms, varies};
  }

  template <class Index, class Flag>
  STREW_DETAIL_INLINE row_sum_ref<value_type> look_up(Index item, Flag& is_present) const {
    const lookup at = as_lookup(item);
    is_present = is_present && this->has(at);
    return {at, is_present && !varies ? sums<one_lane<>>(at, 0) : value_type{}};
  }

  template <class Lanes>
  STREW_DETAIL_INLINE typename Lanes::template of<value_type> load(const row_sum_ref<value_type>& ref,
                                                                   int64_t column) const {
    if (varies) return sums<Lanes>(ref.at, column);
    return Lanes::broadcast(ref.shared);
  }

  template <class Lanes, class Raw>
  STREW_DETAIL_INLINE static Raw values(const row_sum_ref<value_type>& /*ref*/, const Raw& raw) {
    return raw;
  }

  template <class Index, class F>
  STREW_DETAIL_INLINE void locate(Index item, const F& f) const {
    this->child().locate(item, f.for_sums(terms, varies));
  }

  template <class F>
  STREW_DETAIL_INLINE void locate_own(int64_t item, const F& f) const {
    this->child().locate_own(item, f.for_sums(terms, varies));
  }

  template <class F>
  static void for_each_array(const F& /*f*/) {}

 private:
  STREW_DETAIL_INLINE static lookup as_lookup(lookup at) { return at; }
  STREW_DETAIL_INLINE static lookup as_lookup(int64_t item) { return {item, item}; }

  template <class Lanes>
  STREW_DETAIL_INLINE typename Lanes::template of<value_type> sums(lookup at, int64_t column) const {
    return adder.template sums<Lanes, value_type>(this->child(), terms, at, column);
  }
};

template <class Slices, class Adder>
inline constexpr bool slices_child<row_sum_rows<Slices, Adder>> = true;

template <class Items>
struct row_sum_items : item_node<Items> {
  using value_type = row_sum_t<typename Items::value_type>;

  /// The extents of the sums, with strides that let no two of the call's axes merge into columns if the sums vary along
  /// either. The child's arrays need then not step evenly through those.
  geometry unmerged;

  /// If the items have been placed, so has the result.
  explicit row_sum_items(const Items& items) : item_node<Items>(items) { take_shape(); }

  int rank() const { return rank_of_row_sums(this->child().rank()); }
  bool is_shared(int axis) const { return this->shares_children(axis); }

  void place(const item_site& site) {
    if (site.axis >= rank())
      fail<shape_error>({"dim is axis ", site.axis, ", which is the one that row_sum sums over"});
    item_node<Items>::place(site);
    take_shape();
  }

  void list_inputs(argument_list& inputs) const {
    argument_list own;
    this->child().list_inputs(own);
    list_row_sums(unmerged, own, inputs);
  }

  auto batches(const layout& merged) const {
    const row_sum_layout inner = row_sum_layout::of(merged, this->child().shape);
    const auto rows = this->child().batches(inner.merged);
    constexpr int pack = decltype(rows)::pack_columns;
    thread_adder adder{inner.merged.width % pack == 0};
    rows.for_each_array(
        [&](const auto& array) { adder.has_packs = adder.has_packs && detail::starts_on_packs<pack>(array); });
    auto slices = slicer{inner.slice_coordinate}(rows);
    return row_sum_rows<decltype(slices), thread_adder>{
        {detail::tuple_of(slices)}, adder, inner.merged.width, inner.varies};
  }

 private:
  void take_shape() {
    unmerged = this->shape = shape_of_row_sums(this->child().shape);
    for (int64_t& stride : unmerged.stride) stride = 1;
  }
};

template <class Items>
auto make_row_sum(const Items& items) {
  constexpr bool are_numbers = is_number<typename Items::value_type>;
  static_assert(are_numbers, "strew: row_sum needs numbers.");
  if constexpr (are_numbers) {
    return row_sum_items<Items>(items);
  } else {
    return items;
  }
}

}  // namespace detail

/// The sums over the last axis: [n, heads, d] gives [n, heads], and [n, d] gives [n]. That axis cannot be the reduced
/// one, and the weights of `weighted` cannot vary along it.
///
/// Half types are added in float, and integers in 64 bits. An item is dropped if its row is.
template <class Items>
auto row_sum(Items&& items) {
  detail::keeper kept;
  return kept.wrap(detail::make_row_sum(detail::as_items(kept(std::forward<Items>(items)), "items")));
}

}  // namespace strew

#if STREW_DETAIL_INCLUDES_BODIES
#include "row_sum.inl"
#endif
