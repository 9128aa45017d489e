// From a group's final state to its outputs: the one place that knows include_self(), keep_empty() and positions.
#pragma once

#include "../core/checked_output.hpp"
#include "../core/options.hpp"
#include "../core/rows.hpp"
#include "../core/tuple.hpp"
#include "contract.hpp"
#include "count_output.hpp"

namespace strew::detail {

struct write_rules {
  int64_t no_position;  // n
  bool include_self;
  bool keep_empty;

  /// Whether every empty group gets the same result, whatever out holds.
  STREW_DETAIL_INLINE bool overwrites() const { return !include_self && !keep_empty; }
};

/// Whether an output can be read. One such as thrust::transform_output_iterator cannot.
template <class Iterator>
inline constexpr bool is_readable =
    std::is_convertible_v<decltype(*std::declval<const Iterator&>()), iterator_value_t<Iterator>>;

template <class Reducer, class First, class... Later>
inline constexpr bool has_readable_olds = is_readable<First> &&
                                          (!traits_of<Reducer>::resumes_all_outputs || (is_readable<Later> && ...));

template <class Reducer, class Iterator, class... Later>
write_rules make_write_rules(const settings& asked, int64_t items) {
  using Out = iterator_value_t<Iterator>;
  if (asked.include_self && !has_readable_olds<Reducer, Iterator, Later...>)
    fail<error>({"include_self() needs an out that can be read"});
  if (asked.include_self && !can_resume<Reducer, Out>()) {
    fail<error>({"include_self() needs a reducer whose lift takes out's type"});
  }
  return {items, asked.include_self, asked.keep_empty || (asked.include_self && traits_of<Reducer>::keeps_single_item)};
}

/// Replaces a position that is no item's by `none`. Out's old value has -1, and an empty state one past all items.
template <class Position>
STREW_DETAIL_INLINE Position position_or(const Position& position, int64_t none) {
  const auto last = cast<Position>(none);
  return choose(either(position < Position{}, last < position), last, position);
}

/// Holds each output as strided_batches. Picking a batch gives a writer of strided_rows, which does the writing.
template <class... Outputs>
struct writer {
  static constexpr size_t count = sizeof...(Outputs);
  static constexpr bool is_checked = (is_checked_output<Outputs> || ...);
  using each_output = std::index_sequence_for<Outputs...>;

  tuple<Outputs...> outputs;
  write_rules rules;

  STREW_DETAIL_INLINE auto operator[](const batch_index& batch) const { return in_batch(batch, each_output{}); }

  /// Writes some columns of one group, which may be empty, as the options say.
  template <class Lanes = one_lane<>, class Reducer>
  STREW_DETAIL_INLINE void write(const Reducer& reducer, const state_t<Reducer>& state, int64_t items, int64_t group,
                                 int64_t column) const {
    if (items == 0 && rules.keep_empty) {
      mark_no_position<Lanes, Reducer>(group, column, each_output{});
      return;
    }
    state_t<Reducer> total = state;
    if (rules.include_self) {
      total = with_old<Lanes>(reducer, state, group, column);
      ++items;
    }
    store<Lanes>(reducer, total, items, group, column);  // One call for both cases saves registers on a GPU.
  }

  /// Puts out's old value ahead of a state.
  template <class Lanes, class Reducer, class State>
  STREW_DETAIL_INLINE State with_old(const Reducer& reducer, const State& state, int64_t group, int64_t column) const {
    // make_write_rules refuses include_self() where either condition fails.
    if constexpr (has_readable_olds<Reducer, decltype(Outputs::first)...>) {
      using old_type = decltype(old_values<Lanes, Reducer>(group, column, each_output{}));
      if constexpr (can_resume<Reducer, old_type>()) {
        return reducer.combine(detail::resume(reducer, old_values<Lanes, Reducer>(group, column, each_output{})),
                               state);
      } else {
        return state;
      }
    } else {
      return state;
    }
  }

