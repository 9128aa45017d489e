// Several columns in one thread: the Lanes of this back end, and when arrays allow them.
#pragma once

#include <cstring>

#include "../../core/rows.hpp"
#include "../../items/quantized.hpp"
#include "../../reducers/updating_output.hpp"
#include "../../reducers/writer.hpp"
#include "config.cuh"

namespace strew::detail::gpu {

template <class T, int N>
constexpr size_t pack_alignment() {
  const size_t bytes = sizeof(T) * N;
  return N == 1 ? alignof(T) : greatest(alignof(T), least<size_t>(bytes & (0 - bytes), vector_bytes));
}

template <class T, int N, bool = std::is_arithmetic_v<T>>
struct pack_storage {
  T at[N];
};

/// Never constructs a T, whose constructors may be host-only or missing. Numbers do without the union, for which nvcc
/// would keep floats in integer registers.
template <class T, int N>
struct pack_storage<T, N, false> {
  union {
    T at[N];
  };
  STREW_DETAIL_DEVICE pack_storage() {}  // NOLINT(modernize-use-equals-default): that could be deleted
};

/// N neighbouring columns, aligned so that they move in as few instructions as can be.
template <class T, int N>
struct alignas(pack_alignment<T, N>()) pack : pack_storage<T, N> {
  using pack_storage<T, N>::at;

  STREW_DETAIL_DEVICE pack() {}  // NOLINT(modernize-use-equals-default): pack() must not clear

  STREW_DETAIL_DEVICE explicit pack(const T& value) {
#pragma unroll
    for (int k = 0; k < N; ++k) at[k] = value;  // With a range-for, nvcc keeps the pack in local memory.
  }

  STREW_DETAIL_INLINE const T& operator[](int k) const { return at[k]; }

  // The arithmetic that nodes of lazy items may use, column by column.
  friend STREW_DETAIL_DEVICE pack add(const pack& a, const pack& b) {
    pack result;
#pragma unroll
    for (int k = 0; k < N; ++k) result.at[k] = detail::add(a.at[k], b.at[k]);
    return result;
  }
  friend STREW_DETAIL_DEVICE pack multiply(const pack& a, const pack& b) {
    pack result;
#pragma unroll
    for (int k = 0; k < N; ++k) result.at[k] = detail::multiply(a.at[k], b.at[k]);
    return result;
  }
};

/// Column k is f(k).
template <int N, class F>
STREW_DETAIL_DEVICE auto make_pack(const F& f) {
  pack<plain_t<decltype(f(0))>, N> result;
#pragma unroll
  for (int k = 0; k < N; ++k) result.at[k] = f(k);
  return result;
}

/// Moves N columns at once. For more than one, the arrays must pass suits_lanes.
template <int N>
struct lanes {
  static constexpr int count = N;
  template <class T>
  using of = pack<T, N>;

  template <class Iterator>
  STREW_DETAIL_DEVICE static of<iterator_value_t<Iterator>> load(const Iterator& row, int64_t column,
                                                                 [[maybe_unused]] int64_t stride) {
    using values = of<iterator_value_t<Iterator>>;
    if constexpr (N == 1) {
      return values(one_lane<>::load(row, column, stride));
    } else {
      return *reinterpret_cast<const values*>(row + column);
    }
  }

  template <class Iterator, class Values>
  STREW_DETAIL_DEVICE static void store(const Iterator& row, int64_t column, [[maybe_unused]] int64_t stride,
                                        const Values& given) {
    const auto values = cast<of<iterator_value_t<Iterator>>>(given);
    if constexpr (N == 1) {
      one_lane<>::store(row, column, stride, values.at[0]);
    } else if constexpr (alignof(of<iterator_value_t<Iterator>>) == sizeof(uint4)) {
      // nvcc may split a plain store into one for each column, as it does for values that were chosen at run time.
      uint4 words[sizeof(values) / sizeof(uint4)];
      std::memcpy(words, static_cast<const void*>(&values), sizeof(values));
#pragma unroll
      for (size_t k = 0; k < sizeof(values) / sizeof(uint4); ++k)
        __stwb(reinterpret_cast<uint4*>(row + column) + k, words[k]);
    } else {
      *reinterpret_cast<of<iterator_value_t<Iterator>>*>(row + column) = values;
    }
  }

