// The cells that the atomic kernel merges items into. Each starts as zeros, and is known by its offset.
//
//     using word;    // What lanes merge among themselves. Zeros are its identity.
//     auto context(offset);                          // What encode needs to know of the cell
//     word encode(state, position, context);   word merge(word, word);   void send(offset, pack<word, N>);
//
//     using total;   // What the copies of a cell merge into. Zeros are its identity.
//     total with(total, offset);   bool may_have_items(total);
//     state decode(total, reducer, items, column);   auto items_to_decode(items);   // As for a form
#pragma once

#include "../../core/fixed_point.hpp"
#include "../runtime/unsorted_tuning.cuh"
#include "atomic_forms.cuh"

namespace strew::detail::gpu {

/// Cells that are the words of a form.
template <class Form>
struct word_cells : Form {
  using word = typename Form::word;
  using total = word;
  struct no_context {};

  word* words;

  STREW_DETAIL_DEVICE static no_context context(int64_t /*offset*/) { return {}; }

  template <class State>
  STREW_DETAIL_DEVICE static word encode(const State& state, int64_t position, no_context /*context*/) {
    return Form::encode(state, position);
  }

  /// Merges N neighbouring words into their cells, by one vector atomic where the device has it.
  template <int N>
  STREW_DETAIL_DEVICE void send(int64_t offset, const pack<word, N>& own) const {
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12010
    if constexpr (std::is_same_v<word, float> && N == 4) {
      atomicAdd(reinterpret_cast<float4*>(words + offset), float4{own.at[0], own.at[1], own.at[2], own.at[3]});
    } else
#endif
    {
#pragma unroll
      for (int k = 0; k < N; ++k) Form::merge_into(words + offset + k, own.at[k]);
    }
  }

  STREW_DETAIL_DEVICE total with(total others, int64_t offset) const { return Form::merge(others, words[offset]); }
  STREW_DETAIL_DEVICE static bool may_have_items(total all) { return !Form::shows_empty || all != 0; }
};

/// The form of the pass that finds the scales of sums in fixed point. Nothing decodes its words.
struct raising_scale {
  using word = uint32_t;

  STREW_DETAIL_DEVICE static word encode(float term, int64_t /*position*/) { return fixed_point::scale_of(term); }
  STREW_DETAIL_DEVICE static word merge(word a, word b) { return greatest(a, b); }
  STREW_DETAIL_DEVICE static void merge_into(word* target, word value) { atomicMax(target, value); }
};

/// Sums of floats in fixed point, each at the scale that raising_scale has found for it. The limbs lie apart, so that
/// the low ones, which few terms have, take no room in the cache.
struct fixed_point_cells {
  using word = fixed_point;
  struct total {
    double sum;
    bool has_items;
  };

  uint32_t* scales;
  atomic_word* high;
  atomic_word* low;

  STREW_DETAIL_DEVICE uint32_t context(int64_t offset) const { return scales[offset]; }
  STREW_DETAIL_DEVICE static word encode(float term, int64_t /*position*/, uint32_t scale) {
    return fixed_point::of(term, scale);
  }
  STREW_DETAIL_DEVICE static word merge(const word& a, const word& b) { return a + b; }

  STREW_DETAIL_DEVICE void send(int64_t offset, const pack<word, 1>& own) const {
    if (own.at[0].high != 0) atomicAdd(high + offset, static_cast<atomic_word>(own.at[0].high));
    if (own.at[0].low != 0) atomicAdd(low + offset, static_cast<atomic_word>(own.at[0].low));
  }

  STREW_DETAIL_DEVICE total with(const total& others, int64_t offset) const {
    const fixed_point sum{static_cast<int64_t>(high[offset]), static_cast<int64_t>(low[offset])};
    return {others.sum + sum.value(scales[offset]), others.has_items || scales[offset] != 0};
  }
  STREW_DETAIL_DEVICE static bool may_have_items(const total& all) { return all.has_items; }

  template <class Items>
  static no_items items_to_decode(const Items& /*items*/) {
    return {};
  }

  template <class Reducer>
  STREW_DETAIL_DEVICE static float decode(const total& all, const Reducer& /*reducer*/, no_items /*items*/,
                                          int64_t /*column*/) {
    return static_cast<float>(all.sum);
  }
};

}  // namespace strew::detail::gpu
