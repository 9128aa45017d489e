// NaN, infinities, subnormal numbers and the order of additions, in a scalar and in a vector of each size.

#include <cmath>
#include <limits>

#include "calls.hpp"
#include "checks.hpp"

namespace tour {
namespace {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

void check_special_values(report& checks, size_t width) {
  using integers = std::vector<int64_t>;
  const auto rows = [width](const numbers& column) {
    numbers values;
    for (const double value : column) values.insert(values.end(), width, value);
    return values;
  };
  const auto floats = [&](const numbers& column) { return matrix<float>(rows(column), width); };

  auto items = floats({nan, 2, 6, 2, nan, 6, 2, 6, nan, inf, inf, -inf});
  const integers offsets{0, 3, 6, 9, 11, 12};
  matrix<float> values(5, width);
  matrix<float> deviations(5, width);
  matrix<int64_t> positions(5, width);
  calls::argmin_by_key(items.view(), integers{0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 4}, values.view(), positions.view());
  checks.expect("argmin of NaN", values.read(), rows({nan, nan, nan, inf, -inf}));
  checks.expect("position of NaN", positions.read(), rows({0, 4, 8, 9, 11}));
  calls::csr_max_and_stddev(items.view(), offsets, values.view(), deviations.view());
  checks.expect("max of NaN", values.read(), rows({nan, nan, nan, inf, -inf}));
  checks.expect("stddev of NaN", deviations.read(), rows({nan, nan, nan, nan, 0}));
  calls::csr_order_free_mean(items.view(), offsets, values.view());
  checks.expect("order-free mean of NaN", values.read(), rows({nan, nan, nan, inf, -inf}));

  matrix<float> per_item(12, width);
  calls::max_backward(items.view(), offsets, floats({1, 2, 3, 4, 5}).view(), per_item.view());
  checks.expect("gradient of the max of NaN", per_item.read(), rows({1, 0, 0, 0, 2, 0, 0, 0, 3, 4, 0, 5}));

  const auto softmax = [&](const numbers& column) {
    matrix<float> shares(column.size(), width);
    calls::softmax(floats(column).view(), integers{0, static_cast<int64_t>(column.size())}, shares.view());
    return shares.read();
  };
  checks.expect("softmax with masks", softmax({-inf, -inf, 1000, -inf, 1000}), rows({0, 0, 0.5, 0, 0.5}));
  checks.expect("softmax of only masks", softmax({-inf, -inf}), rows({0, 0}));
  checks.expect("softmax of +inf", softmax({1, inf}), rows({nan, nan}));
  checks.expect("softmax of NaN", softmax({1, nan}), rows({nan, nan}));

  matrix<double> logarithms(4, width);
  calls::scatter_logsumexp(matrix<double>(rows({-inf, -inf, inf, 1, nan, 1}), width).view(), integers{0, 0, 1, 1, 2, 2},
                           logarithms.view());
  checks.expect("logsumexp of infinities", logarithms.read(), rows({-inf, inf, nan, -inf}));

  const numbers extremes = rows({nan, inf, -inf, 0x1p-24, -0x3p-20});
  matrix<strew::bfloat16> wide(5, width);
  matrix<strew::half> narrow(5, width);
  calls::csr_mean(matrix<strew::half>(extremes, width).view(), integers{0, 1, 2, 3, 4, 5}, wide.view());
  calls::gather(wide.view(), integers{0, 1, 2, 3, 4}, narrow.view());
  checks.expect("extreme halves", narrow.read(), extremes);

  matrix<float> total(1, width);
  calls::coo_sum(floats({0x1p-140, 0x1p-140}).view(), integers{0, 0}, total.view());
  checks.expect("subnormal sum", total.read(), rows({0x1p-139}));
  calls::csr_order_free_mean(floats({0x1p-149, 0x3p-149}).view(), integers{0, 2}, total.view());
  checks.expect("subnormal order-free mean", total.read(), rows({0x1p-148}));
}

void check_same_bits(report& checks, size_t width) {
  for (const order kind : {order::any, order::sorted}) {
    problem p({200'000 / width, 40, width, true}, kind);
    for (double& value : p.values) value = std::pow(-3.3, value);
    matrix<float> items(p.values, width);
    const auto sums = [&](int threads) {
      matrix<float> out(p.groups, width);
      (kind == order::any ? calls::scatter_sum : calls::coo_sum)(items.view(), p.index, out.view(), threads);
      return out.read();
    };
    checks.expect("the same bits with 1 and 5 threads", sums(5), sums(1));
  }
}

}  // namespace

void check_ieee_promises(report& checks) {
  for (const size_t width : {1U, 4U, 8U, 16U}) {
    checks.context = "width " + std::to_string(width);
    check_special_values(checks, width);
    check_same_bits(checks, width);
  }
}

}  // namespace tour
