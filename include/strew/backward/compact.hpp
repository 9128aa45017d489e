// A table's gradient as only the rows that were looked up.
#pragma once

#include "../core/outputs.hpp"
#include "../core/shape_checks.hpp"

namespace strew {
namespace detail {

/// Throws unless the arrays of compact() have room for `room` rows of the table, which lie along `axis`.
void check_compact_shapes(const geometry& rows, const geometry& ids, const geometry& count, const geometry& table,
                          int axis, int64_t room);

/// What compact() returns.
template <class Rows, class Ids, class Count>
struct compact_gradient : output_list<Rows, Ids, Count> {
  using value_type = typename Rows::value_type;

  const Rows& rows() const { return at<0>(this->arrays); }
  const Ids& ids() const { return at<1>(this->arrays); }
  const Count& row_count() const { return at<2>(this->arrays); }

  /// Checks the arrays against a table of that shape, whose rows lie along `axis`.
  void check(const geometry& table, int axis, int64_t lookups) const {
    const int64_t room = least(lookups, table.extent[axis]);
    check_compact_shapes(rows().shape, ids().shape, row_count().shape, table, axis, room);
    check_holds<typename Ids::value_type>("distinct_ids", table.extent[axis] - 1);
    check_holds<typename Count::value_type>("count", room);
  }

 private:
  template <class Integer>
  static void check_holds(const char* name, int64_t value) {
    if (value <= to_int64(highest<Integer>)) return;
    fail<shape_error>({"compact: the type of ", name, " holds at most ", highest<Integer>, ", but may need ", value});
  }
};

template <class T>
inline constexpr bool is_compact = false;
template <class... Arrays>
inline constexpr bool is_compact<compact_gradient<Arrays...>> = true;

}  // namespace detail

/// Stands for embedding_bag_backward's grad_table, at a cost that does not depend on the table's rows.
///
/// - `count`, an array of one integer in the policy's memory, gets the number of distinct ids that were looked up.
///   Padding and dropped look-ups do not count.
/// - The first `count` of `distinct_ids` are those ids, ascending, and all later ones are -1.
/// - The first `count` of `rows` are their gradients, and the others are unspecified.
/// - Both need room for the look-ups or the table's rows, whichever are fewer, or else the call throws shape_error.
template <class Ids, class Rows, class Count>
auto compact(Ids&& distinct_ids, Rows&& rows, Count&& count) {
  detail::keeper kept;
  const auto all = detail::as_outputs(kept(std::forward<Rows>(rows))) +
                   detail::as_outputs(kept(std::forward<Ids>(distinct_ids))) +
                   detail::as_outputs(kept(std::forward<Count>(count)));
  using ids_type = decltype(detail::as_array(distinct_ids));
  using count_type = decltype(detail::as_array(count));
  static_assert(
      detail::is_integer<typename ids_type::value_type> && detail::is_integer<typename count_type::value_type>,
      "strew: compact takes (distinct_ids, rows, count), of which the first and the last hold integers.");
  return kept.wrap(detail::compact_gradient<decltype(detail::as_array(rows)), ids_type, count_type>{all});
}

}  // namespace strew

#if STREW_DETAIL_INCLUDES_BODIES
#include "compact.inl"
#endif
