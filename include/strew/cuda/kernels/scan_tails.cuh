// A warp's scan within groups, and with it the scan of the states that pass between chunks (scan.cuh).
#pragma once

#include "../checks/error_reporter.cuh"
#include "../runtime/warp.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// One round of a scan across the teams of a warp, which starts anew at each team that `restarts`.
class scan_round {
 public:
  STREW_DETAIL_DEVICE scan_round(const column_teams& teams, bool restarts)
      : teams_(teams), restarts_(__ballot_sync(all_lanes, restarts)) {}

  STREW_DETAIL_DEVICE bool has_restart() const { return restarts_ != 0; }

  /// Returns the scan up to this team, with or without its value. `open` carries it from round to round.
  template <class T, class Op>
  STREW_DETAIL_DEVICE T scan(T value, T& open, const Op& op, bool is_exclusive) const {
    const int restart = teams_through(restarts_, teams_.own) - 1;
    for (int distance = 1; distance < teams_.count; distance *= 2) {
      const T earlier = teams_.from(teams_.own - distance, value);
      if (teams_.own - distance >= greatest(restart, 0)) value = op(earlier, value);
    }
    if (restart < 0) value = op(open, value);
    T shown = is_exclusive ? open : value;
    open = value;
    if (teams_.count == 1) return shown;
    open = teams_.from(teams_.count - 1, value);
    if (is_exclusive) {
      const T previous = teams_.from(teams_.own - 1, value);
      if (teams_.own > 0) shown = previous;
    }
    return shown;
  }

  /// The inclusive scan of ones and zeros, by votes.
  STREW_DETAIL_DEVICE int64_t count(bool counts, int64_t& open) const {
    const lane_mask counted = __ballot_sync(all_lanes, counts);
    const auto through = [&](int team) {
      const int restart = teams_through(restarts_, team) - 1;
      const lane_mask since = lanes_through(team) & ~lanes_through(greatest(restart, 0) - 1);
      return (restart < 0 ? open : 0) + (__popc(counted & since) >> teams_.shift);
    };
    const int64_t own = through(teams_.own);
    open = through(teams_.count - 1);
    return own;
  }

 private:
  STREW_DETAIL_DEVICE lane_mask lanes_through(int team) const { return low_bits((team + 1) << teams_.shift); }

  /// The number of teams up to the last that has voted, among those up to `team`.
  STREW_DETAIL_DEVICE int teams_through(lane_mask votes, int team) const {
    return bit_width(votes & lanes_through(team)) >> teams_.shift;
  }

  column_teams teams_;
  lane_mask restarts_;
};

/// The tails of one level, with a line for each column of each batch. Scanning replaces each by its chunk's carry.
template <class State>
struct scan_tails {
  State* states = nullptr;     // Null above a level that has only one chunk
  int64_t* tallies = nullptr;  // Twice the items, and 1 more if the chunk has a boundary
  int64_t length = 1;

  static scan_tails take(arena& scratch, int64_t lines, int64_t length) {
    if (length == 1) return {};
    const int64_t count = capped_product(lines, length);
    return {scratch.take<State>(count), scratch.take<int64_t>(count), length};
  }

  STREW_DETAIL_DEVICE void store(int64_t k, const State& state, int64_t items, bool has_boundary) const {
    states[k] = state;
    tallies[k] = 2 * items + (has_boundary ? 1 : 0);
  }
};

/// What a kernel does with the level above its own.
enum class sweep {
  up,    // Writes the tails there
  down,  // Reads the carries there, and writes its own results
};

/// A warp takes one chunk of one line.
template <class Reducer, class State>
STREW_DETAIL_ROOMY_KERNEL void sweep_tails(Reducer reducer, scan_tails<State> own, scan_tails<State> above,
                                           int64_t lines, sweep direction, abort_flag abort) {
  const int64_t chunk = thread_index() / warp_size;
  if (chunk >= lines * above.length || abort.is_set()) return;
  const auto [line, in_line] = split_index(chunk, lines, above.length);
  const bool has_carry = direction == sweep::down && above.length > 1;
  State open = has_carry ? above.states[chunk] : reducer.identity();
  int64_t open_items = has_carry ? above.tallies[chunk] / 2 : 0;
  bool has_boundary = false;

  const int64_t last = least((in_line + 1) * scan_fan, own.length);
  for (int64_t first = in_line * scan_fan; first < last; first += warp_size) {
    const bool exists = first + lane_index() < last;
    const int64_t k = line * own.length + first + lane_index();
    const int64_t tally = exists ? own.tallies[k] : 0;
    const scan_round round(column_teams(0), tally % 2 != 0);
    const auto append = [&](const State& a, const State& b) -> State { return detail::append(reducer, a, b); };
    const State before = round.scan<State>(exists ? own.states[k] : reducer.identity(), open, append, true);
    const auto add = [](int64_t a, int64_t b) { return a + b; };
    const int64_t items_before = round.scan(tally / 2, open_items, add, true);
    if (exists && direction == sweep::down) own.store(k, before, items_before, false);
    has_boundary = has_boundary || round.has_restart();
  }
  if (direction == sweep::up && lane_index() == 0) above.store(chunk, open, open_items, has_boundary);
}

/// Scans the tails in place.
template <class Reducer, class State>
void scan_levels(context& ctx, const Reducer& reducer, const scan_tails<State>& own, int64_t lines,
                 const abort_flag& abort) {
  const auto above = scan_tails<State>::take(ctx.scratch, lines, divide_up(own.length, scan_fan));
  const auto launch = [&](sweep direction) {
    ctx.launch(sweep_tails<Reducer, State>, capped_product(capped_product(lines, above.length), warp_size), reducer,
               own, above, lines, direction, abort);
  };
  if (above.length > 1) {
    launch(sweep::up);
    gpu::scan_levels(ctx, reducer, above, lines, abort);
  }
  launch(sweep::down);
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
