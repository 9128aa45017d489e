// The inner loop for a call in which each table has only a few look-ups, as in inference on one sample. Selecting
// kernels for each table would take several times as long as its look-ups.
#pragma once

#include "../kernels/select_reduction.hpp"
#include "point_at.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Whether the types suit the loop. It saves only set-up, so it serves only the reducers that are light beside that.
template <class Items, class Reducer, class Out>
inline constexpr bool may_fold_few_bags =
    STREW_DETAIL_SIMD != 0 && has_vector_form<Reducer>&& moves_in_vectors<Items>&& moves_in_vectors<Out> &&
    !traits_of<Reducer>::is_costly && !traits_of<Reducer>::uses_positions;

inline bool has_few_bags(const bags_problem& call) {
  const int64_t most = least(tuning::few_lookups_per_table * call.tables.size(), tuning::block - 1);
  return call.bags.items <= most && call.bags.groups <= most;
}

template <class Items, class Reducer, class Out, class Isa>
struct fold_few_bags {
  using vectors = vector_lanes<Isa, lanes_for<Reducer, Isa, true>::count, int32_t>;

  template <class Lanes, class Rows, class Writer>
  STREW_DETAIL_ALWAYS_INLINE static void fold(const Rows& rows, const Reducer& given, const Writer& out, interval bag,
                                              int64_t sample, int64_t table_column, int64_t column) {
    const auto reducer = reducer_across<Lanes>(given);
    auto total = reducer.identity();
    int64_t count = 0;
    for (int64_t i = bag.first; i < bag.last; ++i) {
      if (!STREW_DETAIL_LIKELY(rows.has(i))) continue;
      total = detail::append(reducer, total, detail::lift(reducer, rows[i].template load<Lanes>(column), i));
      ++count;
    }
    out.template store<Lanes>(reducer, total, count, sample, table_column + column);
  }

  /// The writer must overwrite.
  STREW_DETAIL_ALWAYS_INLINE static void run(const bags_problem& call, const int64_t* offsets, const Items& given,
                                             const Reducer& reducer, const writer<Out>& results) {
    const auto out = results[batch_index{}];
    const int64_t batch = call.bags.batch;
    const bool is_out_adjacent = at<0>(results.outputs).has_unit_columns();
    Items items = given;
    for (const table_ref& table : call.tables.refs) {
      point_at(table, 0, items);
      const auto rows = items[batch_index{}];
      const int64_t width = table.width;
      const int64_t first = table.first_column;
      const int64_t adjacent = is_out_adjacent && has_unit_columns(items, width) ? width : 0;
      for (int64_t sample = 0; sample < batch; ++sample, ++offsets) {
        const interval bag{offsets[0], offsets[1]};
        int64_t column = 0;
        if (traits_of<Reducer>::vectors_finish_empty || has_any(rows, bag)) {
          for (; column + vectors::count <= adjacent; column += vectors::count)
            fold<vectors>(rows, reducer, out, bag, sample, first, column);
        }
        for (; column < width; ++column) fold<one_lane<>>(rows, reducer, out, bag, sample, first, column);
      }
    }
  }

 private:
  template <class Rows>
  STREW_DETAIL_ALWAYS_INLINE static bool has_any(const Rows& rows, interval bag) {
    while (bag.first != bag.last && !rows.has(bag.first)) ++bag.first;
    return bag.first != bag.last;
  }
};

}  // namespace strew::detail::STREW_DETAIL_CPU
