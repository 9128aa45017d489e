#include "behaviour/numerics/support/formula.hpp"

#include <cmath>
#include <cstddef>
#include <utility>

#include "support/tensor.hpp"

namespace strew_test::numerics {
namespace {

using real = long double;

// By how many epsilons the roundings of so many steps may add up.
double growth(std::int64_t steps) { return 4 + 2 * std::sqrt(static_cast<double>(steps)); }

// Tied items, and the look-ups of one row from one bag, are equal terms, whose roundings all lean the same way.
double growth_of_sum(std::int64_t terms) { return growth(terms) + static_cast<double>(terms) / 4; }

estimate rounded(real value, real scale) { return {static_cast<double>(value), static_cast<double>(scale)}; }
estimate relative(real value, double epsilons) { return rounded(value, std::abs(value) * epsilons); }

template <class Term>
real total(const members& group, Term term) {
  real sum = 0;
  for (const member& item : group) sum += term(item);
  return sum;
}

template <class Each>
std::vector<estimate> for_each_of(const members& group, Each each) {
  std::vector<estimate> all;
  all.reserve(group.size());
  for (std::size_t k = 0; k < group.size(); ++k) all.push_back(each(k, real{group[k].value}));
  return all;
}

// The member that a selection takes: of extremes, the first NaN, or else the first that no other beats.
std::size_t winner(fold kind, const members& group) {
  if (kind == fold::first) return 0;
  if (kind == fold::last) return group.size() - 1;
  const double sign = kind == fold::min || kind == fold::argmin ? -1 : 1;
  std::size_t best = 0;
  for (std::size_t k = 0; k < group.size() && !std::isnan(group[best].value); ++k) {
    if (!(sign * group[k].value <= sign * group[best].value)) best = k;
  }
  return best;
}

real divisor_of_sum(fold kind, const members& group) {
  const auto count = static_cast<real>(group.size());
  return kind == fold::sum ? 1 : kind == fold::mean ? count : std::sqrt(count);
}

struct exponentials {
  explicit exponentials(const members& group) : peak(group[winner(fold::max, group)].value) {
    log_of_sum = std::log(total(group, [&](const member& item) { return std::exp(item.value - peak); }));
  }

  real peak;
  real log_of_sum;
};

// The errors that it allows follow the spread of the values, however far they are from 0.
struct moments {
  moments(const members& group, double correction)
      : freedom(static_cast<real>(group.size()) - correction), origin(group[0].value) {
    offset = total(group, [&](const member& item) { return item.value - origin; }) / static_cast<real>(group.size());
    variance =
        total(group, [&](const member& item) { return deviation(item.value) * deviation(item.value); }) / freedom;
    size = std::sqrt(variance) * growth(length(group));
  }

  real deviation(real x) const { return x - origin - offset; }

  real freedom;
  real origin;
  real offset = 0;  // Of the mean from the origin
  real variance;
  real size;
};

// A product that no number of factors takes out of range.
struct long_product {
  long_product operator*(const long_product& other) const {
    int carry = 0;
    const real product = std::frexp(fraction * other.fraction, &carry);
    return {product, exponent + other.exponent + carry};
  }
  real value() const { return std::scalbln(fraction, exponent); }

