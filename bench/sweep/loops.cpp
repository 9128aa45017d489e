#include "loops.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace sweep {
namespace {

[[noreturn]] void refuse() { throw std::out_of_range("an id or an offset is out of range"); }

int64_t checked(int64_t id, int64_t limit) {
  if (id < 0 || id >= limit) refuse();
  return id;
}

/// `Inner` is the inner extent, or 0 if that is known only at run time.
template <class T, class Id, int Inner>
class loops {
 public:
  loops(workload& w, values<T>& v, const std::vector<Id>& ids)
      : outer_(w.outer),
        items_(w.call.items),
        inner_(w.inner),
        groups_(w.call.groups),
        item_(w.item_nest),
        id_(w.id_nest),
        ids_(ids.data()),
        lookups_(std::get<std::vector<Id>>(w.lookups).data()),
        x_(v.per_item.data()),
        table_(v.per_group.data()),
        out_(v.out.data()),
        a_(v.spare[0].data()),
        b_(v.spare[1].data()),
        positions_(w.positions.data()),
        item_size_(static_cast<int64_t>(v.per_item.size())) {}

  void run(verb which) const {
    const T* const x = x_;
    const T* const table = table_;
    T* const out = out_;
    switch (which) {
      case verb::scatter_sum:
      case verb::coo_sum: std::fill_n(out, results(), T{}); [[fallthrough]];
      case verb::index_add: return by_ids([=](int64_t i, int64_t g, int64_t) { out[g] += x[i]; });
      case verb::index_put: return by_ids([=](int64_t i, int64_t g, int64_t) { out[g] = x[i]; });
      case verb::gather: return by_ids([=](int64_t i, int64_t g, int64_t) { out[i] = table[g]; });
      case verb::scatter_mean: return mean(out);
      case verb::scatter_max: return max(out), zero_empty_groups();
      case verb::scatter_argmax: return argmax();
      case verb::scatter_stddev: return stddev();
      case verb::scatter_softmax: return softmax();
      case verb::argmax_backward: return argmax_backward();
      case verb::csr_sum: return fold_runs<false>(T{}, plus, [](T sum, int64_t) { return sum; });
      case verb::bag: return fold_runs<true>(T{}, plus, [](T sum, int64_t) { return sum; });
      case verb::csr_mean: return fold_runs<false>(T{}, plus, divided);
      case verb::csr_max: return fold_runs<false>(lowest, larger, [](T best, int64_t n) { return n > 0 ? best : T{}; });
      case verb::csr_softmax: return softmax_of_runs();
      case verb::gather_csr: return gather_runs();
      case verb::dot: return dot();
    }
  }

 private:
  static constexpr T lowest = std::numeric_limits<T>::lowest();
  static constexpr auto plus = [](T a, T b) { return a + b; };
  static constexpr auto larger = [](T a, T b) { return std::max(a, b); };
  static constexpr auto divided = [](T sum, int64_t n) { return sum / static_cast<T>(std::max<int64_t>(n, 1)); };

  int64_t inner() const { return Inner > 0 ? Inner : inner_; }
  int64_t results() const { return outer_ * groups_ * inner(); }

  /// Calls f(item's offset, group's offset, position) for each element.
  template <class F>
  [[gnu::noinline]] void by_ids(F f) const {
    const loops s = *this;  // A copy, which no store aliases
    for (int64_t o = 0; o < s.outer_; ++o) {
      const Id* ids = s.ids_ + o * s.id_.outer;
      const int64_t first_item = o * s.item_.outer;
      const int64_t first_group = o * s.groups_ * s.inner();
      if (s.id_.inner == 0) {
        for (int64_t i = 0; i < s.items_; ++i) {
          const int64_t row = first_group + checked(ids[i], s.groups_) * s.inner();
          for (int64_t j = 0; j < s.inner(); ++j) f(first_item + i * s.item_.step + j, row + j, i);
        }
        continue;
      }
      for (int64_t i = 0; i < s.items_; ++i) {
        for (int64_t j = 0; j < s.inner(); ++j)
          f(first_item + i * s.item_.step + j, first_group + checked(ids[i * s.inner() + j], s.groups_) * s.inner() + j,
            i);
      }
    }
  }

