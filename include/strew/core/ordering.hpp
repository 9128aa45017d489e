// The step `order`, which ranks the items of each group, column by column. They go by their keys, and then by position.
//
// A *rule* says which ranks it needs, and writes the results. It is trivially copyable, and has:
//
//     static constexpr bool descends;         // Whether the largest item has rank 0
//     static constexpr bool heeds_nan;        // Whether it reads ranked_column::has_nan. It must then not descend.
//     static constexpr bool wants_the_first;  // Whether it reads only the ranks [0, slots), and never has_nan
//     static constexpr bool is_per_item;      // Whether it has a slot for each item, the dropped ones too
//     int64_t slots;                          // Otherwise, those of each group
//     rank_range wanted(const ranked_column&) const;
//     void write(const ranked_column&, int64_t slot, const Ranked& ranked) const;
//     void for_each_array(f) const;       // Calls f(name, array) on its arrays
//
// ranked.position(rank) and ranked.value(rank) give the item of a wanted rank. For a rule that is per item, the other
// ranks hold the other items, in any order, and the dropped items are one more group, in the order of their positions.
#pragma once

#include "cast.hpp"
#include "layout.hpp"

namespace strew::detail {

/// One column of one group.
struct ranked_column {
  batch_index batch;
  int64_t column;
  int64_t group;
  int64_t first;  // How many items the groups before it have
  int64_t count;  // 0 for the dropped items
  bool has_nan;
};

struct rank_range {
  int64_t first;
  int64_t last;  // May be past the group's end
};

#if defined(__SIZEOF_INT128__)
using widest_unsigned = __uint128_t;
#else
using widest_unsigned = uint64_t;
#endif

/// Maps a real type to unsigned keys of the same order. Both zeros have one key, and all NaNs the largest. So the
/// back ends sort only integers, and read a result from the item itself.
template <class T>
struct order_keys {
  using type =
      std::conditional_t<sizeof(T) <= 4, uint32_t, std::conditional_t<sizeof(T) <= 8, uint64_t, widest_unsigned>>;

  static constexpr bool has_nan = !std::is_integral_v<T>;
  static constexpr int digits = !is_float16<T>                      ? std::numeric_limits<compute_t<T>>::digits
                                : std::is_same_v<native_t<T>, half> ? 11
                                                                    : 8;
  static constexpr int bits = has_nan && digits == 64 ? 80 : 8 * int{sizeof(T)};  // The x87's long double is padded.
  static constexpr type top = type{1} << (bits - 1);
  static constexpr type largest = top | (top - 1);

  template <bool Descends = false>
  STREW_DETAIL_INLINE static type of(const T& value) {
    return Descends ? largest - rising(value) : rising(value);
  }

 private:
  STREW_DETAIL_INLINE static type rising(const T& value) {
    if constexpr (has_nan) {
      constexpr type infinity = top - (type{1} << (digits - 1));
      const type stored = detail::bit_cast<std::conditional_t<sizeof(T) == 2, uint16_t, type>>(value);
      const type magnitude = stored & (top - 1);
      const type negation = 0 - (stored >> (bits - 1) & 1);  // A branch on the sign would be a guess.
      return magnitude > infinity ? largest : top + ((magnitude ^ negation) - negation);
    } else {
      return static_cast<type>(value) + (std::is_signed_v<T> ? top : 0);
    }
  }
};

}  // namespace strew::detail
