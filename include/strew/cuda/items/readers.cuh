// How kernels read each kind of items: in three steps, with the batch picked.
//
//     ticket look_up(items, i, is_present);      // Follows ids, takes weights, and clears is_present if i is dropped
//     loaded<N> load<N>(items, ticket, column);  // Only loads, for an item that is present
//     pack<value, N> values<N>(items, ticket, loaded);
//
// One lane can so look an item up for others, and loads can run ahead, since no arithmetic waits for them. Values are
// computed column by column, so N cannot change a bit. Where N is more than 1, the arrays pass suits_lanes, and lanes
// 2k and 2k + 1 take neighbouring packs of one row together, if it has an even number of them. In a table,
// i is a `lookup`.
#pragma once

#include "../../items/transformed.hpp"
#include "../../items/weighted.hpp"
#include "../runtime/lanes.cuh"
#include "../runtime/warp.cuh"
#include "quantized.cuh"

namespace strew::detail::gpu {

template <class Items>
struct reader;

/// In halves, so that a ticket has no gaps to shuffle.
struct row_number {
  uint32_t low;
  uint32_t high;

  STREW_DETAIL_DEVICE static row_number of(int64_t row) {
    return {static_cast<uint32_t>(row), static_cast<uint32_t>(row >> 32)};
  }
  STREW_DETAIL_DEVICE int64_t get() const { return static_cast<int64_t>(uint64_t{high} << 32 | low); }
};

template <class Iterator>
struct reader<strided_rows<Iterator>> {
  using rows = strided_rows<Iterator>;
  using ticket = row_number;
  template <int N>
  using loaded = pack<typename rows::value_type, N>;
  static constexpr int most_lanes = array_lanes<rows>();

  STREW_DETAIL_DEVICE static ticket look_up(const rows& /*items*/, int64_t item, bool& /*is_present*/) {
    return row_number::of(item);
  }
  template <int N>
  STREW_DETAIL_DEVICE static loaded<N> load(const rows& items, const ticket& row, int64_t column) {
    return items[row.get()].template load<lanes<N>>(column);
  }
  template <int N>
  STREW_DETAIL_DEVICE static loaded<N> values(const rows& /*items*/, const ticket& /*row*/, const loaded<N>& raw) {
    return raw;
  }
};

template <class Format, class Bytes>
struct reader<quantized_rows<Format, Bytes>> {
  using rows = quantized_rows<Format, Bytes>;
  using ticket = row_number;
  template <int N>
  using loaded = coded_pack<Format>;
  static constexpr int most_lanes = paired_codes;

  STREW_DETAIL_DEVICE static ticket look_up(const rows& /*items*/, int64_t item, bool& /*is_present*/) {
    return row_number::of(item);
  }
  template <int N>
  STREW_DETAIL_DEVICE static loaded<N> load(const rows& items, const ticket& row, int64_t column) {
    return gpu::load_codes<N>(items, row.get(), column);
  }
  template <int N>
  STREW_DETAIL_DEVICE static pack<float, N> values(const rows& items, const ticket& /*row*/, const loaded<N>& raw) {
    return gpu::decode<N>(items, raw);
  }
};

template <class Table, class Ids>
struct reader<gathered_rows<Table, Ids>> {
  using rows = gathered_rows<Table, Ids>;
  using inner = reader<Table>;
  using ticket = typename inner::ticket;
  template <int N>
  using loaded = typename inner::template loaded<N>;
  static constexpr int most_lanes = inner::most_lanes;

  STREW_DETAIL_DEVICE static ticket look_up(const rows& items, int64_t item, bool& is_present) {
    const int64_t row = is_present ? items.id(item) : -1;
    is_present = both(in_range(row, items.table_rows), row != items.padding);
    return inner::look_up(items.table, lookup{row, item}, is_present);
  }
  template <int N>
  STREW_DETAIL_DEVICE static loaded<N> load(const rows& items, const ticket& found, int64_t column) {
    return inner::template load<N>(items.table, found, column);
  }
  template <int N>
  STREW_DETAIL_DEVICE static auto values(const rows& items, const ticket& found, const loaded<N>& raw) {
    return inner::template values<N>(items.table, found, raw);
  }
};

/// `Value` is T, or weighted_value<T>.
template <class Value, class Item, int N, class T>
STREW_DETAIL_DEVICE pack<Value, N> weigh(const pack<Item, N>& items, const T& weight) {
  pack<Value, N> result;
#pragma unroll
  for (int k = 0; k < N; ++k) {
    const T value = cast<T>(items.at[k]);
    if constexpr (is_weighted_value<Value>) {
      result.at[k] = {value, weight};
    } else {
      result.at[k] = multiply(value, weight);
    }
  }
  return result;
}

template <class Items, class Weights, class T, bool KeepsWeight>
struct reader<weighted_rows<Items, Weights, T, KeepsWeight>> {
  using rows = weighted_rows<Items, Weights, T, KeepsWeight>;
  using inner = reader<Items>;
  struct ticket {
    typename inner::ticket item;
    T weight;
  };
  template <int N>
  using loaded = typename inner::template loaded<N>;
  static constexpr int most_lanes = inner::most_lanes;

