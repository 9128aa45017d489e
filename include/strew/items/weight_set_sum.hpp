// A table that is the sum of another along its first axis. The gradient of weighted_scatter's source is such a sum,
// over the weight sets.
#pragma once

#include "batch_range.hpp"

namespace strew::detail {

/// The weight sets that are added up in their own type. The totals of such pieces are added in double, so that rounding
/// does not grow with the number of sets. This fixes the order of additions.
inline constexpr int64_t weight_sets_per_piece = 256;

/// Reads one row of any table, by the three steps in a row.
template <class Lanes, class Flag>
struct row_reader {
  lookup at;
  int64_t column;

  template <class Table>
  STREW_DETAIL_INLINE auto operator()(const Table& table) const {
    Flag is_present{};
    is_present = true;
    const auto ref = table.look_up(at, is_present);
    return table.template values<Lanes>(ref, table.template load<Lanes>(ref, column));
  }
};

template <class Ref, class Flag>
struct weight_set_ref {
  using flag = Flag;

  Ref first;
  lookup at;
};

template <class Raw>
struct weight_set_load {
  Raw first;
  int64_t column;
};

/// `Sets` is a batch_range with a table for each weight set. All of them drop the same rows. Most calls have one set,
/// so only the first is loaded ahead, and the last step reads the others.
template <class Sets>
struct weight_set_sum_rows : node_rows<weight_set_sum_rows<Sets>, Sets> {
  using value_type = typename Sets::value_type;
  static constexpr bool is_elementwise = true;

  template <class Others>
  STREW_DETAIL_INLINE static weight_set_sum_rows<Others> with_children(const Others& range) {
    return {{detail::tuple_of(range)}};
  }

  STREW_DETAIL_INLINE const Sets& sets() const { return this->child(); }

  /// A sum of no sets drops its rows, for which a gather writes zeros.
  STREW_DETAIL_INLINE bool keeps(int64_t /*row*/) const { return sets().size > 0; }

  template <class Flag>
  STREW_DETAIL_INLINE auto look_up(lookup at, Flag& is_present) const {
    is_present = both(static_cast<bool>(is_present), keeps(at));
    using ref = weight_set_ref<decltype(sets().first().look_up(at, is_present)), Flag>;
    return ref{sets().first().look_up(at, is_present), at};
  }

  template <class Lanes, class Ref>
  STREW_DETAIL_INLINE auto load(const Ref& ref, int64_t column) const {
    using raw = weight_set_load<decltype(sets().first().template load<Lanes>(ref.first, column))>;
    return raw{sets().first().template load<Lanes>(ref.first, column), column};
  }

  template <class Lanes, class Ref, class Raw>
  STREW_DETAIL_INLINE auto values(const Ref& ref, const Raw& raw) const {
    return add_up<Lanes>(sets().first().template values<Lanes>(ref.first, raw.first),
                         row_reader<Lanes, typename Ref::flag>{ref.at, raw.column});
  }

  template <class Lanes, class Read>
  STREW_DETAIL_INLINE auto combine(const Read& read) const {
    return add_up<Lanes>(read(sets().first()), read);
  }

 private:
  /// The values of the first set, plus read(table) of each later one.
  template <class Lanes, class Values, class Read>
  STREW_DETAIL_INLINE auto add_up(const Values& first, const Read& read) const {
    using totals = typename Lanes::template of<value_type>;
    using long_totals = typename Lanes::template of<long_sum_t<value_type>>;
    auto total = cast<totals>(first);
    auto earlier_pieces = cast<long_totals>(0);
#if defined(__CUDA_ARCH__)
#pragma unroll 1
#endif
    for (int64_t k = 1; k < sets().size; ++k) {
      if (!STREW_DETAIL_LIKELY(k % weight_sets_per_piece != 0)) {
        earlier_pieces = add(earlier_pieces, cast<long_totals>(total));
        total = cast<totals>(0);
      }
      total = add(total, cast<totals>(read(sets().later(k))));
    }
    if (STREW_DETAIL_LIKELY(sets().size <= weight_sets_per_piece)) return total;
    return cast<totals>(add(earlier_pieces, cast<long_totals>(total)));
  }
};

template <class Table>
struct weight_set_sum_items : item_node<Table> {
  int64_t sets;

  void place(const item_site& site) {
    item_node<Table>::place(site);
    if (sets != 1) this->shape.extent[0] = 1;
  }

  auto batches(const layout& merged) const {
    using range = batch_range<decltype(this->child().batches(merged))>;
    const auto table = this->child().batches(sets > 1 ? with_range_along(merged, 0) : merged);
    return weight_set_sum_rows<range>::with_children(range{{detail::tuple_of(table)}, sets});
  }
};

/// The sum of `table` over the `sets` entries of its first axis. With one set, the table need not have that axis.
template <class Table>
weight_set_sum_items<Table> weight_set_sum(const Table& table, int64_t sets) {
  return {item_node<Table>(table), sets};
}

}  // namespace strew::detail
