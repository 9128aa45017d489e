// Sorts the look-ups of many tables by row, so that each row's are a run, and finds the terms of each row's gradient.
//
// Every 2^k-th place of the sorted look-ups is an anchor. A run without one is short, and one team adds it up where it
// is needed. The wide kernel adds up the others beforehand, each into the slot of its last anchor, and so balances
// hubs.
#pragma once

#include "../groups/distinct.cuh"
#include "ragged_rows.cuh"

namespace strew::detail::gpu {

/// A factor times some columns of grad_out.
template <class Sum>
struct alignas(sizeof(Sum) == 4 ? vector_bytes : alignof(Sum)) gradient_term {
  int64_t source;  // The offset of the first
  Sum factor;
  int32_t feature;  // -1 unless its run has an anchor
};

/// What is to be done at a place.
struct alignas(vector_bytes) row_visit {
  int64_t row;
  int32_t feature;
  int32_t terms;  // 0 unless a run starts here. For a run with an anchor, the complement of its slot.
};

/// The sorted look-ups, and what they read.
struct sorted_lookups {
  const table_ref* tables;
  int64_t count;
  int64_t batch;
  int64_t dropped;  // The key of those that are
  int anchor_shift;
  integer_line keys;
  const uint32_t* order;
  const int64_t* bags;           // In the user's order
  const atomic_word* bag_sizes;  // Null unless bags share out their gradient

  STREW_HOST_DEVICE int64_t anchors() const { return divide_up(count, int64_t{1} << anchor_shift); }
};

/// The terms of the runs that have anchors, as items.
template <class Grad, class Sum>
struct anchored_terms : ragged_leaf<strided_batches<const Grad*>> {
  using value_type = Sum;

  const Grad* grad_out;
  int64_t column_stride;
  const table_ref* tables;
  const gradient_term<Sum>* terms;

  STREW_DETAIL_INLINE anchored_terms operator[](const batch_index& /*batch*/) const { return *this; }

  STREW_DETAIL_DEVICE gradient_term<Sum> look_up(int64_t place, bool& is_present) const {
    const gradient_term<Sum> term = is_present ? terms[place] : gradient_term<Sum>{0, 0, -1};
    is_present = term.feature >= 0;
    return term;
  }

  template <class Lanes>
  STREW_DETAIL_DEVICE pack<Grad, Lanes::count> load(const gradient_term<Sum>& term, int64_t column) const {
    if (column >= tables[term.feature].width) return gpu::zeroed<pack<Grad, Lanes::count>>();
    return Lanes::load(grad_out + term.source, column, column_stride);
  }

