// Finds a graph's communities by label propagation, and lists its nodes community after community.
//
// In turns, each target takes the commonest label of its sources, and each source that of its targets. A pass reads
// only the other side's labels, so the result does not depend on the threads.
#pragma once

#include <cstring>
#include <numeric>

#include "../simd/prefetch.hpp"
#include "id_lines.hpp"
#include "visit_order.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// The sources or the targets of a graph, with their edges.
class node_set {
 public:
  node_set(const host_context& context, const host_plan& runs, const edge_ids<false>& neighbours, scratch_pile& memory)
      : threads_(context.threads.for_bytes(capped_product(neighbours.size, cache_line))),
        size_(*runs.spec().count),
        edges_(neighbours.size),
        others_(neighbours.limit),
        offsets_(runs.ids.get()),
        neighbours_(neighbours.as_array().first.narrow),
        labels_(memory.take<uint32_t>(size_)),
        order_(memory.take<uint32_t>(size_)),
        tally_(memory.take<uint32_t>(greatest(size_, others_) + 1)) {
    std::iota(labels_, labels_ + size_, 0U);
    std::iota(order_, order_ + size_, 0U);
  }

  /// Gives each node the commonest label among some of its neighbours. Each round samples other ones.
  void take_labels(const node_set& others, int round) const {
    threads_.for_parts(size_, [&](interval part, int /*worker*/) {
      for (int64_t node = part.first; node < part.last; ++node) {
        const int64_t degree = offsets_[node + 1] - offsets_[node];
        const int64_t count = least<int64_t>(degree, tuning::sampled_neighbours);
        const int64_t step = greatest<int64_t>(degree / tuning::sampled_neighbours, 1);
        const int64_t first = offsets_[node] + least<int64_t>(round, degree - (count - 1) * step - 1);
        uint32_t labels[tuning::sampled_neighbours] = {};
        for (int64_t k = 0; k < count; ++k) {
          const int64_t edge = first + k * step;
          cpu::prefetch(others.labels_, neighbours_[least(edge + tuning::labels_ahead, edges_ - 1)]);
          labels[k] = others.labels_[neighbours_[edge]];
        }
        labels_[node] = commonest(labels, count);
      }
    });
  }

  /// Sorts the order by label, by counting.
  void sort_by_label() const {
    const int64_t labels = greatest(size_, others_);
    std::memset(tally_, 0, bytes_of(labels + 1));
    for (int64_t node = 0; node < size_; ++node) ++tally_[labels_[node] + 1];
    std::partial_sum(tally_, tally_ + labels, tally_);
    for (int64_t node = 0; node < size_; ++node) order_[tally_[labels_[node]]++] = static_cast<uint32_t>(node);
  }

  /// The share of the edges that miss a cache of neighbours' rows, in some stretches of the order.
  double miss_rate() const {
    uint32_t* const loaded_at = tally_;  // The number of misses when the row was last loaded
    std::memset(loaded_at, 0, bytes_of(others_));
    uint32_t misses = tuning::cached_rows;
    int64_t reads = 0;
    for (int64_t k = 0; k < tuning::sampled_stretches; ++k) {
      const interval stretch = share(size_, tuning::sampled_stretches, k);
      const int64_t enough = reads + tuning::stretch_edges;
      for (int64_t visit = stretch.first; visit < stretch.last && reads < enough; ++visit) {
        const interval edges = edges_of(order_[visit]);
        for (int64_t edge = edges.first; edge < edges.last && reads < enough; ++edge, ++reads) {
          uint32_t& loaded = loaded_at[neighbours_[edge]];
          const bool is_miss = misses - loaded >= tuning::cached_rows;
          misses += is_miss ? 1 : 0;
          loaded = is_miss ? misses : loaded;
        }
      }
    }
    return static_cast<double>(misses - tuning::cached_rows) / static_cast<double>(reads);
  }

  std::shared_ptr<const visit_order> list_visits() const {
    auto visits = std::make_shared<visit_order>();
    visits->nodes = uninitialised<uint32_t>(size_);
    visits->offsets = uninitialised<int64_t>(size_ + 1);
    visits->neighbours = uninitialised<uint32_t>(edges_);
    visits->starts = uninitialised<uint32_t>(size_);
    std::memcpy(visits->nodes.get(), order_, bytes_of(size_));
    int64_t* const offsets = visits->offsets.get();
    offsets[0] = 0;
    for (int64_t visit = 0; visit < size_; ++visit)
      offsets[visit + 1] = offsets[visit] + edges_of(order_[visit]).size();
    threads_.for_parts(size_, [&](interval part, int /*worker*/) {
      for (int64_t visit = part.first; visit < part.last; ++visit) {
        const interval edges = edges_of(order_[visit]);
        std::memcpy(visits->neighbours.get() + offsets[visit], neighbours_ + edges.first, bytes_of(edges.size()));
        visits->starts.get()[visit] = static_cast<uint32_t>(edges.first);
      }
    });
    return visits;
  }

