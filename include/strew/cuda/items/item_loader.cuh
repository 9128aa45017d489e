// Brings a thread of the wide kernel the items of its chunk, a few at a time and looked up, and the ends of its groups.
#pragma once

#include "../groups/merge_path.cuh"
#include "readers.cuh"

namespace strew::detail::gpu {

/// Goes through the boundaries of a chunk, two words at a time, so that a short chunk takes one load.
class boundary_cursor {
 public:
  STREW_DETAIL_DEVICE explicit boundary_cursor(const path_chunk& chunk)
      : pair_(reinterpret_cast<const uint64_t*>(chunk.words)), left_(chunk.steps - chunk.items), bits_(*pair_) {
    find();
  }

  /// How many items come before this boundary. Past the last one, -1.
  STREW_DETAIL_DEVICE int items_before() const { return items_before_; }

  STREW_DETAIL_DEVICE void advance() {
    bits_ &= bits_ - 1;
    --lead_;
    --left_;
    find();
  }

 private:
  STREW_DETAIL_DEVICE void find() {
    for (; bits_ == 0 && left_ > 0; lead_ += checkpoint_steps) bits_ = *++pair_;
    items_before_ = left_ > 0 ? lead_ + __ffsll(static_cast<long long>(bits_)) - 1 : -1;
  }

  const uint64_t* pair_;
  int left_;
  uint64_t bits_;  // Those of the pair that are not yet passed
  int lead_ = 0;   // The steps before the pair, less the boundaries passed
  int items_before_ = -1;
};

template <class Ticket>
struct staged_items {
  bool is_present[staged_loads];
  int64_t positions[staged_loads];
  Ticket tickets[staged_loads];
};

/// For items without ids or weights, which each thread finds for itself.
template <class Source>
class lone_feed {
  using read = reader<typename Source::rows_type>;

 public:
  STREW_DETAIL_DEVICE lone_feed(const Source& source, const path_line& line, const path_chunk& chunk, int /*team_size*/)
      : source_(source), line_(line), chunk_(chunk) {}

  STREW_DETAIL_DEVICE staged_items<typename read::ticket> stage(int item) const {
    staged_items<typename read::ticket> staged;
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      staged.is_present[s] = chunk_.is_grouped(item + s);
      staged.positions[s] = chunk_.first_item + item + s;
    }
    line_.permute(staged.positions, staged.is_present);
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      staged.tickets[s] = read::look_up(source_.rows, staged.positions[s], staged.is_present[s]);
    }
    return staged;
  }

  STREW_DETAIL_DEVICE void look_ahead(int /*item*/) {}

 private:
  const Source& source_;
  const path_line& line_;
  const path_chunk& chunk_;
};

/// Each lane of a team looks up one item, so that ids and weights come in one request, and passes it round by
/// shuffles. The team does so one round ahead, while the rows of this round are on their way.
template <class Source, bool NeedsPositions>
class team_feed {
  using read = reader<typename Source::rows_type>;

 public:
  STREW_DETAIL_DEVICE team_feed(const Source& source, const path_line& line, const path_chunk& chunk, int team_size)
      : source_(source), line_(line), chunk_(chunk), team_(team_size) {
    look_up(0);
  }

  STREW_DETAIL_DEVICE staged_items<typename read::ticket> stage(int item) {
    first_ = item & (team_.size() - 1);
    if (first_ == 0) {
      own_ = next_;
      present_ = team_.ballot(next_.is_present);
    }
    staged_items<typename read::ticket> staged{};
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      staged.is_present[s] = (present_ >> first_ >> s & 1) != 0;
      if constexpr (NeedsPositions) staged.positions[s] = team_.from(first_ + s, own_.position);
      staged.tickets[s] = team_.from(first_ + s, own_.ticket);
    }
    return staged;
  }

  STREW_DETAIL_DEVICE void look_ahead(int item) {
    if (first_ == 0) look_up(item + team_.size());
  }

  /// Of staged item s.
  STREW_DETAIL_DEVICE auto weight(int s, int plane) const { return team_.from(first_ + s, own_.weights.at[plane]); }

 private:
  struct sighting {
    bool is_present;
    int64_t position;
    typename read::ticket ticket;
    typename Source::weights weights;
  };

  STREW_DETAIL_DEVICE void look_up(int first) {
    next_.is_present = chunk_.is_grouped(first + team_.rank());
    if (next_.is_present) {
      next_.position = line_.position(chunk_.first_item + (first + team_.rank()));
      next_.weights = source_.weights_of(next_.position);
    }
    next_.ticket = read::look_up(source_.rows, next_.position, next_.is_present);
  }

  const Source& source_;
  const path_line& line_;
  const path_chunk& chunk_;
  lane_team team_;
  sighting own_ = {};
  sighting next_ = {};
  lane_mask present_ = 0;
  int first_ = 0;  // The lane that has the first staged item
};

}  // namespace strew::detail::gpu
