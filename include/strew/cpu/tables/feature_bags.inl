// The checks of the bags and the ids of many tables.
#pragma once

#include <atomic>

#include "../../core/fault.hpp"
#include "feature_bags.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

STREW_DETAIL_COMPILED id_lines checked_offsets(const team& threads, const id_lines& bags, const settings& asked,
                                               scratch_pile& memory) {
  check_unless_trusted(threads, bags, asked);
  id_lines offsets = is_per_item(bags.grouped.kind)
                         ? offsets_of_sorted(threads, bags, memory.take<int64_t>(offset_count(bags.grouped)))
                         : bags;
  offsets.order = bags.order;
  offsets.is_trusted = true;
  return offsets;
}

STREW_DETAIL_COMPILED section_list list_features(const bags_problem& call, const id_lines& offsets,
                                                 scratch_pile& memory) {
  const int64_t batch = call.bags.batch;
  const section_list features{memory.take<section>(call.tables.size() + 1), call.tables.size()};
  const id_line starts = offsets.line(0);
  int64_t buffer[tuning::block];
  const int64_t* const few = call.bags.groups < tuning::block ? starts.read(0, call.bags.groups + 1, buffer) : nullptr;
  for (int64_t f = 0; f <= features.size; ++f) {
    const int64_t bag = f * batch;
    features[f] = {bag, few != nullptr ? few[bag] : starts[bag], batch, f < features.size ? call.tables[f].width : 0};
  }
  return features;
}

/// Checks some look-ups in the order of their bags.
class lookup_checker {
 public:
  lookup_checker(const bags_problem& call, const id_lines& offsets, const section_list& features, const id_source& ids,
                 const padding_id& padding)
      : tables_(call.tables),
        features_(features),
        ids_(ids, 0, 1, call.bags.items, 0),
        order_(offsets.order),
        padding_(padding) {}

  /// The bad one that stands first among the user's ids.
  fault first_fault(interval items) const {
    fault first;
    int64_t feature =
        first_where(1, features_.size, [&](int64_t f) { return features_[f].first_item > items.first; }) - 1;
    int64_t buffer[tuning::block];
    for (int64_t start = items.first; start < items.last; start += tuning::block) {
      const int64_t end = least(start + tuning::block, items.last);
      const int64_t* const ids = read({start, end}, buffer);
      for (int64_t i = start; i < end;) {
        while (features_[feature + 1].first_item <= i) ++feature;
        const int64_t last = least(features_[feature + 1].first_item, end);
        const int64_t rows = tables_[feature].rows;
        if (last - i > few && all_in_range(ids + (i - start), last - i, rows)) i = last;
        for (; i < last; ++i) {
          if (!in_range(ids[i - start], rows)) note(first, order_ == nullptr ? i : order_[i], ids[i - start], feature);
        }
      }
    }
    return first;
  }

 private:
  static constexpr int64_t few = 8;  // They do not repay a call.

  const int64_t* read(interval items, int64_t* buffer) const {
    if (order_ == nullptr) return ids_.read(items.first, items.size(), buffer);
    for (int64_t k = 0; k < items.size(); ++k) buffer[k] = ids_[order_[items.first + k]];
    return buffer;
  }

  void note(fault& first, int64_t position, int64_t id, int64_t feature) const {
    if (padding_.is_set && id == padding_.value && (!padding_.needs_bits || ids_.bits(position) == padding_.bits))
      return;
    if (first.kind == fault_kind::none || position < first.position)
      first = {fault_kind::out_of_range, position, ids_.bits(position), tables_[feature].rows, feature};
  }

  const table_list& tables_;
  section_list features_;
  id_line ids_;
  const int64_t* order_;
  padding_id padding_;
};

STREW_DETAIL_COMPILED void check_lookups(const team& threads, const bags_problem& call, const id_lines& offsets,
                                         const section_list& features, const id_source& ids,
                                         const padding_id& padding) {
  if (call.asked.unchecked || call.asked.skip_out_of_range) return;
  const lookup_checker checker(call, offsets, features, ids, padding);
  const interval all{features[0].first_item, features[features.size].first_item};
  std::atomic<bool> is_bad{false};
  threads.for_bytes(capped_product(all.size(), sizeof(int64_t))).for_parts(all.size(), [&](interval part, int) {
    if (checker.first_fault({all.first + part.first, all.first + part.last}).kind != fault_kind::none) is_bad = true;
  });
  if (is_bad) report(checker.first_fault(all), "ids", ids.is_unsigned);
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