 private:
  static size_t bytes_of(int64_t ids) { return static_cast<size_t>(ids) * sizeof(uint32_t); }
  interval edges_of(int64_t node) const { return {offsets_[node], offsets_[node + 1]}; }

  /// All nodes break ties alike, by a hash of the label, so that a community soon agrees on one.
  static uint32_t commonest(const uint32_t (&labels)[tuning::sampled_neighbours], int64_t count) {
    uint32_t votes[tuning::sampled_neighbours] = {};
    for (int64_t i = 0; i < count; ++i) {
      for (int k = 0; k < tuning::sampled_neighbours; ++k) votes[k] += labels[k] == labels[i] ? 1U : 0U;
    }
    uint64_t best = 0;  // From the top: votes, hash and label
    for (int64_t k = 0; k < count; ++k)
      best = greatest(best, uint64_t{votes[k]} << 56 | scramble(labels[k]) >> 8 << 32 | labels[k]);
    return static_cast<uint32_t>(best);
  }

  team threads_;
  int64_t size_;
  int64_t edges_;
  int64_t others_;  // The size of the other set
  const int64_t* offsets_;
  const uint32_t* neighbours_;
  uint32_t* labels_;
  uint32_t* order_;
  uint32_t* tally_;  // Work space
};

/// Whether some table is too large for the cache, and its rows are read often enough to be worth keeping there.
inline bool may_repay_visit_order(const graph_contents<plan>& graph) {
  const int64_t nodes = greatest(graph.sources.limit, graph.targets.limit);
  return nodes >= tuning::least_ordered_nodes && graph.sources.size <= UINT32_MAX &&
         graph.sources.size / tuning::least_ordered_degree >= nodes;
}

STREW_DETAIL_COMPILED void order_visits(const host_context& context, graph_contents<plan>& graph) {
  if (!may_repay_visit_order(graph)) return;
  scratch_pile memory(context);
  const node_set targets(context, groups_inside(graph.by_target), graph.sources, memory);
  const node_set sources(context, groups_inside(graph.by_source), graph.targets_by_source, memory);
  const double target_misses = targets.miss_rate();
  const double source_misses = sources.miss_rate();
  if (greatest(target_misses, source_misses) < tuning::good_miss_rate) return;

  // Rounds go on while they help. Without communities, the second no longer does.
  const bool watches_targets = target_misses >= source_misses;
  const node_set& watched = watches_targets ? targets : sources;
  const node_set& other = watches_targets ? sources : targets;
  double misses = 1;
  for (int round = 0; round < tuning::label_rounds; ++round) {
    if (round > 0) other.take_labels(watched, round);
    watched.take_labels(other, round);
    watched.sort_by_label();
    const double before = std::exchange(misses, watched.miss_rate());
    if (round > 0 && misses > before - tuning::least_round_gain) break;
  }
  const auto gains = [](double now, double before) { return now < before - tuning::least_visit_gain; };
  if (!gains(misses, greatest(target_misses, source_misses))) return;

  other.take_labels(watched, 0);
  other.sort_by_label();
  if (gains(targets.miss_rate(), target_misses)) graph.target_visits = targets.list_visits();
  if (gains(sources.miss_rate(), source_misses)) graph.source_visits = sources.list_visits();
}

STREW_DETAIL_COMPILED void list_edges(const team& threads, const grouping& grouped, const visit_order* visits,
                                      function_ref<void(const id_block&)> f) {
  const int64_t all[] = {0, grouped.items};  // Without an order, all edges count as one node's.
  const uint32_t zero = 0;
  const int64_t* const offsets = visits != nullptr ? visits->offsets.get() : all;
  const uint32_t* const starts = visits != nullptr ? visits->starts.get() : &zero;
  const int64_t nodes = visits != nullptr ? grouped.groups : 1;
  threads.for_bytes(capped_product(grouped.items, sizeof(int64_t)))
      .for_parts(grouped.items, [&](interval part, int /*worker*/) {
        int64_t edges[tuning::block];
        int64_t visit = first_where(0, nodes, [&](int64_t k) { return offsets[k + 1] > part.first; });
        for (int64_t first = part.first; first < part.last; first += tuning::block) {
          const int64_t last = least(first + tuning::block, part.last);
          for (int64_t i = first; i < last;) {
            while (offsets[visit + 1] <= i) ++visit;
            const int64_t shift = starts[visit] - offsets[visit];
            for (const int64_t end = least(offsets[visit + 1], last); i < end; ++i) edges[i - first] = i + shift;
          }
          f({edges, first, last - first});
        }
      });
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
