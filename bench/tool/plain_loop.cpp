#include "tool/plain_loop.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

namespace strew::bench {
namespace {

using std::int64_t;

// Reads T and computes in Real. `g` is always an element of a group's row, and `k` one of an item's.
template <class T, class Real>
class plain_loop {
 public:
  plain_loop(const workload& work, results& out)
      : work_(work), out_(out.values.data<Real>()), positions_(out.positions.data()), sums_(out.states.data<Real>()) {}

  void run() const {
    switch (work_.which.does()) {
      case verb::gather: return each([&](int64_t, int64_t k, int64_t g) { out_[k] = values_[g]; });
      case verb::index_add: return each([&](int64_t, int64_t k, int64_t g) { out_[g] += values_[k]; });
      case verb::index_put: return each([&](int64_t, int64_t k, int64_t g) { out_[g] = values_[k]; });
      case verb::dot: return dot();
      case verb::softmax: return softmax();
      case verb::log_softmax: return log_softmax();
      case verb::attention: return attention();
      case verb::softmax_backward: return softmax_backward();
      case verb::log_softmax_backward: return log_softmax_backward();
      case verb::reduce_backward: return reduce_backward();
      case verb::bag_backward:
      case verb::weighted_bag_backward: return bag_backward();
      case verb::attention_backward: return attention_backward();
      case verb::weighted_scatter_backward: return weighted_scatter_backward();
      case verb::tables: return tables();
      case verb::adagrad_step:
      case verb::rowwise_step: return step();
      case verb::median: return median();
      case verb::top_k: return top_k();
      case verb::argsort: return argsort();
      case verb::scan: return scan();
      default: return reduce(reducer_, out_);
    }
  }

  // Two numbers for each group and head: the largest score, and the sum of exp(score - largest).
  std::vector<Real> stats() const {
    std::vector<Real> all(static_cast<std::size_t>(2 * m_ * heads_));
    Real* pairs = all.data();
    for (int64_t g = 0; g < m_ * heads_; ++g) pairs[2 * g] = -infinity;
    each_head([&](int64_t k, int64_t g, int64_t) { pairs[2 * g] = std::max(pairs[2 * g], Real{weights_[k]}); });
    each_head([&](int64_t k, int64_t g, int64_t) { pairs[2 * g + 1] += std::exp(weights_[k] - pairs[2 * g]); });
    return all;
  }

 private:
  static constexpr Real infinity = std::numeric_limits<Real>::infinity();

  // Calls f(item, k, g).
  template <class F>
  void each(F f) const {
    const int64_t n = n_, d = d_;
    for (int64_t i = 0; i < n; ++i) {
      const int64_t group = targets_[i];
      for (int64_t j = 0; j < d; ++j) f(i, i * d + j, group * d + j);
    }
  }

  // Calls f(k, g, s), which count the heads of the items, of the groups and of the table.
  template <class F>
  void each_head(F f) const {
    for (int64_t i = 0; i < n_; ++i) {
      for (int64_t h = 0; h < heads_; ++h) f(i * heads_ + h, targets_[i] * heads_ + h, sources_[i] * heads_ + h);
    }
  }

  // Starts each of `states` at `start`, then calls f(item, value, g) with values that are looked up and weighted.
  template <class F>
  void fold(Real* states, Real start, F f) const {
    const int64_t n = n_, d = d_;
    std::fill_n(states, m_ * d, start);
    for (int64_t i = 0; i < n; ++i) {
      const T* row = values_ + (looks_up_ ? sources_[i] : i) * d;
      const Real weight = weights_ ? weights_[i] : 1;
      const int64_t group = targets_[i];
      for (int64_t j = 0; j < d; ++j) f(i, weight * row[j], group * d + j);
    }
  }

  // Sets each of `states` to f(state, count, g).
  template <class F>
  void finish(Real* states, F f) const {
    for (int64_t group = 0; group < m_; ++group) {
      const auto count = static_cast<Real>(work_.data.count(group));
      for (int64_t g = group * d_; g < (group + 1) * d_; ++g) states[g] = f(states[g], count, g);
    }
  }

