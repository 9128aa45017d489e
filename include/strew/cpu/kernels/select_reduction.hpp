// Picks the inner loops for a call, by its types, its width and its strides.
//
// All of them add in the same order, but for fold_column and fold_hub_in_lanes, which are chosen by the shapes alone.
#pragma once

#include "../../reducers/arithmetic.hpp"
#include "../../reducers/rounding.hpp"
#include "../schedule/selected_kernels.hpp"
#include "../simd/vector_lanes.hpp"
#include "column_sums.hpp"
#include "fold_column.hpp"
#include "fold_exponentials.hpp"
#include "fold_hub.hpp"
#include "fold_items.hpp"
#include "fold_rows.hpp"
#include "fold_wide_rows.hpp"
#include "table_kernels.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// What a call's groups give the kernels. A plan gives runs, which may come with an order.
enum class item_order { by_ids, by_runs_or_ids, by_runs, by_plan };

template <item_order Order, class Items, class Reducer, class... Outputs>
class kernel_chooser {
  static constexpr bool is_sorted = Order != item_order::by_ids;
  static constexpr bool may_fold_in_place =
      (Order == item_order::by_ids || Order == item_order::by_runs_or_ids) && traits_of<Reducer>::state_is_result &&
      ((Outputs::is_addressable && std::is_same_v<state_t<Reducer>, typename Outputs::value_type>)&&...);
  // Rows that are looked up are often in cache, so each instruction counts.
  static constexpr bool sums_lookups =
      is_sorted && Items::is_indirect && traits_of<Reducer>::uses_values && std::is_base_of_v<sum_of<float>, Reducer>;
  static constexpr bool is_costly = traits_of<Reducer>::is_costly;
  template <class Lanes, int States>
  static constexpr bool folds_items = !is_sorted || (may_fold_in_place && States == 1 && Lanes::count == 1);
  using call_type = typed_call<Items, Reducer, writer<Outputs...>>;
  using each_output = std::index_sequence_for<Outputs...>;

 public:
  kernel_chooser(const call_type& call, const layout& merged, bool is_permuted)
      : call_(call), merged_(merged), is_permuted_(is_permuted) {
    set_.call = &call;
    set_.finish_empty = &finish_empty<call_type>::run;
    set_.state_bytes = sizeof(state_t<Reducer>);
    set_.item_bytes = Items::column_bytes;
    set_.out_bytes = (int64_t{sizeof(typename Outputs::value_type)} + ...);
    set_.rounds = rounds_in_float<Reducer>;
    set_.needs_count = detail::wants_count(call.reducer);
    set_.finishes_any_group = call.out.rules.overwrites() && traits_of<Reducer>::vectors_finish_empty;
    set_.looks_up_runs = is_sorted && Items::is_indirect;
    set_.rules = call.out.rules;
    list_outputs(each_output{});
    if constexpr (is_in_double<Reducer>) {
      use_table<baseline_isa, one_lane<>, 1>();
    } else if constexpr (has_vector_form<Reducer> && moves_in_vectors<Items> && (moves_in_vectors<Outputs> && ...)) {
      with_best_isa([this](auto isa) { this->choose_vectors(isa); });
    } else {
      use_scalars<baseline_isa, one_lane<>>();
    }
    // Vectors in a table are aligned, and those in out need not be.
    set_.states_are_results = may_fold_in_place && merged.full_width == 1;
    // Clearing the groups that have items takes their ids for it, and cannot tell which items are dropped.
    if (Items::is_indirect && set_.clears_in_place()) set_.states_are_results = false;
  }

  const kernel_set& kernels() const { return set_; }

