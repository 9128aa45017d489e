// The table of a reduction's kernels, by its types, its width and its strides. The first row that suits a call wins.
//
// All rows add in the same order, but for the two that run along one column, which are chosen by the shapes alone. A
// row for a special case must be 1.3 times as fast as the next that suits it. To measure that, see watch_variants.
#pragma once

#include "../../reducers/arithmetic.hpp"
#include "../../reducers/rounding.hpp"
#include "../simd/short_lanes.hpp"
#include "column_sums.hpp"
#include "reduction_facts.hpp"
#include "table_variance.hpp"
#include "variant_loops.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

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

/// Whether items are an expression of several operations. Large blocks would gain those little, and each of a block's
/// vectors is a copy of the expression to compile.
template <class Items>
inline constexpr bool is_compound = Items::lane_types::size >= tuning::compound_nodes;

template <class Call, item_order Order, bool FoldsIntoOut, class Isa, bool HasVectors>
class reduction_table {
  using items = typename Call::items_type;
  using reducer = typename Call::reducer_type;
  using traits = traits_of<reducer>;
  using lanes = lanes_for<reducer, Isa, HasVectors>;
  using position = typename lanes::position;

  // The lanes: of AVX-512, of Isa, half of those, both again for a row that is shorter, and one.
  using wide = vector_lanes<avx512_isa, 2 * lanes::count, position>;
  using full = vector_lanes<Isa, lanes::count, position>;
  using half = vector_lanes<Isa, greatest(lanes::count / 2, 2), position>;
  using short_full = short_lanes<Isa, lanes::count, position>;
  using short_half = lanes_up_to<Isa, lanes::count / 2, position>;
  using scalar = typename lanes::scalar;
  using scalar_isa = std::conditional_t<traits::is_costly && Order == item_order::by_ids, Isa, baseline_isa>;
  using any_strides = std::conditional_t<HasVectors, blocks<2>, blocks<3>>;  // Beside vectors, few calls need it.
  using column_fold = along_runs<Isa, full>;

  // The forms of the reducer for the narrowest rows. Of a column's other forms, one has half the lanes, and one none.
  using forms = std::conditional_t<Order == item_order::by_ids, table_forms<reducer>, own_forms<reducer>>;
  using column = typename forms::column;
  using narrow = typename forms::narrow;
  using item_fold =
      std::conditional_t<std::is_same_v<column, reducer>, along_items<full, lanes::takes_exponentials>,
                         std::conditional_t<std::is_same_v<column, narrow>, along_items<half, false>, item_by_item<1>>>;
  static constexpr int any_width = is_in_double<reducer> ? 1 : 0;  // Such a sum only ever has one column.

  // The conditions on types. A reducer is light unless it is costly.
  static constexpr bool sorted = Order != item_order::by_ids;
  static constexpr bool tuned = HasVectors && is_tuned<Isa>;
  static constexpr bool halves = HasVectors && Isa::vector_bytes > 16;

  static constexpr bool short_fulls = tuned && lanes::count > 2;
  static constexpr bool short_items = short_fulls && !sorted;  // Their loop suits a whole vector too.
  static constexpr bool half_runs = halves && sorted && lanes::count > 4;
  static constexpr bool int_positions = traits::uses_positions && sizeof(position) < 8;
  static constexpr bool light = tuned && !traits::is_costly && !is_compound<items>;
  static constexpr bool light_items = light && !sorted;
  static constexpr bool light_runs = light && sorted;
  static constexpr bool compound_runs = tuned && !traits::is_costly && is_compound<items> && sorted;
  static constexpr bool other_vectors = HasVectors && !light_runs && !compound_runs;

  /// Sums of rows that are looked up. Those are often in cache, so each instruction counts.
  static constexpr bool lookup_sums =
      halves && items::is_indirect && traits::uses_values && std::is_base_of_v<sum_of<float>, reducer>;
  static constexpr bool bags = lookup_sums && light_runs;

  // The size of a state bounds how many fit in the registers.
  static constexpr bool small_states = light_runs && !bags && !lanes::has_wide_state;
  static constexpr bool large_states = (light_runs && lanes::has_wide_state) || compound_runs;
  static constexpr bool costly_floats = halves && traits::is_costly && lanes::accumulator_bytes == 4;
  static constexpr bool small_costly = costly_floats && sizeof(state_t<reducer>) <= 4 * lanes::accumulator_bytes;
  static constexpr bool large_costly = costly_floats && !small_costly;
  static constexpr bool wide_blocks = small_costly || (lookup_sums && compound_runs);

