// The tests for overlap, as equations in strides.
#pragma once

#include <numeric>

#include "error.hpp"
#include "overlap.hpp"

namespace strew::detail {

/// Asks whether the sum of step[k] * x[k] can equal a target, for integers 0 <= x[k] <= most[k].
///
/// That is NP-hard, but a search from the largest step down has one or two choices at each level for the strides that
/// slicing produces. Strides that exhaust the budget count as overlapping.
class stride_equation {
 public:
  STREW_DETAIL_NOINLINE void add(int64_t step, int64_t most) {
    if (step == 0 || most == 0) return;
    step = step < 0 ? -step : step;
    int k = 0;
    while (k < size_ && terms_[k].step > step) ++k;
    if (k == size_ || terms_[k].step != step) {
      for (int j = size_++; j > k; --j) terms_[j] = terms_[j - 1];
      terms_[k] = {step, 0, 0, 0};
    }
    terms_[k].most += most;
  }

  STREW_DETAIL_NOINLINE bool may_equal(int64_t target) {
    terms_[size_] = {};
    for (int k = size_ - 1; k >= 0; --k) {
      terms_[k].reach = terms_[k].step * terms_[k].most + terms_[k + 1].reach;
      terms_[k].divisor = std::gcd(terms_[k].step, terms_[k + 1].divisor);
    }
    return search(0, target);
  }

 private:
  struct term {
    int64_t step, most;
    int64_t reach, divisor;  // Of this term and the smaller ones together
  };

  // NOLINTNEXTLINE(misc-no-recursion): as deep as there are terms
  STREW_DETAIL_NOINLINE bool search(int k, int64_t target) {
    if (target == 0 || --budget_ < 0) return true;
    const term& here = terms_[k];
    if (target < 0 || target > here.reach || target % here.divisor != 0) return false;
    const int64_t fewest = divide_up(greatest<int64_t>(target - terms_[k + 1].reach, 0), here.step);
    for (int64_t x = least(here.most, target / here.step); x >= fewest; --x) {
      if (search(k + 1, target - x * here.step)) return true;
    }
    return false;
  }

  term terms_[2 * max_rank + 2];
  int size_ = 0;
  int64_t budget_ = int64_t{1} << 22;
};

/// The addresses of the first and the last byte of an array.
struct byte_range {
  std::uintptr_t first;
  std::uintptr_t last;
  bool is_empty;

  explicit byte_range(const footprint& array)
      : first(reinterpret_cast<std::uintptr_t>(array.address)), last(first), is_empty(array.address == nullptr) {
    if (is_empty) return;
    const geometry& shape = *array.shape;
    const auto bytes = static_cast<std::uintptr_t>(array.element_bytes);
    for (int k = 0; k < shape.rank; ++k) {
      const auto reach =
          static_cast<std::uintptr_t>(shape.extent[k] - 1) * static_cast<std::uintptr_t>(shape.stride[k]);
      first += shape.stride[k] < 0 ? reach * bytes : 0;
      last += shape.stride[k] < 0 ? 0 : reach * bytes;
      is_empty = is_empty || shape.extent[k] == 0;
    }
    last += bytes - 1;
  }

  bool meets(const byte_range& other) const {
    return !is_empty && !other.is_empty && first <= other.last && other.first <= last;
  }
};

/// Whether two arrays whose ranges meet share a byte.
STREW_DETAIL_NOINLINE inline bool overlaps(const footprint& a, const footprint& b) {
  // Count up from a's first byte and down from b's last, until they meet. Counting in the largest unit that divides
  // everything spares the search the bytes within an element.
  const auto distance = static_cast<int64_t>(byte_range(b).last - byte_range(a).first);
  const int64_t unit = std::gcd(std::gcd(a.element_bytes, b.element_bytes), distance + 1);
  stride_equation equation;
  for (const footprint* each : {&a, &b}) {
    const int64_t units = each->element_bytes / unit;
    equation.add(1, units - 1);
    for (int k = 0; k < each->shape->rank; ++k) {
      if (each->shape->varies_along(k)) equation.add(each->shape->stride[k] * units, each->shape->extent[k] - 1);
    }
  }
  return equation.may_equal(distance / unit);
}

/// Whether two indices of an array reach the same element.
STREW_DETAIL_NOINLINE inline bool overlaps_itself(const geometry& shape) {
  if (shape.is_empty()) return false;
  const auto step = [&](int k) { return shape.stride[k] < 0 ? -shape.stride[k] : shape.stride[k]; };
  // Two elements first differ along some axis k, by 1 to extent - 1, and along later axes by less than the extent.
  for (int k = 0; k < shape.rank; ++k) {
    if (shape.extent[k] == 1) continue;
    int64_t later_reach = 0;
    stride_equation equation;
    equation.add(step(k), shape.extent[k] - 2);
    for (int j = k + 1; j < shape.rank; ++j) {
      if (shape.extent[j] == 1) continue;
      equation.add(step(j), 2 * (shape.extent[j] - 1));
      later_reach += step(j) * (shape.extent[j] - 1);
    }
    if (later_reach >= step(k) && equation.may_equal(later_reach - step(k))) return true;
  }
  return false;
}

STREW_DETAIL_COMPILED void check_overlap(const footprint* arguments, size_t outputs, size_t count) {
  for (size_t k = 0; k < outputs; ++k) {
    const footprint& out = arguments[k];
    if (!out.shape->is_row_major() && overlaps_itself(*out.shape)) {
      fail<shape_error>({out.name, " overlaps itself: extents ", to_text(*out.shape), " with strides ",
                         to_text(out.shape->stride, out.shape->rank), " reach an element twice"});
    }
    const byte_range written(out);
    for (size_t j = k + 1; j < count; ++j) {
      if (written.meets(byte_range(arguments[j])) && overlaps(out, arguments[j])) {
        fail<shape_error>({out.name, " overlaps ", j < outputs ? "another output" : arguments[j].name,
                           ": an output must have memory of its own"});
      }
    }
  }
}

}  // namespace strew::detail