 private:
  template <size_t... I>
  void list_outputs(std::index_sequence<I...> /*outputs*/) {
    if constexpr (sizeof...(I) <= max_staged_outputs && !(is_count_output<Outputs> || ...) &&
                  ((Outputs::is_addressable && std::is_trivially_copyable_v<typename Outputs::value_type>)&&...)) {
      const auto& all = call_.out.outputs;
      ((set_.outputs[I] = {reinterpret_cast<std::byte*>(at<I>(all).first), sizeof(*at<I>(all).first),
                           &at<I>(all).strides}),
       ...);
      if (((has_unit_columns(at<I>(all), merged_.width) && at<I>(all).strides.row == merged_.width) && ...))
        set_.dense_outputs = sizeof...(I);
    }
  }

  template <size_t... I>
  bool all_have_unit_columns(std::index_sequence<I...> /*outputs*/) const {
    return has_unit_columns(call_.items, merged_.width) &&
           (has_unit_columns(at<I>(call_.out.outputs), merged_.width) && ...);
  }

  bool has_dense_rows() const {
    bool has = true;
    call_.items.for_each_array([&](const auto& array) { has = has && array.has_dense_rows(merged_.width); });
    return has;
  }

  template <class Isa, class Kernel, class Result, class... Args>
  static void compile(Result (*&slot)(Args...)) {
    slot = &Isa::template run<Kernel, Result, Args...>;
  }

  template <class Isa, class Lanes, int States>
  void use_table() {
    if constexpr (folds_items<Lanes, States>) compile<Isa, fold_items<call_type, Lanes, States>>(set_.fold_items);
    if constexpr (!is_sorted && States == 1 && !Items::is_indirect)
      compile<Isa, fold_hub<call_type, Lanes>>(set_.fold_hub);
    use_slots<Isa, Lanes, States>();
  }

  template <class Isa, class Lanes, int States>
  void use_slots() {
    using frame = kernel_frame<call_type, Lanes, States>;
    if constexpr (folds_items<Lanes, States>) compile<Isa, clear_slots<call_type, Lanes, States>>(set_.clear);
    compile<Isa, merge_slots<call_type, Lanes, States>>(set_.merge);
    compile<Isa, finish_slots<call_type, Lanes, States>>(set_.finish);
    set_.row_bytes = capped_product(divide_up(merged_.width, Lanes::count), sizeof(typename frame::state));
  }

  /// After use_table. The last block may reach past the row, which is padded for it.
  template <class Isa, class Lanes, int... Blocks>
  void use_blocks() {
    if constexpr (is_sorted) {
      block_kernel* next = set_.blocks;
      ((compile<Isa, fold_rows<call_type, Lanes, Blocks, Order == item_order::by_plan>>(next->fold),
        next++->states = Blocks),
       ...);
      set_.row_states = divide_up(merged_.width, Lanes::count);
      const bool jumps = Items::is_indirect || is_permuted_;
      const int64_t item_bytes = greatest<int64_t>(capped_product(merged_.width, Items::column_bytes), 1);
      const int64_t streamed_rows = tuning::wide_tile_bytes / item_bytes;
      set_.tile_items =
          jumps ? tuning::most_tile_items : clamp(streamed_rows, tuning::least_tile_items, tuning::most_tile_items);
      if (!jumps && has_dense_rows()) {
        if (!set_.is_one_block()) {
          set_.sweep_lead = set_.tile_items + divide_up(tuning::sweep_margin_bytes, item_bytes);
        } else if (item_bytes >= tuning::least_unaided_row_bytes && streams_best_unaided()) {
          set_.sweep_lead = unaided;
        }
      }
      const int64_t smallest = next[-1].states;
      set_.row_bytes = capped_product(divide_up(set_.row_states, smallest) * smallest,
                                      sizeof(typename kernel_frame<call_type, Lanes>::state));
    }
  }

  template <class Isa, class Kernel>
  void use_one_block() {
    compile<Isa, Kernel>(set_.blocks[0].fold);
    set_.blocks[0].states = set_.row_states;
    set_.blocks[1] = {};
  }