  /// Rows that are read once, in order. Weighted ones are read again for each set of weights, and so keep their tiles.
  static constexpr bool stream = sorted && !items::is_indirect && !items::has_weights;
  static constexpr bool light_stream = stream && small_states;
  static constexpr bool costly_stream = stream && tuned && lanes::takes_exponentials;

  // One column in vectors. A count of stored items needs only the bounds of the runs.
  static constexpr bool loadable = tuned && has_vectors<typename items::value_type>;
  static constexpr bool stored = is_strided<decltype(std::declval<const items&>()[batch_index{}])>;
  static constexpr bool column_runs =
      HasVectors && sorted && (traits::uses_values ? stored || loadable : stored && !traits::needs_count);
  static constexpr bool costly_items = loadable && traits::is_costly && !sorted;

  template <bool IsCompiled, class RowIsa, class Lanes, int States, class Fold>
  static constexpr const inner_loops* when =
      loops_if<IsCompiled, Call, Order, FoldsIntoOut, RowIsa, Lanes, States, Fold>;

  /// Likewise for a row of one state, in some form of the reducer.
  template <bool IsCompiled, class RowIsa, class Lanes, class Form, class Fold = blocks<1>>
  static constexpr const inner_loops* as =
      loops_if<IsCompiled, typename Call::template in_form<Form>, Order, FoldsIntoOut, RowIsa, Lanes, 1, Fold>;

  // The conditions on shapes.
  static constexpr int64_t n = lanes::count;
  template <int Vectors>
  static constexpr condition width_512 = width_is(2 * n * Vectors) & on_avx512;
  static constexpr condition from_512 = width_from(2 * n) & on_avx512;
  static constexpr condition wide_stream = width_from(2 * n + 1) & unpermuted;
  static constexpr condition uncached_stream = wide_stream & uncached & many_passes;
  static constexpr condition column_in_order = any_call & one_column & (traits::uses_positions ? unpermuted : 0U);

 public:
  // clang-format off
  static constexpr variant<const inner_loops*> rows[] = {
    // Name                      Suits a call if         Compiled if          Instructions, lanes, states, fold
    {"64-bit positions",         any_call & many_items,  when<int_positions,  baseline_isa, one_lane<>, 0, any_strides>},

    {"AVX-512, 1 vector",        width_512<1>,           when<bags,           avx512_isa, wide, 0, exactly<1>>},
    {"AVX-512, 2 vectors",       width_512<2>,           when<bags,           avx512_isa, wide, 0, exactly<2>>},
    {"AVX-512, 4 vectors",       width_512<4>,           when<bags,           avx512_isa, wide, 0, exactly<4>>},
    {"AVX-512, 8 vectors",       width_512<8>,           when<bags,           avx512_isa, wide, 0, exactly<8>>},
    {"AVX-512, blocks of 8",     from_512,               when<bags,           avx512_isa, wide, 0, blocks<8, 4, 2>>},
    {"AVX-512, 1 costly vector", width_512<1>,           when<costly_floats,  avx512_isa, wide, 1, blocks<1>>},
    {"AVX-512, blocks of 4",     from_512,               when<wide_blocks,    avx512_isa, wide, 0, blocks<4, 2>>},
    {"AVX-512, blocks of 2",     from_512,               when<large_costly,   avx512_isa, wide, 0, blocks<2>>},

    {"1 unsorted vector",        width_is(n),            as<short_items,      Isa, short_full, reducer>},
    {"2 unsorted vectors",       width_is(2 * n),        when<light_items,    Isa, full, 0, item_by_item<2>>},
    {"2 vectors",                width_is(2 * n),        when<light_runs,     Isa, full, 0, exactly<2>>},
    {"4 vectors",                width_is(4 * n),        when<bags,           Isa, full, 0, exactly<4>>},
    {"8 vectors",                width_is(8 * n),        when<bags,           Isa, full, 0, exactly<8>>},
    {"16 vectors",               width_is(16 * n),       when<bags,           Isa, full, 0, exactly<16>>},
    {"row by row",               uncached_stream,        when<light_stream,   Isa, full, 0, row_by_row>},
    {"exponentials row by row",  wide_stream,            when<costly_stream,  Isa, full, 0, row_by_row>},
    {"blocks of 16",             width_from(n),          when<small_states,   Isa, full, 0, blocks<16, 8, 4, 2>>},
    {"blocks of 8",              width_from(n),          when<bags,           Isa, full, 0, blocks<8, 4, 2>>},
    {"blocks of 4",              width_from(n),          when<large_states,   Isa, full, 0, blocks<4, 2>>},
    {"vectors",                  width_from(n),          when<other_vectors,  Isa, full, 0, blocks<2>>},
    {"half a vector",            width_is(n / 2),        as<half_runs,        Isa, short_half, narrow, in_one_load<half>>},
    {"up to half a vector",      width_in(2, n / 2),     as<halves,           Isa, short_half, narrow>},
    {"under a vector",           width_in(n / 2, n),     as<short_fulls,      Isa, short_full, reducer>},

    {"vectors along the items",  any_call & one_column,  as<costly_items,     Isa, scalar, column, item_fold>},
    {"vectors along the runs",   column_in_order,        when<column_runs,    baseline_isa, scalar, 1, column_fold>},
    {"1 scalar",                 width_is(1),            as<!costly_items,    scalar_isa, scalar, column>},
    {"scalars",                  any_call,               when<true,           baseline_isa, one_lane<>, any_width, any_strides>},
  };
  // clang-format on

