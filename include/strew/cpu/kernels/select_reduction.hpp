// The table of a reduction's kernels, by its types, its width and its strides. The first row that suits a call wins.
//
// All rows add in the same order, but for the two that run along one column, which are chosen by the shapes alone. A
// row for a special case must be 1.3 times as fast as the next that suits it: watch_variants lets a benchmark show
// that.
#pragma once

#include "../../reducers/arithmetic.hpp"
#include "../../reducers/rounding.hpp"
#include "../simd/vector_lanes.hpp"
#include "column_sums.hpp"
#include "reduction_facts.hpp"
#include "variant_loops.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// What the table asks of a call at run time.
struct reduction_shape {
  int64_t width;
  bool is_column;      // Whether the width would be 1 under any strides
  bool is_contiguous;  // Whether the columns of the items and of all outputs are adjacent
  bool is_permuted;
  bool is_uncached;  // Whether the items are too many for the caches
  int64_t items;
};

/// The lanes of a reducer under an instruction set. Without `HasVectors`, only `scalar` is used.
template <class Reducer, class Isa, bool HasVectors>
struct lanes_for {
  using scalar = one_lane<>;
  using position = int64_t;
  static constexpr int count = 1;
  static constexpr size_t accumulator_bytes = 0;
  static constexpr bool has_wide_state = false;
  static constexpr bool takes_exponentials = false;
};

template <class Reducer, class Isa>
struct lanes_for<Reducer, Isa, true> {
  static constexpr size_t accumulator_bytes = sizeof(accumulator_t<Reducer>);
  static constexpr int count = Isa::vector_bytes / greatest<int>(accumulator_bytes, 4);
  using position = std::conditional_t<accumulator_bytes == 8, int64_t, int32_t>;  // As wide as the values beside it
  using scalar = one_lane<std::conditional_t<traits_of<Reducer>::uses_positions, position, int64_t>>;

  /// Whether a vector's state takes several registers.
  static constexpr bool has_wide_state =
      sizeof(state_t<decltype(reducer_across<vector_lanes<Isa, count, position>>(std::declval<const Reducer&>()))>) >
      Isa::vector_bytes;
  static constexpr bool takes_exponentials = std::is_base_of_v<logsumexp_of<accumulator_t<Reducer>>, Reducer>;
};

template <class Call, item_order Order, bool FoldsIntoOut, class Isa, bool HasVectors>
class reduction_table {
  using items = typename Call::items_type;
  using reducer = typename Call::reducer_type;
  using traits = traits_of<reducer>;
  using lanes = lanes_for<reducer, Isa, HasVectors>;
  using position = typename lanes::position;

  // The lanes: of AVX-512, of Isa, half of those, and one.
  using wide = vector_lanes<avx512_isa, 2 * lanes::count, position>;
  using full = vector_lanes<Isa, lanes::count, position>;
  using half = vector_lanes<Isa, greatest(lanes::count / 2, 2), position>;
  using scalar = typename lanes::scalar;
  using scalar_isa = std::conditional_t<traits::is_costly && Order == item_order::by_ids, Isa, baseline_isa>;
  using column_fold = along_runs<Isa, full>;
  static constexpr int any_width = is_in_double<reducer> ? 1 : 0;  // Such a sum only ever has one column.

  // The conditions on types. A reducer is light unless it is costly.
  static constexpr bool sorted = Order != item_order::by_ids;
  static constexpr bool tuned = HasVectors && is_tuned<Isa>;
  static constexpr bool halves = HasVectors && Isa::vector_bytes > 16;
  static constexpr bool exps = lanes::takes_exponentials;
  static constexpr bool short_positions = traits::uses_positions && sizeof(position) < 8;
  static constexpr bool light_items = tuned && !traits::is_costly && !sorted;
  static constexpr bool light_runs = tuned && !traits::is_costly && sorted;
  static constexpr bool other_vectors = HasVectors && !light_runs;

  /// Sums of rows that are looked up. Those are often in cache, so each instruction counts.
  static constexpr bool bags =
      halves && sorted && items::is_indirect && traits::uses_values && std::is_base_of_v<sum_of<float>, reducer>;

  // The size of a state bounds how many fit in the registers.
  static constexpr bool small_states = light_runs && !bags && !lanes::has_wide_state;
  static constexpr bool large_states = light_runs && lanes::has_wide_state;
  static constexpr bool costly_floats = halves && traits::is_costly && lanes::accumulator_bytes == 4;
  static constexpr bool small_costly = costly_floats && sizeof(state_t<reducer>) <= 4 * lanes::accumulator_bytes;
  static constexpr bool large_costly = costly_floats && !small_costly;

  /// Rows that are read once, in order. Weighted ones are read again for each set of weights, and so keep their tiles.
  static constexpr bool stream = sorted && !items::is_indirect && !items::has_weights;
  static constexpr bool light_stream = stream && small_states;
  static constexpr bool costly_stream = stream && tuned && exps;

  // One column in vectors. A count of stored items needs only the bounds of the runs.
  static constexpr bool loadable = tuned && has_vectors<typename items::value_type>;
  static constexpr bool stored = is_strided<decltype(std::declval<const items&>()[batch_index{}])>;
  static constexpr bool column_runs =
      HasVectors && sorted && (traits::uses_values ? stored || loadable : stored && !traits::needs_count);
  static constexpr bool costly_items = loadable && traits::is_costly && !sorted;

  template <bool IsCompiled, class RowIsa, class Lanes, int States, class Fold>
  static constexpr loops_maker when = loops_if<IsCompiled, Call, Order, FoldsIntoOut, RowIsa, Lanes, States, Fold>;