  Real count_of(int64_t item) const { return static_cast<Real>(work_.data.count(targets_[item])); }

  struct group_rows {
    std::vector<Real> all;
    Real& operator[](int64_t g) { return all.data()[g]; }
  };

  group_rows zeros() const { return {std::vector<Real>(static_cast<std::size_t>(m_ * d_))}; }

  group_rows reduced(reduction reducer) const {
    group_rows result = zeros();
    reduce(reducer, result.all.data());
    return result;
  }

  void argmax(Real* out, int64_t* positions) const {
    std::fill_n(positions, m_ * d_, n_);
    fold(out, -infinity, [&](int64_t i, Real x, int64_t g) {
      if (x <= out[g]) return;
      out[g] = x;
      positions[g] = i;
    });
  }

  void reduce(reduction reducer, Real* out) const {
    switch (reducer) {
      case reduction::sum: return fold(out, 0, [&](int64_t, Real x, int64_t g) { out[g] += x; });
      case reduction::mean:
        reduce(reduction::sum, out);
        return finish(out, [](Real sum, Real count, int64_t) { return count > 0 ? sum / count : 0; });
      case reduction::logsumexp: {
        group_rows largest = reduced(reduction::max);
        fold(out, 0, [&](int64_t, Real x, int64_t g) { out[g] += std::exp(x - largest[g]); });
        return finish(out, [&](Real sum, Real, int64_t g) { return largest[g] + std::log(sum); });
      }
      case reduction::variance:
      case reduction::stddev: {
        group_rows mean = reduced(reduction::mean);
        fold(out, 0, [&](int64_t, Real x, int64_t g) { out[g] += (x - mean[g]) * (x - mean[g]); });
        return finish(out, [&](Real squares, Real count, int64_t) {
          const Real variance = count > 1 ? squares / (count - 1) : 0;
          return reducer == reduction::stddev ? std::sqrt(variance) : variance;
        });
      }
      case reduction::fuse:
        for (const reduction part : fused_reductions) reduce(part, std::exchange(out, out + m_ * d_));
        return;
      case reduction::min:
        fold(out, infinity, [&](int64_t, Real x, int64_t g) { out[g] = std::min(out[g], x); });
        break;
      case reduction::max:
        fold(out, -infinity, [&](int64_t, Real x, int64_t g) { out[g] = std::max(out[g], x); });
        break;
      case reduction::argmax: argmax(out, positions_); break;
    }
    finish(out, [](Real extreme, Real count, int64_t) { return count > 0 ? extreme : 0; });
  }

  Real product(const T* a, const T* b) const {
    Real sum = 0;
    for (int64_t j = 0; j < d_; ++j) sum += Real{a[j]} * b[j];
    return sum;
  }

  void dot() const {
    for (int64_t i = 0; i < n_; ++i) out_[i] = product(values_ + sources_[i] * d_, other_ + targets_[i] * d_);
  }

  void softmax() const {
    group_rows largest = reduced(reduction::max);
    group_rows sums = zeros();
    each([&](int64_t, int64_t k, int64_t g) { sums[g] += out_[k] = std::exp(values_[k] - largest[g]); });
    each([&](int64_t, int64_t k, int64_t g) { out_[k] /= sums[g]; });
  }

  void log_softmax() const {
    group_rows totals = reduced(reduction::logsumexp);
    each([&](int64_t, int64_t k, int64_t g) { out_[k] = values_[k] - totals[g]; });
  }

  void attention() const {
    const std::vector<Real> pairs = stats();
    const int64_t d = d_ / heads_;
    std::fill_n(out_, m_ * d_, 0);
    each_head([&](int64_t k, int64_t g, int64_t s) {
      const Real share = std::exp(weights_[k] - pairs.data()[2 * g]) / pairs.data()[2 * g + 1];
      for (int64_t j = 0; j < d; ++j) out_[g * d + j] += share * values_[s * d + j];
    });
  }

