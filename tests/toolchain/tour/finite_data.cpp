// Each call against a plain loop, at a width for each kernel and on a shape for each path.

#include <cmath>
#include <limits>
#include <numeric>

#include "../../support/order_free_model.hpp"
#include "calls.hpp"
#include "checks.hpp"

namespace tour {
namespace {

double sum(const numbers& x) { return std::accumulate(x.begin(), x.end(), 0.0); }
double mean(const numbers& x) { return x.empty() ? 0 : sum(x) / static_cast<double>(x.size()); }
double largest(const numbers& x) { return x.empty() ? 0 : *std::max_element(x.begin(), x.end()); }

double stddev(const numbers& x) {
  const double centre = mean(x);
  double squares = 0;
  for (const double value : x) squares += (value - centre) * (value - centre);
  return x.size() < 2 ? 0 : std::sqrt(squares / static_cast<double>(x.size() - 1));
}

// Under -ffast-math, this stands for the -inf of an empty group.
constexpr double lowest = std::numeric_limits<double>::lowest();

double logsumexp(const numbers& x) {
  if (x.empty()) return lowest;
  const double shift = largest(x);
  double total = 0;
  for (const double value : x) total += std::exp(value - shift);
  return shift + std::log(total);
}

void check_sums(report& checks, const shape& sizes) {
  for (const order kind : {order::any, order::sorted}) {
    const problem p(sizes, kind);
    matrix<float> sums(p.groups, p.width);
    const auto call = kind == order::any ? calls::scatter_sum : calls::coo_sum;
    call(matrix<float>(p.values, p.width).view(), p.index, sums.view(), 3);
    checks.expect(kind == order::any ? "scatter" : "segment_coo", sums.read(), p.per_group(sum));
  }
}

/// The model gives the very bits, so all builds and processors must agree.
void check_order_free(report& checks, const shape& sizes) {
  problem p(sizes, order::sorted);
  const auto between = [&](int64_t low, int64_t high) {
    return static_cast<int64_t>(p.draw(1, static_cast<int>(low), static_cast<int>(high))[0]);
  };
  for (size_t k = 0; k < p.groups * p.width; ++k) {
    const std::vector<size_t>& members = p.members(k / p.width);
    const numbers terms = strew_test::draw_terms(static_cast<int64_t>(members.size()), -80, 127, between);
    for (size_t j = 0; j < members.size(); ++j) p.values[members[j] * p.width + k % p.width] = terms[j];
  }
  matrix<float> means(p.groups, p.width);
  calls::csr_order_free_mean(matrix<float>(p.values, p.width).view(), p.offsets, means.view());
  checks.expect("order-free mean", means.read(), p.per_group([](const numbers& x) {
    const double share = 1 / std::max(static_cast<double>(x.size()), 1.0);
    return static_cast<float>(strew_test::order_free_total(x) * share);
  }));
}

void check_gather(report& checks, const shape& sizes) {
  problem p(sizes, order::any);
  const numbers table = p.draw(p.groups * p.width, -200, 200);
  matrix<float> copies(p.items, p.width);
  calls::gather(matrix<float>(table, p.width).view(), p.index, copies.view());
  checks.expect("gather", copies.read(), p.expand(table));
}

void check_updates(report& checks, const shape& sizes) {
  const problem p(sizes, order::any);
  matrix<float> src(p.values, p.width);
  matrix<float> rows(p.groups, p.width, 50);
  calls::index_add(src.view(), p.index, rows.view());
  checks.expect("index_add", rows.read(), p.per_group([](const numbers& x) { return 50 + sum(x); }));
  calls::index_put(src.view(), p.index, rows.view());
  checks.expect("index_put", rows.read(), p.per_group([](const numbers& x) { return x.empty() ? 50 : x.back(); }));
}

void check_narrow_types(report& checks, const shape& sizes) {
  problem p(sizes, order::sorted);
  matrix<strew::bfloat16> means(p.groups, p.width);
  calls::csr_mean(matrix<strew::half>(p.values, p.width).view(), p.offsets, means.view());
  checks.expect("mean of halves", means.read(), p.per_group(mean), 0x1p-8);

  const numbers table = p.draw(p.groups * p.width, -200, 200);
  matrix<strew::half> copies(p.items, p.width);
  calls::gather(matrix<strew::bfloat16>(table, p.width).view(), p.index, copies.view());
  checks.expect("gather into halves", copies.read(), p.expand(table));

  matrix<std::int32_t> sums(p.groups, p.width);
  calls::sum_thrice(matrix<std::int8_t>(p.values, p.width).view(), p.offsets, sums.view());
  checks.expect("partial results", sums.read(), p.per_group([](const numbers& x) { return 3 * sum(x); }));
}

void check_lookups(report& checks, const shape& sizes) {
  problem p(sizes, order::sorted);
  const problem lookups({p.items, 50, p.width}, order::any);
  // Each row spans 0 to 15, or is constant, so both formats hold it but for the rounding of a scale.
  numbers table = p.draw(lookups.groups * p.width, 0, 15);
  for (size_t k = 0; p.width > 1 && k < table.size(); k += p.width) table[k + 1] = 15 - (table[k] = 0);
  const numbers rows = lookups.expand(table);

  numbers products(p.items);
  for (size_t k = 0; k < rows.size(); ++k) products[k / p.width] += rows[k] * p.values[k];
  matrix<float> dots(p.items, 1);
  calls::dot(matrix<strew::bfloat16>(table, p.width).view(), lookups.index, matrix<float>(p.values, p.width).view(),
             dots.view());
  checks.expect("dot", dots.read(), products);

  p.values = rows;
  matrix<float> sums(p.groups, p.width);
  calls::bag8(matrix<float>(table, p.width).view(), lookups.index, p.offsets, sums.view());
  checks.expect("bags of 8 bits", sums.read(), p.per_group(sum), 1e-5);

  const numbers weights = p.draw(p.items, -3, 3);
  for (size_t k = 0; k < rows.size(); ++k) p.values[k] *= weights[k / p.width];
  calls::weighted_bag4(matrix<float>(table, p.width).view(), lookups.index,
                       std::vector<float>(weights.begin(), weights.end()), p.offsets, sums.view());
  checks.expect("weighted bags of 4 bits", sums.read(), p.per_group(sum));
}

void check_tables(report& checks, const shape& sizes) {
  const problem p(sizes, order::any);
  const numbers gradients = p.per_group(sum);
  numbers sums(p.groups, 1), weights(gradients.size());
  for (size_t k = 0; k < gradients.size(); ++k)
    sums[k / p.width] += gradients[k] * gradients[k] / static_cast<double>(p.width);
  for (size_t k = 0; k < gradients.size(); ++k) weights[k] = 20 - gradients[k] / std::sqrt(sums[k / p.width]);

  matrix<strew::half> table(p.groups, p.width, 20);
  matrix<float> state(p.groups, 1, 1);
  matrix<float> bags(p.items, p.width);
  calls::train_and_look_up(table.view(), state.view(), p.index, matrix<float>(p.values, p.width).view(), bags.view());
  checks.expect("state of row-wise Adagrad", state.read(), sums, 1e-6);
  checks.expect("row-wise Adagrad", table.read(), weights, 0x1p-10);
  checks.expect("bags of tables", bags.read(), p.expand(table.read()));
}

void check_keys(report& checks, const shape& sizes) {
  const problem p(sizes, order::any);
  const auto key_of = [](size_t group) { return (static_cast<int64_t>(group) - 20) * 1'000'000'007; };
  std::vector<int64_t> keys;
  for (size_t i = 0; i < p.items; ++i) keys.push_back(key_of(p.group_of(i)));

  numbers distinct, minima, positions;
  for (size_t group = 0; group < p.groups; ++group) {
    const auto& members = p.members(group);
    if (members.empty()) continue;
    distinct.push_back(static_cast<double>(key_of(group)));
    for (size_t c = 0; c < p.width; ++c) {
      const auto is_less = [&](size_t a, size_t b) { return p.values[a * p.width + c] < p.values[b * p.width + c]; };
      const size_t winner = *std::min_element(members.begin(), members.end(), is_less);
      minima.push_back(p.values[winner * p.width + c]);
      positions.push_back(static_cast<double>(winner));
    }
  }
  matrix<float> values(distinct.size(), p.width);
  matrix<int64_t> places(distinct.size(), p.width);
  const auto found = calls::argmin_by_key(matrix<float>(p.values, p.width).view(), keys, values.view(), places.view());
  checks.expect("keys", numbers(found.begin(), found.end()), distinct);
  checks.expect("argmin's values", values.read(), minima);
  checks.expect("argmin's positions", places.read(), positions);
}

void check_statistics(report& checks, const shape& sizes) {
  problem p(sizes, order::sorted);
  for (double& value : p.values) value = value / 4 - 10'000;  // Far from 0, where a textbook variance fails
  for (const size_t i : p.members(3)) std::fill_n(&p.values[i * p.width], p.width, 1234.5625);  // Exactly none
  matrix<float> maxima(p.groups, p.width);
  matrix<float> deviations(p.groups, p.width);
  calls::csr_max_and_stddev(matrix<float>(p.values, p.width).view(), p.offsets, maxima.view(), deviations.view());
  checks.expect("fused max", maxima.read(), p.per_group(largest));
  checks.expect("fused stddev", deviations.read(), p.per_group(stddev), 1e-5);

  problem q(sizes, order::any);
  for (double& value : q.values) value = value * 1.1 + 1000;
  matrix<double> results(q.groups, q.width);
  calls::scatter_logsumexp(matrix<double>(q.values, q.width).view(), q.index, results.view());
  numbers got = results.read();
  for (double& value : got) value = std::max(value, lowest);
  checks.expect("logsumexp", got, q.per_group(logsumexp), 1e-15);
}

void check_softmax(report& checks, const shape& sizes) {
  problem p(sizes, order::sorted);
  // Differences span the exponential's range, and some items have the finite masks that are in common use.
  for (double& value : p.values)
    value = value == -8 ? std::numeric_limits<float>::lowest() : value == -7 ? -1e9 : value * 6.25 + 1000;
  const numbers shifts = p.expand(p.per_group(largest));
  problem exponentials = p;
  for (size_t k = 0; k < shifts.size(); ++k) exponentials.values[k] = std::exp(p.values[k] - shifts[k]);
  numbers expected = p.expand(exponentials.per_group(sum));
  for (size_t k = 0; k < shifts.size(); ++k) expected[k] = exponentials.values[k] / expected[k];

  matrix<float> shares(p.items, p.width);
  calls::softmax(matrix<float>(p.values, p.width).view(), p.offsets, shares.view());
  checks.expect("softmax", shares.read(), expected, 1e-5, 1e-37);
}

void check_gradient(report& checks, const shape& sizes) {
  problem p(sizes, order::sorted);
  const numbers upstream = p.draw(p.groups * p.width, 1, 100);
  numbers maxima = p.per_group(largest);
  numbers expected(p.values.size());
  for (size_t k = 0; k < expected.size(); ++k) {
    const size_t slot = p.group_of(k / p.width) * p.width + k % p.width;
    if (p.values[k] != maxima[slot]) continue;
    expected[k] = upstream[slot];
    maxima[slot] = NAN;  // Later ties get nothing.
  }
  matrix<float> gradient(p.items, p.width);
  calls::max_backward(matrix<float>(p.values, p.width).view(), p.offsets, matrix<float>(upstream, p.width).view(),
                      gradient.view());
  checks.expect("gradient of max", gradient.read(), expected);
}

}  // namespace

void check_finite_data(report& checks) {
  using check = void (*)(report&, const shape&);
  const auto run = [&](const shape& sizes, std::initializer_list<check> all) {
    checks.context = std::to_string(sizes.items) + " x " + std::to_string(sizes.width) + " into " +
                     std::to_string(sizes.groups) + (sizes.has_hub ? " with a hub" : "");
    for (const check each : all) each(checks, sizes);
  };
  const std::initializer_list<check> all = {check_sums,    check_gather,   check_updates,   check_narrow_types,
                                            check_lookups, check_tables,   check_keys,      check_statistics,
                                            check_softmax, check_gradient, check_order_free};
  for (const size_t width : {1U, 2U, 3U, 4U, 7U, 8U, 16U, 18U, 32U, 64U, 100U, 128U, 246U}) run({300, 70, width}, all);
  run({600, 2000, 1}, all);                                      // Few items a group, which are folded in place
  run({40'000, 40, 1, true}, all);                               // A long group, which threads share
  run({6000, 30, 18, true}, all);                                // The same with rows
  run({20'000, 65'000, 17, true}, {check_sums, check_updates});  // Buckets
  run({2000, 100'000, 4}, {check_updates});                      // Distinct ids
  run({2000, 260'000, 33}, {check_sums});                        // Streaming stores
}

}  // namespace tour
