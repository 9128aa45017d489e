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

/// Takes the parent of the leaves in `children`, and then each node above it at which this team arrives last. Calls
/// write(states, items, group) for each group that it completes.
///
/// A lane takes the tail of one child and the head of the next. The last lane takes the first child's head.
template <class Reducer, class State, int N, class Write>
STREW_DETAIL_DEVICE void join_strand(const Reducer& reducer, const carry_tree& tree, const strand<State, N>& nodes,
                                     int parent, node_span<State, N> children, const Write& write) {
  const lane_team team(tree.fan());
  const int rank = team.rank();
  const int next = (rank + 1) & (team.size() - 1);
  const lane_mask lower_ranks = computed_once(low_bits(rank));
  int count = tree.chunks - (parent << tree.fan_shift);  // The children, and all that follow them on their level
  int parents = tree.parents;                            // The nodes on the parent's level
  node_span<State, N> level{computed_once(nodes.inner.heads), computed_once(nodes.inner.tails),
                            computed_once(nodes.inner.tallies)};
  uint32_t* arrivals = nodes.arrivals;

  for (;;) {
    const int child = least(rank, count - 1);  // Spare lanes repeat the last child, and no head follows them.
    counted_pack<State, N> open{children.tails[child].load(), children.tallies[child].tail_items};
    const volatile tally& ahead = children.tallies[next];
    const int64_t head_items = next < count ? ahead.head_items : tally::no_head;
    const lane_mask with_head = team.ballot(head_items != tally::no_head);

    // Each lane folds the tails since the nearest boundary. Where all groups are short, that takes few rounds.
    const lane_mask before = with_head & lower_ranks;
    const int reach = child - bit_width(before);
#pragma unroll 1
    for (int distance = 1; team.any(distance <= reach); distance *= 2) {
      const counted_pack<State, N> earlier = open.from_below(team, distance);
      if (distance <= reach) open.follow(reducer, earlier);
    }

    const node_span<State, N> own = level.from(parent);
    if (next == 0 && parents > 1) {
      own.tails->store(open.states);
      own.tallies->tail_items = open.items;
      if (with_head == 0) own.tallies->head_items = tally::no_head;
    }
    if (head_items != tally::no_head) {
      counted_pack<State, N> head{children.heads[next].load(), head_items};
      const int64_t group = ahead.head_group;
      if (next > 0) head.follow(reducer, open);
      if (next > 0 && (before | with_head >> (team.size() - 1)) != 0) {
        write(head.states, head.items, group);
      } else if (parents > 1) {
        own.heads->store(head.states);
        own.tallies->head_group = group;
        own.tallies->head_items = head.items;
      }
    }
    if (parents == 1) return;  // The root's head and tail hold the items outside all groups.

    const int first_sibling = parent & -team.size();
    count = parents - first_sibling;
    parent >>= tree.fan_shift;
    if (!arrives_last(team, arrivals + parent, least(count, team.size()))) return;
    children = level.from(first_sibling);
    level = level.from(parents);
    parents = (parents + team.size() - 1) >> tree.fan_shift;
    arrivals += parents;
  }
}

}  // namespace strew::detail::gpu