  template <class T>
  STREW_DETAIL_DEVICE static T first(const of<T>& values) {
    return values.at[0];
  }
};

/// Calls f on each array with columns that an argument reads or writes.
template <class Items, class F>
void for_each_array(const Items& items, const F& f) {
  items.for_each_array(f);
}

template <class... Outputs, class F>
void for_each_array(const writer<Outputs...>& out, const F& f) {
  detail::unpack(out.outputs, [&](const Outputs&... outputs) { (outputs.for_each_array(f), ...); });
}

template <class Argument>
inline constexpr bool holds_addressable_numbers = Argument::is_addressable&& is_number<typename Argument::value_type>;
template <class... Outputs>
inline constexpr bool holds_addressable_numbers<writer<Outputs...>> = (holds_addressable_numbers<Outputs> && ...);

/// The most columns that one thread takes, each with a state of the given size: all of a load, if registers allow.
template <class Out>
constexpr int most_lanes(int loaded, size_t state_bytes) {
  auto count = static_cast<size_t>(holds_addressable_numbers<Out> ? loaded : 1);
  while (count > 1 && count * state_bytes > most_state_bytes) count /= 2;
  return static_cast<int>(count);
}

template <int N, class T>
bool has_aligned_packs(const strided_batches<T*>& array) {
  bool aligned = reinterpret_cast<std::uintptr_t>(array.first) % pack_alignment<std::remove_const_t<T>, N>() == 0;
  for (const int64_t stride : array.strides.batch) aligned = aligned && stride % N == 0;
  return aligned && array.strides.row % N == 0;
}

/// Quantised rows are read at any alignment.
template <int N, class Format, class Bytes>
bool has_aligned_packs(const quantized_rows<Format, Bytes>& /*table*/) {
  return true;
}

/// Only numbers are updated as one pack.
template <int N, class T, class Result, class Rule>
bool has_aligned_packs(const strided_batches<updating_output<T, Result, Rule>>& out) {
  return !is_number<T> || gpu::has_aligned_packs<N>(strided_batches<T*>{{}, out.first.kept, out.strides});
}

/// The columns of several tables, whose widths and strides differ.
struct ragged_columns {
  bool are_adjacent;
  int64_t widest_pack;

  bool has_unit_columns() const { return are_adjacent; }
};

template <int N>
bool has_aligned_packs(const ragged_columns& columns) {
  return columns.widest_pack % N == 0;
}

/// Whether every row of the argument is made of whole, aligned packs of N.
template <int N, class Argument>
bool suits_lanes(const Argument& argument, int64_t width) {
  bool suits = width % N == 0;
  gpu::for_each_array(argument, [&](const auto& array) {
    suits = suits && array.has_unit_columns() && gpu::has_aligned_packs<N>(array);
  });
  return suits;
}

/// Drops the first of the staged values. A loop that does so needs no unrolling to keep them in registers.
template <class T, int N>
STREW_DETAIL_DEVICE void shift_down(T (&staged)[N]) {
#pragma unroll
  for (int k = 1; k < N; ++k) staged[k - 1] = staged[k];
}

}  // namespace strew::detail::gpu

namespace strew::detail {

template <class To, int N, class From>
struct caster<gpu::pack<To, N>, From> {
  STREW_DETAIL_DEVICE static gpu::pack<To, N> apply(const From& from) { return gpu::pack<To, N>(cast<To>(from)); }
};

template <class To, int N, class From>
struct caster<gpu::pack<To, N>, gpu::pack<From, N>> {
  STREW_DETAIL_DEVICE static gpu::pack<To, N> apply(const gpu::pack<From, N>& from) {
    return gpu::make_pack<N>([&](int k) { return cast<To>(from.at[k]); });
  }
};

}  // namespace strew::detail
