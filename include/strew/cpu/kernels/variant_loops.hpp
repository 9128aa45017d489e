// Puts together the inner loops that one row of the table in select_reduction.hpp names.
#pragma once

#include "../base/variants.hpp"
#include "../ids/read_groups.hpp"
#include "../items/speculation.hpp"
#include "fold_column.hpp"
#include "fold_exponentials.hpp"
#include "fold_hub.hpp"
#include "fold_items.hpp"
#include "fold_rows.hpp"
#include "fold_wide_rows.hpp"
#include "table_kernels.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

template <class Isa, class Kernel, class Result, class... Args>
constexpr void compile_into(Result (*&entry)(Args...)) {
  entry = &Isa::template run<Kernel, Result, Args...>;
}

// The ways to fold. Each adds its kernels to the loops, for a call's types, an instruction set and lanes.

/// Sorted rows in passes over blocks of so many vectors, from the largest down.
template <int... Vectors>
struct blocks {
  /// Whether a row takes one pass. A block may reach one vector past the row.
  static constexpr bool cover(int64_t vectors) { return ((vectors == Vectors || vectors + 1 == Vectors) || ...); }

  template <class Call, class Isa, class Lanes, bool MayPermute>
  static constexpr void add_to(inner_loops& loops) {
    block_kernel* next = loops.blocks;
    ((compile_into<Isa, fold_rows<Call, Lanes, Vectors, MayPermute>>(next->fold), next++->vectors = Vectors), ...);
  }
};

/// Sorted rows of exactly so many vectors, whose columns are constants.
template <int Vectors>
struct exactly {
  template <class Call, class Isa, class Lanes, bool MayPermute>
  static constexpr void add_to(inner_loops& loops) {
    compile_into<Isa, fold_rows<Call, Lanes, Vectors, MayPermute, true>>(loops.blocks[0].fold);
  }
};

/// Sorted rows of one vector, which `Whole` lanes load faster than those of the other loops.
template <class Whole>
struct in_one_load {
  template <class Call, class Isa, class Lanes, bool MayPermute>
  static constexpr void add_to(inner_loops& loops) {
    blocks<1>::add_to<Call, Isa, Whole, MayPermute>(loops);
  }
};

/// Sorted rows of any width, each from end to end.
struct row_by_row {
  template <class Call, class Isa, class Lanes, bool MayPermute>
  static constexpr void add_to(inner_loops& loops) {
    compile_into<Isa, fold_wide_rows<Call, Lanes>>(loops.blocks[0].fold);
  }
};

/// One sorted column, in vectors along the items.
template <class VectorIsa, class Vector>
struct along_runs {
  template <class Call, class Isa, class Lanes, bool MayPermute>
  static constexpr void add_to(inner_loops& loops) {
    compile_into<VectorIsa, fold_column<Call, Vector, Lanes, MayPermute>>(loops.blocks[0].fold);
    loops.run_lanes = Vector::count;
  }
};

struct unsorted_fold {};

/// Unsorted rows of so many vectors, or of any width for 0.
template <int Vectors>
struct item_by_item : unsorted_fold {
  template <class Call, class Isa, class Lanes>
  static constexpr void add_to(inner_loops& loops) {
    compile_into<Isa, fold_items<Call, Lanes, Vectors>>(loops.fold_items);
    if constexpr (Vectors == 1 && !Call::items_type::is_indirect)
      compile_into<Isa, fold_hub<Call, Lanes>>(loops.fold_hub);
    loops.skips_outranked_items = Lanes::count == 1 && detected<outranks_t, typename Call::reducer_type>;
  }
};

/// One unsorted column of a costly reducer, whose hubs, and perhaps `Exponentials`, go in vectors along the items.
template <class Vector, bool Exponentials>
struct along_items : unsorted_fold {
  template <class Call, class Isa, class Lanes>
  static constexpr void add_to(inner_loops& loops) {
    using fold = std::conditional_t<Exponentials, fold_exponentials<Call, Vector>, fold_items<Call, Lanes, 1>>;
    compile_into<Isa, fold>(loops.fold_items);
    if constexpr (!Call::items_type::is_indirect)
      compile_into<Isa, fold_hub_in_lanes<Call, Vector, Lanes>>(loops.fold_hub);
    loops.hub_stretch = tuning::block;  // Or the bits would depend on whether the ids need decoding.
  }
};

/// `States` is as in kernel_frame. Unsorted groups go item by item, unless `Fold` is another unsorted_fold. With
/// `FoldsIntoOut`, sorted items of one column can do so too. Each kernel gets only the types that it depends on.
template <class Call, item_order Order, bool FoldsIntoOut, class Isa, class Lanes, int States, class Fold>
constexpr inner_loops make_loops() {
  using of_states = typename Call::reducer_only;
  using of_items = typename Call::without_out;
  using of_results = typename Call::without_items;
  using fold_isa = entry_isa<Isa, typename Call::items_type, (Lanes::count > 1)>;
  constexpr bool folds_items = Order == item_order::by_ids || (FoldsIntoOut && States == 1 && Lanes::count == 1);
  inner_loops loops{Lanes::count, sizeof(typename kernel_frame<of_states, Lanes, States>::state)};
  loops.is_self_contained = Call::has_other_form;
  if constexpr (Order == item_order::by_ids) {
    using fold = std::conditional_t<std::is_base_of_v<unsorted_fold, Fold>, Fold, item_by_item<States>>;
    fold::template add_to<of_items, fold_isa, Lanes>(loops);
  } else {
    Fold::template add_to<Call, fold_isa, Lanes, Order == item_order::by_plan>(loops);
    if constexpr (folds_items) compile_into<Isa, fold_items<of_items, Lanes, 1>>(loops.fold_items);
  }
  if constexpr (folds_items) compile_into<Isa, clear_slots<of_states, Lanes, States>>(loops.clear);
  compile_into<Isa, merge_slots<of_states, Lanes, States>>(loops.merge);
  compile_into<Isa, finish_slots<of_results, Lanes, States>>(loops.finish);
  loops.finish_empty = &finish_empty<of_results>::run;
  return loops;
}

template <class Call, item_order Order, bool FoldsIntoOut, class Isa, class Lanes, int States, class Fold>
inline constexpr inner_loops loops_of = make_loops<Call, Order, FoldsIntoOut, Isa, Lanes, States, Fold>();

/// Those loops, or null unless `IsCompiled`.
template <bool IsCompiled, class Call, item_order Order, bool FoldsIntoOut, class Isa, class Lanes, int States,
          class Fold>
inline constexpr const inner_loops* loops_if = nullptr;
template <class Call, item_order Order, bool FoldsIntoOut, class Isa, class Lanes, int States, class Fold>
inline constexpr const inner_loops* loops_if<true, Call, Order, FoldsIntoOut, Isa, Lanes, States, Fold> =
    &loops_of<Call, Order, FoldsIntoOut, Isa, Lanes, States, Fold>;

}  // namespace strew::detail::STREW_DETAIL_CPU
