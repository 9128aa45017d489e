// Brings a thread of the wide kernel the steps of its chunk, staged_loads at a time, with their items looked up.
#pragma once

#include "path.cuh"
#include "readers.cuh"

namespace strew::detail::gpu {

/// Walks along a line of the path, in strides that divide a word.
class path_cursor {
 public:
  STREW_DETAIL_DEVICE path_cursor(const path_line& line, int64_t groups, int64_t first_step, int64_t first_group)
      : line_(line),
        words_(line.words + first_step / word_steps),
        groups_(groups),
        group_(first_group),
        item_(first_step - first_group - 1) {}

  /// Moves on to `step` of the chunk, from `stride` steps before it.
  STREW_DETAIL_DEVICE void advance(int step, int stride) {
    if (step > 0) {
      const int passed = __popc(boundaries_ & low_bits(stride));
      group_ += passed;
      item_ += stride - passed;
    }
    boundaries_ = step % word_steps == 0 ? words_[step / word_steps] : boundaries_ >> stride;
  }

  /// A bit for each step from here to the end of the word.
  STREW_DETAIL_DEVICE lane_mask boundaries() const { return boundaries_; }

  /// The position of the item k steps on; -1 for a boundary, or an item in no group.
  STREW_DETAIL_DEVICE int64_t position(int k) const {
    const int before = __popc(boundaries_ & ((1U << k) - 1));
    const bool is_item = (boundaries_ >> k & 1) == 0 && in_range(group_ + before, groups_);
    return is_item ? line_.position(item_ + (k - before)) : -1;
  }

 private:
  path_line line_;
  const lane_mask* words_;
  int64_t groups_;
  int64_t group_;
  int64_t item_;
  lane_mask boundaries_ = 0;
};

/// The masks have the first step in their lowest bit, and may have bits past the last.
template <class Ticket>
struct staged_steps {
  lane_mask boundaries;
  lane_mask present;
  int64_t positions[staged_loads];
  Ticket tickets[staged_loads];
};

/// For items without ids or weights, which each thread finds for itself.
template <class Source>
class lone_feed {
  using read = reader<typename Source::rows_type>;

 public:
  STREW_DETAIL_DEVICE lone_feed(const Source& /*source*/, const path_cursor& cursor, int /*team_size*/)
      : cursor_(cursor) {}

  STREW_DETAIL_DEVICE staged_steps<typename read::ticket> stage(const Source& source, int step) {
    cursor_.advance(step, staged_loads);
    staged_steps<typename read::ticket> staged{cursor_.boundaries(), 0, {}, {}};
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      staged.positions[s] = cursor_.position(s);
      bool is_present = staged.positions[s] >= 0;
      staged.tickets[s] = read::look_up(source.rows, staged.positions[s], is_present);
      if (is_present) staged.present |= 1U << s;
    }
    return staged;
  }

  STREW_DETAIL_DEVICE void look_ahead(const Source& /*source*/, int /*step*/, int /*steps*/) {}

 private:
  path_cursor cursor_;
};

/// Each lane of a team looks up one step, so that ids and weights come in one request, and passes it round by
/// shuffles. The team does so one round ahead, while the rows of this round are on their way.
template <class Source, bool NeedsPositions>
class team_feed {
  using read = reader<typename Source::rows_type>;

 public:
  STREW_DETAIL_DEVICE team_feed(const Source& source, const path_cursor& cursor, int team_size)
      : cursor_(cursor), team_(team_size) {
    look_up(source, 0);
  }

  STREW_DETAIL_DEVICE staged_steps<typename read::ticket> stage(const Source& /*source*/, int step) {
    first_ = step & (team_.size() - 1);
    if (first_ == 0) {
      own_ = next_;
      boundaries_ = cursor_.boundaries();
      present_ = team_.ballot(next_.is_present);
    }
    staged_steps<typename read::ticket> staged{boundaries_ >> first_, present_ >> first_, {}, {}};
#pragma unroll
    for (int s = 0; s < staged_loads; ++s) {
      if constexpr (NeedsPositions) staged.positions[s] = team_.from(first_ + s, own_.position);
      staged.tickets[s] = team_.from(first_ + s, own_.ticket);
    }
    return staged;
  }

  STREW_DETAIL_DEVICE void look_ahead(const Source& source, int step, int steps) {
    if (first_ == 0 && step + team_.size() < steps) look_up(source, step + team_.size());
  }

  /// Of staged step s.
  STREW_DETAIL_DEVICE auto weight(int s, int plane) const { return team_.from(first_ + s, own_.weights.at[plane]); }

 private:
  struct sighting {
    bool is_present;
    int64_t position;
    typename read::ticket ticket;
    typename Source::weights weights;
  };

  STREW_DETAIL_DEVICE void look_up(const Source& source, int step) {
    cursor_.advance(step, team_.size());
    next_.position = cursor_.position(team_.rank());
    next_.is_present = next_.position >= 0;
    if (next_.is_present) next_.weights = source.weights_of(next_.position);
    next_.ticket = read::look_up(source.rows, next_.position, next_.is_present);
  }

  path_cursor cursor_;
  lane_team team_;
  sighting own_ = {};
  sighting next_ = {};
  lane_mask boundaries_ = 0;
  lane_mask present_ = 0;
  int first_ = 0;  // The lane that has the first staged step
};

}  // namespace strew::detail::gpu
