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

/// Writes the sums of `count` slices of an item, from slice `first` on. Four slices share a loop, and the shuffles that
/// add up their lanes. The order of additions is that of one slice alone.
template <class Slices, class T, class Lanes>
class add_slices {
  using total = row_total<T, Lanes>;
  using values = typename total::values;

  template <size_t Distance>
  STREW_DETAIL_ALWAYS_INLINE static values add_pairs(const values& a, const values& b) {
    return add(a.template paired<Distance, false>(b), a.template paired<Distance, true>(b));
  }

  template <size_t... K>
  STREW_DETAIL_ALWAYS_INLINE static auto four_sums(const Slices& slices, int64_t terms, lookup at, int64_t first,
                                                   std::index_sequence<K...> each) {
    values sums[4];
    total::add_by_lane({0, terms}, sums, each, slice_picker{first + int64_t{K}}(slices)[at]...);
    const values all = add_pairs<2>(add_pairs<1>(sums[0], sums[1]), add_pairs<1>(sums[2], sums[3]));
    if constexpr (Lanes::count == 4) {
      return all;
    } else {
      static_assert(Lanes::count == 8);
      return add(all.template slice<0, 4>(), all.template slice<4, 4>());
    }
  }

 public:
  STREW_DETAIL_ALWAYS_INLINE static void run(const Slices* slices, int64_t terms, lookup at, int64_t first,
                                             int64_t count, T* sums) {
    int64_t k = 0;
    if constexpr (Lanes::count >= 4) {
      for (; k + 4 <= count && terms <= total::piece; k += 4)
        four_sums(*slices, terms, at, first + k, std::make_index_sequence<4>{}).store(sums + k);
    }
    for (; k < count; ++k) sums[k] = total::of(slice_picker{first + k}(*slices)[at], terms);
  }
};

/// Takes the place of thread_adder in the tree. It names its kernel by a number, since the type of the slices is known
/// only once all sums around them have picked theirs.
struct row_adder {
  enum kernel_number { scalars, baseline_vectors, avx2_vectors };

  kernel_number kernel;

  template <class Slices, class T>
  static constexpr bool has_vectors_of = STREW_DETAIL_SIMD != 0 && moves_in_vectors<Slices>&& is_lane<T>;

  template <class Lanes, class T, class Slices>
  STREW_DETAIL_ALWAYS_INLINE typename Lanes::template of<T> sums(const Slices& slices, int64_t terms, lookup at,
                                                                 int64_t column) const {
    constexpr int64_t count = Lanes::count;
    const auto add_up = kernels<Slices, T>[kernel];
    T found[count];
    if constexpr (spans_row<Lanes>) {
      add_up(&slices, terms, at, 0, count / 2, found);
      add_up(&slices, terms, at, column, count / 2, found + count / 2);
    } else {
      add_up(&slices, terms, at, column, count, found);
    }
    return Lanes::load(static_cast<const T*>(found), spans_row<Lanes> ? count / 2 : 0, 1);
  }

 private:
  template <class Slices, class T>
  using function = void (*)(const Slices*, int64_t, lookup, int64_t, int64_t, T*);

  template <class Slices, class T, class Isa, bool IsCompiled>
  static constexpr function<Slices, T> in_vectors =
      entry_if<IsCompiled && has_vectors_of<Slices, T>, entry_isa<Isa, Slices, true>,
               add_slices<Slices, T, vector_lanes<Isa, greatest<int>(Isa::vector_bytes / sizeof(T), 1), int32_t>>,
               function<Slices, T>>;

  template <class Slices, class T>
  static constexpr function<Slices, T> kernels[] = {
      entry_if<true, baseline_isa, add_slices<Slices, T, one_lane<>>, function<Slices, T>>,
      in_vectors<Slices, T, baseline_isa, true>, in_vectors<Slices, T, avx2_isa, STREW_DETAIL_AVX2 != 0>};
};

/// The same sums, by the widest vectors that their rows fill.
template <class Slices>
row_sum_rows<Slices, row_adder> with_row_adder(const row_sum_rows<Slices, thread_adder>& sums) {
  using value = typename row_sum_rows<Slices, thread_adder>::value_type;
  const auto fills = [&](int vector_bytes) { return sums.terms >= vector_bytes / int{sizeof(value)}; };
  row_adder adder{row_adder::scalars};
  if (row_adder::has_vectors_of<Slices, value> && suits_vectors(sums.child(), sums.terms)) {
    if (fills(baseline_isa::vector_bytes)) adder.kernel = row_adder::baseline_vectors;
    if (fills(avx2_isa::vector_bytes) && uses_avx2()) adder.kernel = row_adder::avx2_vectors;
  }
  return {{sums.children}, adder, sums.terms, sums.varies};
}

}  // namespace strew::detail::STREW_DETAIL_CPU
