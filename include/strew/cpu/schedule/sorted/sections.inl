// Kernels that cut each list of work at the ends of the sections, and pass the parts on.
#pragma once

#include "reduce_sorted.hpp"
#include "sections.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class sectioned_kernels final : public reduction_kernels {
 public:
  sectioned_kernels(const kernel_facts& facts, const section_list& sections,
                    function_ref<void(int64_t, kernels_visitor)> with_kernels)
      : reduction_kernels(facts), sections_(sections), with_kernels_(with_kernels) {
    dense_outputs = 0;
    states_are_results = false;
  }

  /// The width at which all items would cost what they do.
  int64_t mean_width() const {
    const int64_t steps = start(sections_.size) - start(0);
    double columns = 0;
    for (int64_t k = 0; k < sections_.size; ++k) columns += static_cast<double>(length(k)) * width(k);
    return static_cast<int64_t>(columns / static_cast<double>(greatest<int64_t>(steps, 1))) + 1;
  }

  void fold_runs(const destination& to, const run_list& runs, const state_table& table) const override {
    if (runs.finishes()) {
      return for_parts(to, runs.groups, runs.size, [&](const auto& kernels, const destination& own, interval part) {
        kernels.fold_runs(own, runs.part(part.first, part.last), table);
      });
    }
    for (int64_t r = 0; r < runs.size; ++r) runs.counts[r] = 0;
    split(&section::first_item, 0, runs.bounds, runs.size, [&](int64_t k, interval part) {
      with_kernels_(k, [&](const reduction_kernels& kernels) {
        kernels.fold_runs(to, runs.part(part.first, part.last), table.from(part.first));
      });
    });
  }

  void finish(const destination& to, const result_list& results, const state_table& table) const override {
    for_parts(to, results.groups, results.size, [&](const auto& kernels, const destination& own, interval part) {
      const int64_t k = part.first;
      kernels.finish(own, {results.slots + k, results.groups + k, results.counts + k, part.size()}, table);
    });
  }

  void finish_empty(const destination& to, int64_t first_group, int64_t last_group) const override {
    if (ignores_empty_groups) return;
    const interval empty{to.first_group + first_group, to.first_group + last_group};
    for (int64_t k = find(&section::first_group, empty.first, 0); sections_[k].first_group < empty.last; ++k) {
      const section& own = sections_[k];
      if (own.width == 0) continue;
      with_kernels_(k, [&](const reduction_kernels& kernels) {
        kernels.finish_empty({to.batch}, greatest<int64_t>(empty.first - own.first_group, 0),
                             least(empty.last - own.first_group, own.groups));
      });
    }
  }

  void merge_pieces(int64_t group, const state_table& into, const state_table& later) const override {
    const int64_t k = find(&section::first_group, group, 0);
    if (sections_[k].width == 0) return;
    with_kernels_(k, [&](const reduction_kernels& kernels) { kernels.merge(into, later, 1); });
  }

  /// Gives each task the same number of bytes, since a step of the path costs as many as its section has columns.
  int64_t start_of_task(interval path, int64_t tasks, int64_t task) const override {
    const double overhead = static_cast<double>(tuning::item_overhead_bytes) / static_cast<double>(item_bytes);
    const auto cost = [&](int64_t k) { return static_cast<double>(length(k)) * (width(k) + overhead); };
    double left = 0;
    for (int64_t k = 0; k < sections_.size; ++k) left += cost(k);
    left *= static_cast<double>(task) / static_cast<double>(tasks);
    for (int64_t k = 0; k < sections_.size; left -= cost(k++)) {
      if (left < cost(k)) return start(k) + least(static_cast<int64_t>(left / (width(k) + overhead)), length(k) - 1);
    }
    return path.last - 1;
  }

  // The sorted pass has no use for these.
  bool fold_items(const batch_index& /*batch*/, const item_list& /*items*/,
                  const state_table& /*table*/) const override {
    return false;
  }
  void clear(const state_table& /*table*/, const int64_t* /*slots*/, int64_t /*size*/,
             int64_t /*table_size*/) const override {}
  void merge(const state_table& /*into*/, const state_table& /*later*/, int64_t /*slots*/) const override {}

 private:
  // A section on the merge path.
  int64_t start(int64_t k) const { return sections_[k].first_group + sections_[k].first_item; }
  int64_t length(int64_t k) const {
    return sections_[k].groups + sections_[k + 1].first_item - sections_[k].first_item;
  }
  double width(int64_t k) const { return static_cast<double>(sections_[k].width); }

  /// The last section that starts at or before a group or an item. It is `earliest` or a later one.
  int64_t find(int64_t section::*first, int64_t number, int64_t earliest) const {
    const auto is_after = [&](int64_t k) { return sections_[k].*first > number; };
    if (earliest + 1 == sections_.size || is_after(earliest + 1)) return earliest;
    return first_where(earliest + 2, sections_.size, is_after) - 1;
  }

  /// Calls f(section, part) for the parts of a list of groups or items, which ascend and count from `base`.
  template <class F>
  void split(int64_t section::*first, int64_t base, const int64_t* numbers, int64_t size, const F& f) const {
    int64_t k = 0;
    for (interval part{0, 0}; part.last != size; ++k) {
      part.first = part.last++;
      k = find(first, base + numbers[part.first], k);
      const int64_t end = k + 1 < sections_.size ? sections_[k + 1].*first - base : size_limit;
      if (part.last != size && numbers[part.last] < end)
        part.last = first_where(part.last + 1, size, [&](int64_t j) { return numbers[j] >= end; });
      if (sections_[k].width > 0) f(k, part);
    }
  }

  /// Calls f(kernels, destination, part) for each section's part of a list of groups.
  template <class F>
  void for_parts(const destination& to, const int64_t* groups, int64_t size, const F& f) const {
    split(&section::first_group, to.first_group, groups, size, [&](int64_t k, interval part) {
      const destination own{to.batch, nullptr, to.first_group - sections_[k].first_group};
      if (own.first_group + groups[part.last - 1] >= sections_[k].groups) {
        part.last = first_where(part.first, part.last,
                                [&](int64_t j) { return own.first_group + groups[j] >= sections_[k].groups; });
      }
      if (part.size() > 0) with_kernels_(k, [&](const reduction_kernels& kernels) { f(kernels, own, part); });
    });
  }

  section_list sections_;
  function_ref<void(int64_t, kernels_visitor)> with_kernels_;
};

STREW_DETAIL_COMPILED void reduce_sections(const host_context& context, const id_lines& offsets,
                                           const section_list& sections, const kernel_facts& facts,
                                           function_ref<void(int64_t, kernels_visitor)> with_kernels) {
  const sectioned_kernels kernels(facts, sections, with_kernels);
  problem call{offsets.grouped, {}, {}};
  call.merged.width = kernels.mean_width();
  for (int64_t k = 0; k < sections.size; ++k)
    call.merged.full_width = greatest(call.merged.full_width, sections[k].width);
  reduce_by_offsets(context, call, offsets, kernels, nullptr);
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
