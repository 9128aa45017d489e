// Items that lie in an array: the usual leaf of the tree that node.hpp describes.
#pragma once

#include "../core/array.hpp"
#include "../core/shape_checks.hpp"
#include "node.hpp"

namespace strew::detail {

template <class Array>
struct stored_items : described_items {
  using value_type = typename Array::value_type;
  static constexpr bool on_device = Array::on_device;
  static constexpr size_t arrays = 1;

  const char* name;
  typename Array::iterator first;
  geometry shape;

  int rank() const { return shape.rank; }
  int64_t extent(int axis) const { return axis < shape.rank ? shape.extent[axis] : 1; }
  std::optional<int64_t> count(int axis) const { return extent(axis); }
  bool is_shared(int axis) const { return extent(axis) == 1; }
  void place(const item_site& site) const { check_item_count(name, extent(site.axis), site); }
  void repeat(int64_t times) { shape = with_leading_axis(shape, times, 0); }
  void list_inputs(argument_list& inputs) const { inputs.add_rows(detail::footprint_of(name, first, shape)); }

  Array as_array() const { return {first, shape}; }
  auto batches(const layout& merged) const { return detail::batches_of(first, shape, merged); }
};

template <class Array>
std::true_type derives_from_stored(const stored_items<Array>* items);
std::false_type derives_from_stored(const void* items);

/// Whether a description is stored_items, or derives from them.
template <class Items>
inline constexpr bool is_stored = decltype(detail::derives_from_stored(std::declval<const Items*>()))::value;

/// Whether an argument is a description, with or without its owner.
template <class T>
inline constexpr bool is_described = std::is_base_of_v<described_items, borrowed_t<T>>;

/// The description of an argument that is lazy items or an array. Error messages call an array `name`.
template <class T>
auto as_items(const T& argument, [[maybe_unused]] const char* name) {
  if constexpr (is_described<T>) {
    return detail::borrowed(argument);
  } else {
    const auto source = detail::as_input(argument);
    return stored_items<plain_t<decltype(source)>>{{}, name, source.first, source.shape};
  }
}

}  // namespace strew::detail