  real fraction = 1;
  long exponent = 0;
};

estimate scaled_by_weights(const members& group, bool by_root) {
  const auto weight = [&](const member& item) { return by_root ? real{item.weight} * item.weight : item.weight; };
  const real weights = total(group, weight);
  if (weights == 0) return {};
  const real divisor = by_root ? std::sqrt(weights) : weights;
  const real result = total(group, [](const member& item) { return item.value; }) / divisor;
  const real size = total(group, [&](const member& item) {
    return std::abs(item.value / divisor) + std::abs(result * weight(item) / weights);
  });
  return rounded(result, size * growth_of_sum(length(group)));
}

real energy_factor(const member& item) { return static_cast<real>(1 + (item.position + 1) % 3); }
real energy_total(const members& group) {
  return total(group, [](const member& item) { return energy_factor(item) * item.value * item.value; });
}

std::vector<estimate> products_of_the_others(const members& group) {
  std::vector<long_product> after(group.size() + 1);
  for (std::size_t k = group.size(); k > 0; --k) after[k - 1] = after[k] * long_product{group[k - 1].value};
  long_product before;
  return for_each_of(group, [&](std::size_t k, real x) {
    return relative((std::exchange(before, before * long_product{x}) * after[k + 1]).value(), growth(length(group)));
  });
}

}  // namespace

void tally::add(estimate term, double factor) {
  sum_ += real{term.value} * factor;
  inherited_ += term.scale * std::abs(factor);
  magnitude_ += std::abs(term.value * factor);
  ++terms_;
}

estimate tally::total() const { return rounded(sum_, inherited_ + magnitude_ * growth_of_sum(terms_)); }

bool formula::backward_reads_old() const {
  return kind == fold::prod || kind == fold::min || kind == fold::max || kind == fold::variance ||
         kind == fold::stddev || kind == fold::energy;
}

estimate formula::value(const members& group) const {
  if (group.empty()) return {kind == fold::prod ? 1 : kind == fold::logsumexp ? -inf : 0};
  const double steps = growth(length(group));
  switch (kind) {
    case fold::sum:
    case fold::mean:
    case fold::sqrt_n: {
      tally sum;
      const auto factor = static_cast<double>(1 / divisor_of_sum(kind, group));
      for (const member& item : group) sum.add({item.value}, factor);
      return sum.total();
    }
    case fold::weighted_mean:
    case fold::weighted_sqrt_n: return scaled_by_weights(group, kind == fold::weighted_sqrt_n);
    case fold::prod: {
      long_product product;
      for (const member& item : group) product = product * long_product{item.value};
      return relative(product.value(), steps);
    }
    case fold::count:
      return rounded(total(group, [](const member& item) { return item.position < 0 ? item.value : 1; }), 0);
    case fold::logsumexp: {
      const exponentials terms(group);
      return std::isfinite(terms.peak) ? rounded(terms.peak + terms.log_of_sum, growth_of_sum(length(group)))
                                       : rounded(terms.peak, 0);
    }
    case fold::variance:
    case fold::stddev: {
      const moments spread(group, correction);
      if (spread.freedom <= 0 || spread.variance == 0) return {};
      const real deviation = std::sqrt(spread.variance);
      return kind == fold::stddev ? rounded(deviation, spread.size)
                                  : rounded(spread.variance, 2 * deviation * spread.size);
    }
    case fold::energy: return relative(std::pow(energy_total(group), 2) / static_cast<real>(group.size()), 2 * steps);
    default: return {group[winner(kind, group)].value};
  }
}

std::int64_t formula::position(const members& group) const {
  return group.empty() ? -1 : group[winner(kind, group)].position;
}

std::vector<estimate> formula::derivatives(const members& group, bool split_ties) const {
  if (group.empty() || !has_gradient()) return std::vector<estimate>(group.size());
  const double steps = growth(length(group));
  switch (kind) {
    case fold::sum:
    case fold::mean:
    case fold::sqrt_n: return std::vector<estimate>(group.size(), relative(1 / divisor_of_sum(kind, group), 1));
    case fold::prod: return products_of_the_others(group);
    case fold::logsumexp: return softmax(group, false);
    case fold::variance:
    case fold::stddev: {
      const moments spread(group, correction);
      if (spread.freedom <= 0 || spread.variance == 0) return std::vector<estimate>(group.size());
      const real deviation = std::sqrt(spread.variance);
      const real factor = (kind == fold::stddev ? 1 / deviation : 2) / spread.freedom;
      return for_each_of(group, [&](std::size_t, real x) {
        const real apart = spread.deviation(x);
        return rounded(factor * apart, factor * spread.size * (1 + std::abs(apart) / deviation));
      });
    }
    case fold::energy: {
      const real factor = 4 * energy_total(group) / static_cast<real>(group.size());
      return for_each_of(group,
                         [&](std::size_t k, real x) { return relative(factor * energy_factor(group[k]) * x, steps); });
    }
    default: {
      const std::size_t best = winner(kind, group);
      const bool shares = split_ties && (kind == fold::min || kind == fold::max);
      const auto ties = [&](const member& item) {
        return &item == &group[best] || (shares && item.value == group[best].value);
      };
      const real tied = total(group, ties);
      return for_each_of(group, [&](std::size_t k, real) { return relative(ties(group[k]) ? 1 / tied : 0, 1); });
    }
  }
}

std::vector<estimate> softmax(const members& group, bool takes_log) {
  if (group.empty()) return {};
  const exponentials terms(group);
  if (terms.peak == -inf) return std::vector<estimate>(group.size(), {takes_log ? -inf : 0});
  return for_each_of(group, [&](std::size_t, real x) {
    const real log_of_share = x - terms.peak - terms.log_of_sum;
    if (log_of_share == -inf) return estimate{takes_log ? -inf : 0};
    const double epsilons = growth_of_sum(length(group)) - static_cast<double>(log_of_share);
    return takes_log ? rounded(log_of_share, epsilons) : relative(std::exp(log_of_share), epsilons);
  });
}

std::vector<estimate> softmax_gradient(const members& group, const std::vector<double>& upstream, bool takes_log) {
  const auto is_masked = [&](const member& item) { return item.value == (takes_log ? -inf : 0); };
  tally sum;
  for (std::size_t k = 0; k < group.size(); ++k) {
    if (!is_masked(group[k])) sum.add({upstream[k]}, takes_log ? 1 : group[k].value);
  }
  return for_each_of(group, [&](std::size_t k, real y) {
    if (is_masked(group[k])) return estimate{};
    const auto share = static_cast<double>(takes_log ? std::exp(y) : y);
    tally gradient;
    gradient.add({upstream[k]}, takes_log ? 1 : share);
    gradient.add(sum.total(), -share);
    return gradient.total();
  });
}

}  // namespace strew_test::numerics
