// A strided array. It refers to its elements, and keeps them alive if they came in a temporary.
#pragma once

#include <iterator>

#include "access.hpp"
#include "config.hpp"
#include "error.hpp"
#include "geometry.hpp"
#include "owning.hpp"
#include "sources.hpp"
#include "traits.hpp"

namespace strew {

template <class T, class Memory>
class view;

namespace detail {

/// The operators of items/expressions.hpp have a namespace of their own, where they hide no others. Argument-dependent
/// look-up reaches it from any type that has this base, or a template argument with it.
namespace expressions {
struct operand {};
}  // namespace expressions

// Where a view's elements live, as far as its type can tell.
struct any_memory : expressions::operand {};
struct device_memory : expressions::operand {};

template <class Pointer>
using element_t = std::remove_pointer_t<decltype(detail::raw_pointer(std::declval<Pointer>()))>;

/// The memory that a pointer refers to. A thrust::device_ptr is known by dereferencing to a proxy.
template <class Pointer>
using memory_t = std::conditional_t<std::is_reference_v<decltype(*std::declval<Pointer>())>, any_memory, device_memory>;

template <class T, class Memory>
inline constexpr bool is_view<view<T, Memory>> = true;

/// How every array argument is held on the host: a view's pointer, or an iterator. Kernels get strided_batches.
template <class Iterator, class Memory = any_memory>
struct array {
  using iterator = Iterator;
  using memory = Memory;
  using value_type = std::remove_cv_t<typename std::iterator_traits<Iterator>::value_type>;
  static constexpr bool on_device = std::is_same_v<Memory, device_memory>;

  Iterator first;
  geometry shape;
};

/// Throws if an array has elements, although its pointer is null.
void check_null_view(const geometry& shape);

template <class Pointer>
array<element_t<Pointer>*, memory_t<Pointer>> array_at(const Pointer& first, const geometry& shape) {
  if (detail::raw_pointer(first) == nullptr) check_null_view(shape);
  return {detail::raw_pointer(first), shape};
}

/// The type of the array of a view, of another library's array, or at a pointer.
template <class Source>
auto array_type_of(Source& source) {
  if constexpr (is_view<plain_t<Source>>) {
    return access::inside(source).value;
  } else if constexpr (is_source<Source>) {
    return detail::array_at(detail::first_element(source), {});
  } else {
    return detail::array_at(source, {});
  }
}

template <class Source>
inline constexpr bool is_array_or_pointer = is_source<Source> || is_pointer_like<plain_t<Source>>;

template <class Source, std::enable_if_t<is_array_or_pointer<Source>, int> = 0>
using array_of_t = decltype(detail::array_type_of(std::declval<Source&>()));

template <class Source>
auto* address_of(Source& source) {
  if constexpr (is_source<Source>) {
    return detail::raw_pointer(detail::first_element(source));
  } else {
    return detail::raw_pointer(source);
  }
}

/// The extents and strides of a view or another library's array.
template <bool StatesStrides, class Source>
decltype(auto) layout_of(Source& source) {
  if constexpr (is_view<plain_t<Source>>) {
    return (access::inside(source).value.shape);
  } else {
    return detail::geometry_of<StatesStrides>(source);
  }
}

/// Refers to a view or another library's array, in its own layout. Geometries are large, so it is built in place.
template <class Array, bool StatesStrides = false, class Source>
Array array_of(Source& source) {
  Array described{detail::address_of(source), detail::layout_of<StatesStrides>(source)};
  if (described.first == nullptr) check_null_view(described.shape);
  return described;
}

/// Makes `asked` the layout of view(source, extents) or view(source, extents, strides), where the source has the layout
/// `own`. Throws unless it lies within the source.
void fit_layout(const geometry& own, geometry& asked, bool states_strides);

}  // namespace detail

/// An array of rank 1 to 8. Extents and strides are integers in braces, or ranges. Strides count elements, may be
/// negative, and broadcast an input where they are 0; without them the array is row-major.
///
///     strew::view(pointer, {n, d})      strew::view(pointer, {n, d}, {ld, 1})
///     strew::view(array, {n, d})        strew::view(array)
///
/// - The array is a container, an mdspan, a matrix such as Eigen's, or a view. Under its own extents it keeps its own
///   strides. Other extents need a row-major array of that size, and other strides one without gaps.
/// - A temporary that owns its elements is moved into the view, whose copies share it.
/// - Throws shape_error for a bad rank, a negative extent, a size that overflows, or an array that does not match.
///
/// `Memory` is deduced, and keeps a view of a thrust::device_vector away from the CPU policies.
template <class T, class Memory = detail::any_memory>
class view {
  using inside = detail::owning<detail::array<T*, Memory>>;