  STREW_DETAIL_DEVICE static ticket look_up(const rows& items, int64_t item, bool& is_present) {
    const T weight = is_present ? cast<T>(items.weights[item]) : T{};  // First, so that it need not wait for an id
    return {inner::look_up(items.items, item, is_present), weight};
  }
  template <int N>
  STREW_DETAIL_DEVICE static loaded<N> load(const rows& items, const ticket& found, int64_t column) {
    return inner::template load<N>(items.items, found.item, column);
  }
  template <int N>
  STREW_DETAIL_DEVICE static auto values(const rows& items, const ticket& found, const loaded<N>& raw) {
    return gpu::weigh<typename rows::value_type>(inner::template values<N>(items.items, found.item, raw), found.weight);
  }
};

/// Calls a user's function from here, where host-only code is an error and not a warning.
template <class F, class Result, class... Arguments, class... Values>
STREW_DETAIL_DEVICE Result call_function(const elementwise<F, Result, Arguments...>& function,
                                         const Values&... values) {
  if constexpr (is_standard_operator<F> && is_number<Result> && (is_number<Values> && ...)) {
    return function(values...);
  } else {
    static_assert(std::is_same_v<argument_t<plain_t<decltype(function.f(cast<Arguments>(values)...))>>, Result>,
                  "strew: this __device__ lambda must state its result, as in [] __device__(int x) -> float {...}, "
                  "since that is not the common type of the items.");
    return cast<Result>(function.f(cast<Arguments>(values)...));
  }
}

template <class Function, size_t... I, class... Inputs>
struct reader<transformed_rows<Function, std::index_sequence<I...>, Inputs...>> {
  using rows = transformed_rows<Function, std::index_sequence<I...>, Inputs...>;
  using ticket = tuple<typename reader<Inputs>::ticket...>;
  template <int N>
  using loaded = tuple<typename reader<Inputs>::template loaded<N>...>;
  static constexpr int most_lanes = -greatest_of(-reader<Inputs>::most_lanes...);

  template <class Index>
  STREW_DETAIL_DEVICE static ticket look_up(const rows& items, Index item, bool& is_present) {
    bool has[] = {(static_cast<void>(I), is_present)...};  // Apart, so that no input waits for another's id
    const ticket found = detail::tuple_of(reader<Inputs>::look_up(detail::at<I>(items.inputs), item, has[I])...);
    is_present = (has[I] && ...);
    return found;
  }
  template <int N>
  STREW_DETAIL_DEVICE static loaded<N> load(const rows& items, const ticket& found, int64_t column) {
    return detail::tuple_of(
        reader<Inputs>::template load<N>(detail::at<I>(items.inputs), detail::at<I>(found), column)...);
  }
  template <int N>
  STREW_DETAIL_DEVICE static auto values(const rows& items, const ticket& found, const loaded<N>& raw) {
    const auto inputs = detail::tuple_of(
        reader<Inputs>::template values<N>(detail::at<I>(items.inputs), detail::at<I>(found), detail::at<I>(raw))...);
    pack<typename rows::value_type, N> result;
#pragma unroll
    for (int k = 0; k < N; ++k) result.at[k] = gpu::call_function(items.function, detail::at<I>(inputs).at[k]...);
    return result;
  }
};

/// Items for a reducer that only counts them. Nothing but their ids is read.
template <class Items>
struct presence {
  using value_type = bool;
  static constexpr bool is_indirect = Items::is_indirect;
  static constexpr bool has_weights = false;
  static constexpr int64_t column_bytes = 0;

  Items items;

  STREW_DETAIL_INLINE auto operator[](const batch_index& batch) const {
    return presence<decltype(items[batch])>{items[batch]};
  }
};

template <class Items>
struct reader<presence<Items>> {
  using rows = presence<Items>;
  using ticket = uint32_t;
  template <int N>
  using loaded = pack<bool, N>;
  static constexpr int most_lanes = 1;

  STREW_DETAIL_DEVICE static ticket look_up(const rows& counted, int64_t item, bool& is_present) {
    is_present = is_present && counted.items.has(item);
    return 0;
  }
  template <int N>
  STREW_DETAIL_DEVICE static loaded<N> load(const rows& /*counted*/, ticket /*found*/, int64_t /*column*/) {
    return loaded<N>(true);
  }
  template <int N>
  STREW_DETAIL_DEVICE static loaded<N> values(const rows& /*counted*/, ticket /*found*/, const loaded<N>& raw) {
    return raw;
  }
};

/// The type of some items once a batch is picked.
template <class Items>
using in_batch_t = decltype(std::declval<const Items&>()[std::declval<const batch_index&>()]);

/// For launch bounds. Left to itself, which is 0, ptxas may spill some of a look-up to fit more blocks on an SM.
template <class Items>
inline constexpr int resident_blocks = Items::is_indirect || Items::has_weights ? 1 : 0;

/// The last two steps at once, for one column.
template <class Items>
STREW_DETAIL_DEVICE auto read_value(const Items& items, const typename reader<Items>::ticket& found, int64_t column) {
  return reader<Items>::template values<1>(items, found, reader<Items>::template load<1>(items, found, column)).at[0];
}

}  // namespace strew::detail::gpu
