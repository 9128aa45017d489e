// How a thread of the wide kernel walks its chunk: a cursor over the ends of groups, and loaders that look up its
// items, a few at a time.
#pragma once

#include "../groups/merge_path.cuh"
#include "read.cuh"

namespace strew::detail::gpu {

/// Iterates over the boundaries between groups in a chunk, which must start with a word or lie within one.
class boundary_cursor {
 public:
  STREW_DETAIL_DEVICE explicit boundary_cursor(const path_chunk& chunk)
      : word_(chunk.words), left_(chunk.steps - chunk.items), bits_(chunk.first_bits) {
    find();
  }

  /// The number of the chunk's items before this boundary, or -1 past the last boundary.
  STREW_DETAIL_DEVICE int items_before() const { return items_before_; }

  STREW_DETAIL_DEVICE bool is_done() const { return left_ == 0; }

  STREW_DETAIL_DEVICE void advance() {
    bits_ &= bits_ - 1;
    --lead_;
    --left_;
    find();
  }

 private:
  STREW_DETAIL_DEVICE void find() {
    items_before_ = -1;
    if (left_ == 0) return;
    for (; bits_ == 0; lead_ += word_steps) bits_ = (++word_)->bits;
    items_before_ = lead_ + __ffsll(static_cast<long long>(bits_)) - 1;
  }

  const path_word* word_;
  int left_;
  uint64_t bits_;  // The boundaries in that word that are still to come
  int lead_ = 0;   // The steps before those bits, less the boundaries passed
  int items_before_ = -1;
};

/// The items whose loads a thread issues together.
template <class Ref>
struct staged_items {
  bool is_present[staged_loads];
  int64_t positions[staged_loads];
  Ref refs[staged_loads];
};

/// The loader for items without ids or weights. Each thread looks its items up itself, which reads no entries.
template <class Source>
class thread_item_loader {
  using row_ref = row_ref_t<typename Source::rows_type>;

 public:
  STREW_DETAIL_DEVICE thread_item_loader(const Source& source, const path_line& line, const path_chunk& chunk,
                                         int /*team_size*/)
      : source_(source), line_(line), chunk_(chunk) {}

  STREW_DETAIL_DEVICE staged_items<row_ref> stage(int item) const {
    staged_items<row_ref> staged;
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      staged.is_present[s] = chunk_.is_grouped(item + s);
      staged.positions[s] = chunk_.first_item + item + s;
    }
    line_.permute(staged.positions, staged.is_present);
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      staged.refs[s] = source_.rows.look_up(staged.positions[s], staged.is_present[s]);
    }
    return staged;
  }

  STREW_DETAIL_DEVICE void look_ahead(int /*item*/) {}

 private:
  const Source& source_;
  const path_line& line_;
  const path_chunk& chunk_;
};

/// The loader for items with ids or weights. Each lane of a team looks up one item, so that the entries come in one
/// request, and shares it by shuffles. The team looks up one round ahead, while this round's rows are on their way.
template <class Source, bool NeedsPositions>
class team_item_loader {
  using row_ref = row_ref_t<typename Source::rows_type>;

 public:
  STREW_DETAIL_DEVICE team_item_loader(const Source& source, const path_line& line, const path_chunk& chunk,
                                       int team_size)
      : source_(source), line_(line), chunk_(chunk), team_(team_size) {
    look_up(0);
  }

  STREW_DETAIL_DEVICE staged_items<row_ref> stage(int item) {
    first_ = item & (team_.size() - 1);
    if (first_ == 0) {
      own_ = next_;
      present_ = team_.ballot(next_.is_present);
    }
    staged_items<row_ref> staged;
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      staged.is_present[s] = (present_ >> first_ >> s & 1) != 0;
      staged.positions[s] = NeedsPositions ? team_.from(first_ + s, own_.position) : 0;
      staged.refs[s] = team_.from(first_ + s, own_.ref);
    }
    return staged;
  }

  STREW_DETAIL_DEVICE void look_ahead(int item) {
    if (first_ == 0) look_up(item + team_.size());
  }

  /// The weight of staged item s in a weight set.
  STREW_DETAIL_DEVICE auto weight(int s, int set) const { return team_.from(first_ + s, own_.weights.at[set]); }

 private:
  struct prefetched_item {
    bool is_present;
    int64_t position;
    row_ref ref;
    typename Source::weights weights;
  };

  STREW_DETAIL_DEVICE void look_up(int first) {
    next_.is_present = chunk_.is_grouped(first + team_.rank());
    if (next_.is_present) {
      next_.position = line_.position(chunk_.first_item + (first + team_.rank()));
      next_.weights = source_.weights_of(next_.position);
    }
    next_.ref = source_.rows.look_up(next_.position, next_.is_present);
  }

  const Source& source_;
  const path_line& line_;
  const path_chunk& chunk_;
  lane_team team_;
  prefetched_item own_ = {};
  prefetched_item next_ = {};
  lane_mask present_ = 0;
  int first_ = 0;  // The lane that has the first staged item
};

}  // namespace strew::detail::gpu
