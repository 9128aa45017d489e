// How kernels take the three steps of items/node.hpp: rows.look_up(i, is_present), load_columns<N> and
// values_of<N>.
//
// Values are computed column by column, so N cannot change a bit. Where N is more than 1, the arrays must pass
// suits_lanes, and lanes 2k and 2k + 1 must take neighbouring packs of one row together, if it has an even number.
#pragma once

#include "../../items/partial_derivative.hpp"
#include "../../items/transformed.hpp"
#include "../../items/weighted.hpp"
#include "../runtime/lanes.cuh"
#include "quantized.cuh"

namespace strew::detail::gpu {

static_assert(pack_bytes == vector_bytes);

/// Calls a user's function from __device__ code, where a host-only function is an error and not a warning.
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

template <class T, size_t K, size_t N, class Derivative, class... Arguments, class... Values>
STREW_DETAIL_DEVICE T call_function(
    const elementwise<partial_derivative<T, K, N, Derivative>, T, Arguments...>& function, const Values&... values) {
  return function.f.pick(function.f.derivative(cast<Arguments>(values)...));
}

/// The Lanes that the nodes of lazy items compute in. Host code asks for the sizes of what a node loads, and nvcc hides
/// deduced result types from it, so all are spelt out.
template <int N>
struct node_lanes : lanes<N> {
  template <class T>
  STREW_DETAIL_DEVICE static pack<T, N> broadcast(const T& value) {
    return pack<T, N>(value);
  }

  /// The other columns are 0.
  template <class T>
  STREW_DETAIL_DEVICE static pack<T, N> in_first_column(const T& value) {
    pack<T, N> values(T{});
    values.at[0] = value;
    return values;
  }

  /// Each of the values is a pack, or a scalar for all columns.
  template <class F, class... Values>
  STREW_DETAIL_DEVICE static pack<typename F::result_type, N> apply(const F& f, const Values&... values) {
    pack<typename F::result_type, N> result;
#pragma unroll
    for (int k = 0; k < N; ++k) result.at[k] = gpu::call_function(f, column_of(values, k)...);
    return result;
  }

  template <class T>
  STREW_DETAIL_DEVICE static pack<weighted_value<T>, N> with_weight(const pack<T, N>& value, const pack<T, N>& weight) {
    return gpu::make_pack<N>([&](int k) { return weighted_value<T>{value.at[k], weight.at[k]}; });
  }

  template <class Format, class Bytes>
  STREW_DETAIL_DEVICE static coded_pack<Format> load_coded(const quantized_rows<Format, Bytes>& table, int64_t row,
                                                           int64_t column) {
    return gpu::load_codes<N>(table, row, column);
  }

  template <class Format, class Bytes>
  STREW_DETAIL_DEVICE static pack<float, N> decode(const quantized_rows<Format, Bytes>& table,
                                                   const coded_pack<Format>& raw) {
    return gpu::decode<N>(table, raw);
  }

 private:
  template <class T>
  STREW_DETAIL_DEVICE static const T& column_of(const T& scalar, int /*k*/) {
    return scalar;
  }
  template <class T>
  STREW_DETAIL_DEVICE static const T& column_of(const pack<T, N>& values, int k) {
    return values.at[k];
  }
};

/// What look_up returns.
template <class Rows>
using row_ref_t = decltype(std::declval<const Rows&>().look_up(lookup{}, std::declval<bool&>()));

/// What load_columns<N> returns.
template <class Rows, int N>
using loaded_t = decltype(std::declval<const Rows&>().template load<node_lanes<N>>(std::declval<row_ref_t<Rows>>(), 0));

template <int N, class Rows>
STREW_DETAIL_DEVICE loaded_t<Rows, N> load_columns(const Rows& rows, const row_ref_t<Rows>& ref, int64_t column) {
  return rows.template load<node_lanes<N>>(ref, column);
}

template <int N, class Rows>
STREW_DETAIL_DEVICE pack<typename Rows::value_type, N> values_of(const Rows& rows, const row_ref_t<Rows>& ref,
                                                                 const loaded_t<Rows, N>& raw) {
  return rows.template values<node_lanes<N>>(ref, raw);
}

/// The last two steps at once, for one column.
template <class Rows>
STREW_DETAIL_DEVICE typename Rows::value_type read_value(const Rows& rows, const row_ref_t<Rows>& ref, int64_t column) {
  return gpu::values_of<1>(rows, ref, gpu::load_columns<1>(rows, ref, column)).at[0];
}

/// The items of a reducer that only counts them. Nothing but their ids is read.
template <class Items>
struct presence : node_rows<presence<Items>, Items> {
  using value_type = bool;
  static constexpr bool has_weights = false;
  static constexpr int64_t column_bytes = 0;
  static constexpr int pack_columns = 1;

  template <class Others>
  STREW_DETAIL_INLINE static presence<Others> with_children(const Others& items) {
    return {{detail::tuple_of(items)}};
  }

  STREW_DETAIL_DEVICE uint32_t look_up(int64_t item, bool& is_present) const {
    is_present = is_present && this->has(item);
    return 0;
  }

  template <class Lanes>
  STREW_DETAIL_DEVICE static pack<bool, 1> load(uint32_t /*ref*/, int64_t /*column*/) {
    return pack<bool, 1>(true);
  }

  template <class Lanes>
  STREW_DETAIL_DEVICE static pack<bool, 1> values(uint32_t /*ref*/, const pack<bool, 1>& raw) {
    return raw;
  }
};

/// The fewest resident blocks, for launch bounds. With 0, ptxas may spill part of a look-up to fit more blocks on an
/// SM.
template <class Items>
inline constexpr int resident_blocks = Items::is_indirect || Items::has_weights ? 1 : 0;

}  // namespace strew::detail::gpu

namespace strew::detail {

template <int N>
inline constexpr bool computes_by_column<gpu::node_lanes<N>> = true;

template <class Rows>
struct thread_entry_reader::of {
  using value_type = typename Rows::value_type;

  template <class Index, class Flag>
  STREW_DETAIL_DEVICE static value_type read(const Rows& rows, Index item, Flag& is_present) {
    bool has_entry = static_cast<bool>(is_present);
    const gpu::row_ref_t<Rows> ref = rows.look_up(item, has_entry);
    is_present = has_entry;
    return has_entry ? gpu::read_value(rows, ref, 0) : value_type{};
  }
};

}  // namespace strew::detail
