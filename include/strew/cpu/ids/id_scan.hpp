// Looks over a block of ids or offsets, with no branch on the values.
#pragma once

#include "../base/interval.hpp"
#include "../base/processor.hpp"
#include "../simd/pack.hpp"
#include "../simd/prefetch.hpp"
#include "../simd/x86.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Places in a block, with room for a whole vector after the last.
struct place_list {
  int64_t size = 0;
  uint16_t places[tuning::block + ids_per_cache_line];
};

#if STREW_DETAIL_AVX2
/// For each mask of eight bits, which are set and how many.
struct set_bits {
  uint16_t places[256][8] = {};
  uint8_t count[256] = {};

  constexpr set_bits() {
    for (int mask = 0; mask < 256; ++mask) {
      for (uint16_t bit = 0; bit < 8; ++bit) {
        if ((mask >> bit & 1) != 0) places[mask][count[mask]++] = bit;
      }
    }
  }
};

/// Appends to a place_list, eight values at a time.
class place_lister {
 public:
  STREW_DETAIL_ALWAYS_INLINE explicit place_lister(place_list& list) : list_(list) {}
  STREW_DETAIL_ALWAYS_INLINE ~place_lister() { list_.size = size_; }

  STREW_DETAIL_TARGET_AVX2 void add(int mask) {
    static constexpr set_bits table;
    eight_places{eight_places::load(table.places[mask]).lanes + first_}.store(list_.places + size_);
    size_ += table.count[mask];
    first_ += 8;
  }

 private:
  using eight_places = pack<uint16_t, 8>;

  place_list& list_;
  int64_t size_ = 0;
  eight_places::vector first_ = {};
};

/// Bit k is set if a[k] equals b[k], for eight of each.
STREW_DETAIL_TARGET_AVX2 inline int equal_bits(const int64_t* a, const int64_t* b) {
  using four_values = pack<int64_t, 4>;
  int bits = 0;
  STREW_DETAIL_UNROLL
  for (int k = 0; k < 8; k += 4) {
    const auto equal = four_values::load(a + k).lanes == four_values::load(b + k).lanes;
    bits |= __builtin_ia32_movmskpd256(reinterpret_cast<pack<double, 4>::vector>(equal)) << k;
  }
  return bits;
}

// These scan eight or more values at a time, leave the rest, and return how many they have scanned.

STREW_DETAIL_TARGET_AVX2 inline int64_t widen_avx2(const int32_t* values, int64_t count, int64_t* into) {
  int64_t i = 0;
  for (; i + 16 <= count; i += 16) {
    prefetch_stream(values + i);
    STREW_DETAIL_UNROLL
    for (int k = 0; k < 16; k += 4) {
      pack<int64_t, 4> wide;
      x86::widen(pack<int32_t, 4>::load(values + i + k), wide);
      wide.store(into + i + k);
    }
  }
  return i;
}

STREW_DETAIL_TARGET_AVX2 inline int64_t find_changes_avx2(const int64_t* values, int64_t count, place_list& found) {
  place_lister changes(found);
  int64_t i = 0;
  for (; i + 8 <= count; i += 8) {
    prefetch_stream(values + i);
    changes.add(equal_bits(values + i, values + i + 1) ^ 0xff);
  }
  return i;
}

STREW_DETAIL_TARGET_AVX2 inline int64_t find_value_avx2(const int64_t* values, int64_t count, int64_t wanted,
                                                        place_list& found, place_list& others) {
  const int64_t all_wanted[] = {wanted, wanted, wanted, wanted, wanted, wanted, wanted, wanted};
  place_lister equal(found);
  place_lister unequal(others);
  int64_t i = 0;
  for (; i + 8 <= count; i += 8) {
    prefetch_stream(values + i);
    const int bits = equal_bits(values + i, all_wanted);
    equal.add(bits);
    unequal.add(bits ^ 0xff);
  }
  return i;
}
#endif

/// Lists each i below `count`, which is at most a block, for which values[i] differs from values[i + 1].
inline void find_changes(const int64_t* values, int64_t count, place_list& found) {
  found.size = 0;
  int64_t i = 0;
#if STREW_DETAIL_AVX2
  if (uses_avx2()) i = find_changes_avx2(values, count, found);
#endif
  int64_t size = found.size;
  for (; i < count; ++i) {
    found.places[size] = static_cast<uint16_t>(i);
    size += values[i] != values[i + 1] ? 1 : 0;
  }
  found.size = size;
}

