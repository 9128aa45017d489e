// What items are, and the plainest kind: those that lie in an array.
//
// Items are a tree whose leaves are arrays. It has two forms. The user builds a description, which stays on the host:
//
//     using value_type;  static constexpr bool on_device;  static constexpr size_t arrays;
//     geometry shape;                                // After place(). Only its extents count.
//     int rank() const;
//     std::optional<int64_t> count(int axis) const;  // The number of items, if that takes no reading
//     const geometry* id_shape() const;              // Of the ids that gather the items, or null
//     void place(const item_site&);                  // Lines the tree up with a call, or throws
//     void repeat(int64_t times);                    // Before place(): adds a leading axis that broadcasts
//     void list_inputs(argument_list&) const;
//     void for_each_lookup(f);                       // Shows the back end the gathered and expanded nodes
//     auto batches(const layout&) const;             // The other form
//
// Kernels get the other, which core/rows.hpp describes.
#pragma once

#include <optional>

#include "../core/array.hpp"
#include "../core/rows.hpp"
#include "../core/shape_checks.hpp"

namespace strew::detail {

/// The base of all descriptions.
struct described_items {
  static const geometry* id_shape() { return nullptr; }
};

struct item_site {
  int axis;  // The reduced one, along which items are counted
  int64_t count;
  const settings& asked;
};

inline geometry with_leading_axis(const geometry& shape, int64_t extent, int64_t stride) {
  if (shape.rank == max_rank) fail<shape_error>({"items of rank ", max_rank, " leave no room for an axis of weights"});
  geometry longer{shape.rank + 1, {extent}, {stride}};
  for (int k = 0; k < shape.rank; ++k) {
    longer.extent[k + 1] = shape.extent[k];
    longer.stride[k + 1] = shape.stride[k];
  }
  return longer;
}

inline void check_item_count(const char* name, int64_t count, const item_site& site) {
  if (count == site.count) return;
  fail<shape_error>(
      {name, " has ", count, " entries along axis ", site.axis, ", but there are ", site.count, " items"});
}

template <class Array>
struct stored_items : described_items {
  using value_type = typename Array::value_type;
  static constexpr bool on_device = Array::on_device;
  static constexpr size_t arrays = 1;

  const char* name;
  typename Array::iterator first;
  geometry shape;
  shared_owner owner = nullptr;

  int rank() const { return shape.rank; }
  std::optional<int64_t> count(int axis) const { return shape.extent[axis]; }
  void place(const item_site& site) const { check_item_count(name, shape.extent[site.axis], site); }
  void repeat(int64_t times) { shape = with_leading_axis(shape, times, 0); }
  void list_inputs(argument_list& inputs) const { inputs.add_rows(detail::footprint_of(name, first, shape)); }

  template <class F>
  void for_each_lookup(const F& /*f*/) {}

  Array as_array() const { return {first, shape}; }
  auto batches(const layout& merged) const { return detail::batches_of(as_array(), merged); }
};

/// `name` is what messages call the argument, if it is an array.
template <class T>
auto as_items(T&& argument, [[maybe_unused]] const char* name) {
  if constexpr (std::is_base_of_v<described_items, plain_t<T>>) {
    return argument;
  } else {
    const auto source = detail::as_input(std::forward<T>(argument));
    return stored_items<plain_t<decltype(source)>>{{}, name, source.first, source.shape, source.owner};
  }
}

}  // namespace strew::detail
