// A strided array that someone else owns.
#pragma once

#include <iterator>

#include "access.hpp"
#include "config.hpp"
#include "error.hpp"
#include "geometry.hpp"
#include "traits.hpp"

namespace strew {
namespace detail {

// Where a view's elements live, as far as its type can tell.
struct any_memory {};
struct device_memory {};

template <class Pointer>
auto* raw_pointer(const Pointer& pointer) {
  if constexpr (std::is_pointer_v<Pointer>) {
    return pointer;
  } else {
    return pointer.get();
  }
}

template <class Pointer>
using fancy_pointer_t = decltype(*std::declval<const Pointer&>().get(), std::declval<const Pointer&>() + 1);
template <class Pointer>
inline constexpr bool is_pointer_like = std::is_pointer_v<Pointer> || detected<fancy_pointer_t, Pointer>;

template <class Pointer>
using element_t = std::remove_pointer_t<decltype(detail::raw_pointer(std::declval<Pointer>()))>;

/// thrust::device_ptr gives itself away by dereferencing to a proxy.
template <class Pointer>
using memory_t = std::conditional_t<std::is_reference_v<decltype(*std::declval<Pointer>())>, any_memory, device_memory>;

template <class Container>
using container_pointer_t =
    std::decay_t<decltype(std::size(std::declval<Container&>()), std::data(std::declval<Container&>()))>;
template <class Array>
using mdspan_pointer_t = std::decay_t<decltype(std::declval<Array&>().stride(std::declval<Array&>().rank()),
                                               std::declval<Array&>().data_handle())>;

template <class T>
inline constexpr bool is_mdspan = detected<mdspan_pointer_t, T>;
template <class T>
inline constexpr bool is_container = detected<container_pointer_t, T> && !is_mdspan<T>;

/// How every array argument is held inside: a view's pointer, or an iterator.
template <class Iterator, class Memory = any_memory>
struct array {
  using iterator = Iterator;
  using value_type = std::remove_cv_t<typename std::iterator_traits<Iterator>::value_type>;
  static constexpr bool on_device = std::is_same_v<Memory, device_memory>;

  Iterator first;
  geometry shape;
};

}  // namespace detail

/// An array of rank 1 to 8. Extents and strides are integers in braces, or ranges. Strides count elements, may be
/// negative, and broadcast an input where they are 0; without them the array is row-major.
///
///     strew::view(pointer, {n, d})      strew::view(pointer, {n, d}, {ld, 1})
///     strew::view(container, {n, d})    strew::view(container)    strew::view(mdspan)
///
/// Throws shape_error for a bad rank, a negative extent, a size that overflows, or a container of the wrong size.
/// `Memory` is deduced, and keeps a view of a thrust::device_vector away from the CPU policies.
template <class T, class Memory = detail::any_memory>
class view {
  template <class Source>
  using if_source =
      std::enable_if_t<detail::is_container<Source> || detail::is_pointer_like<detail::plain_t<Source>>, int>;

 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;

  /// An empty array of rank 1.
  view() = default;

  template <class Source, if_source<Source> = 0>
  view(Source&& source, const detail::integer_list& extents) {
    point_at(source, detail::make_geometry(extents, nullptr, sizeof(T)), true);
  }

  template <class Source, if_source<Source> = 0>
  view(Source&& source, const detail::integer_list& extents, const detail::integer_list& strides) {
    point_at(source, detail::make_geometry(extents, &strides, sizeof(T)), false);
  }

  template <class Container, std::enable_if_t<detail::is_container<Container>, int> = 0>
  view(Container&& container)  // NOLINT(google-explicit-constructor,bugprone-forwarding-reference-overload)
      : view(container, {std::size(container)}) {}

  template <class Array, std::enable_if_t<detail::is_mdspan<const Array>, int> = 0>
  view(const Array& array) {  // NOLINT(google-explicit-constructor)
    detail::integer_list extents;
    detail::integer_list strides;
    for (auto k = decltype(array.rank()){0}; k < array.rank(); ++k) {
      extents.push(detail::to_int64(array.extent(k)));
      strides.push(detail::to_int64(array.stride(k)));
    }
    point_at(array.data_handle(), detail::make_geometry(extents, &strides, sizeof(T)), false);
  }

  /// Adds const, or forgets where the memory is.
  template <class U, class OtherMemory, std::enable_if_t<std::is_convertible_v<U (*)[], T (*)[]>, int> = 0>
  view(const view<U, OtherMemory>& other)  // NOLINT(google-explicit-constructor)
      : inside_{other.data(), detail::access::inside(other).shape} {}

  T* data() const { return inside_.first; }
  int rank() const { return inside_.shape.rank; }
  std::int64_t extent(int k) const { return inside_.shape.extent[axis(k)]; }
  std::int64_t stride(int k) const { return inside_.shape.stride[axis(k)]; }

 private:
  friend detail::access;

  int axis(int k) const {
    if (k < 0 || k >= rank()) detail::fail<shape_error>({"a view of rank ", rank(), " has no axis ", k});
    return k;
  }

  template <class Source>
  void point_at(Source&& source, const detail::geometry& shape, bool is_dense) {
    if constexpr (detail::is_container<Source>) {
      const std::int64_t size = detail::to_int64(std::size(source));
      const bool fits = shape.size() == 0 || (shape.reach(1) < size && shape.reach(-1) == 0);
      if (is_dense ? shape.size() != size : !fits) {
        detail::fail<shape_error>({"a view with extents ", detail::to_text(shape), " and strides ",
                                   detail::to_text(shape.stride, shape.rank), " does not match its container of ", size,
                                   " elements"});
      }
      inside_ = {detail::raw_pointer(std::data(source)), shape};
    } else {
      inside_ = {detail::raw_pointer(source), shape};
    }
    if (data() == nullptr && shape.size() != 0) {
      detail::fail<shape_error>({"a view with extents ", detail::to_text(shape), " has a null pointer"});
    }
  }

  detail::array<T*, Memory> inside_{};
};

namespace detail {

template <class Source>
auto source_pointer() {
  if constexpr (is_mdspan<Source>) {
    return type_tag<mdspan_pointer_t<Source>>{};
  } else if constexpr (is_container<Source>) {
    return type_tag<container_pointer_t<Source>>{};
  } else if constexpr (is_pointer_like<plain_t<Source>>) {
    return type_tag<plain_t<Source>>{};
  }
}

template <class Source>
using source_pointer_t = typename decltype(source_pointer<Source>())::type;

}  // namespace detail

template <class Source, class Pointer = detail::source_pointer_t<Source>>
view(Source&&) -> view<detail::element_t<Pointer>, detail::memory_t<Pointer>>;
template <class Source, class Pointer = detail::source_pointer_t<Source>>
view(Source&&, const detail::integer_list&) -> view<detail::element_t<Pointer>, detail::memory_t<Pointer>>;
template <class Source, class Pointer = detail::source_pointer_t<Source>>
view(Source&&, const detail::integer_list&, const detail::integer_list&)
    -> view<detail::element_t<Pointer>, detail::memory_t<Pointer>>;

}  // namespace strew