/// Lists the places below `count`, which is at most a block: those that hold `wanted`, and the others.
inline void find_value(const int64_t* values, int64_t count, int64_t wanted, place_list& found, place_list& others) {
  found.size = 0;
  int64_t i = 0;
#if STREW_DETAIL_AVX2
  if (uses_avx2()) i = find_value_avx2(values, count, wanted, found, others);
#endif
  int64_t size = found.size;
  for (; i < count; ++i) {
    found.places[size] = others.places[i - size] = static_cast<uint16_t>(i);
    size += values[i] == wanted ? 1 : 0;
  }
  found.size = size;
  others.size = count - size;
}

/// Calls f(i) for each i below `count`. Loops with a fixed count are vectorised even at -O2.
template <class F>
STREW_DETAIL_ALWAYS_INLINE void for_block(int64_t count, const F& f) {
  constexpr int64_t short_block = 32;
  int64_t first = 0;
  for (; first + tuning::block <= count; first += tuning::block) {
    for (int64_t i = 0; i < tuning::block; ++i) f(first + i);
  }
  for (; first + short_block <= count; first += short_block) {
    for (int64_t i = 0; i < short_block; ++i) f(first + i);
  }
  for (; first < count; ++first) f(first);
}

inline constexpr uint64_t sign_bit = uint64_t{1} << 63;

struct range_bits {
  STREW_DETAIL_ALWAYS_INLINE static bool run(const int64_t* values, int64_t count, int64_t limit) {
    uint64_t bits = 0;
    for_block(count, [&](int64_t i) STREW_DETAIL_INLINE_LAMBDA {
      const auto value = static_cast<uint64_t>(values[i]);
      bits |= value | (static_cast<uint64_t>(limit - 1) - value);
    });
    return (bits & sign_bit) == 0;
  }
};

STREW_DETAIL_NOINLINE inline bool all_in_range(const int64_t* values, int64_t count, int64_t limit) {
  prefetch_ids(values, count);
  return with_best_isa([&](auto isa) { return decltype(isa)::template run<range_bits, bool>(values, count, limit); });
}

struct extreme_values {
  STREW_DETAIL_ALWAYS_INLINE static interval run(const int64_t* values, int64_t count) {
    uint32_t low = UINT32_MAX;  // AVX2 has no minimum of 64 bits.
    uint32_t high = 0;
    int64_t bits = 0;
    for_block(count, [&](int64_t i) STREW_DETAIL_INLINE_LAMBDA {
      low = least(low, static_cast<uint32_t>(values[i]));
      high = greatest(high, static_cast<uint32_t>(values[i]));
      bits |= values[i];
    });
    return bits >> 32 == 0 ? interval{low, int64_t{high} + 1} : interval{-1, size_limit};
  }
};

/// The least interval that holds the values, if they are all in [0, 2^32). Else one that starts below 0.
STREW_DETAIL_NOINLINE inline interval span_of(const int64_t* values, int64_t count) {
  return with_best_isa([&](auto isa) { return decltype(isa)::template run<extreme_values, interval>(values, count); });
}

struct step_bits {
  STREW_DETAIL_ALWAYS_INLINE static int64_t run(const int64_t* values, int64_t count) {
    uint64_t steps = 0;
    uint64_t ends = 0;  // A step can wrap only if one of them is negative.
    for_block(count, [&](int64_t i) STREW_DETAIL_INLINE_LAMBDA {
      steps |= static_cast<uint64_t>(values[i + 1]) - static_cast<uint64_t>(values[i]);
      ends |= static_cast<uint64_t>(values[i + 1]);
    });
    return ((steps | ends) & sign_bit) != 0 ? -1 : static_cast<int64_t>(steps);
  }
};

/// A bound on the `count` steps from values[0], which is not negative, within a factor of two. -1 if one descends.
STREW_DETAIL_NOINLINE inline int64_t step_bound(const int64_t* values, int64_t count) {
  return with_best_isa([&](auto isa) { return decltype(isa)::template run<step_bits, int64_t>(values, count); });
}

/// Whether the values, at least one, never descend and lie in [0, limit).
inline bool ascend_in_range(const int64_t* values, int64_t count, int64_t limit) {
  prefetch_ids(values, count);
  return values[0] >= 0 && values[count - 1] < limit && step_bound(values, count - 1) >= 0;
}

}  // namespace strew::detail::STREW_DETAIL_CPU
