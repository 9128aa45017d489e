// The inner loop of an optimiser: it changes some rows of one table, and their states, by their gradients.
#pragma once

#include "../../optimizers/row_step.hpp"
#include "../base/variants.hpp"
#include "../simd/prefetch.hpp"
#include "../simd/vector_lanes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// The rows of one table that a step changes.
template <size_t States>
struct touched_rows {
  const table_ref* table;
  const table_ref* states[States + 1];
  const int64_t* rows;
  int64_t size;
};

template <class Stored, class Sum, class Step, size_t States, class Isa>
class step_rows {
  using T = compute_t<Stored>;
  using rule_type = typename Step::rule_type;
  static constexpr size_t row_states = row_states_of<rule_type>;
  static constexpr int lanes =
      has_vectors<Stored> && has_vectors<Sum> ? Isa::vector_bytes / static_cast<int>(sizeof(Sum)) : 1;

  template <int N>
  using lanes_of = std::conditional_t<(N > 1), vector_lanes<Isa, N, int32_t>, one_lane<>>;

  template <class Element>
  STREW_DETAIL_ALWAYS_INLINE static strided_rows<Element*> rows_of(const table_ref* table) {
    return {{}, static_cast<Element*>(table->first), table->row_stride, table->column_stride};
  }

  /// Calls f(lanes, column) once for each column: in vectors up to `adjacent`, then in half a vector, and then singly.
  template <class F>
  STREW_DETAIL_ALWAYS_INLINE static void for_columns(interval columns, int64_t adjacent, const F& f) {
    int64_t column = columns.first;
    [[maybe_unused]] const int64_t end = least(columns.last, adjacent);
    if constexpr (lanes > 1) {
      for (; column + lanes <= end; column += lanes) f(lanes_of<lanes>{}, column);
    }
    if constexpr (lanes > 4) {
      if (column + lanes / 2 <= end) f(lanes_of<lanes / 2>{}, std::exchange(column, column + lanes / 2));
    }
    for (; column < columns.last; ++column) f(one_lane<>{}, column);
  }

  /// A row, with its gradient.
  struct row {
    const Step& step;
    strided_row<Stored*> weights;
    const Sum* sums;
    int64_t width;
    int64_t adjacent;

    template <class Lanes>
    STREW_DETAIL_ALWAYS_INLINE auto weights_at(int64_t column) const {
      return cast<typename Lanes::template of<T>>(weights.template load<Lanes>(column));
    }

    template <class Lanes, class V>
    STREW_DETAIL_ALWAYS_INLINE V gradients_at(int64_t column, const V& old) const {
      return step.template with_decay<Lanes>(cast<V>(Lanes::load(sums, column, 1)), old);
    }

    STREW_DETAIL_ALWAYS_INLINE T mean_square() const {
      constexpr int64_t piece = tuning::inner_piece_terms;
      long_sum_t<T> total = 0;
      for (int64_t first = 0; first < width; first += piece) {
        auto squares = cast<typename lanes_of<lanes>::template of<T>>(T{0});
        T others = 0;
        for_columns({first, least(first + piece, width)}, adjacent,
                    [&](auto some, int64_t column) STREW_DETAIL_INLINE_LAMBDA {
                      using Lanes = decltype(some);
                      const auto g = gradients_at<Lanes>(column, weights_at<Lanes>(column));
                      if constexpr (Lanes::count == 1) {
                        others = multiply_add(g, g, others);
                      } else if constexpr (Lanes::count < lanes) {
                        others += multiply(g, g).total();
                      } else {
                        squares = multiply_add(g, g, squares);
                      }
                    });
        if constexpr (lanes > 1) others += squares.total();
        total += others;
      }
      return static_cast<T>(total) / static_cast<T>(width);
    }

    template <class Rule, class... Rows>
    STREW_DETAIL_ALWAYS_INLINE void apply(const Rule& rule, uint32_t noise, const Rows... states) const {
      for_columns({0, width}, adjacent, [&](auto some, int64_t column) STREW_DETAIL_INLINE_LAMBDA {
        using Lanes = decltype(some);
        const auto old = weights_at<Lanes>(column);
        const auto with_states = [&](auto... values) STREW_DETAIL_INLINE_LAMBDA {
          const auto exact = detail::apply_rule<Lanes>(rule, old, gradients_at<Lanes>(column, old), values...);
          (states.template store<Lanes>(column, values), ...);
          return exact;
        };
        auto columns = cast<typename Lanes::template of<uint32_t>>(static_cast<uint32_t>(column));
        if constexpr (Lanes::count > 1) columns = add(columns, columns.iota());
        const auto exact = with_states(states.template load<Lanes>(column)...);
        weights.template store<Lanes>(column, detail::round_stochastically<Stored>(exact, noise, columns));
      });
    }
  };

  template <size_t... R, size_t... C>
  STREW_DETAIL_ALWAYS_INLINE static void run(const Step step, const touched_rows<States>& touched, interval part,
                                             const Sum* sums, std::index_sequence<R...> /*row_states*/,
                                             std::index_sequence<C...> /*column_states*/) {
    const int64_t width = touched.table->width;
    const int64_t first_key = touched.table->first_key;
    const auto table = rows_of<Stored>(touched.table);
    [[maybe_unused]] const strided_rows<T*> states[] = {
        rows_of<T>(touched.states[R])..., rows_of<T>(touched.states[row_states + C])..., {}};
    const bool is_adjacent = table.column_stride == 1 && ((states[row_states + C].column_stride == 1) && ...);
    const int64_t ahead = lookups_ahead<strided_rows<T*>>(width * int64_t{1 + sizeof...(C)});
    const int64_t* const rows = touched.rows;
    const auto fetch = [&](int64_t id) STREW_DETAIL_INLINE_LAMBDA {
      prefetch_row(table, id, width, true);
      (prefetch_row(states[R], id, 1), ...);
      (prefetch_row(states[row_states + C], id, width, true), ...);
    };
    for (int64_t k = 0; part.first == 0 && k < least(ahead, touched.size); ++k) fetch(rows[k]);

    for (int64_t k = part.first, size = touched.size; k < part.last; ++k, sums += width) {
      if (k + ahead < size) fetch(rows[k + ahead]);
      const int64_t id = rows[k];
      const row own{step, table[id], sums, width, is_adjacent ? width : 0};
      const uint32_t noise = step.noise_of_row(first_key + id);
      if constexpr (is_rowwise<rule_type>) {
        own.apply(step.rule.for_row(own.mean_square(), *states[R][id].first...), noise, states[row_states + C][id]...);
      } else {
        own.apply(step.rule, noise, states[C][id]...);
      }
    }
  }

 public:
  /// `sums` has the gradients of that part of the rows.
  STREW_DETAIL_ALWAYS_INLINE static void run(const Step& step, const touched_rows<States>& touched, interval part,
                                             const Sum* sums) {
    run(step, touched, part, sums, std::make_index_sequence<row_states>{},
        std::make_index_sequence<States - row_states>{});
  }
};

template <class Stored, class Sum, class Step, size_t States>
auto select_step_rows() {
  using kernel = void (*)(const Step&, const touched_rows<States>&, interval, const Sum*);
  return with_best_isa([](auto isa) {
    using Isa = decltype(isa);
    return entry_if<true, Isa, step_rows<Stored, Sum, Step, States, Isa>, kernel>;
  });
}

}  // namespace strew::detail::STREW_DETAIL_CPU
