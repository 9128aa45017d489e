// The arrays of other libraries: where their elements start, and how they are laid out. Each is known by its members,
// so none of their headers is needed.
#pragma once

#include <iterator>
#include <memory>

#include "error.hpp"
#include "geometry.hpp"
#include "traits.hpp"

namespace strew::detail {

template <class Pointer>
auto* raw_pointer(const Pointer& pointer) {
  if constexpr (std::is_pointer_v<Pointer>) {
    return pointer;
  } else {
    return pointer.get();
  }
}

/// Detects a fancy pointer, which has get() and can be advanced. get() is tried first, since trying the sum is a hard
/// error for Eigen's tensors.
template <class Pointer, class = decltype(*std::declval<const Pointer&>().get())>
auto advanced_pointer(const Pointer& pointer) -> decltype(pointer + 1);
template <class Pointer>
using fancy_pointer_t = decltype(detail::advanced_pointer(std::declval<const Pointer&>()));
template <class Pointer>
inline constexpr bool is_pointer_like = std::is_pointer_v<Pointer> || detected<fancy_pointer_t, Pointer>;

/// What a type may offer. Each alias is well formed if it does.
namespace offers {

template <class T>
T& an();

template <class T>
using data = std::enable_if_t<is_pointer_like<std::decay_t<decltype(std::data(an<T>()))>>>;
template <class T>
using data_handle = decltype(an<T>().data_handle());
template <class T>
using size = decltype(std::size(an<T>()));
template <class T>
using data_offset = decltype(an<T>().data_offset());
template <class T>
using element_by_value = std::enable_if_t<
    std::is_same_v<std::remove_cv_t<typename T::accessor_type::reference>, std::remove_cv_t<typename T::element_type>>>;

/// Under nvcc a subscript may be __device__ only. No trait tells, and a call from a template compiles to exit(1).
#if defined(__NVCC__)
inline constexpr bool can_call_subscripts = false;
#else
inline constexpr bool can_call_subscripts = true;
#endif

/// Subscripts that give the very element, and so its address.
template <class T, class Reference>
using if_element = std::enable_if_t<can_call_subscripts && std::is_lvalue_reference_v<Reference> &&
                                    std::is_same_v<plain_t<Reference>, plain_t<decltype(*std::data(an<T>()))>>>;
template <class T>
using subscript = if_element<T, decltype(an<T>()[std::size(an<T>())])>;
template <class T>
using two_subscripts = if_element<T, decltype(an<T>()(0, 0))>;
template <class T>
using any_two_subscripts = decltype(an<T>()(0, 0));

template <class T>
using axis_strides = decltype(void(an<T>().extent(0)), +an<T>().stride(an<T>().rank()));
template <class T>
using stride_lists = decltype(void(*std::begin(an<T>().shape())), +*std::begin(an<T>().strides()));
template <class T>
using eigen_expression = decltype(void(T::IsVectorAtCompileTime), static_cast<typename T::Scalar*>(nullptr));
template <class T>
using eigen_strides = decltype(+an<const T>().rowStride());
template <class T>
using eigen_tensor = decltype(void(T::Layout), void(T::NumIndices), +an<T>().dimension(0));
template <class T>
using rows_and_cols = decltype(void(an<T>().rows()), +an<T>().cols());
template <class T>
using n_rows_and_n_cols = decltype(void(an<T>().n_rows), +an<T>().n_cols);
template <class T>
using shape_list = decltype(+*std::begin(an<T>().shape()));

// Signs of a layout that is more than one element after another.
template <class T>
using rows = decltype(an<T>().rows());
template <class T>
using nrows = decltype(an<T>().nrows());
template <class T>
using size1 = decltype(an<T>().size1());
template <class T>
using shape = decltype(an<T>().shape());
template <class T>
using dimensions = decltype(an<T>().dimensions());
template <class T>
using extent = decltype(an<T>().extent(0));
template <class T>
using extents = decltype(an<T>().extents());
template <class T>
using strides = decltype(an<T>().strides());
template <class T>
using axis_stride = decltype(an<T>().stride(0));
template <class T>
using stride = decltype(an<T>().stride());
template <class T>
using inner_stride = decltype(an<T>().innerStride());
template <class T>
using itemsize = decltype(an<T>().itemsize());  // Beside strides that count bytes

template <class T, template <class> class... Members>
inline constexpr bool any_of = (detected<Members, T> || ...);

template <class T>
inline constexpr bool any_stride = any_of<T, stride, strides, axis_stride, inner_stride>;

/// Many arrays give a copy of an element when they are const, and the element when they are not.
template <template <class> class Subscripts, class T>
inline constexpr bool const_or_not = detected<Subscripts, T> || detected<Subscripts, std::remove_const_t<T>>;

}  // namespace offers

/// How an array tells its layout.
enum class source_kind {
  none,
  contiguous,    // size()
  vector,        // size() and [i]: standard containers and spans
  matrix,        // Rows, columns and (i, j)
  shaped,        // shape() and (i, j)
  axis_strides,  // rank(), extent(k) and stride(k): mdspan and Kokkos
  stride_lists,  // shape() and strides(): xtensor
  eigen_dense,
  eigen_tensor,
  unknown_layout,  // This and the next are refused
  computed
};

template <class T>
constexpr source_kind kind_of_source() {
  if constexpr (detected<offers::eigen_expression, T>) {
    // Some expressions declare a data() that does not compile, so it is asked for last.
    if constexpr (detected<offers::eigen_strides, T>) {
      return detected<offers::data, T> ? source_kind::eigen_dense : source_kind::computed;
    } else {
      return source_kind::computed;
    }
  } else if constexpr (!offers::any_of<T, offers::data, offers::data_handle>) {
    return source_kind::none;
  } else if constexpr (detected<offers::element_by_value, T>) {
    return source_kind::computed;
  } else if constexpr (detected<offers::itemsize, T> && offers::any_of<T, offers::strides, offers::axis_stride>) {
    return source_kind::unknown_layout;
  } else if constexpr (detected<offers::axis_strides, T>) {
    return source_kind::axis_strides;
  } else if constexpr (!detected<offers::size, T> || !detected<offers::data, T>) {
    return source_kind::none;
  } else if constexpr (detected<offers::eigen_tensor, T>) {
    return source_kind::eigen_tensor;
  } else if constexpr (detected<offers::stride_lists, T>) {
    return source_kind::stride_lists;
  } else if constexpr (offers::any_of<T, offers::rows_and_cols, offers::n_rows_and_n_cols>) {
    return offers::const_or_not<offers::two_subscripts, T> ? source_kind::matrix : source_kind::unknown_layout;
  } else if constexpr (offers::any_of<T, offers::rows, offers::nrows, offers::size1, offers::dimensions, offers::extent,
                                      offers::extents>) {
    return source_kind::unknown_layout;
  } else if constexpr (detected<offers::shape, T>) {
    if (offers::any_stride<T>) return source_kind::unknown_layout;
    if (!offers::const_or_not<offers::any_two_subscripts, T>) return source_kind::contiguous;
    const bool is_measurable = detected<offers::shape_list, T> && offers::const_or_not<offers::two_subscripts, T>;
    return is_measurable ? source_kind::shaped : source_kind::unknown_layout;
  } else if constexpr (offers::any_stride<T>) {
    return offers::const_or_not<offers::subscript, T> ? source_kind::vector : source_kind::unknown_layout;
  } else {
    return detected<offers::subscript, T> ? source_kind::vector : source_kind::contiguous;
  }
}

template <class T>
inline constexpr source_kind source_kind_of = kind_of_source<std::remove_reference_t<T>>();
template <class T>
inline constexpr bool is_source = source_kind_of<T> != source_kind::none;

/// The address of a source's first element: a pointer, or one of Thrust's.
template <class Source>
auto first_element(Source& source) {
  if constexpr (source_kind_of<Source> == source_kind::computed && detected<offers::eigen_expression, Source>) {
    return offers::eigen_expression<Source>{};  // A stand-in, so that no other error follows
  } else if constexpr (!detected<offers::data, Source>) {
    return source.data_handle();
  } else if constexpr (source_kind_of<Source> == source_kind::stride_lists && detected<offers::data_offset, Source>) {
    return std::data(source) + source.data_offset();
  } else {
    return std::data(source);
  }
}

/// A vector or a matrix, with the strides that were found between its elements.
struct measured_layout {
  int rank;
  int64_t rows;
  int64_t columns;
  int64_t down;
  int64_t across;
  bool is_even;  // Whether those strides lead from data() to the first and the last element
};

/// Throws unless the layout is even, and valid for a view.
geometry checked_geometry(const measured_layout& found, size_t element_bytes);

/// The layout of a vector or a matrix, from where some of its elements lie. `address(i, j)` tells that.
template <class Source, class Address>
geometry measured_geometry(Source& source, int rank, int64_t rows, int64_t columns, const Address& address) {
  const auto* const first = detail::raw_pointer(std::data(source));
  const auto offset = [&](int64_t i, int64_t j) -> int64_t { return address(i, j) - first; };
  const bool is_empty = rows <= 0 || columns <= 0;
  const int64_t down = is_empty || rows == 1 ? columns : offset(1, 0);
  const int64_t across = is_empty || columns == 1 ? 1 : offset(0, 1);
  const bool is_even =
      is_empty || (offset(0, 0) == 0 && offset(rows - 1, columns - 1) == (rows - 1) * down + (columns - 1) * across);
  if (rank == 1 && down == 1 && is_even) return vector_geometry(rows, sizeof(*first));
  return checked_geometry({rank, rows, columns, down, across, is_even}, sizeof(*first));
}

/// Drops const where the subscripts need that to give an address. Nothing is written through the result.
template <template <class> class Subscripts, class Source>
auto& addressable(Source& source) {
  return const_cast<std::conditional_t<detected<Subscripts, Source>, Source, std::remove_const_t<Source>>&>(source);
}

template <class Matrix, class Rows, class Columns>
geometry matrix_geometry(Matrix& matrix, Rows rows, Columns columns) {
  auto& elements = detail::addressable<offers::two_subscripts>(matrix);
  return detail::measured_geometry(matrix, 2, to_int64(rows), to_int64(columns), [&](int64_t i, int64_t j) {
    return std::addressof(elements(static_cast<Rows>(i), static_cast<Columns>(j)));
  });
}

/// The extents and strides of a source. Where the user states the strides, one of unknown layout counts as a vector.
template <bool StatesStrides, class Source>
geometry geometry_of([[maybe_unused]] Source& source) {
  constexpr bool is_memory = StatesStrides && source_kind_of<Source> == source_kind::unknown_layout;
  constexpr source_kind kind = is_memory ? source_kind::contiguous : source_kind_of<Source>;
  static_assert(kind != source_kind::computed,
                "strew: an expression has no dense storage to read. Evaluate it first, as Eigen's .eval() does.");
  static_assert(kind != source_kind::unknown_layout,
                "strew: this array has axes or strides that strew cannot read. State them with "
                "strew::view(array, {extents}, {strides}), or with a pointer for the array.");
  [[maybe_unused]] constexpr size_t bytes = sizeof(*detail::raw_pointer(detail::first_element(source)));
  if constexpr (kind == source_kind::contiguous) {
    return vector_geometry(to_int64(std::size(source)), bytes);
  } else if constexpr (kind == source_kind::vector) {
    const auto size = std::size(source);
    auto& elements = detail::addressable<offers::subscript>(source);
    return detail::measured_geometry(source, 1, to_int64(size), 1, [&](int64_t i, int64_t /*j*/) {
      return std::addressof(elements[static_cast<plain_t<decltype(size)>>(i)]);
    });
  } else if constexpr (kind == source_kind::matrix && detected<offers::rows_and_cols, Source>) {
    return detail::matrix_geometry(source, source.rows(), source.cols());
  } else if constexpr (kind == source_kind::matrix) {
    return detail::matrix_geometry(source, source.n_rows, source.n_cols);
  } else if constexpr (kind == source_kind::shaped) {
    const auto& extents = source.shape();
    if (std::distance(std::begin(extents), std::end(extents)) != 2)
      return vector_geometry(to_int64(std::size(source)), bytes);
    return detail::matrix_geometry(source, *std::begin(extents), *std::next(std::begin(extents)));
  } else if constexpr (kind == source_kind::axis_strides) {
    integer_list extents;
    integer_list strides;
    for (auto k = decltype(source.rank()){0}; k < source.rank(); ++k) {
      extents.push(to_int64(source.extent(k)));
      strides.push(to_int64(source.stride(k)));
    }
    return make_geometry(extents, &strides, bytes);
  } else if constexpr (kind == source_kind::stride_lists) {
    const integer_list strides(source.strides());
    return make_geometry(source.shape(), &strides, bytes);
  } else if constexpr (kind == source_kind::eigen_dense) {
    constexpr bool is_vector = Source::IsVectorAtCompileTime != 0;
    const auto strides =
        is_vector ? integer_list{source.innerStride()} : integer_list(source.rowStride(), source.colStride());
    return make_geometry(is_vector ? integer_list{source.size()} : integer_list(source.rows(), source.cols()), &strides,
                         bytes);
  } else if constexpr (kind == source_kind::eigen_tensor) {
    integer_list extents;
    for (size_t k = 0; k < Source::NumIndices; ++k) extents.push(source.dimension(k));
    geometry shape = make_geometry(extents, nullptr, bytes);
    if (static_cast<int>(Source::Layout) == 0) shape.make_column_major();
    return shape;
  } else {
    return {};
  }
}

/// Whether the elements may die with the object: it has a destructor, or holds them itself as std::array does.
template <class Source>
bool may_own_elements([[maybe_unused]] Source& source) {
  if constexpr (std::is_trivially_destructible_v<Source>) {
    const auto first = reinterpret_cast<std::uintptr_t>(detail::raw_pointer(detail::first_element(source)));
    return first - reinterpret_cast<std::uintptr_t>(std::addressof(source)) < sizeof(Source);
  } else {
    return true;
  }
}

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "sources.inl"
#endif