  /// Calls f(offset of the line's first item, group's offset, first, last, columns) for each run.
  template <class F>
  [[gnu::noinline, gnu::flatten]] void by_offsets(F f) const {
    const loops s = *this;
    const auto line = [&](int64_t o, int64_t j, auto columns) {
      const Id* offsets = s.ids_ + o * s.id_.outer + j;
      for (int64_t g = 0; g < s.groups_; ++g) {
        const int64_t last = checked(offsets[(g + 1) * s.id_.step], s.items_ + 1);
        f(o * s.item_.outer + j, (o * s.groups_ + g) * s.inner() + j, checked(offsets[g * s.id_.step], last + 1), last,
          columns);
      }
    };
    for (int64_t o = 0; o < s.outer_; ++o) {
      if (s.id_.inner != 0) {
        for (int64_t j = 0; j < s.inner(); ++j) line(o, j, std::integral_constant<int64_t, 1>{});
      } else if constexpr (Inner > 0) {
        line(o, 0, std::integral_constant<int64_t, Inner>{});
      } else {
        line(o, 0, s.inner_);
      }
    }
  }

  /// A constant number of columns is kept in registers.
  template <bool LooksUp, class Combine, class Finish>
  void fold_runs(T start, Combine combine, Finish finish) const {
    by_offsets(
        [s = *this, start, combine, finish](int64_t line, int64_t group, int64_t first, int64_t last, auto columns) {
          T kept[std::max(Inner, 1)];
          T* const totals = std::is_integral_v<decltype(columns)> ? s.out_ + group : kept;
          for (int64_t j = 0; j < columns; ++j) totals[j] = start;
          for (int64_t i = first; i < last; ++i) {
            const T* row = s.x_ + line + (LooksUp ? checked(s.lookups_[i], s.items_) : i) * s.item_.step;
            for (int64_t j = 0; j < columns; ++j) totals[j] = combine(totals[j], row[j]);
          }
          for (int64_t j = 0; j < columns; ++j) s.out_[group + j] = finish(totals[j], last - first);
        });
  }

  void gather_runs() const {
    by_offsets([s = *this](int64_t line, int64_t group, int64_t first, int64_t last, auto columns) {
      for (int64_t i = first; i < last; ++i) {
        for (int64_t j = 0; j < columns; ++j) s.out_[line + i * s.item_.step + j] = s.table_[group + j];
      }
    });
  }

  void softmax_of_runs() const {
    by_offsets([s = *this](int64_t line, int64_t /*group*/, int64_t first, int64_t last, auto columns) {
      const auto for_each = [&](auto f) {
        for (int64_t i = first; i < last; ++i) {
          for (int64_t j = 0; j < columns; ++j) f(line + i * s.item_.step + j, s.a_[j], s.b_[j]);
        }
      };
      for (int64_t j = 0; j < columns; ++j) s.a_[j] = lowest, s.b_[j] = 0;
      for_each([&](int64_t i, T& largest, T&) { largest = std::max(largest, s.x_[i]); });
      for_each([&](int64_t i, T& largest, T& sum) { sum += s.out_[i] = static_cast<T>(std::exp(s.x_[i] - largest)); });
      for_each([&](int64_t i, T&, T& sum) { s.out_[i] /= sum; });
    });
  }

  void mean(T* means) const {
    std::fill_n(means, results(), T{});
    std::fill_n(positions_, results(), 0);
    const T* const x = x_;
    int64_t* const counts = positions_;
    by_ids([=](int64_t i, int64_t g, int64_t) { means[g] += x[i], ++counts[g]; });
    for (int64_t g = 0, size = results(); g < size; ++g) means[g] = divided(means[g], counts[g]);
  }