  template <class Lanes, class Raw>
  STREW_DETAIL_DEVICE static pack<Sum, Lanes::count> values(const gradient_term<Sum>& term, const Raw& raw) {
    return multiply(cast<pack<Sum, Lanes::count>>(raw), pack<Sum, Lanes::count>(term.factor));
  }
};

inline namespace STREW_DETAIL_ARCHITECTURES {

/// Sorts look-ups that have been checked. If `abort` is set, all are dropped.
STREW_DETAIL_CUDA_COMPILED sorted_lookups sort_lookups(context& ctx, error_reporter& errors, const table_list& tables,
                                                       const table_ids& ids, bool counts_bags);

/// Writes each place's term and visit, and for each anchor the offset at which its run starts.
template <class Sum, class Weights>
STREW_DETAIL_ROOMY_KERNEL void list_terms(sorted_lookups sorted, Weights weights, bag_share share, addressing grad_out,
                                          gradient_term<Sum>* terms, row_visit* visits, int64_t* offsets) {
  const int64_t place = thread_index();
  if (place >= sorted.count) return;
  const integer_line& keys = sorted.keys;
  const int64_t key = keys[place];
  const int64_t anchor = place >> sorted.anchor_shift << sorted.anchor_shift;
  const int64_t next_anchor = least(anchor + (int64_t{1} << sorted.anchor_shift), sorted.count);
  const bool starts_run = place == 0 || keys[place - 1] != key;
  if (place == anchor) {
    offsets[place >> sorted.anchor_shift] =
        starts_run ? place : gpu::first_where(0, place, [&](int64_t k) { return keys[k] == key; });
  }
  if (place == 0) offsets[sorted.anchors()] = sorted.count;

  gradient_term<Sum> term{0, 0, -1};
  row_visit visit{0, 0, 0};
  if (key != sorted.dropped) {
    const int64_t position = sorted.order[place];
    const int64_t bag = sorted.bags[position];
    const auto feature = static_cast<int32_t>(bag / sorted.batch);
    const table_ref& table = sorted.tables[feature];
    const bool goes_on = next_anchor < sorted.count && keys[next_anchor] == key;
    const bool is_anchored = goes_on || keys[anchor] == key;
    Sum factor = share == bag_share::whole ? 1 : share_of_bag<Sum>(share, static_cast<int64_t>(sorted.bag_sizes[bag]));
    if constexpr (!std::is_same_v<Weights, no_weights>) factor *= cast<Sum>(weights[position]);
    term = {(bag - feature * sorted.batch) * grad_out.row + table.first_column * grad_out.column, factor,
            is_anchored ? feature : -1};
    if (starts_run) {
      const int64_t end =
          gpu::first_where(place + 1, goes_on ? sorted.count : next_anchor, [&](int64_t k) { return keys[k] != key; });
      visit = {key - table.first_key, feature,
               static_cast<int32_t>(is_anchored ? ~((end - 1) >> sorted.anchor_shift) : end - place)};
    }
  }
  terms[place] = term;
  visits[place] = visit;
}

/// All that a team needs to find a row's gradient.
template <class Grad, class Sum>
struct row_gradients {
  const row_visit* visits;
  const gradient_term<Sum>* terms;
  const Grad* grad_out;
  int64_t column_stride;
  const Sum* slots;
  int64_t slot_width;
};

template <class Sum, class Grad, class Weights>
row_gradients<Grad, Sum> find_row_gradients(context& ctx, error_reporter& errors, const table_list& tables,
                                            const sorted_lookups& sorted, const Weights& weights, bag_share share,
                                            const strided_batches<const Grad*>& grad_out) {
  const int64_t anchors = sorted.anchors();
  auto* const terms = ctx.scratch.take<gradient_term<Sum>>(sorted.count);
  auto* const visits = ctx.scratch.take<row_visit>(sorted.count);
  auto* const offsets = ctx.scratch.take<int64_t>(anchors + 1);
  ctx.launch(list_terms<Sum, Weights>, sorted.count, sorted, weights, share, grad_out.strides, terms, visits, offsets);

  const layout merged = ragged_layout(tables.widest);
  const strided_batches<Sum*> slots{
      {}, ctx.scratch.take<Sum>(capped_product(anchors, merged.width)), {{}, merged.width, 1}};
  const grouping runs{group_kind::offsets, vector_geometry(anchors + 1, 1), 0, sorted.count, anchors, 0, false};
  constexpr int packed = strided_batches<const Grad*>::pack_columns;
  const bool is_aligned = tables.widest_pack % packed == 0 && gpu::has_aligned_packs<packed>(grad_out);
  const anchored_terms<Grad, Sum> items{{{}, {grad_out.has_unit_columns(), is_aligned ? packed : 1}},
                                        grad_out.first,
                                        grad_out.strides.column,
                                        sorted.tables,
                                        terms};
  gpu::reduce_along_path<false, false>(
      ctx, {runs, merged, {}}, items, 1, {runs, entries(runs, gpu::packed_lines(offsets, 1, anchors + 1)), &errors},
      sum_of<Sum>{}, writer<strided_batches<Sum*>>{detail::tuple_of(slots), {sorted.count, false, true}});
  return {visits, terms, grad_out.first, grad_out.strides.column, slots.first, merged.width};
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu

#if !defined(STREW_CUDA_SEPARATE_COMPILATION)
#include "row_runs.inl"
#endif