  /// After use_blocks.
  template <class Isa, class Lanes, int Block, int... Others>
  void prefer_whole_rows() {
    if (merged_.width == Block * Lanes::count) {
      use_one_block<Isa, fold_rows<call_type, Lanes, Block, Order == item_order::by_plan, true>>();
    } else if constexpr (sizeof...(Others) > 0) {
      prefer_whole_rows<Isa, Lanes, Others...>();
    }
  }

  /// After use_blocks. Passes over tiles win in a near cache, unless two states of exponentials wait for each other.
  /// Weighted rows keep their tiles, since each plane of weights reads them again from there.
  template <class Isa, class Lanes>
  void prefer_wide_rows() {
    if constexpr (is_sorted && !Items::is_indirect && !Items::has_weights) {
      const int64_t bytes = capped_product(call_.item_count, capped_product(merged_.width, Items::column_bytes));
      if (!is_permuted_ && !set_.is_one_block() &&
          (takes_exponentials<Reducer> || bytes >= tuning::uncached_item_bytes))
        use_one_block<Isa, fold_wide_rows<call_type, Lanes>>();
    }
  }

  template <class Isa, class Lanes>
  void use_scalars() {
    if (merged_.width == 1) {
      use_table<Isa, Lanes, 1>();
      use_blocks<Isa, Lanes, 1>();
    } else {
      use_table<Isa, Lanes, 0>();
      use_blocks<Isa, Lanes, 3>();
    }
  }

#if STREW_DETAIL_SIMD
  template <class Isa, class Lanes, class OneLane>
  void use_lanes_along_items() {
    if (merged_.full_width > 1) return use_table<Isa, OneLane, 0>();
    if constexpr (takes_exponentials<Reducer>) {
      compile<Isa, fold_exponentials<call_type, Lanes>>(set_.fold_items);
    } else {
      compile<Isa, fold_items<call_type, OneLane, 1>>(set_.fold_items);
    }
    if constexpr (!Items::is_indirect) compile<Isa, fold_hub_in_lanes<call_type, Lanes, OneLane>>(set_.fold_hub);
    set_.hub_stretch = tuning::block;  // Or the bits would depend on whether the ids are read in place.
    use_slots<Isa, OneLane, 1>();
  }

  /// For rows of at least one vector. Those of two get constant columns, as loops would cost as much as their work.
  template <class Isa, class Lanes, bool IsTuned>
  void use_full_vectors() {
    use_table<Isa, Lanes, 0>();
    if constexpr (!IsTuned || is_costly) {
      use_blocks<Isa, Lanes, 2>();
      if constexpr (IsTuned && takes_exponentials<Reducer>) prefer_wide_rows<Isa, Lanes>();
    } else if constexpr (!is_sorted) {
      if (merged_.width == 2 * Lanes::count) compile<Isa, fold_items<call_type, Lanes, 2>>(set_.fold_items);
    } else if constexpr (sizeof(typename kernel_frame<call_type, Lanes>::state) > Isa::vector_bytes) {
      use_blocks<Isa, Lanes, 4, 2>();
      prefer_whole_rows<Isa, Lanes, 2>();
    } else if constexpr (sums_lookups && STREW_DETAIL_AVX2 != 0) {
      use_blocks<Isa, Lanes, 8, 4, 2>();
      prefer_whole_rows<Isa, Lanes, 16, 8, 4, 2>();
    } else {
      use_blocks<Isa, Lanes, 16, 8, 4, 2>();
      prefer_whole_rows<Isa, Lanes, 2>();
      prefer_wide_rows<Isa, Lanes>();
    }
  }

