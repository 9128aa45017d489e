// The extents and strides of an array, apart from its address and type.
#pragma once

#include <iterator>
#include <string>

#include "error.hpp"
#include "sizes.hpp"
#include "traits.hpp"

namespace strew::detail {

inline constexpr int max_rank = 8;

/// Values that int64_t does not hold become its limits, which are out of every range.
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

struct geometry {
  int rank = 1;
  int64_t extent[max_rank] = {};
  int64_t stride[max_rank] = {};

  /// The number of elements, or size_limit if there are more.
  int64_t size() const {
    int64_t product = 1;
    for (int k = 0; k < rank; ++k) product = capped_product(product, extent[k]);
    return product;
  }

  /// Whether a step along axis k reaches another element.
  bool varies_along(int k) const { return k < rank && extent[k] > 1 && stride[k] != 0; }

  /// How far the elements reach after the first one, or before it if `direction` is -1; at most size_limit.
  int64_t reach(int direction) const {
    int64_t total = 0;
    for (int k = 0; k < rank; ++k) {
      if (extent[k] == 0) return 0;
      const int64_t step = clamp(stride[k], -size_limit, size_limit) * direction;
      if (step > 0) total = capped_sum(total, capped_product(extent[k] - 1, step));
    }
    return total;
  }

  /// No memory bounds the strides of an empty array, and offsets are still formed from them.
  void shorten_strides_if_empty() {
    if (size() > 0) return;
    for (int k = 0; k < rank; ++k) stride[k] = clamp<int64_t>(stride[k], -1, 1);
  }

  void make_row_major() {
    int64_t step = 1;
    for (int k = rank - 1; k >= 0; --k) {
      stride[k] = step;
      step = capped_product(step, greatest<int64_t>(extent[k], 1));
    }
  }

  void make_column_major() {
    for (int k = 0; k < rank; ++k) stride[k] = k == 0 ? 1 : capped_product(stride[k - 1], extent[k - 1]);
  }

  /// Whether the elements follow one another in row-major order, with no gaps.
  bool is_row_major() const {
    geometry dense = *this;
    dense.make_row_major();
    bool same = true;
    for (int k = 0; k < rank; ++k) same = same && (extent[k] == 1 || stride[k] == dense.stride[k]);
    return same || size() == 0;
  }
};

STREW_DETAIL_NOINLINE inline std::string to_text(const int64_t* values, int count) {
  std::string text = "[";
  for (int k = 0; k < count; ++k) {
    if (k > 0) text += ", ";
    phrase(values[k]).append_to(text);
  }
  return text += "]";
}

inline std::string to_text(const geometry& shape) { return to_text(shape.extent, shape.rank); }

/// Checks once what all later index arithmetic relies on. Without `strides`, the array is row-major.
inline geometry make_geometry(const integer_list& extents, const integer_list* strides, size_t element_bytes) {
  if (extents.size() < 1 || extents.size() > max_rank) {
    fail<shape_error>({"a view has ", extents.size(), " extents, but its rank must be 1 to ", max_rank});
  }
  if (strides != nullptr && strides->size() != extents.size()) {
    fail<shape_error>({"a view has ", extents.size(), " extents but ", strides->size(), " strides"});
  }
  geometry shape;
  shape.rank = static_cast<int>(extents.size());
  int64_t elements = 1;  // With empty axes left out, since products of the other extents are still formed.
  for (int k = 0; k < shape.rank; ++k) {
    if (extents[k] < 0) fail<shape_error>({"extent ", k, " of a view is ", extents[k], ", but must not be negative"});
    shape.extent[k] = extents[k];
    if (strides != nullptr) shape.stride[k] = (*strides)[k];
    elements = capped_product(elements, greatest<int64_t>(extents[k], 1));
  }
  if (strides == nullptr) shape.make_row_major();
  const int64_t span = capped_sum(shape.reach(1), shape.reach(-1));
  if (elements >= size_limit || capped_product(span, static_cast<int64_t>(element_bytes)) >= size_limit) {
    fail<shape_error>({"the size of a view overflows: extents ", to_text(shape), " with strides ",
                       to_text(shape.stride, shape.rank), " must cover fewer than 2^62 elements and bytes"});
  }
  return shape;
}

inline geometry vector_geometry(int64_t size, size_t element_bytes) {
  return make_geometry(size, nullptr, element_bytes);
}

}  // namespace strew::detail
