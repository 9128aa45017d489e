// Every operator and function of expressions: who gets them, their types, values and derivatives, and their shapes.
// Items are read here by a plain loop, which compiles no kernel. behaviour/direct/expressions_test.cpp runs the
// kernels.

#include <gtest/gtest.h>

#include <cmath>
#include <complex>
#include <cstdint>
#include <functional>
#include <tuple>
#include <vector>

#include "strew/derivatives/input_gradient.hpp"
#include "strew/strew.hpp"
#include "support/assertions.hpp"

namespace strew_test {
namespace {

namespace inside = strew::detail;
using doubles = std::vector<double>;

template <class Items>
auto placed_along(int axis, const Items& given) {
  auto items = inside::as_items(given, "items");
  items.place({axis, items.count(axis).value(), inside::access::inside(strew::options())});
  return items;
}

// All elements of placed items, in row-major order if the items run along axis 0.
template <class Items>
auto elements_of_placed(const Items& items) {
  inside::layout merged;
  for (int k = items.shape.rank - 1; k > 0; --k) {
    merged.batch_axis[merged.batch_rank] = k;
    merged.batches *= merged.batch_extent[merged.batch_rank++] = items.shape.extent[k];
  }
  std::vector<typename Items::value_type> elements;
  for (std::int64_t i = 0; i < items.shape.extent[0]; ++i) {
    for (std::int64_t batch = 0; batch < merged.batches; ++batch) {
      const auto rows = items.batches(merged)[merged.locate(batch)];
      elements.push_back(rows[i].template load<inside::one_lane<>>(0));
    }
  }
  return elements;
}

template <class Items>
auto elements_of(const Items& items) {
  return elements_of_placed(placed_along(0, items));
}

template <class A, class B>
using product_of_operands_t = decltype(std::declval<A>() * std::declval<B>());
template <class A>
using relu_of_operand_t = decltype(strew::relu(std::declval<A>()));

template <class Items>
using element_of_t = typename inside::borrowed_t<Items>::value_type;
template <class A, class B>
using element_of_product_t = element_of_t<product_of_operands_t<A, B>>;

TEST(operators, need_a_view_or_lazy_items_on_one_side) {
  using strew::view;
  using lazy = decltype(strew::gathered(doubles{}, std::vector<int>{}));
  static_assert(inside::detected<product_of_operands_t, lazy, const doubles&>);
  static_assert(inside::detected<product_of_operands_t, doubles, view<float>>);
  static_assert(inside::detected<product_of_operands_t, int, const lazy&>);
  static_assert(!inside::detected<product_of_operands_t, std::vector<view<float>>, doubles>);
  static_assert(!inside::detected<product_of_operands_t, lazy, float*>);
  static_assert(!inside::detected<product_of_operands_t, lazy, decltype(strew::by_size(1))>);
  static_assert(inside::detected<relu_of_operand_t, lazy>);
  static_assert(!inside::detected<relu_of_operand_t, doubles> && !inside::detected<relu_of_operand_t, float>);

  using namespace strew;  // NOLINT(google-build-using-namespace)
  using std::abs;
  EXPECT_EQ(abs(-2.5), 2.5);
  EXPECT_EQ(sqrt(4.0), 2);
  EXPECT_EQ(elements_of(abs(view(doubles{-2.5}))), doubles{2.5});
}

TEST(operators, have_the_wider_floating_type) {
  using strew::view;
  static_assert(std::is_same_v<element_of_product_t<view<float>, double>, float>);
  static_assert(std::is_same_v<element_of_product_t<view<strew::half>, view<strew::half>>, float>);
  static_assert(std::is_same_v<element_of_product_t<view<float>, view<double>>, double>);
  static_assert(std::is_same_v<element_of_product_t<view<int>, view<float>>, float>);
  static_assert(std::is_same_v<element_of_product_t<view<int>, float>, float>);

  const view small(std::vector<std::uint8_t>{1, 200});
  EXPECT_EQ(elements_of(small - view(std::vector<std::uint8_t>{3, 100})), (std::vector<std::int64_t>{-2, 100}));
  EXPECT_EQ(elements_of(abs(-small * 2) + relu(100 - small)), (std::vector<std::int64_t>{101, 400}));
  EXPECT_EQ(elements_of(small / 8), (doubles{0.125, 25}));

  using complex = std::complex<float>;
  const auto turned = elements_of(-view(std::vector<complex>{{1, 2}}) * complex(0, 1) + 1.0);
  EXPECT_EQ(inside::cast<complex>(turned.at(0)), complex(3, -1));
}

TEST(operators, keep_temporaries_alive) {
  const auto items = [] {
    const auto inner = strew::view(doubles{1, 2, 3}) * doubles{4, 5, 6};
    return doubles{100, 200, 300} - leaky_relu(-inner, 0.5);
  }();
  const std::vector<doubles> reuse_their_memory(8, doubles(3, -1));
  EXPECT_EQ(elements_of(items), (doubles{102, 205, 309}));
}

// Checks the values of lazy(a, b) against plain(a, b), and the gradients of its inputs against finite differences.
template <std::size_t... K, class Lazy, class Plain>
void expect_function(const char* name, Lazy lazy, Plain plain) {
  SCOPED_TRACE(name);
  const doubles a{-3.5, -0.25, 0.5, 6};
  const doubles b{0.75, 2, 1.25, 4.5};
  const std::vector<float> upstream{2, -1, 0.5F, 3};
  const auto node = placed_along(0, lazy(strew::view(a), strew::view(b)));
  const doubles values = elements_of_placed(node);
  const auto gradient = [](const auto& items) {
    const auto elements = elements_of_placed(items);
    return doubles(elements.begin(), elements.end());
  };
  const doubles gradients[] = {gradient(inside::input_gradient<K>(node, placed_along(0, upstream)))...};
  for (std::size_t i = 0; i < a.size(); ++i) {
    EXPECT_NEAR(values.at(i), plain(a[i], b[i]), 1e-13);
    for (std::size_t k = 0; k < sizeof...(K); ++k) {
      const double step_a = k == 0 ? 1e-6 : 0;
      const double step_b = sizeof...(K) == 1 || k == 1 ? 1e-6 : 0;
      const double rise = plain(a[i] + step_a, b[i] + step_b) - plain(a[i] - step_a, b[i] - step_b);
      EXPECT_NEAR(gradients[k].at(i), upstream[i] * rise / 2e-6, 1e-6) << "input " << k << ", item " << i;
    }
  }
}

// One source serves items and numbers.
#define STREW_EXPECT_FUNCTION(expression, ...)                                                                \
  {                                                                                                           \
    const auto f = []([[maybe_unused]] const auto& a, [[maybe_unused]] const auto& b) { return expression; }; \
    expect_function<__VA_ARGS__>(#expression, f, f);                                                          \
  }

double relu(double x) { return std::max(x, 0.0); }
double leaky_relu(double x, double slope) { return x < 0 ? slope * x : x; }
double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double silu(double x) { return x * sigmoid(x); }

TEST(operators, have_values_and_derivatives) {
  using std::abs, std::exp, std::log, std::sqrt, std::tanh;
  STREW_EXPECT_FUNCTION(a + b, 0, 1)
  STREW_EXPECT_FUNCTION(a - b, 0, 1)
  STREW_EXPECT_FUNCTION(a * b, 0, 1)
  STREW_EXPECT_FUNCTION(a / b, 0, 1)
  STREW_EXPECT_FUNCTION(-a, 0)
  STREW_EXPECT_FUNCTION(3 + a, 0)
  STREW_EXPECT_FUNCTION(a - 3, 0)
  STREW_EXPECT_FUNCTION(3 - a, 0)
  STREW_EXPECT_FUNCTION(3 * a, 0)
  STREW_EXPECT_FUNCTION(a / 3, 0)
  STREW_EXPECT_FUNCTION(3 / a, 0)
  STREW_EXPECT_FUNCTION(relu(a), 0)
  STREW_EXPECT_FUNCTION(leaky_relu(a, 0.2), 0)
  STREW_EXPECT_FUNCTION(sigmoid(a), 0)
  STREW_EXPECT_FUNCTION(silu(a), 0)
  STREW_EXPECT_FUNCTION(tanh(a), 0)
  STREW_EXPECT_FUNCTION(exp(a), 0)
  STREW_EXPECT_FUNCTION(log(b), 0)
  STREW_EXPECT_FUNCTION(sqrt(b), 0)
  STREW_EXPECT_FUNCTION(abs(a), 0)
}

#undef STREW_EXPECT_FUNCTION

TEST(operators, transformed_has_derivatives) {
  const auto of = [](auto f) { return [=](const auto& a, const auto& b) { return strew::transformed(f, a, b); }; };
  const auto of_a = [](auto f) { return [=](const auto& a, const auto& /*b*/) { return strew::transformed(f, a); }; };
  expect_function<0, 1>("plus", of(std::plus<>{}), std::plus<>{});
  expect_function<0, 1>("minus", of(std::minus<>{}), std::minus<>{});
  expect_function<0, 1>("multiplies", of(std::multiplies<>{}), std::multiplies<>{});
  expect_function<0, 1>("divides", of(std::divides<>{}), std::divides<>{});
  expect_function<0>("negate", of_a(std::negate<>{}), [](double a, double /*b*/) { return -a; });

  const auto f = [](double a, double b) { return a * a * b; };
  const auto df = [](double a, double b) { return std::tuple(2 * a * b, a * a); };
  expect_function<0, 1>("two inputs", of(strew::with_derivative(f, df)), f);
  const auto sine = strew::with_derivative([](double a) { return std::sin(a); }, [](double a) { return std::cos(a); });
  expect_function<0>("one input", of_a(sine), [](double a, double /*b*/) { return std::sin(a); });
}

TEST(operators, have_the_stated_slopes_at_zero) {
  const strew::view zeros(doubles{0.0, -0.0});
  const auto slopes = [](const auto& items) {
    const doubles ones{1, 1};
    return elements_of_placed(inside::input_gradient<0>(placed_along(0, items), placed_along(0, ones)));
  };
  EXPECT_EQ(slopes(relu(zeros)), (doubles{0, 0}));
  EXPECT_EQ(slopes(abs(zeros)), (doubles{0, 0}));
  EXPECT_EQ(slopes(leaky_relu(zeros, 0.25)), (doubles{0.25, 0.25}));
}

TEST(operators, line_axes_up_from_the_left) {
  const strew::view x(doubles{1, 2, 3, 4, 5, 6}, {2, 3});
  const strew::view bias(doubles{10, 20, 30}, {1, 3});
  EXPECT_EQ(elements_of(doubles{1, -1} * x), (doubles{1, 2, 3, -4, -5, -6}));
  EXPECT_EQ(elements_of(-(bias + bias) + x), (doubles{-19, -38, -57, -16, -35, -54}));
  EXPECT_EQ(elements_of(bias * doubles{1, 2}), (doubles{10, 20, 30, 20, 40, 60}));
  EXPECT_EQ(elements_of(strew::transformed(std::plus<>{}, bias, x)), (doubles{11, 22, 33, 14, 25, 36}));
  EXPECT_EQ(elements_of(strew::gathered(bias + x, std::vector<int>{1})), (doubles{14, 25, 36}));
  EXPECT_EQ(placed_along(0, bias + strew::view(doubles{}, {0, 3})).shape.extent[0], 0);
  EXPECT_EQ(placed_along(1, doubles{1, -1} * x).shape.extent[1], 3);
}

TEST(operators, keep_the_columns_of_a_quantised_table_apart_from_later_axes) {
  const std::vector<std::uint8_t> bytes(2 * (3 + 8));
  const auto items = placed_along(0, strew::quantized8(bytes, 2, 3) * strew::view(doubles(2 * 3 * 5), {2, 3, 5}));
  inside::argument_list arrays;
  items.list_inputs(arrays);
  const inside::grouping grouped{inside::group_kind::size, {}, 0, 2, 2, 1, false};
  EXPECT_EQ(inside::make_layout(items.shape, grouped, arrays.with_columns, arrays.with_columns_size).width, 5);
}

TEST(operators, name_the_likely_mistake) {
  const strew::view x(doubles(6), {2, 3});
  const auto along = [](int axis, const auto& items) { return [=] { placed_along(axis, items); }; };
  EXPECT_TRUE(throws_shape_error(along(0, x + doubles(3)), {"[2, 3] and [3]", "Was [3] meant as [1, 3]?"}));
  EXPECT_TRUE(throws_shape_error(along(0, doubles(3) + x), {"[3] and [2, 3]", "Was [3] meant as [1, 3]?"}));
  EXPECT_TRUE(throws_shape_error(along(0, x + doubles(6)), {"[2, 3] and [6]", "strew::view(container"}));
  EXPECT_TRUE(throws_shape_error(along(0, x + strew::view(doubles(4), {2, 2})), {"[2, 3] and [2, 2]"}));
  EXPECT_TRUE(throws_shape_error(along(0, strew::weighted(x, doubles(6))), {"weights", "strew::view(container"}));

  const auto one_row = strew::gathered(x, std::vector<int>{0});
  EXPECT_TRUE(throws_shape_error(along(0, x + one_row), {"ids has 1 entries", "2 items"}));
  EXPECT_TRUE(throws_shape_error(along(0, one_row + x), {"has 2 entries", "1 items"}));
  const auto no_columns = strew::gathered(doubles(2), std::vector<int>{0, 1, 0});
  EXPECT_TRUE(throws_shape_error(along(1, x * no_columns), {"rank 1", "no axis 1"}));
  EXPECT_TRUE(throws_shape_error(along(0, strew::weighted(x, no_columns)), {"weights has shape [3]", "[2, 3]"}));
}

}  // namespace
}  // namespace strew_test