  void softmax_backward() const {
    group_rows sums = zeros();
    each([&](int64_t, int64_t k, int64_t g) { sums[g] += Real{saved_[k]} * other_[k]; });
    each([&](int64_t, int64_t k, int64_t g) { out_[k] = saved_[k] * (other_[k] - sums[g]); });
  }

  void log_softmax_backward() const {
    group_rows sums = zeros();
    each([&](int64_t, int64_t k, int64_t g) { sums[g] += other_[k]; });
    each([&](int64_t, int64_t k, int64_t g) { out_[k] = other_[k] - std::exp(Real{saved_[k]}) * sums[g]; });
  }

  void pass_to(const int64_t* winners) const {
    each([&](int64_t i, int64_t k, int64_t g) { out_[k] = winners[g] == i ? other_[g] : 0; });
  }

  void reduce_backward() const {
    if (reducer_ == reduction::argmax) {
      pass_to(work_.plain.saved.positions.data());
    } else if (reducer_ == reduction::max) {
      std::vector<int64_t> winners(static_cast<std::size_t>(m_ * d_));
      argmax(zeros().all.data(), winners.data());
      pass_to(winners.data());
    } else if (reducer_ == reduction::logsumexp) {
      group_rows totals = reduced(reduction::logsumexp);  // The saved ones are rounded, to as few as 8 bits.
      each([&](int64_t, int64_t k, int64_t g) { out_[k] = other_[g] * std::exp(values_[k] - totals[g]); });
    } else if (reducer_ == reduction::stddev) {
      group_rows mean = reduced(reduction::mean);
      group_rows factor = reduced(reduction::stddev);
      finish(factor.all.data(),
             [&](Real s, Real count, int64_t g) { return s > 0 ? other_[g] / (s * (count - 1)) : 0; });
      each([&](int64_t, int64_t k, int64_t g) { out_[k] = factor[g] * (values_[k] - mean[g]); });
    } else if (reducer_ == reduction::mean) {
      each([&](int64_t i, int64_t k, int64_t g) { out_[k] = other_[g] / count_of(i); });
    } else {
      each([&](int64_t, int64_t k, int64_t g) { out_[k] = other_[g]; });
    }
  }

  void bag_backward() const {
    std::fill_n(out_, work_.data.table_rows * d_, 0);
    for (int64_t i = 0; i < n_; ++i) {
      const Real weight = weights_ ? weights_[i] : 1;
      const Real share = reducer_ == reduction::mean ? weight / count_of(i) : weight;
      for (int64_t j = 0; j < d_; ++j) out_[sources_[i] * d_ + j] += share * other_[targets_[i] * d_ + j];
    }
  }

  void weighted_scatter_backward() const {
    for (int64_t i = 0; i < n_; ++i) {
      const T* gradient = other_ + targets_[i] * d_;
      for (int64_t j = 0; j < d_; ++j) out_[i * d_ + j] = Real{weights_[i]} * gradient[j];
      out_[n_ * d_ + i] = product(values_ + i * d_, gradient);
    }
  }

  void attention_backward() const {
    const T* pairs = work_.plain.stats.template data<T>();
    const int64_t d = d_ / heads_;
    Real* grad_scores = std::fill_n(out_, work_.data.table_rows * d_, 0);
    each_head([&](int64_t k, int64_t g, int64_t s) {
      const Real share = std::exp(Real{weights_[k]} - pairs[2 * g]) / pairs[2 * g + 1];
      Real gain = 0;
      for (int64_t j = 0; j < d; ++j) {
        out_[s * d + j] += share * other_[g * d + j];
        gain += other_[g * d + j] * (Real{values_[s * d + j]} - saved_[g * d + j]);
      }
      grad_scores[k] = share * gain;
    });
  }

  // Calls f(first, last, k) with the items of each of a feature's bags, and its place in `out` or its gradient.
  template <class F>
  void each_bag(int64_t feature, F f) const {
    const int64_t batch = m_ / features_;
    const int64_t* offsets = work_.data.offsets.data() + feature * batch;
    for (int64_t b = 0; b < batch; ++b) f(offsets[b], offsets[b + 1], (b * features_ + feature) * d_);
  }