  void max(T* best) const {
    std::fill_n(best, results(), lowest);
    by_ids([best, x = x_](int64_t i, int64_t g, int64_t) { best[g] = std::max(best[g], x[i]); });
  }

  void zero_empty_groups() const { std::replace(out_, out_ + results(), lowest, T{}); }

  void argmax() const {
    std::fill_n(out_, results(), lowest);
    std::fill_n(positions_, results(), items_);
    by_ids([x = x_, best = out_, positions = positions_](int64_t i, int64_t g, int64_t position) {
      if (x[i] > best[g]) best[g] = x[i], positions[g] = position;
    });
    zero_empty_groups();
  }

  [[gnu::noinline]] void argmax_backward() const {
    const loops s = *this;
    const bool is_dense = s.item_size_ == s.outer_ * s.items_ * s.inner();
    if (is_dense) std::fill_n(s.out_, s.item_size_, T{});
    for (int64_t o = 0; o < s.outer_; ++o) {
      T* const line = s.out_ + o * s.item_.outer;
      for (int64_t i = 0; !is_dense && i < s.items_; ++i) std::fill_n(line + i * s.item_.step, s.inner(), T{});
      for (int64_t g = o * s.groups_; g < (o + 1) * s.groups_; ++g) {
        for (int64_t j = 0; j < s.inner(); ++j) {
          const int64_t position = checked(s.positions_[g * s.inner() + j], s.items_ + 1);
          if (position < s.items_) line[position * s.item_.step + j] = s.table_[g * s.inner() + j];
        }
      }
    }
  }

  void stddev() const {
    mean(a_);
    std::fill_n(out_, results(), T{});
    by_ids([x = x_, means = a_, squares = out_](int64_t i, int64_t g, int64_t) {
      squares[g] += (x[i] - means[g]) * (x[i] - means[g]);
    });
    for (int64_t g = 0, size = results(); g < size; ++g)
      out_[g] = static_cast<T>(std::sqrt(divided(out_[g], positions_[g] - 1)));
  }

  void softmax() const {
    max(a_);
    std::fill_n(b_, results(), T{});
    by_ids([x = x_, out = out_, largest = a_, sums = b_](int64_t i, int64_t g, int64_t) {
      sums[g] += out[i] = static_cast<T>(std::exp(x[i] - largest[g]));
    });
    by_ids([out = out_, sums = b_](int64_t i, int64_t g, int64_t) { out[i] /= sums[g]; });
  }

  /// Column-major items have their columns outermost.
  [[gnu::noinline]] void dot() const {
    const loops s = *this;
    for (int64_t o = 0; o < s.outer_; ++o) {
      for (int64_t i = 0; i < s.items_; ++i) {
        const int64_t row = o * s.item_.outer + i * s.item_.step;
        T sum = o == 0 ? T{} : s.out_[i];
        for (int64_t j = 0; j < s.inner(); ++j) sum += s.x_[row + j] * s.a_[row + j];
        s.out_[i] = sum;
      }
    }
  }

  int64_t outer_, items_, inner_, groups_;
  nest item_, id_;
  const Id* ids_;
  const Id* lookups_;
  const T* x_;
  const T* table_;
  T* out_;
  T* a_;
  T* b_;
  int64_t* positions_;
  int64_t item_size_;
};

template <class T, class Id>
void run_typed(verb which, workload& w, values<T>& v, const std::vector<Id>& ids) {
  switch (w.inner) {
    case 1: return loops<T, Id, 1>(w, v, ids).run(which);
    case 2: return loops<T, Id, 2>(w, v, ids).run(which);
    case 3: return loops<T, Id, 3>(w, v, ids).run(which);
    case 4: return loops<T, Id, 4>(w, v, ids).run(which);
    default: return loops<T, Id, 0>(w, v, ids).run(which);
  }
}

}  // namespace

void run_loop(verb which, workload& w) {
  std::visit([&](auto& v, const auto& ids) { run_typed(which, w, v, ids); }, w.numbers, w.ids);
}

}  // namespace sweep
