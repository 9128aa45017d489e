// The bodies of column_sorter.cuh.
#pragma once

#include <utility>

#include "../../core/keys.hpp"
#include "column_sorter.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Gives each element, where it now stands, its word for the next sort.
template <class...>
STREW_DETAIL_KERNEL void fetch_words(column_round round, const uint32_t* words) {
  if (thread_index() >= round.element_count() || round.abort.is_set()) return;
  round.keys[thread_index()] = words[round.elements[thread_index()]];
}

/// A binary search for each segment, so that a run of empty ones costs no thread more than another.
template <class...>
STREW_DETAIL_KERNEL void find_segments(column_round round) {
  const int64_t segment = thread_index();
  if (segment > round.segment(round.columns, 0) || round.abort.is_set()) return;
  int64_t first = 0;
  for (int64_t last = round.element_count(); first < last;) {
    const int64_t middle = (first + last) / 2;
    if (round.keys[middle] < segment) {
      first = middle + 1;
    } else {
      last = middle;
    }
  }
  round.starts[segment] = static_cast<uint32_t>(first);
}

/// The columns of a full round. Throws if the elements or the segments of even one cannot be numbered.
inline int64_t columns_of_round(const column_round& round) {
  const int64_t length = greatest(round.items, round.groups + 1);
  if (length > int64_t{UINT32_MAX}) {
    fail<error>({"there are ", round.items, " items in ", round.groups,
                 " groups, but to be ordered on CUDA both must stay under 2^32: split the call"});
  }
  const int64_t all = round.merged.batches * round.merged.width;
  const int64_t elements =
      clamp<int64_t>(capped_product(all, length) / rounds_of_columns, least_round_elements, most_round_elements);
  return clamp<int64_t>(elements / length, 1, all);
}

STREW_DETAIL_CUDA_COMPILED column_sorter::column_sorter(context& ctx, const column_round& round, int key_bits)
    : ctx_(ctx),
      round_(round),
      key_bits_(key_bits),
      most_columns_(columns_of_round(round)),
      buffers_(ctx.scratch, most_columns_ * round.items) {
  if (key_bits > 32) round_.high_keys = ctx.scratch.take<uint32_t>(most_columns_ * round.items);
  round_.segments = ctx.scratch.take<uint32_t>(most_columns_ * round.items);
  round_.starts = ctx.scratch.take<uint32_t>(round.segment(most_columns_, 0) + 1);
  round_.keys = buffers_.keys[0];
  round_.elements = buffers_.positions[0];
  spare_ = ctx.scratch;
}

STREW_DETAIL_CUDA_COMPILED bool column_sorter::start_round() {
  round_.first_column += round_.columns;
  round_.columns = least(most_columns_, round_.merged.batches * round_.merged.width - round_.first_column);
  return round_.columns > 0;
}

STREW_DETAIL_CUDA_COMPILED void column_sorter::sort() {
  const int64_t segments = round_.segment(round_.columns, 0);
  if (round_.items > 0) {
    sort_by(nullptr, least(key_bits_, 32));
    if (key_bits_ > 32) sort_by(round_.high_keys, key_bits_ - 32);
    sort_by(round_.segments, greatest(significant_bits(static_cast<uint64_t>(segments - 1)), 1));
  }
  ctx_.launch(find_segments<>, segments + 1, round_);
}

/// Without `words`, the keys are in place already.
STREW_DETAIL_CUDA_COMPILED void column_sorter::sort_by(const uint32_t* words, int bits) {
  if (words != nullptr) ctx_.launch(fetch_words<>, round_.element_count(), round_, words);
  const arena furthest = std::exchange(ctx_.scratch, spare_);
  gpu::radix_sort(ctx_, buffers_, static_cast<uint32_t>(round_.element_count()), bits);
  if (furthest.bytes() > ctx_.scratch.bytes()) ctx_.scratch = furthest;
  round_.keys = buffers_.keys[0];
  round_.elements = buffers_.positions[0];
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