  void tables() const {
    const int64_t d = d_;
    const bool is_max = reducer_ == reduction::max;
    for (int64_t feature = 0; feature < features_; ++feature) {
      const T* table = values_ + feature * rows_ * d;
      each_bag(feature, [&](int64_t first, int64_t last, int64_t k) {
        Real* out = out_ + k;
        std::fill_n(out, d, is_max && first < last ? -infinity : 0);
        for (int64_t i = first; i < last; ++i) {
          const T* row = table + sources_[i] * d;
          for (int64_t j = 0; j < d; ++j) out[j] = is_max ? std::max(out[j], Real{row[j]}) : out[j] + row[j];
        }
        if (reducer_ != reduction::mean || first == last) return;
        for (int64_t j = 0; j < d; ++j) out[j] /= static_cast<Real>(last - first);
      });
    }
  }

  void update(int64_t row, const Real* g) const {
    const int64_t d = d_;
    const auto descend = [&](int64_t j, Real sum) {
      out_[row * d + j] -= Real{step_rate} * g[j] / (std::sqrt(sum) + static_cast<Real>(step_epsilon));
    };
    if (work_.which.does() == verb::adagrad_step) {
      for (int64_t j = 0; j < d; ++j) descend(j, sums_[row * d + j] += g[j] * g[j]);
    } else {
      const Real sum = sums_[row] += std::inner_product(g, g + d, g, Real{0}) / static_cast<Real>(d);
      for (int64_t j = 0; j < d; ++j) descend(j, sum);
    }
  }

  // Table by table, adds up the gradients of the rows that are looked up, and then updates those.
  void step() const {
    const int64_t d = d_;
    std::vector<int64_t> slots(static_cast<std::size_t>(rows_), -1);
    std::vector<int64_t> touched;
    std::vector<Real> gradients;
    for (int64_t feature = 0; feature < features_; ++feature) {
      each_bag(feature, [&](int64_t first, int64_t last, int64_t k) {
        for (int64_t i = first; i < last; ++i) {
          int64_t& slot = slots.data()[sources_[i]];
          if (slot < 0) {
            slot = static_cast<int64_t>(touched.size());
            touched.push_back(sources_[i]);
            gradients.resize(touched.size() * static_cast<std::size_t>(d));
          }
          Real* g = gradients.data() + slot * d;
          const Real share = reducer_ == reduction::mean ? 1 / static_cast<Real>(last - first) : 1;
          for (int64_t j = 0; j < d; ++j) g[j] += share * other_[k + j];
        }
      });
      for (const int64_t id : touched) {
        update(feature * rows_ + id, gradients.data() + std::exchange(slots.data()[id], -1) * d);
      }
      touched.clear();
      gradients.clear();
    }
  }

  // Calls f(group, j, column) with a copy of each column of each group. make(value, position) gives its elements.
  template <class Make, class F>
  void each_column(Make make, F f) const {
    const int64_t* offsets = work_.data.offsets.data();
    std::vector<int64_t> order;
    if (!work_.is_sorted()) {
      order.resize(static_cast<std::size_t>(n_));
      std::vector<int64_t> next = work_.data.offsets;
      for (int64_t i = 0; i < n_; ++i) order.data()[next.data()[targets_[i]]++] = i;
    }
    std::vector<decltype(make(T{}, n_))> column;
    for (int64_t group = 0; group < m_; ++group) {
      for (int64_t j = 0; j < d_; ++j) {
        column.clear();
        for (int64_t place = offsets[group]; place < offsets[group + 1]; ++place) {
          const int64_t i = order.empty() ? place : order.data()[place];
          column.push_back(make(values_[i * d_ + j], i));
        }
        f(group, j, column);
      }
    }
  }

