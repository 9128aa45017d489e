// Dense row-major arrays on the host: how tests state inputs and expected results.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

namespace strew_test {

using shape = std::vector<std::int64_t>;

// Stands for a value of any type, so that the reference and the generators are compiled once.
using number = std::complex<double>;

inline std::size_t to_size(std::int64_t value) { return static_cast<std::size_t>(value); }

template <class Range>
std::int64_t length(const Range& range) {
  return static_cast<std::int64_t>(range.size());
}

inline std::int64_t element_count(const shape& extents) {
  return std::accumulate(extents.begin(), extents.end(), std::int64_t{1}, std::multiplies<>{});
}

inline shape with_extent(shape extents, std::size_t axis, std::int64_t extent) {
  extents[axis] = extent;
  return extents;
}

inline shape row_major_strides(const shape& extents) {
  shape strides(extents.size(), 1);
  for (std::size_t k = extents.size(); k > 1; --k) strides[k - 2] = strides[k - 1] * extents[k - 1];
  return strides;
}

// Where each element of a strided array lies, in row-major order.
std::vector<std::int64_t> element_offsets(const shape& extents, const shape& strides);

inline std::string to_string(const shape& extents) {
  std::string text;
  for (const std::int64_t extent : extents) text += (text.empty() ? "" : ", ") + std::to_string(extent);
  return "[" + text + "]";
}

template <class T>
struct tensor {
  shape extents;
  std::vector<T> values;

  static tensor filled(const shape& extents, T value) {
    return {extents, std::vector<T>(to_size(element_count(extents)), value)};
  }

  T& operator[](std::int64_t offset) { return values[to_size(offset)]; }
  const T& operator[](std::int64_t offset) const { return values[to_size(offset)]; }
};

inline tensor<number> as_numbers(const tensor<std::int64_t>& integers) {
  tensor<number> numbers{integers.extents, {}};
  numbers.values.reserve(integers.values.size());
  for (const std::int64_t value : integers.values) numbers.values.emplace_back(static_cast<double>(value));
  return numbers;
}

// For each element of `whole`, where it lies in a tensor whose extents of 1, and missing last axes, broadcast.
inline std::vector<std::int64_t> broadcast_offsets(shape extents, const shape& whole) {
  extents.resize(whole.size(), 1);
  shape strides = row_major_strides(extents);
  for (std::size_t k = 0; k < extents.size(); ++k) {
    if (extents[k] == 1) strides[k] = 0;
  }
  return element_offsets(whole, strides);
}

// The rank-1 slices of a tensor along `axis`, one for each coordinate of the other axes of `whole`. Where the tensor
// has extent 1 and `whole` does not, slices repeat.
class lanes {
 public:
  lanes(const shape& extents, std::size_t axis, const shape& whole) {
    shape strides = row_major_strides(extents);
    step_ = strides[axis];
    for (std::size_t k = 0; k < extents.size(); ++k) {
      if (extents[k] == 1) strides[k] = 0;
    }
    starts_ = element_offsets(with_extent(whole, axis, 1), strides);
  }
  lanes(const shape& extents, std::size_t axis) : lanes(extents, axis, extents) {}

  std::int64_t count() const { return length(starts_); }
  std::int64_t operator()(std::int64_t lane, std::int64_t i) const { return starts_[to_size(lane)] + i * step_; }

 private:
  std::vector<std::int64_t> starts_;
  std::int64_t step_;
};

}  // namespace strew_test