  /// Loads the old value of the first output, or a tuple of all if the reducer resumes from all.
  template <class Lanes, class Reducer, size_t... I>
  STREW_DETAIL_INLINE auto old_values(int64_t group, int64_t column, std::index_sequence<I...> /*outputs*/) const {
    if constexpr (traits_of<Reducer>::resumes_all_outputs) {
      return detail::tuple_of(at<I>(outputs)[group].template load<Lanes>(column)...);
    } else {
      return at<0>(outputs)[group].template load<Lanes>(column);
    }
  }

  /// Finishes a state and stores it, with no regard to the options.
  template <class Lanes, class Reducer, class State>
  STREW_DETAIL_INLINE void store(const Reducer& reducer, const State& state, int64_t items, int64_t group,
                                 int64_t column) const {
    store_parts<Lanes, Reducer>(reducer.finish(state, items), group, column, each_output{});
  }

  /// What goes into output I for the finished result of one column, for a kernel that stores it by itself.
  template <size_t I, class Reducer, class Result>
  STREW_DETAIL_INLINE auto output_value(const Result& result) const {
    const auto value = part_for<I, Reducer>(result);
    detail::note_overflows<1>(at<I>(outputs), value);
    return value;
  }

  template <size_t I, class Reducer>
  static constexpr bool is_position = (traits_of<Reducer>::position_outputs >> I & 1U) != 0;

 private:
  template <size_t I, class Reducer, class Result>
  STREW_DETAIL_INLINE auto part_for(const Result& result) const {
    auto value = detail::part<I, count>(result);
    if constexpr (is_position<I, Reducer>) {
      return position_or(value, rules.no_position);
    } else {
      return value;
    }
  }

  template <size_t... I>
  STREW_DETAIL_INLINE auto in_batch(const batch_index& batch, std::index_sequence<I...> /*outputs*/) const {
    return writer<decltype(at<I>(outputs)[batch])...>{detail::tuple_of(at<I>(outputs)[batch]...), rules};
  }

  template <class Lanes, class Reducer, class Result, size_t... I>
  STREW_DETAIL_INLINE void store_parts(const Result& result, int64_t group, int64_t column,
                                       std::index_sequence<I...> /*outputs*/) const {
    (at<I>(outputs)[group].template store<Lanes>(column, part_for<I, Reducer>(result)), ...);
  }

  template <size_t I, class Lanes, class Reducer>
  STREW_DETAIL_INLINE void mark_no_position([[maybe_unused]] int64_t group, [[maybe_unused]] int64_t column) const {
    if constexpr (is_position<I, Reducer>) at<I>(outputs)[group].template store<Lanes>(column, rules.no_position);
  }

  template <class Lanes, class Reducer, size_t... I>
  STREW_DETAIL_INLINE void mark_no_position(int64_t group, int64_t column,
                                            std::index_sequence<I...> /*outputs*/) const {
    (mark_no_position<I, Lanes, Reducer>(group, column), ...);
  }
};

template <class Reducer, size_t I, class Out>
auto output_of(const Out& out, const layout& merged) {
  if constexpr (traits_of<Reducer>::uses_values && (traits_of<Reducer>::count_outputs >> I & 1U) != 0) {
    return count_batches<typename Out::iterator>{detail::batches_of(out, merged)};
  } else {
    return detail::batches_of(out, merged);
  }
}

template <class Reducer, size_t... I, class... Outs>
auto make_writer(const tuple_leaves<std::index_sequence<I...>, Outs...>& outs, const layout& merged,
                 const settings& asked, int64_t items) {
  return writer<decltype(detail::output_of<Reducer, I>(at<I>(outs), merged))...>{
      detail::tuple_of(detail::output_of<Reducer, I>(at<I>(outs), merged)...),
      make_write_rules<Reducer, typename Outs::iterator...>(asked, items)};
}

}  // namespace strew::detail