  void median() const {
    const auto middle_of = [](std::vector<T>& column) -> Real {
      if (column.empty()) return 0;
      const auto upper = column.begin() + (column.end() - column.begin()) / 2;
      std::nth_element(column.begin(), upper, column.end());
      return column.size() % 2 == 1 ? *upper : (Real{*std::max_element(column.begin(), upper)} + *upper) / 2;
    };
    each_column([](T x, int64_t) { return x; },
                [&](int64_t group, int64_t j, auto& column) { out_[group * d_ + j] = middle_of(column); });
  }

  void top_k() const {
    const auto write = [&](int64_t group, int64_t j, auto& column) {
      const int64_t found = std::min(top_count, work_.data.count(group));
      std::partial_sort(column.begin(), column.begin() + found, column.end());
      for (int64_t rank = 0; rank < top_count; ++rank) {
        const int64_t k = (group * top_count + rank) * d_ + j;
        out_[k] = rank < found ? -column.data()[rank].first : 0;
        positions_[k] = rank < found ? column.data()[rank].second : n_;
      }
    };
    each_column([](T x, int64_t i) { return std::pair(-x, i); }, write);
  }

  void argsort() const {
    const auto write = [&](int64_t group, int64_t j, auto& column) {
      std::sort(column.begin(), column.end());
      int64_t row = work_.data.offsets.data()[group];
      for (const auto& sorted : column) positions_[row++ * d_ + j] = sorted.second;
    };
    each_column([](T x, int64_t i) { return std::pair(x, i); }, write);
  }

  void scan() const {
    group_rows running = zeros();
    if (reducer_ == reduction::sum)
      return each([&](int64_t, int64_t k, int64_t g) { out_[k] = running[g] += values_[k]; });
    std::fill(running.all.begin(), running.all.end(), -infinity);
    each([&](int64_t, int64_t k, int64_t g) { out_[k] = running[g] = std::max(running[g], Real{values_[k]}); });
  }

  const workload& work_;
  Real* out_;
  int64_t* positions_;
  Real* sums_;
  int64_t n_ = work_.data.items;
  int64_t m_ = work_.data.groups;
  int64_t d_ = work_.which.width;
  int64_t features_ = work_.data.features;
  int64_t rows_ = work_.data.table_rows / features_;  // of each feature's table
  int64_t heads_ = heads_of(work_.which);
  reduction reducer_ = work_.which.reducer.value_or(reduction::sum);
  bool looks_up_ = signature_of(work_.which.does()).values == rows_for::table;
  const int64_t* targets_ = work_.targets().data();
  const int64_t* sources_ = work_.sources().data();
  const T* values_ = work_.plain.values.template data<T>();
  const T* weights_ = work_.plain.weights.bytes.empty() ? nullptr : work_.plain.weights.template data<T>();
  const T* other_ = work_.plain.other.template data<T>();
  const T* saved_ = work_.plain.saved.values.template data<T>();
};

void run_plain_loop(const workload& work, results& out) {
  if (work.plain.values.type == element::float64) return plain_loop<double, double>(work, out).run();
  if (out.values.type == element::float64) return plain_loop<float, double>(work, out).run();
  plain_loop<float, float>(work, out).run();
}

}  // namespace

results exact_results(const workload& work) {
  results out = work.blank_results(element::float64);
  run_plain_loop(work, out);
  return out;
}

numbers exact_stats(const workload& work) {
  results unused;
  const bool reads_doubles = work.plain.values.type == element::float64;
  return {element::float64, reads_doubles ? plain_loop<double, double>(work, unused).stats()
                                          : plain_loop<float, double>(work, unused).stats()};
}

double plain_loop_seconds(const workload& work) {
  constexpr int most_passes = 20;
  constexpr double enough_seconds = 0.05;
  results out = work.blank_results(work.plain.values.type);
  double best = std::numeric_limits<double>::infinity();
  double spent = 0;
  for (int pass = 0; pass < most_passes && spent < enough_seconds; ++pass) {
    const auto start = std::chrono::steady_clock::now();
    run_plain_loop(work, out);
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    best = std::min(best, seconds);
    spent += seconds;
  }
  return best;
}

}  // namespace strew::bench