  template <class Isa>
  void choose_vectors(Isa /*isa*/) {
    using accumulator = accumulator_t<Reducer>;
    constexpr int lanes = Isa::vector_bytes / greatest<int>(sizeof(accumulator), 4);
    constexpr bool uses_positions = traits_of<Reducer>::uses_positions;
    // Positions are as wide as the values beside them, if they fit.
    using position = std::conditional_t<sizeof(accumulator) == 8, int64_t, int32_t>;
    using scalar = one_lane<std::conditional_t<uses_positions, position, int64_t>>;
    using full = vector_lanes<Isa, lanes, position>;
    using narrow = vector_lanes<Isa, greatest(lanes / 2, 2), position>;
    constexpr bool is_tuned = STREW_DETAIL_AVX2 == 0 || Isa::vector_bytes > 16;  // Else few machines will run it.

    if constexpr (uses_positions && sizeof(position) < 8) {
      if (call_.out.rules.no_position >= highest<position> - lanes) {
        use_table<baseline_isa, one_lane<>, 0>();
        return use_blocks<baseline_isa, one_lane<>, 3>();
      }
    }
    const int64_t width = merged_.width;
    const bool is_contiguous = all_have_unit_columns(each_output{});
#if STREW_DETAIL_AVX2
    if constexpr (is_tuned && sums_lookups) {
      using wide = vector_lanes<avx512_isa, 2 * lanes, position>;
      if (is_contiguous && width >= wide::count && avx512_isa::is_available()) {
        use_table<avx512_isa, wide, 0>();
        use_blocks<avx512_isa, wide, 8, 4, 2>();
        return prefer_whole_rows<avx512_isa, wide, 8, 4, 2, 1>();
      }
    }
    if constexpr (is_tuned && is_costly && sizeof(accumulator) == 4) {
      using wide = vector_lanes<avx512_isa, 2 * lanes, position>;
      if (is_contiguous && width >= wide::count && avx512_isa::is_available()) {
        if (width == wide::count) {
          use_table<avx512_isa, wide, 1>();
          return use_blocks<avx512_isa, wide, 1>();
        }
        use_table<avx512_isa, wide, 0>();
        if constexpr (sizeof(state_t<Reducer>) <= 4 * sizeof(accumulator)) {
          return use_blocks<avx512_isa, wide, 4, 2>();
        } else {
          return use_blocks<avx512_isa, wide, 2>();
        }
      }
    }
#endif
    if (is_contiguous && width >= lanes) return use_full_vectors<Isa, full, is_tuned>();
    if constexpr (Isa::vector_bytes > 16) {
      if (is_contiguous && width == narrow::count) {
        use_table<Isa, narrow, 1>();
        return use_blocks<Isa, narrow, 1>();
      }
      if (is_contiguous && width > narrow::count) {
        use_table<Isa, narrow, 0>();
        return use_blocks<Isa, narrow, 2>();
      }
    }
    if constexpr (is_tuned && is_costly && !is_sorted && has_vectors<typename Items::value_type>) {
      return use_lanes_along_items<Isa, full, scalar>();
    } else {
      use_scalars<std::conditional_t<is_costly && !is_sorted, Isa, baseline_isa>, scalar>();
    }
    constexpr bool is_plain = is_strided<decltype(call_.items[batch_index{}])>;
    constexpr bool is_collected =
        is_tuned && has_vectors<typename Items::value_type> && traits_of<Reducer>::uses_values;
    constexpr bool needs_only_bounds = !traits_of<Reducer>::uses_values && traits_of<Reducer>::needs_count;
    if constexpr (is_sorted && ((is_plain && !needs_only_bounds) || is_collected)) {
      if (merged_.full_width == 1 && !(is_permuted_ && uses_positions)) {
        compile<Isa, fold_column<call_type, full, scalar, Order == item_order::by_plan>>(set_.blocks[0].fold);
        set_.run_lanes = lanes;
      }
    }
  }
#else
  template <class Isa>
  void choose_vectors(Isa isa);  // Never called, but Clang looks the name up.
#endif

  const call_type& call_;
  const layout& merged_;
  bool is_permuted_;
  kernel_set set_{};
};

}  // namespace strew::detail::STREW_DETAIL_CPU
