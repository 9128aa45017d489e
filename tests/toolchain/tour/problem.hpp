// The tour's inputs, and the plain loops that give its expected results.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <vector>

#include <strew/core/view.hpp>

namespace tour {

using std::int64_t;
using std::size_t;
using numbers = std::vector<double>;

/// Starts one element into its memory, so that no vector in it is aligned.
template <class T>
class matrix {
 public:
  /// The default shows what a call has not written.
  matrix(size_t rows, size_t width, double value = 77)
      : width_(width), values_(1 + rows * width, static_cast<T>(value)) {}

  matrix(const numbers& values, size_t width) : width_(width), values_(1 + values.size()) {
    for (size_t k = 0; k < values.size(); ++k) values_[1 + k] = static_cast<T>(values[k]);
  }

  strew::view<T> view() { return {values_.data() + 1, {(values_.size() - 1) / width_, width_}}; }
  numbers read() const { return numbers(values_.begin() + 1, values_.end()); }

 private:
  size_t width_;
  std::vector<T> values_;
};

struct shape {
  size_t items;
  size_t groups;
  size_t width;
  bool has_hub = false;
};

enum class order { any, sorted };

/// Random items in random groups.
class problem : public shape {
 public:
  problem(const shape& sizes, order wanted) : shape(sizes), members_(groups) {
    for (size_t i = 0; i < items; ++i) {
      index.push_back(static_cast<int64_t>(has_hub && random_() % 10 != 0 ? groups / 2 : random_() % groups));
    }
    if (wanted == order::sorted) std::sort(index.begin(), index.end());
    for (size_t i = 0; i < items; ++i) members_[group_of(i)].push_back(i);
    for (const auto& group : members_) offsets.push_back(offsets.back() + static_cast<int64_t>(group.size()));
    values = draw(items * width, -8, 8);
  }

  /// Whole numbers, whose sums are exact in any order.
  numbers draw(size_t count, int low, int high) {
    numbers drawn(count);
    for (double& value : drawn) value = low + static_cast<int>(random_() % static_cast<unsigned>(high - low + 1));
    return drawn;
  }

  size_t group_of(size_t item) const { return static_cast<size_t>(index[item]); }
  const std::vector<size_t>& members(size_t group) const { return members_[group]; }

  /// f of each column of each group.
  numbers per_group(const std::function<double(const numbers&)>& f) const {
    numbers results;
    results.reserve(groups * width);
    numbers column;
    for (const auto& group : members_) {
      for (size_t c = 0; c < width; ++c) {
        column.clear();
        for (const size_t i : group) column.push_back(values[i * width + c]);
        results.push_back(f(column));
      }
    }
    return results;
  }

  /// The row of each item's group.
  numbers expand(const numbers& table) const {
    numbers results(items * width);
    for (size_t i = 0; i < items; ++i) std::copy_n(&table[group_of(i) * width], width, &results[i * width]);
    return results;
  }

  std::vector<int64_t> index;
  std::vector<int64_t> offsets{0};  // Of a sorted index
  numbers values;

 private:
  std::mt19937 random_{static_cast<unsigned>(items + width)};
  std::vector<std::vector<size_t>> members_;
};

}  // namespace tour