 public:
  static loops_maker select(const reduction_shape& call) {
    constexpr int64_t n = lanes::count;
    constexpr int64_t half_n = greatest<int64_t>(n / 2, 2);
    const int64_t w = call.is_contiguous ? call.width : 0;  // Columns that lie apart have no vectors.
    const int64_t w512 = uses_avx512() ? w : 0;
    const bool is_wide_stream = !call.is_permuted && w > 2 * n;
    const bool many_passes = is_wide_stream && call.is_uncached && !blocks<16, 8, 4, 2>::cover(divide_up(w, n));
    const bool too_many = short_positions && call.items >= highest<position> - n;
    const bool column_in_order = call.is_column && !(call.is_permuted && traits::uses_positions);

    // clang-format off
    return first_match<loops_maker>({
      // Name                      Suits a call if  Compiled if          Instructions, lanes, states, fold
      {"64-bit positions",         too_many,        when<short_positions, baseline_isa, one_lane<>, 0, blocks<3>>},

      {"AVX-512, 1 vector",        w512 == 2 * n,   when<bags,            avx512_isa, wide, 0, exactly<1>>},
      {"AVX-512, 2 vectors",       w512 == 4 * n,   when<bags,            avx512_isa, wide, 0, exactly<2>>},
      {"AVX-512, 4 vectors",       w512 == 8 * n,   when<bags,            avx512_isa, wide, 0, exactly<4>>},
      {"AVX-512, 8 vectors",       w512 == 16 * n,  when<bags,            avx512_isa, wide, 0, exactly<8>>},
      {"AVX-512, blocks of 8",     w512 >= 2 * n,   when<bags,            avx512_isa, wide, 0, blocks<8, 4, 2>>},
      {"AVX-512, 1 costly vector", w512 == 2 * n,   when<costly_floats,   avx512_isa, wide, 1, blocks<1>>},
      {"AVX-512, blocks of 4",     w512 >= 2 * n,   when<small_costly,    avx512_isa, wide, 0, blocks<4, 2>>},
      {"AVX-512, blocks of 2",     w512 >= 2 * n,   when<large_costly,    avx512_isa, wide, 0, blocks<2>>},

      {"2 unsorted vectors",       w == 2 * n,      when<light_items,     Isa, full, 0, item_by_item<2>>},
      {"4 vectors",                w == 4 * n,      when<bags,            Isa, full, 0, exactly<4>>},
      {"16 vectors",               w == 16 * n,     when<bags,            Isa, full, 0, exactly<16>>},
      {"row by row",               many_passes,     when<light_stream,    Isa, full, 0, row_by_row>},
      {"exponentials row by row",  is_wide_stream,  when<costly_stream,   Isa, full, 0, row_by_row>},
      {"blocks of 16",             w >= n,          when<small_states,    Isa, full, 0, blocks<16, 8, 4, 2>>},
      {"blocks of 8",              w >= n,          when<bags,            Isa, full, 0, blocks<8, 4, 2>>},
      {"blocks of 4",              w >= n,          when<large_states,    Isa, full, 0, blocks<4, 2>>},
      {"vectors",                  w >= n,          when<other_vectors,   Isa, full, 0, blocks<2>>},
      {"half a vector",            w == half_n,     when<halves,          Isa, half, 1, blocks<1>>},
      {"half vectors",             w > half_n,      when<halves,          Isa, half, 0, blocks<2>>},

      {"vectors along the items",  call.is_column,  when<costly_items,    Isa, scalar, 1, along_items<full, exps>>},
      {"vectors along the runs",   column_in_order, when<column_runs,     baseline_isa, scalar, 1, column_fold>},
      {"1 scalar",                 call.width == 1, when<!costly_items,   scalar_isa, scalar, 1, blocks<1>>},
      {"scalars",                  true,            when<true,            scalar_isa, scalar, any_width, blocks<3>>},
    });
    // clang-format on
  }
};

/// Refers to the items, the reducer and the writer.
template <item_order Order, class Items, class Reducer, class... Outputs>
selected_kernels select_kernels(const problem& call, bool is_permuted, const Items& items, const Reducer& reducer,
                                const writer<Outputs...>& out) {
  using typed = typed_call<Items, Reducer, writer<Outputs...>>;
  constexpr bool has_vectors = STREW_DETAIL_SIMD != 0 && !is_in_double<Reducer> && has_vector_form<Reducer> &&
                               moves_in_vectors<Items> && (moves_in_vectors<Outputs> && ...);
  constexpr bool folds_into_out = may_fold_into_out<Order, Reducer, Outputs...>;
  const int64_t width = call.merged.width;
  const int64_t item_bytes = capped_product(call.grouped.items, capped_product(width, Items::column_bytes));
  reduction_shape shape{width,
                        call.merged.full_width == 1,
                        false,
                        is_permuted,
                        item_bytes >= tuning::uncached_item_bytes,
                        out.rules.no_position};

  loops_maker make = nullptr;
  if constexpr (has_vectors) {
    shape.is_contiguous =
        has_unit_columns(items, width) && has_unit_columns(out, width, std::index_sequence_for<Outputs...>{});
    make = with_best_isa(
        [&](auto isa) { return reduction_table<typed, Order, folds_into_out, decltype(isa), true>::select(shape); });
  } else {
    make = reduction_table<typed, Order, folds_into_out, baseline_isa, false>::select(shape);
  }
  return {facts_of<Order, Items>(call, reducer, out),
          {&items, &reducer, &out, call.grouped.items, width},
          make(),
          access_to(items, width, is_permuted)};
}

}  // namespace strew::detail::STREW_DETAIL_CPU