  template <class Source>
  using if_source = std::enable_if_t<detail::is_array_or_pointer<Source>, int>;

 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;

  /// An empty array of rank 1.
  view() = default;

  template <class Source, if_source<Source> = 0>
  view(Source&& source, const detail::integer_list& extents)
      : inside_(laid_out<false>(std::forward<Source>(source), extents, nullptr)) {}

  template <class Source, if_source<Source> = 0>
  view(Source&& source, const detail::integer_list& extents, const detail::integer_list& strides)
      : inside_(laid_out<true>(std::forward<Source>(source), extents, &strides)) {}

  template <class Source,
            std::enable_if_t<detail::is_source<Source> && !detail::is_view<detail::plain_t<Source>>, int> = 0>
  view(Source&& source)  // NOLINT(google-explicit-constructor,bugprone-forwarding-reference-overload)
      : inside_(as_it_is(std::forward<Source>(source))) {}

  /// Adds const, or forgets where the memory is.
  template <class U, class OtherMemory, std::enable_if_t<std::is_convertible_v<U (*)[], T (*)[]>, int> = 0>
  view(const view<U, OtherMemory>& other) : inside_(as_it_is(other)) {}  // NOLINT(google-explicit-constructor)

  T* data() const { return inside_.value.first; }
  int rank() const { return inside_.value.shape.rank; }
  std::int64_t extent(int k) const { return inside_.value.shape.extent[axis(k)]; }
  std::int64_t stride(int k) const { return inside_.value.shape.stride[axis(k)]; }

 private:
  friend detail::access;

  int axis(int k) const {
    if (k < 0 || k >= rank()) detail::fail<shape_error>({"a view of rank ", rank(), " has no axis ", k});
    return k;
  }

  template <class Source>
  static inside as_it_is(Source&& source) {
    detail::keeper kept;
    return {detail::array_of<detail::array<T*, Memory>>(kept(std::forward<Source>(source))), kept.release()};
  }

  template <bool StatesStrides, class Source>
  static inside laid_out(Source&& source, const detail::integer_list& extents, const detail::integer_list* strides) {
    detail::keeper kept;
    auto& held = kept(std::forward<Source>(source));
    inside made{{detail::address_of(held), detail::make_geometry(extents, strides, sizeof(T))}, kept.release()};
    if constexpr (detail::is_source<decltype(held)>) {
      const auto whole = detail::array_of<detail::array<T*, Memory>, StatesStrides>(held);
      detail::fit_layout(whole.shape, made.value.shape, StatesStrides);
    } else if (made.value.first == nullptr) {
      detail::check_null_view(made.value.shape);
    }
    return made;
  }

  inside inside_{};
};

namespace detail {

template <class Array>
using array_element_t = std::remove_pointer_t<typename Array::iterator>;

}  // namespace detail

template <class Source, class Array = detail::array_of_t<Source>>
view(Source&&) -> view<detail::array_element_t<Array>, typename Array::memory>;
template <class Source, class Array = detail::array_of_t<Source>>
view(Source&&, const detail::integer_list&) -> view<detail::array_element_t<Array>, typename Array::memory>;
template <class Source, class Array = detail::array_of_t<Source>>
view(Source&&, const detail::integer_list&, const detail::integer_list&)
    -> view<detail::array_element_t<Array>, typename Array::memory>;

}  // namespace strew

#if STREW_DETAIL_INCLUDES_BODIES
#include "view.inl"
#endif