  static const inner_loops& select(call_shape call, int64_t item_count) {
    if (light_stream && !blocks<16, 8, 4, 2>::cover(divide_up(call.width, n))) call.traits |= many_passes;
    if (int_positions && item_count >= highest<position> - n) call.traits |= many_items;
    return *select_from<reduction_table>(call);
  }
};

/// The traits that need none of a call's types.
STREW_DETAIL_NOINLINE inline call_shape shape_of(const problem& call, int64_t column_bytes, bool is_permuted) {
  const int64_t bytes = capped_product(call.grouped.items, capped_product(call.merged.width, column_bytes));
  return {call.merged.width, (call.merged.full_width == 1 ? one_column : 0U) | (is_permuted ? 0U : unpermuted) |
                                 (bytes >= tuning::uncached_item_bytes ? uncached : 0U)};
}

template <item_order Order, class Items, class Reducer, class... Outputs>
const inner_loops& select_loops(call_shape shape, [[maybe_unused]] const Items& items, const Reducer& /*reducer*/,
                                const writer<Outputs...>& out) {
  using typed = typed_call<Items, Reducer, writer<Outputs...>>;
  constexpr bool has_vectors = STREW_DETAIL_SIMD != 0 && !is_in_double<Reducer> && has_vector_form<Reducer> &&
                               moves_in_vectors<Items> && (moves_in_vectors<Outputs> && ...);
  constexpr bool folds_into_out = may_fold_into_out<Order, Reducer, Outputs...>;
  if constexpr (has_vectors) {
    if (suits_vectors(items, shape.width) && has_unit_columns(out, shape.width, std::index_sequence_for<Outputs...>{}))
      shape.traits |= adjacent_columns;
    return *with_best_isa([&](auto isa) {
      return &reduction_table<typed, Order, folds_into_out, decltype(isa), true>::select(shape, out.rules.no_position);
    });
  } else {
    return reduction_table<typed, Order, folds_into_out, baseline_isa, false>::select(shape, out.rules.no_position);
  }
}

/// The kernels of a reduction. They refer to the items, the reducer and the writer.
template <item_order Order, class Items, class Reducer, class Writer>
selected_kernels select_kernels(const problem& call, bool is_permuted, const Items& items, const Reducer& reducer,
                                const Writer& out) {
  const int64_t width = call.merged.width;
  return {facts_of<Order, Items>(call, reducer, out),
          {&items, &reducer, &out, call.grouped.items, width,
           call.grouped.items / tuning::long_group_items >= call.grouped.groups},
          select_loops<Order>(shape_of(call, Items::column_bytes, is_permuted), items, reducer, out),
          access_to(items, width, is_permuted)};
}

}  // namespace strew::detail::STREW_DETAIL_CPU
