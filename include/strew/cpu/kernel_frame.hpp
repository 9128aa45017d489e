// What all inner loops start from: one call's arguments, and the shape of a row of states.
#pragma once

#include "../reducers/contract.hpp"
#include "kernel_set.hpp"
#include "prefetch.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Items, class Reducer, class Writer>
struct typed_call {
  using items_type = Items;
  using reducer_type = Reducer;
  using writer_type = Writer;

  const Items& items;
  const Reducer& reducer;
  const Writer& out;
  int64_t item_count;
  int64_t width;
  bool is_stream;  // Whether the items are many, and follow one another without gaps
};

template <class Lanes, class Reducer>
STREW_DETAIL_ALWAYS_INLINE auto reducer_across(const Reducer& reducer) {
  if constexpr (std::is_same_v<Lanes, one_lane<>>) {
    return reducer;
  } else {
    return reducer.across(Lanes{});
  }
}

/// A row of a table is a number of states, each for Lanes::count columns. If those do not divide the width, the last
/// state moves back to end with the row: some columns are then computed twice, and no load or store needs a mask.
///
/// `States` is their number where that is known to be small, and else 0.
template <class Call, class Lanes, int States = 0>
struct kernel_frame {
  using reducer_type = decltype(reducer_across<Lanes>(std::declval<const typename Call::reducer_type&>()));
  using state = state_t<reducer_type>;

  // Kernels work on copies, which their stores cannot alias.
  STREW_DETAIL_ALWAYS_INLINE explicit kernel_frame(const void* erased)
      : call(*static_cast<const Call*>(erased)),
        reducer(reducer_across<Lanes>(call.reducer)),
        width(call.width),
        last_item(call.item_count - 1),
        is_stream(call.is_stream) {}

  STREW_DETAIL_ALWAYS_INLINE int64_t states() const {
    return States > 0 ? States : (width + Lanes::count - 1) / Lanes::count;
  }

  STREW_DETAIL_ALWAYS_INLINE int64_t column(int64_t k) const {
    return States == 1 ? 0 : least(k * Lanes::count, width - Lanes::count);
  }

  STREW_DETAIL_ALWAYS_INLINE int64_t item_row_bytes() const {
    return width * int64_t{sizeof(typename Call::items_type::value_type)};
  }

  template <class Row>
  STREW_DETAIL_ALWAYS_INLINE state with_item(const state& so_far, const Row& row, int64_t at, int64_t position) const {
    return detail::append(reducer, so_far, detail::lift(reducer, row.template load<Lanes>(at), position));
  }

  const Call& call;
  const reducer_type reducer;
  const int64_t width;
  const int64_t last_item;
  const bool is_stream;
};

/// How many columns of such items share a cache line.
template <class Items>
inline constexpr int64_t columns_per_line = greatest<int64_t>(cache_line / int64_t{sizeof(typename Items::value_type)},
                                                              1);

template <class Row>
STREW_DETAIL_ALWAYS_INLINE void prefetch_column([[maybe_unused]] const Row& row, [[maybe_unused]] int64_t column) {
  if constexpr (std::is_pointer_v<decltype(row.first)>) prefetch(row.first + column * row.stride);
}

template <class Row>
STREW_DETAIL_ALWAYS_INLINE void prefetch_stream_at([[maybe_unused]] const Row& row, [[maybe_unused]] int64_t column) {
  if constexpr (std::is_pointer_v<decltype(row.first)>) prefetch_stream(row.first + column);
}

}  // namespace strew::detail::STREW_DETAIL_CPU
