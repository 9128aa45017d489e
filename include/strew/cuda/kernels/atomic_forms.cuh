// How built-in reducers are put in terms of one native atomic, on words that start at 0.
//
//     static constexpr bool is_exact;                 // Else only under any_order()
//     static constexpr bool shows_empty;              // Whether only an empty group leaves a word at 0
//     word encode(state, position);   word merge(word, word);   void merge_into(word*, word);
//     state decode(word, reducer, items, column);     // For a group that has items
//     auto items_to_decode(items);                    // Those that decode reads
#pragma once

#include "../../derivatives/group_stats.hpp"
#include "../../derivatives/row_gradient.hpp"
#include "../../reducers/if_empty.hpp"
#include "../../reducers/logical.hpp"
#include "../items/read.cuh"

namespace strew::detail::gpu {

/// Takes the place of items that a kernel does not read, so that it is compiled once for all.
struct no_items {
  STREW_DETAIL_DEVICE no_items operator[](const batch_index& /*batch*/) const { return {}; }
};

/// Sums and counts add their states.
template <class T>
struct adding {
  static constexpr bool is_exact = std::is_integral_v<T>;
  static constexpr bool shows_empty = false;
  using word = std::conditional_t<!is_exact, T, std::conditional_t<sizeof(T) == 8, atomic_word, uint32_t>>;

  STREW_DETAIL_DEVICE static word encode(T state, int64_t /*position*/) { return static_cast<word>(state); }
  STREW_DETAIL_DEVICE static word merge(word a, word b) { return a + b; }
  STREW_DETAIL_DEVICE static void merge_into(word* target, word value) { atomicAdd(target, value); }

  template <class Items>
  static no_items items_to_decode(const Items& /*items*/) {
    return {};
  }

  template <class Reducer>
  STREW_DETAIL_DEVICE static T decode(word total, const Reducer& /*reducer*/, no_items /*items*/, int64_t /*column*/) {
    return static_cast<T>(total);
  }
};

/// Adds nothing, for a result that depends on the count alone. The table keeps counts beside its words.
struct only_counting : adding<uint32_t> {
  template <class State>
  STREW_DETAIL_DEVICE static word encode(const State& /*state*/, int64_t /*position*/) {
    return 0;
  }
  STREW_DETAIL_DEVICE static void merge_into(word* /*target*/, word /*value*/) {}

  template <class Reducer>
  STREW_DETAIL_DEVICE static auto decode(word /*total*/, const Reducer& reducer, no_items /*items*/,
                                         int64_t /*column*/) {
    return reducer.identity();
  }
};

/// The form of reducers whose result is that of one item. An atomic maximum finds that item: the word's high half, the
/// `Merit`, ranks values, and its low half ranks positions to break ties. The winner is then read again, so that the
/// sign of a zero and the payload of a NaN are its own.
template <class Merit, bool PrefersLast = false>
struct electing {
  static constexpr bool is_exact = true;
  static constexpr bool shows_empty = true;
  using word = atomic_word;

  template <class State>
  STREW_DETAIL_DEVICE static word encode(const State& state, int64_t position) {
    const auto place = static_cast<uint32_t>(position);
    return word{Merit::of(state)} << 32 | (PrefersLast ? place + 1 : ~place);
  }
  STREW_DETAIL_DEVICE static word merge(word a, word b) { return greatest(a, b); }
  STREW_DETAIL_DEVICE static void merge_into(word* target, word value) { atomicMax(target, value); }

  template <class Items>
  static Items items_to_decode(const Items& items) {
    return items;
  }

  template <class Reducer, class Items>
  STREW_DETAIL_DEVICE static auto decode(word winner, const Reducer& reducer, const Items& items, int64_t column) {
    const auto precedence = static_cast<uint32_t>(winner);
    const int64_t position = PrefersLast ? precedence - 1 : ~precedence;
    bool is_present = true;
    const auto ref = items.look_up(position, is_present);
    return detail::lift(reducer, gpu::read_value(items, ref, column), position);
  }
};

/// Maps values to 32 bits, so that the best value, or else a NaN, is the largest.
template <bool Largest>
struct merit_by_value {
  template <class T>
  STREW_DETAIL_DEVICE static uint32_t of(T value) {
    constexpr uint32_t sign = 1U << 31;
    uint32_t ascending = 0;
    if constexpr (std::is_floating_point_v<T>) {
      if (value != value) return ~0U;
      const uint32_t bits = value == 0 ? 0 : __float_as_uint(value);
      ascending = (bits & sign) != 0 ? ~bits : bits | sign;
    } else {
      ascending = static_cast<uint32_t>(value) ^ (std::is_signed_v<T> ? sign : 0);
    }
    return Largest ? ascending : ~ascending;
  }

  template <class T>
  STREW_DETAIL_DEVICE static uint32_t of(const located<T, int64_t>& state) {
    return of(state.value);
  }
};

struct no_merit {
  template <class State>
  STREW_DETAIL_DEVICE static uint32_t of(const State& /*state*/) {
    return 0;
  }
};

/// The form of a reducer, or void if it has none. Its ids are then sorted.
template <class Reducer>
struct atomic_form : type_tag<void> {};

template <class T>
using adding_if_native = std::conditional<std::is_arithmetic_v<T> && sizeof(T) <= 8, adding<T>, void>;
template <class T, bool Largest>
using electing_if_short = std::conditional<sizeof(T) <= 4, electing<merit_by_value<Largest>>, void>;

template <class T>
struct atomic_form<sum_of<T>> : adding_if_native<T> {};
template <class T>
struct atomic_form<count_of<T>> : adding_if_native<T> {};
template <class T, bool ByRoot>
struct atomic_form<scaled_sum_of<T, ByRoot>> : adding_if_native<T> {};
template <class T, bool Largest>
struct atomic_form<extremum_of<T, Largest>> : electing_if_short<T, Largest> {};
template <class T, bool Largest>
struct atomic_form<arg_extremum_of<T, Largest>> : electing_if_short<T, Largest> {};
template <class Item, bool All>
struct atomic_form<logical_of<Item, All>> : type_tag<electing<merit_by_value<!All>>> {};
template <class T, bool Last>
struct atomic_form<end_item_of<T, Last>> : type_tag<electing<no_merit, Last>> {};
template <class T, bool ByRoot>
struct atomic_form<count_scale_of<T, ByRoot>> : type_tag<only_counting> {};
template <class T>
struct atomic_form<row_gradient_of<T>> : adding_if_native<T> {};
template <class Reducer, class Out>
struct atomic_form<if_empty_of<Reducer, Out>> : atomic_form<Reducer> {};

template <class Reducer>
using atomic_form_t = typename atomic_form<Reducer>::type;

/// Whether a reducer's state is the plain sum of its items, whatever it then makes of that.
template <class Reducer>
inline constexpr bool is_summing = false;
template <class T>
inline constexpr bool is_summing<sum_of<T>> = true;
template <class T, bool ByRoot>
inline constexpr bool is_summing<scaled_sum_of<T, ByRoot>> = true;
template <class T>
inline constexpr bool is_summing<row_gradient_of<T>> = true;

}  // namespace strew::detail::gpu
