// The bags of a call with many tables: any kind of groups as checked offsets, with a section for each feature.
#pragma once

#include "../../core/table_list.hpp"
#include "../ids/read_groups.hpp"
#include "../schedule/sorted/sections.hpp"

namespace strew::detail {
namespace STREW_DETAIL_UNTYPED {

/// Checks offsets, starts or sorted ids, and makes offsets of the last in `memory`.
id_lines checked_offsets(const team& threads, const id_lines& bags, const settings& asked, scratch_pile& memory);

/// Returns the features' sections in `memory`.
section_list list_features(const bags_problem& call, const id_lines& offsets, scratch_pile& memory);

/// Throws for the first id that is not a row of its feature's table. `ids` are adjacent.
void check_lookups(const team& threads, const bags_problem& call, const id_lines& offsets, const section_list& features,
                   const id_source& ids, const padding_id& padding);

}  // namespace STREW_DETAIL_UNTYPED

namespace STREW_DETAIL_CPU {

class feature_bags {
  scratch groups_;

 public:
  scratch_pile memory;  // For the rest of the call
  const id_lines offsets;
  const section_list features;

  template <class Groups>
  feature_bags(const host_context& context, const bags_problem& call, const Groups& groups)
      : groups_(context),
        memory(context),
        offsets(checked_offsets(context.threads, read(context, call, groups), call.asked, memory)),
        features(list_features(call, offsets, memory)) {}

  /// Calls f(feature, sample, the bag's items, those of them that are among `items`) for each bag that has some.
  template <class F>
  void for_each_bag(interval items, const F& f) const {
    const id_line ends = offsets.line(0);
    const int64_t bags = offsets.grouped.groups;
    const int64_t batch = offsets.grouped.batch;
    const int64_t first = first_where(1, bags, [&](int64_t bag) { return ends[bag] > items.first; }) - 1;
    int64_t feature = first / batch;
    int64_t sample = first % batch;
    int64_t start = ends[first];
    for (const id_block block : id_blocks(ends, {first + 1, bags + 1})) {
      for (int64_t k = 0; k < block.size; start = block[k++]) {
        if (start >= items.last) return;
        f(feature, sample, interval{start, block[k]},
          interval{greatest(start, items.first), least(block[k], items.last)});
        if (++sample < batch) continue;
        sample = 0;
        ++feature;
      }
    }
  }

 private:
  template <class Groups>
  id_lines read(const host_context& context, const bags_problem& call, const Groups& groups) {
    if constexpr (item_order_of<Groups>() == item_order::by_ids) {
      return sort_in_scratch(context, read_groups(context.threads, call.bags, call.asked, groups, groups_), call.asked,
                             groups_);
    } else {
      return read_groups(context.threads, call.bags, call.asked, groups, groups_);
    }
  }
};

}  // namespace STREW_DETAIL_CPU
}  // namespace strew::detail

#if STREW_DETAIL_INCLUDES_BODIES
#include "feature_bags.inl"
#endif
