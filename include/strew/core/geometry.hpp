// The extents and strides of an array, apart from its address and type.
#pragma once

#include <iterator>

#include "error.hpp"
#include "sizes.hpp"
#include "traits.hpp"

namespace strew::detail {

inline constexpr int max_rank = 8;

/// Converts an integer to int64_t, saturating. The limits are out of every range, so a bad id stays bad.
template <class Integer>
STREW_DETAIL_INLINE constexpr int64_t to_int64(Integer value) {
  if constexpr (std::is_unsigned_v<Integer> && sizeof(Integer) >= 8) {
    return static_cast<int64_t>(least<Integer>(value, INT64_MAX));
  } else if constexpr (std::is_integral_v<Integer> && sizeof(Integer) > 8) {
    return static_cast<int64_t>(clamp<Integer>(value, INT64_MIN, INT64_MAX));
  } else {
    return static_cast<int64_t>(value);
  }
}

/// Extents or strides as the user gives them: integers of any types in braces, or a range.
class integer_list {
 public:
  template <class... T, std::enable_if_t<(is_integer<T> && ...), int> = 0>
  integer_list(T... values) {  // NOLINT(google-explicit-constructor)
    (push(to_int64(values)), ...);
  }

  template <class Range,
            std::enable_if_t<is_integer<plain_t<decltype(*std::begin(std::declval<const Range&>()))>>, int> = 0>
  integer_list(const Range& values) {  // NOLINT(google-explicit-constructor)
    for (const auto value : values) push(to_int64(value));
  }

  void push(int64_t value) {
    if (size_ < max_rank) values_[size_] = value;
    ++size_;
  }

  int64_t size() const { return size_; }
  int64_t operator[](int k) const { return values_[k]; }

 private:
  int64_t values_[max_rank] = {};
  int64_t size_ = 0;
};

/// The extents and strides of an array. Strides count elements.
///
/// The checks of one call use its loops dozens of times, so those are not inlined, which would slow compilation.
///
/// A call copies it as often. It is aligned so that every copy, of whatever holds it, moves the same 16-byte pieces:
/// a load that spans two recent stores stalls.
struct alignas(16) geometry {
  int rank = 1;
  int64_t extent[max_rank] = {};
  int64_t stride[max_rank] = {};

  // NOLINTNEXTLINE(modernize-use-equals-default): GCC would clear it all with `rep stos`, which is slow to start.
  STREW_HOST_DEVICE geometry() noexcept {}

  geometry(int axes, const int64_t (&extents)[max_rank], const int64_t (&strides)[max_rank]) : rank(axes) {
    for (int k = 0; k < max_rank; ++k) extent[k] = extents[k];
    for (int k = 0; k < max_rank; ++k) stride[k] = strides[k];
  }

  /// The number of elements, or size_limit if there are more.
  STREW_DETAIL_NOINLINE int64_t size() const {
    int64_t product = 1;
    for (int k = 0; k < rank; ++k) product = capped_product(product, extent[k]);
    return product;
  }

  STREW_DETAIL_NOINLINE bool is_empty() const {
    for (int k = 0; k < rank; ++k) {
      if (extent[k] == 0) return true;
    }
    return false;
  }

  /// Whether a step along axis k reaches another element.
  bool varies_along(int k) const { return k < rank && extent[k] > 1 && stride[k] != 0; }

  /// How far the elements reach after the first one, or before it if `direction` is -1; at most size_limit.
  STREW_DETAIL_NOINLINE int64_t reach(int direction) const {
    int64_t total = 0;
    for (int k = 0; k < rank; ++k) {
      if (extent[k] == 0) return 0;
      const int64_t step = clamp(stride[k], -size_limit, size_limit) * direction;
      if (step > 0) total = capped_sum(total, capped_product(extent[k] - 1, step));
    }
    return total;
  }

  /// Clamps the strides of an empty array. No memory bounds them, so offsets that are formed from them could overflow.
  void shorten_strides_if_empty();

  STREW_DETAIL_NOINLINE void make_row_major() {
    int64_t step = 1;
    for (int k = rank - 1; k >= 0; --k) {
      stride[k] = step;
      step = capped_product(step, greatest<int64_t>(extent[k], 1));
    }
  }

  void make_column_major();

  /// Whether the elements follow one another in row-major order, with no gaps.
  bool is_row_major() const;
};

/// Extents or strides as a piece of a message. It refers to them.
inline phrase to_text(const int64_t* values, int count) { return {values, count}; }
inline phrase to_text(const geometry& shape) { return {shape.extent, shape.rank}; }

/// Ends a message about an array of rank 1 that may have been meant as a matrix.
inline constexpr const char* needs_a_view =
    ". A container has one axis; strew::view(container, {rows, columns}) makes it a matrix";

/// Checks the extents and strides of a view, so that no later arithmetic on indices can overflow. Without `strides`,
/// the array is row-major.
geometry make_geometry(const integer_list& extents, const integer_list* strides, size_t element_bytes);

void check_vector_size(int64_t size, size_t element_bytes);

inline geometry vector_geometry(int64_t size, size_t element_bytes) {
  if (((static_cast<uint64_t>(size) | element_bytes) >> 31) != 0) check_vector_size(size, element_bytes);
  geometry shape;
  shape.extent[0] = size;
  shape.stride[0] = 1;
  return shape;
}

}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "geometry.inl"
#endif
