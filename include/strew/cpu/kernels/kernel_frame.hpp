// What all inner loops start from: one call's arguments, and the shape of a row of states.
#pragma once

#include "../../reducers/contract.hpp"
#include "../schedule/selected_kernels.hpp"
#include "../simd/prefetch.hpp"
#include "../simd/short_lanes.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Stands for a type that a kernel does not depend on, so that calls which differ only in it share that kernel.
struct unused {};

/// A call's arguments with their types restored. `Reducer` may be another form of the one that is `Given`.
template <class Items, class Reducer, class Writer, class Given = Reducer>
struct typed_call {
  using items_type = Items;
  using reducer_type = Reducer;
  using writer_type = Writer;

  using without_items = typed_call<unused, Reducer, Writer, Given>;
  using without_out = typed_call<Items, Reducer, unused, Given>;
  using reducer_only = typed_call<unused, Reducer, unused, Given>;
  template <class Form>
  using in_form = typed_call<Items, Form, Writer, Given>;

  static constexpr bool has_other_form = !std::is_same_v<Reducer, Given>;

  const kernel_arguments& erased;

  STREW_DETAIL_ALWAYS_INLINE const Items& items() const { return *static_cast<const Items*>(erased.items); }
  STREW_DETAIL_ALWAYS_INLINE decltype(auto) reducer() const {
    return static_cast<std::conditional_t<has_other_form, Reducer, const Reducer&>>(
        *static_cast<const Given*>(erased.reducer));
  }
  STREW_DETAIL_ALWAYS_INLINE const Writer& out() const { return *static_cast<const Writer*>(erased.out); }
  STREW_DETAIL_ALWAYS_INLINE int64_t item_count() const { return erased.item_count; }
  STREW_DETAIL_ALWAYS_INLINE int64_t width() const { return erased.width; }
};

/// The lanes to compute in. Short ones differ from whole ones only in their loads and stores.
template <class Lanes>
struct computing : type_tag<Lanes> {};
template <class Isa, int N, class Position>
struct computing<short_lanes<Isa, N, Position>> : type_tag<vector_lanes<Isa, N, Position>> {};

/// The reducer in the form that works on so many lanes.
template <class Lanes, class Reducer>
STREW_DETAIL_ALWAYS_INLINE auto reducer_across(const Reducer& reducer) {
  static_assert(alignof(state_t<Reducer>) <= cache_line,
                "strew: on the CPU, a reducer's state must be aligned to at most 64 bytes.");
  if constexpr (std::is_same_v<Lanes, one_lane<>>) {
    return reducer;
  } else {
    return reducer.across(typename computing<Lanes>::type{});
  }
}

/// Returns its argument, but hides it from the optimiser. Sums of it and a constant then stay in their loop, as part of
/// an address. Hoisted, each would take a register.
STREW_DETAIL_ALWAYS_INLINE int64_t unhoisted(int64_t value) {
#if STREW_DETAIL_SIMD
  __asm__ volatile("" : "+r"(value));
#endif
  return value;
}

/// Points an output at a staging buffer.
template <class Iterator>
STREW_DETAIL_ALWAYS_INLINE void redirect([[maybe_unused]] strided_rows<Iterator>& out,
                                         [[maybe_unused]] std::byte* buffer) {
  if constexpr (std::is_pointer_v<Iterator>) out.first = reinterpret_cast<Iterator>(buffer);
}

template <class Writer, size_t... I>
STREW_DETAIL_ALWAYS_INLINE auto writer_for(const Writer& all, const destination& to,
                                           std::index_sequence<I...> /*outputs*/) {
  auto out = all[to.batch];
  if (to.staging != nullptr) (redirect(at<I>(out.outputs), to.staging[I]), ...);

  return out;
}

/// A slot of a state table is a number of states, each for Lanes::count columns. If those do not divide the width, the
/// last state moves back to end with the row: some columns are then computed twice, and no load or store needs a mask.
///
/// `States` is their number where that is known and they fill the row, and else 0. Lanes that span a row have one.
template <class Call, class Lanes, int States = 0>
struct kernel_frame {
  using reducer_type = decltype(reducer_across<Lanes>(std::declval<const typename Call::reducer_type&>()));
  using state = state_t<reducer_type>;
  using traits = traits_of<typename Call::reducer_type>;
  /// Whether a run starts from its first item's state. Appending that to the identity would cost as much as any other.
  static constexpr bool skips_identity = traits::is_costly && traits::keeps_single_item && !traits::resumes_all_outputs;

  // Kernels work on copies, which their stores cannot alias.
  STREW_DETAIL_ALWAYS_INLINE explicit kernel_frame(const kernel_arguments& erased)
      : call{erased},
        reducer(reducer_across<Lanes>(call.reducer())),
        width(States > 0 ? States * Lanes::count : call.width()),
        only_column(spans_row<Lanes> ? last_load<Lanes>(call.width()) : 0) {}

  STREW_DETAIL_ALWAYS_INLINE auto writer(const destination& to) const {
    return writer_for(call.out(), to, typename Call::writer_type::each_output{});
  }

  STREW_DETAIL_ALWAYS_INLINE int64_t states() const {
    return States > 0 ? States : (width + Lanes::count - 1) / Lanes::count;
  }

  STREW_DETAIL_ALWAYS_INLINE int64_t column(int64_t k) const {
    return States == 1 ? only_column : least(k * Lanes::count, width - Lanes::count);
  }

  /// Calls f(k, column(k)) for each state. Where f is cheap, finding the column would be half of the work.
  template <class F>
  STREW_DETAIL_ALWAYS_INLINE void for_each_state(const F& f) const {
    if constexpr (States > 0 || Lanes::count == 1 || traits::is_costly) {
      for (int64_t k = 0; k < states(); ++k) f(k, column(k));
    } else {
      const int64_t last = states() - 1;
      for (int64_t k = 0; k < last; ++k) f(k, k * Lanes::count);
      f(last, width - Lanes::count);
    }
  }

  template <class Row>
  STREW_DETAIL_ALWAYS_INLINE state lift([[maybe_unused]] const Row& row, [[maybe_unused]] int64_t at,
                                        int64_t position) const {
    if constexpr (traits::uses_values) {
      return detail::lift(reducer, row.template load<Lanes>(at), position);
    } else {  // A count has a column even where the items have none.
      return detail::lift(reducer, 0, position);
    }
  }

  template <class Row>
  STREW_DETAIL_ALWAYS_INLINE state with_item(const state& so_far, const Row& row, int64_t at, int64_t position) const {
    if constexpr (absorbs<reducer_type>) {
      return detail::with_item(reducer, so_far, row.template load<Lanes>(at), position);
    } else {
      return detail::append(reducer, so_far, lift(row, at, position));
    }
  }

  /// Whether an item is known to leave a state as it is. In a long group, that is a branch which is seldom wrong.
  STREW_DETAIL_ALWAYS_INLINE bool outranks([[maybe_unused]] const state& so_far,
                                           [[maybe_unused]] const state& item) const {
    if constexpr (!detected<outranks_t, reducer_type>) {
      return false;
    } else if constexpr (Lanes::count == 1) {
      return STREW_DETAIL_LIKELY(reducer.outranks(so_far, item));
    } else {
      return STREW_DETAIL_LIKELY(reducer.outranks(so_far, item).total() == -Lanes::count);
    }
  }

  const Call call;
  const reducer_type reducer;
  const int64_t width;  // For a short row, that of its lanes
  const int64_t only_column;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
