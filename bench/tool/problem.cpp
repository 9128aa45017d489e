#include "tool/problem.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <random>
#include <sstream>
#include <utility>

namespace strew::bench {
namespace {

// Values are random multiples of 1/1024 in [-1, 1]. Float sums of up to `exact_items` of them stay far below 2^14,
// so they are exact in any order, and the check notices one lost item even in a hub.
constexpr int value_steps = 1024;
constexpr std::int64_t exact_items = 1 << 22;
constexpr double epsilon = std::numeric_limits<float>::epsilon();

std::size_t as_size(std::int64_t count) { return static_cast<std::size_t>(count); }

std::string mismatch(const char* what, std::size_t element, std::size_t width, double actual, double expected) {
  std::ostringstream text;
  text.precision(9);
  text << "the " << what << " at row " << element / width << ", column " << element % width << " is " << actual
       << ", but a plain loop gives " << expected;
  return text.str();
}

std::optional<std::string> check_gather(const problem& data, std::size_t width, const results& actual) {
  for (std::size_t i = 0; i < data.index.size(); ++i) {
    for (std::size_t j = 0; j < width; ++j) {
      const float expected = data.values[as_size(data.index[i]) * width + j];
      const std::size_t k = i * width + j;
      if (actual.values[k] != expected) return mismatch("value", k, width, actual.values[k], expected);
    }
  }
  return std::nullopt;
}

std::optional<std::string> check_reduction(const problem& data, const std::vector<std::int64_t>& ids, reduction reducer,
                                           std::size_t width, const results& actual) {
  const bool adds = reducer == reduction::sum || reducer == reduction::mean;
  std::vector<double> values(as_size(data.groups) * width);
  std::vector<std::int64_t> positions(adds ? 0 : values.size(), data.items);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    for (std::size_t j = 0; j < width; ++j) {
      const double item = data.values[i * width + j];
      const std::size_t k = as_size(ids[i]) * width + j;
      if (adds) {
        values[k] += item;
      } else if (positions[k] == data.items || item > values[k]) {
        values[k] = item;
        positions[k] = static_cast<std::int64_t>(i);
      }
    }
  }

  for (std::size_t group = 0; group < as_size(data.groups); ++group) {
    const std::int64_t count = data.offsets[group + 1] - data.offsets[group];
    const double divisor = reducer == reduction::mean && count > 0 ? static_cast<double>(count) : 1;
    const double rounding = count > exact_items ? epsilon * static_cast<double>(count) : 0;
    for (std::size_t k = group * width; k < (group + 1) * width; ++k) {
      const double expected = values[k] / divisor;
      const double tolerance = adds ? 2 * epsilon * std::abs(expected) + rounding / divisor : 0;
      if (!(std::abs(actual.values[k] - expected) <= tolerance)) {
        return mismatch("value", k, width, actual.values[k], expected);
      }
      if (reducer == reduction::argmax && actual.positions[k] != positions[k]) {
        return mismatch("position", k, width, static_cast<double>(actual.positions[k]),
                        static_cast<double>(positions[k]));
      }
    }
  }
  return std::nullopt;
}

}  // namespace

problem::problem(grouping unsorted, std::int64_t largest_width)
    : items(unsorted.item_count()), groups(unsorted.group_count), offsets{0} {
  sorted_index.reserve(as_size(items));
  for (const std::int64_t size : group_sizes(unsorted)) {
    sorted_index.insert(sorted_index.end(), as_size(size), static_cast<std::int64_t>(offsets.size()) - 1);
    offsets.push_back(offsets.back() + size);
  }
  index = std::move(unsorted.ids);

  std::mt19937 random(2);
  values.resize(as_size(std::max(items, groups) * largest_width));
  for (float& value : values) value = static_cast<float>(random() % (2 * value_steps + 1)) / value_steps - 1;
}

double peak_bytes(const grouping& groups, std::int64_t largest_width) {
  const auto n = static_cast<double>(groups.item_count());
  const auto m = static_cast<double>(groups.group_count);
  const auto width = static_cast<double>(largest_width);
  const double ids = 24 * n + 16 * m;                       // unsorted, sorted, a plan, offsets
  const double one_case = width * std::max(4 * n, 28 * m);  // a gather's results, or argmax's and the plain loop's
  return ids + 4 * width * std::max(n, m) + one_case;
}

results blank_results(const problem& data, const timed_case& which) {
  const std::size_t size = as_size((which.op == operation::gather ? data.items : data.groups) * which.width);
  return {std::vector<float>(size, std::numeric_limits<float>::quiet_NaN()),
          std::vector<std::int64_t>(which.reducer == reduction::argmax ? size : 0, -1)};
}

std::optional<std::string> find_mismatch(const problem& data, const timed_case& which, const results& actual) {
  if (!which.reducer) return check_gather(data, as_size(which.width), actual);
  const bool sorted = which.op == operation::coo || which.op == operation::csr;
  return check_reduction(data, sorted ? data.sorted_index : data.index, *which.reducer, as_size(which.width), actual);
}

}  // namespace strew::bench
