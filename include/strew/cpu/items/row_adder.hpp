// The inner loops of row_sum.
//
// They are kernels of their own, which others call for the few columns that they load at once. So they are compiled
// once for an expression, and run in vectors along the summed axis whatever the lanes of their caller.
#pragma once

#include "../../items/row_sum.hpp"
#include "../base/variants.hpp"
#include "row_total.hpp"
#include "speculation.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Writes `count` sums of an item's row. Sum k has `terms` columns, from `first` + k `spacing` on.
template <class Rows, class T, class Lanes>
struct add_spans {
  using function = void (*)(const Rows*, lookup, int64_t terms, int64_t first, int64_t spacing, int count, T*);

  STREW_DETAIL_ALWAYS_INLINE static void run(const Rows* rows, lookup at, int64_t terms, int64_t first, int64_t spacing,
                                             int count, T* sums) {
    const auto row = (*rows)[at];
    const auto span = [&](int k) STREW_DETAIL_INLINE_LAMBDA { return row_from{row, first + k * spacing}; };
    int k = 0;
    if constexpr (Lanes::count >= 4) {
      for (; k + 4 <= count; k += 4)
        row_total<T, Lanes>::write(sums + k, {0, terms}, span(k), span(k + 1), span(k + 2), span(k + 3));
    }
    for (; k < count; ++k) row_total<T, Lanes>::write(sums + k, {0, terms}, span(k));
  }
};

/// Takes the place of thread_adder in the tree. It names its lanes by a number, since the type of the slices changes
/// when a batch is picked.
struct row_adder {
  enum lanes_number { scalars, baseline_vectors, avx2_vectors, avx512_vectors };

  lanes_number lanes;
  bool is_even;     // Whether all slices are spans of the first one's columns, as the heads of a dense row are
  int64_t spacing;  // Of those spans

  template <class Slices, class T>
  static constexpr bool has_vectors_of = STREW_DETAIL_SIMD != 0 && is_lane<T>&& moves_in_vectors<Slices>;

  /// Rows that are looked up are often in cache, so each instruction counts.
  template <class Slices, class T>
  static constexpr bool has_avx512_of =
      STREW_DETAIL_AVX2 != 0 && Slices::is_indirect&& std::is_same_v<T, float>&& has_vectors_of<Slices, T>;

  /// The entry point of Kernel<Slices, T, Lanes> for this adder's lanes.
  template <template <class, class, class> class Kernel, class Slices, class T>
  STREW_DETAIL_ALWAYS_INLINE auto select() const {
    using function = typename Kernel<Slices, T, one_lane<>>::function;
    constexpr bool vectors = has_vectors_of<Slices, T>;
    constexpr bool avx2 = vectors && STREW_DETAIL_AVX2 != 0;
    static constexpr function entries[] = {entry_if<true, baseline_isa, Kernel<Slices, T, one_lane<>>, function>,
                                           entry<vectors, baseline_isa, Kernel, Slices, T, function>,
                                           entry<avx2, avx2_isa, Kernel, Slices, T, function>,
                                           entry<has_avx512_of<Slices, T>, avx512_isa, Kernel, Slices, T, function>};
    return entries[lanes];
  }

  template <class Lanes, class T, class Slices>
  STREW_DETAIL_ALWAYS_INLINE typename Lanes::template of<T> sums(const Slices& slices, int64_t terms, lookup at,
                                                                 int64_t column) const {
    constexpr int count = Lanes::count;
    T found[count];
    if constexpr (spans_row<Lanes>) {
      add_up(slices, terms, at, 0, count / 2, found);
      add_up(slices, terms, at, column, count / 2, found + count / 2);
    } else {
      add_up(slices, terms, at, column, count, found);
    }
    return Lanes::load(static_cast<const T*>(found), spans_row<Lanes> ? count / 2 : 0, 1);
  }

  /// Writes the sums of `count` slices of an item, from slice `first` on.
  template <class T, class Slices>
  STREW_DETAIL_ALWAYS_INLINE void add_up(const Slices& slices, int64_t terms, lookup at, int64_t first, int count,
                                         T* sums) const {
    if (!STREW_DETAIL_LIKELY(is_even)) return add_up_each(slices, terms, at, first, count, sums);
    select<add_spans, Slices, T>()(&slices, at, terms, first * spacing, spacing, count, sums);
  }

 private:
  template <class Isa, class T>
  using full = vector_lanes<Isa, greatest<int>(Isa::vector_bytes / sizeof(T), 1), int32_t>;

  template <bool IsCompiled, class Isa, template <class, class, class> class Kernel, class Slices, class T,
            class Function>
  static constexpr Function entry =
      entry_if<IsCompiled, entry_isa<Isa, Slices, true>, Kernel<Slices, T, full<Isa, T>>, Function>;

  template <class T, class Slices>
  STREW_DETAIL_NOINLINE void add_up_each(const Slices& slices, int64_t terms, lookup at, int64_t first, int count,
                                         T* sums) const {
    for (int k = 0; k < count; ++k) {
      const Slices slice = skip_slices<>{first + k}(slices);
      select<add_spans, Slices, T>()(&slice, at, terms, 0, 0, 1, sums + k);
    }
  }
};

/// The same sums, by the widest vectors that their rows fill.
template <class Slices>
row_sum_rows<Slices, row_adder> with_row_adder(const row_sum_rows<Slices, thread_adder>& sums) {
  using value = typename row_sum_rows<Slices, thread_adder>::value_type;
  const auto fills = [&](int vector_bytes) { return sums.terms >= vector_bytes / int{sizeof(value)}; };
  row_adder adder{row_adder::scalars, true, sums.varies ? sums.terms : 0};
  slice_spacing{adder.spacing, adder.is_even}(sums.child());
  if (row_adder::has_vectors_of<Slices, value> && suits_vectors(sums.child(), sums.terms)) {
    if (fills(baseline_isa::vector_bytes)) adder.lanes = row_adder::baseline_vectors;
    if (fills(avx2_isa::vector_bytes) && uses_avx2()) adder.lanes = row_adder::avx2_vectors;
    if (row_adder::has_avx512_of<Slices, value> && fills(tuning::row_sum_avx512_vectors * avx512_isa::vector_bytes) &&
        uses_avx512())
      adder.lanes = row_adder::avx512_vectors;
  }
  return {{sums.children}, adder, sums.terms, sums.varies};
}

}  // namespace strew::detail::STREW_DETAIL_CPU
