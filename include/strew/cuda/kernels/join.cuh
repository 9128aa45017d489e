// Joins the groups that chunks have cut, in the kernel that made the chunks, in a fixed order and with no waiting.
//
// A team with a lane for each child takes a node of a strand (carries.cuh). A scan of the children's tails gives each
// head what came before it. Every head but the node's first is then a whole group, and is written. The team stores the
// node's own head and tail, and counts itself in at the node above. The team that arrives there last takes that node
// too, and the others are done. Who arrives last may vary, but what it computes does not.
#pragma once

#include "carries.cuh"

namespace strew::detail::gpu {

/// Counts a team in, and returns whether it is the last of `expected`. That team then sees what all have stored.
///
/// One lane adds with release order and, if it is the last, loads with acquire order, both at the scope of the device.
/// All additions are in one release sequence, so that load synchronises with each. The barriers extend the order from
/// that lane to its team.
STREW_DETAIL_DEVICE bool arrives_last(const lane_team& team, uint32_t* arrivals, int expected) {
  int count = 0;
  team.sync();
  if (team.rank() == 0) {
    asm volatile("atom.release.gpu.add.s32 %0, [%1], 1;" : "=r"(count) : "l"(arrivals) : "memory");
    if (count == expected - 1) asm volatile("ld.acquire.gpu.s32 %0, [%1];" : "=r"(count) : "l"(arrivals) : "memory");
  }
  team.sync();
  return team.any(count == expected);
}

/// The states of some columns, and the number of their items.
template <class State, int N>
struct counted_pack {
  pack<State, N> states;
  int64_t items;

  template <class Reducer>
  STREW_DETAIL_DEVICE void follow(const Reducer& reducer, const counted_pack& earlier) {
#pragma unroll
    for (int k = 0; k < N; ++k) states.at[k] = reducer.combine(earlier.states.at[k], states.at[k]);
    items += earlier.items;
  }

  STREW_DETAIL_DEVICE counted_pack from_below(const lane_team& team, int distance) const {
    return {team.from_below(distance, states), team.from_below(distance, items)};
  }
};

/// Takes the parent of some leaves, and then each node above it at which this team arrives last. The tallies of those
/// leaves are `pitch` apart. Calls write(states, items, group) for each group that it completes.
///
/// A lane takes the tail of one child and the head of the next. The last lane takes the first child's head.
template <class Reducer, class State, int N, class Write>
STREW_DETAIL_DEVICE void join_strand(const Reducer& reducer, const carry_tree& tree, const strand<State, N>& given,
                                     int parent, const tally* tallies, int pitch, const Write& write) {
  const strand<State, N> nodes{computed_once(given.heads), computed_once(given.tails), computed_once(given.tallies),
                               computed_once(given.arrivals)};
  const lane_team team(tree.fan());
  const int rank = team.rank();
  const lane_mask lower_ranks = computed_once(low_bits(rank));
  const int next = (rank + 1) & (team.size() - 1);
  int first = parent << tree.fan_shift;  // The first child
  int children = tree.chunks - first;    // Or more
  int parents = tree.parents;            // On their level
  int level = 0;                         // The inner nodes below that

  for (;;) {
    const int child = least(rank, children - 1);  // Spare lanes repeat the last child, and no head follows them.
    counted_pack<State, N> open{nodes.tail(first + child), tallies[child * pitch].tail_items};
    const tally& ahead = tallies[next * pitch];
    const int64_t head_items = next < children ? ahead.head_items : tally::no_head;
    const lane_mask with_head = team.ballot(head_items != tally::no_head);

    // Each lane folds the tails since the nearest boundary. Where all groups are short, that takes few rounds.
    const lane_mask before = with_head & lower_ranks;
    const int reach = child - bit_width(before);
#pragma unroll 1
    for (int distance = 1; team.any(distance <= reach); distance *= 2) {
      const counted_pack<State, N> earlier = open.from_below(team, distance);
      if (distance <= reach) open.follow(reducer, earlier);
    }

    const int own = level + parent;
    if (head_items != tally::no_head) {
      counted_pack<State, N> head{nodes.head(first + next), head_items};
      if (next > 0) head.follow(reducer, open);
      if (next > 0 && (before | with_head >> (team.size() - 1)) != 0) {
        write(head.states, head.items, ahead.head_group);
      } else if (parents > 1) {
        nodes.set_head(tree.leaves + own, head.states);
        nodes.tallies[own].head_group = ahead.head_group;
        nodes.tallies[own].head_items = head.items;
      }
    }
    if (parents == 1) return;  // The root's head and tail hold the items outside all groups.
    if (next == 0) {
      nodes.set_tail(tree.leaves + own, open.states);
      nodes.tallies[own].tail_items = open.items;
      if (with_head == 0) nodes.tallies[own].head_items = tally::no_head;
    }

    const int sibling = parent & -team.size();
    children = parents - sibling;
    first = tree.leaves + level + sibling;
    tallies = nodes.tallies + (level + sibling);
    pitch = 1;
    level += parents;
    parent >>= tree.fan_shift;
    parents = (parents + team.size() - 1) >> tree.fan_shift;
    if (!arrives_last(team, nodes.arrivals + (level - tree.parents + parent), least(children, team.size()))) return;
  }
}

}  // namespace strew::detail::gpu
