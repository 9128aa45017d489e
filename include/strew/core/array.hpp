// From what users pass as an array (a view, another library's array, iterators) to the one form used inside.
#pragma once

#include <iterator>
#include <vector>

#include "geometry.hpp"
#include "traits.hpp"
#include "view.hpp"

namespace strew::detail {

template <class T>
inline constexpr bool is_array = false;
template <class Iterator, class Memory>
inline constexpr bool is_array<array<Iterator, Memory>> = true;

template <class T>
inline constexpr bool is_array_like = is_array<plain_t<T>> || is_source<T>;

/// Like array_of, but with strides that are safe to multiply even if the array is empty.
template <class Array, class Source>
Array safe_array_of(Source& source) {
  auto described = detail::array_of<Array>(source);
  described.shape.shorten_strides_if_empty();
  return described;
}

/// Refers to the elements of an argument. To keep a temporary alive, see owning.hpp.
template <class T>
auto as_array(T& argument) {
  static_assert(is_array_like<T>,
                "strew: expected a strew::view, a contiguous container, an mdspan or a matrix. Wrap a pointer in "
                "strew::view(pointer, {extents}); std::vector<bool> is not contiguous.");
  if constexpr (is_array<plain_t<T>>) {
    return argument;
  } else if constexpr (is_source<T>) {
    return detail::safe_array_of<array_of_t<T>>(argument);
  } else {
    return array<int*>{};  // A stand-in, so that no other error follows
  }
}

template <class Iterator>
auto read_only(const Iterator& iterator) {
  if constexpr (std::is_pointer_v<Iterator>) {
    return static_cast<const std::remove_pointer_t<Iterator>*>(iterator);
  } else {
    return iterator;
  }
}

template <class Iterator, class Memory>
auto read_only_array(const array<Iterator, Memory>& source) {
  return array<decltype(detail::read_only(source.first)), Memory>{source.first, source.shape};
}

/// graph_parts.hpp sets this. The parts of a graph can be read as arrays of their ids.
template <class T>
inline constexpr bool is_graph_part = false;

/// Detects items that are an array, as tracked ones are.
template <class Items>
using stored_array_t = decltype(std::declval<const Items&>().as_array());

/// Drops the difference between const and mutable elements, so that both share their kernels.
template <class T>
auto as_input(const T& argument) {
  if constexpr (is_graph_part<borrowed_t<T>>) {
    return detail::borrowed(argument).ids().as_array();
  } else if constexpr (detected<stored_array_t, borrowed_t<T>>) {
    return detail::borrowed(argument).as_array();
  } else if constexpr (is_source<const T>) {
    return detail::safe_array_of<decltype(detail::read_only_array(std::declval<array_of_t<const T>>()))>(argument);
  } else {
    return detail::read_only_array(detail::as_array(argument));
  }
}

template <class Iterator>
using iterator_value_t = std::remove_cv_t<typename std::iterator_traits<Iterator>::value_type>;

template <class Iterator>
using random_access_t = decltype(std::declval<iterator_value_t<Iterator>*>(), *(std::declval<Iterator&>() + 1),
                                 std::declval<Iterator&>() - std::declval<Iterator&>());

template <class Iterator>
inline constexpr bool is_iterator = detected<iterator_value_t, Iterator>;
template <class Iterator>
inline constexpr bool is_random_access = detected<random_access_t, Iterator>;

template <class Iterator, class Vector = std::vector<iterator_value_t<Iterator>>>
inline constexpr bool is_vector_iterator =
    !std::is_same_v<iterator_value_t<Iterator>, bool> &&
    (std::is_same_v<Iterator, typename Vector::iterator> || std::is_same_v<Iterator, typename Vector::const_iterator>);

/// Detects an iterator over device memory, whose reference has a device pointer for its address, as in Thrust.
template <class Iterator>
using device_pointer_t =
    std::enable_if_t<std::is_same_v<memory_t<decltype(&*std::declval<Iterator&>())>, device_memory>>;

/// The CUDA back end sets this for iterators such as thrust::device_vector's.
template <class Iterator, class = void>
struct is_contiguous_on_device : std::false_type {};

/// `size` elements from `first`. Iterators that are known to be contiguous become pointers, and share their kernels.
template <class Iterator>
auto iterator_array(const Iterator& first, int64_t size) {
  const geometry shape = vector_geometry(size, 1);
  if constexpr (is_pointer_like<Iterator>) {
    return array<element_t<Iterator>*, memory_t<Iterator>>{detail::raw_pointer(first), shape};
  } else if constexpr (is_contiguous_on_device<Iterator>::value) {
    return detail::iterator_array(&*first, size);
  } else if constexpr (is_vector_iterator<Iterator>) {
    return array<decltype(&*first)>{size > 0 ? &*first : nullptr, shape};
  } else {
    return array<Iterator, std::conditional_t<detected<device_pointer_t, Iterator>, device_memory, any_memory>>{first,
                                                                                                                shape};
  }
}

}  // namespace strew::detail
