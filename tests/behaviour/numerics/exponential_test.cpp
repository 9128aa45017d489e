// The library's own exponential and logarithm, the functions of expressions, and products that must not be fused, in
// every form that a back end compiles them.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "strew/derivatives/input_gradient.hpp"
#include "support/direct_test.hpp"
#include "support/random.hpp"

namespace strew_test::numerics {
namespace {

constexpr double most_ulps = 2;

struct exponential {
  template <class V>
  STREW_DETAIL_INLINE static V of(const V& x) {
    return strew::detail::exponential(x);
  }
  static long double exactly(long double x) { return std::exp(x); }
};

struct logarithm {
  template <class V>
  STREW_DETAIL_INLINE static V of(const V& x) {
    return strew::detail::logarithm(x);
  }
  static long double exactly(long double x) { return std::log(x); }
};

// A function of expressions.
template <class Rule>
struct value_by {
  template <class V>
  STREW_DETAIL_INLINE static V of(const V& x) {
    return Rule{}(x);
  }
};

// Its derivative.
template <class Rule>
struct slope_by {
  template <class V>
  STREW_DETAIL_INLINE static V of(const V& x) {
    return strew::detail::gradient_rule<Rule>{}(strew::detail::cast<V>(1), x);
  }
};

long double exact_sigmoid(long double x) { return 1 / (1 + std::exp(-x)); }

// The softmax of a weighted item that is alone in its group, and whose product is far from exact.
struct share_of_a_product {
  static constexpr float item = -1.2345679e9F;

  template <class V>
  STREW_DETAIL_INLINE static V of(const V& x) {
    using strew::detail::cast, strew::detail::multiply;
    constexpr auto weight = static_cast<strew::detail::lane_t<V>>(0.3);
    constexpr auto largest = item * weight;
    return strew::detail::softmax_rule<false>{}(multiply(x, cast<V>(+weight)), cast<V>(+largest), cast<V>(1));
  }
};

// The squared deviations of a weighted item from its own rounded value.
struct deviation_of_a_product {
  static constexpr float item = 7.1F;

  template <class V>
  struct lanes {
    template <class T>
    using of = V;
  };

  template <class V>
  STREW_DETAIL_INLINE static V of(const V& x) {
    using strew::detail::cast, strew::detail::lane_t, strew::detail::multiply;
    constexpr auto weight = static_cast<lane_t<V>>(0.3);
    const strew::detail::variance_of<lane_t<V>, false, lanes<V>> reducer{};
    return reducer.combine(reducer.lift(item * weight, 0), reducer.lift(multiply(x, cast<V>(+weight)), 1)).squares;
  }
};

#if defined(__CUDACC__)

template <class Function, class T>
__global__ void apply(T* values, std::size_t count) {
  for (std::size_t i = threadIdx.x; i < count; i += blockDim.x) values[i] = Function::of(values[i]);
}

template <class Function, class T>
std::vector<std::vector<T>> in_every_form(const std::vector<T>& arguments) {
  const buffer<T> values(*backends()[0], arguments);
  apply<Function><<<1, 256>>>(values.data(), arguments.size());
  require(cudaDeviceSynchronize());
  return {values.read()};
}

#else

template <class Function, class Lanes>
struct apply {
  template <class T>
  STREW_DETAIL_INLINE static void run(T* values, std::int64_t count) {
    for (std::int64_t i = 0; i < count; i += Lanes::count)
      Lanes::store(values, i, 1, Function::of(Lanes::load(values, i, 1)));
  }
};

// Scalars and vectors of up to 16 lanes, with and without fused multiply-add.
template <class Function, class T>
std::vector<std::vector<T>> in_every_form(const std::vector<T>& arguments) {
  namespace cpu = strew::detail::cpu;
  std::vector<std::vector<T>> results;
  const auto on = [&](auto isa) {
    using isa_type = decltype(isa);
    const auto in = [&](auto lanes) {
      std::vector<T>& values = results.emplace_back(arguments);
      values.resize(arguments.size() + decltype(lanes)::count);  // For the last vector
      isa_type::template run<apply<Function, decltype(lanes)>, void>(values.data(), length(arguments));
      values.resize(arguments.size());
    };
    in(strew::detail::one_lane<>{});
#if STREW_DETAIL_SIMD
    in(cpu::vector_lanes<isa_type, isa_type::vector_bytes / sizeof(T), std::int64_t>{});
#endif
  };
  on(cpu::baseline_isa{});
  cpu::with_best_isa(on);
#if STREW_DETAIL_AVX2
  if (cpu::uses_avx512()) on(cpu::avx512_isa{});
#endif
  return results;
}

#endif

template <class T>
class elementary_functions : public testing::Test {
 protected:
  using limits = std::numeric_limits<T>;

