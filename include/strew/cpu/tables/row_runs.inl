// The bodies of row_runs.hpp.
#pragma once

#include "../../core/keys.hpp"
#include "../ids/sort.hpp"
#include "row_runs.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

STREW_DETAIL_COMPILED row_runs::row_runs(const table_list& tables, const section_list& features, scratch_pile& memory)
    : tables_(tables),
      sections_{memory.take<section>(tables.size() + 1), 0},
      owners_(memory.take<int64_t>(tables.size())),
      shifts_(memory.take<int64_t>(tables.size())) {
  int64_t places = 0;
  for (const int64_t feature : tables.by_owner) {
    if (tables[feature].owner == feature) {
      owners_[sections_.size] = feature;
      sections_[sections_.size++] = {0, places, 0, tables[feature].width};
    }
    shifts_[feature] = places - features[feature].first_item;
    places = features[feature + 1].first_item + shifts_[feature];
  }
  sections_[sections_.size] = {0, places, 0, 0};

  // There is room for a run of each look-up, or of each row and of those that are dropped.
  for (int64_t k = 0; k < sections_.size; ++k)
    sections_[k + 1].first_group = sections_[k].first_group + least(size_of(k), tables[owners_[k]].rows + 1);
  const int64_t groups = sections_[sections_.size].first_group;
  keys_ = memory.take<int64_t>(places);
  order_ = memory.take<int64_t>(places);
  offsets_ = memory.take<int64_t>(groups + 1);
  rows_ = memory.take<int64_t>(groups);
}

STREW_DETAIL_COMPILED void row_runs::sort_section(int64_t k, const team& threads, arena& memory,
                                                  bool only_measures) const {
  section& own = sections_[k];
  const int64_t size = size_of(k);
  const int64_t dropped = tables_[owners_[k]].rows;
  const int64_t parts = threads.size();
  const pair_sorter sorter(size, significant_bits(static_cast<uint64_t>(dropped)), threads, memory);
  auto* const runs_before = memory.take<int64_t>(parts + 1);
  if (only_measures || size == 0) return;

  const int64_t first = own.first_item;
  int64_t* const keys = keys_ + first;
  int64_t* const order = order_ + first;
  sorter.sort(keys, order);

  // Parts are made of whole runs, so that each can list its own without a branch.
  const auto start = [&](int64_t part) {
    const int64_t even = part == parts ? size : share(size, parts, part).first;
    if (even == 0) return even;
    return first_where(even, size, [&](int64_t i) { return keys[i] != keys[even - 1]; });
  };
  runs_before[0] = 0;
  threads.for_each(parts - 1, [&](int64_t part, int /*worker*/) {
    const interval items{start(part), start(part + 1)};
    int64_t runs = items.size() > 0 ? 1 : 0;
    for (int64_t i = items.first + 1; i < items.last; ++i) runs += keys[i] != keys[i - 1] ? 1 : 0;
    runs_before[part + 1] = runs;
  });
  for (int64_t part = 1; part < parts; ++part) runs_before[part] += runs_before[part - 1];

  int64_t* const ends = offsets_ + own.first_group + 1;
  int64_t* const rows = rows_ + own.first_group;
  threads.for_each(parts, [&, first](int64_t part, int /*worker*/) {
    const interval items{start(part), start(part + 1)};
    int64_t run = runs_before[part] - 1;
    int64_t previous = -1;
    for (int64_t i = items.first; i < items.last; ++i) {
      const int64_t key = keys[i];
      run += key != std::exchange(previous, key) ? 1 : 0;
      rows[run] = key;
      ends[run] = first + i + 1;
      order[i] += first;
    }
    if (part + 1 == parts) runs_before[parts] = run + 1;
  });
  const int64_t runs = runs_before[parts];
  own.groups = keys[size - 1] == dropped ? runs - 1 : runs;
  for (int64_t spare = runs; spare < sections_[k + 1].first_group - own.first_group; ++spare)
    ends[spare] = first + size;
}

STREW_DETAIL_COMPILED id_lines row_runs::sort(const host_context& context) const {
  const team all = context.threads.for_bytes(capped_product(size(), tuning::sorted_item_bytes));
  const auto team_of = [&](int64_t k) {
    const bool is_large = size_of(k) > size() / (2 * int64_t{all.size()});
    return all.for_bytes(is_large ? capped_product(size_of(k), 2 * sizeof(int64_t)) : 0);
  };
  int64_t small_bytes = 0;
  int64_t large_bytes = 0;
  for (int64_t k = 0; k < sections_.size; ++k) {
    const team threads = team_of(k);
    arena measure;
    sort_section(k, threads, measure, true);
    int64_t& most = threads.size() > 1 ? large_bytes : small_bytes;
    most = greatest(most, measure.used());
  }
  const team by_section = all.limited_to(sections_.size);
  const scratch memory(context, greatest(large_bytes, capped_product(small_bytes, by_section.size())));

  constexpr int64_t unsorted = -1;
  offsets_[0] = 0;
  for (int64_t k = 0; k < sections_.size; ++k) {
    const team threads = team_of(k);
    sections_[k].groups = threads.size() > 1 ? 0 : unsorted;
    arena shared(memory.data());
    if (threads.size() > 1) sort_section(k, threads, shared, false);
  }
  by_section.for_each(sections_.size, [&](int64_t k, int worker) {
    if (sections_[k].groups != unsorted) return;
    sections_[k].groups = 0;
    arena own(memory.data() + worker * small_bytes);
    sort_section(k, all.limited_to(1), own, false);
  });

  const int64_t groups = sections_[sections_.size].first_group;
  const grouping runs{group_kind::offsets, vector_geometry(groups + 1, 1), 0, size(), groups, 0, false};
  return {runs, source_of<const int64_t*>(offsets_), order_, true};
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