  void SetUp() override {
    if (const std::string reason = backends()[0]->unavailable(); !reason.empty()) GTEST_SKIP() << reason;
    if (std::numeric_limits<long double>::digits <= limits::digits) GTEST_SKIP() << "no type is more precise";
  }

  // `argument` takes a fraction.
  template <class Function, class Argument>
  void expect_accuracy(Argument argument) {
    random_source random("elementary");
    std::vector<T> arguments(to_size((1 << 18) / backends()[0]->slowdown()));
    for (T& x : arguments) x = static_cast<T>(argument(random.fraction() + random.fraction() * 0x1p-33));
    for (const std::vector<T>& results : in_every_form<Function>(arguments)) {
      for (std::size_t i = 0; i < results.size(); ++i) {
        const long double exact = Function::exactly(arguments[i]);
        const long double ulp = exact == 0 ? limits::min() : std::ldexp(1.0L, std::ilogb(exact) + 1 - limits::digits);
        if (!(std::abs(results[i] - exact) <= most_ulps * ulp))
          FAIL() << (results[i] - exact) / ulp << " ULPs at " << arguments[i];
      }
    }
  }

  // Over all magnitudes of both signs, densely where e^x matters, and at the ends of the range. A result that rounds to
  // infinity, and NaN, must be just that, and a zero must have the right sign. Errors under `noise` are forgiven.
  template <class Function>
  void expect_everywhere(double ulps, long double (*exactly)(long double), long double (*noise)(T) = nullptr) {
    random_source random("everywhere");
    const int lowest = limits::min_exponent - limits::digits;
    std::vector<T> arguments{
        0, 1, limits::denorm_min(), limits::min(), limits::max(), limits::infinity(), limits::quiet_NaN()};
    for (std::int64_t k = 0; k < (1 << 14) / backends()[0]->slowdown(); ++k) {
      const double u = random.fraction() + random.fraction() * 0x1p-33;
      for (const double x : {std::exp2(lowest + u * (limits::max_exponent - lowest)), -0.8 * lowest * u, 4 * u})
        arguments.push_back(static_cast<T>(x));
    }
    for (std::size_t i = 0, count = arguments.size(); i < count; ++i) arguments.push_back(-arguments[i]);
    const std::vector<std::vector<T>> forms = in_every_form<Function>(arguments);
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const long double exact = exactly(arguments[i]);
      const auto rounded = static_cast<T>(exact);
      const int exponent = std::ilogb(std::fmax(std::abs(exact), static_cast<long double>(limits::min())));
      const long double ulp = std::isfinite(rounded) ? std::ldexp(1.0L, exponent + 1 - limits::digits) : 0;
      const long double allowed = ulps * ulp + (noise != nullptr ? noise(arguments[i]) : 0);
      for (const std::vector<T>& results : forms) {
        const T result = results[i];
        const bool is_right = std::isnan(rounded) ? std::isnan(result)
                              : result == rounded ? std::signbit(result) == std::signbit(rounded)
                                                  : std::abs(result - exact) <= allowed;
        if (!is_right) FAIL() << result << " is " << (result - exact) / ulp << " ULPs off at " << arguments[i];
      }
    }
  }
};

using floating_types = testing::Types<float, double>;
TYPED_TEST_SUITE(elementary_functions, floating_types, );

TYPED_TEST(elementary_functions, the_exponential_is_within_two_ulps) {
  const double lowest = std::log(static_cast<double>(TestFixture::limits::min())) + 1e-4;
  this->template expect_accuracy<exponential>([&](double u) { return u * lowest; });
  this->template expect_accuracy<exponential>([](double u) { return -std::exp2(2 - 30 * u); });
}

TYPED_TEST(elementary_functions, the_logarithm_is_within_two_ulps) {
  this->template expect_accuracy<logarithm>([](double u) { return std::exp2(64 * u); });
  this->template expect_accuracy<logarithm>([](double u) { return 1 + std::exp2(2 - 22 * u); });
}

TYPED_TEST(elementary_functions, the_exponential_at_its_ends) {
  using range = std::numeric_limits<TypeParam>;
  const std::vector<TypeParam> arguments{0,      -0.0F,           -range::denorm_min(), -750,
                                         -1e10F, range::lowest(), -range::infinity(),   range::quiet_NaN()};
  for (std::vector<TypeParam> results : in_every_form<exponential>(arguments)) {
    EXPECT_TRUE(std::isnan(results.back()));
    results.pop_back();
    EXPECT_EQ(results, (std::vector<TypeParam>{1, 1, 1, 0, 0, 0, 0}));
  }
}

TYPED_TEST(elementary_functions, those_of_expressions_serve_all_numbers) {
  namespace rules = strew::detail;
  this->template expect_everywhere<value_by<rules::exp_rule>>(2, [](long double x) { return std::exp(x); });
  this->template expect_everywhere<value_by<rules::log_rule>>(2, [](long double x) { return std::log(x); });
  this->template expect_everywhere<value_by<rules::tanh_rule>>(3, [](long double x) { return std::tanh(x); });
  this->template expect_everywhere<value_by<rules::sigmoid_rule>>(3, exact_sigmoid);
  this->template expect_everywhere<value_by<rules::silu_rule>>(
      4, [](long double x) { return x < -1e4L ? -0.0L : x * exact_sigmoid(x); });
}

TYPED_TEST(elementary_functions, their_slopes_serve_all_numbers) {
  namespace rules = strew::detail;
  this->template expect_everywhere<slope_by<rules::sigmoid_rule>>(
      5, [](long double x) { return exact_sigmoid(x) * exact_sigmoid(-x); });
  this->template expect_everywhere<slope_by<rules::tanh_rule>>(
      5, [](long double x) { return 1 / (std::cosh(x) * std::cosh(x)); });
  // This one crosses 0, and elsewhere multiplies a subnormal number by x.
  using range = std::numeric_limits<TypeParam>;
  this->template expect_everywhere<slope_by<rules::silu_rule>>(
      6,
      [](long double x) { return x < -1e4L  ? -0.0L
                                 : x > 1e4L ? 1
                                            : exact_sigmoid(x) * (1 + x * exact_sigmoid(-x)); },
      [](TypeParam x) -> long double { return -3 < x && x < 0 ? range::epsilon() / 2 : 1000 * range::denorm_min(); });
}

TYPED_TEST(elementary_functions, variance_rounds_a_product_before_it_subtracts) {
  const std::vector<TypeParam> items(16, deviation_of_a_product::item);
  for (const std::vector<TypeParam>& squares : in_every_form<deviation_of_a_product>(items))
    EXPECT_EQ(squares, std::vector<TypeParam>(16, 0));
}

TYPED_TEST(elementary_functions, softmax_rounds_a_product_before_it_subtracts) {
  const std::vector<TypeParam> items(8, share_of_a_product::item);
  for (const std::vector<TypeParam>& shares : in_every_form<share_of_a_product>(items))
    EXPECT_EQ(shares, std::vector<TypeParam>(8, 1));
}

}  // namespace
}  // namespace strew_test::numerics
