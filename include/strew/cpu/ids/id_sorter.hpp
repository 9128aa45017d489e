// Finds equal keys or ids by sorting them.
#pragma once

#include "../../core/keys.hpp"
#include "id_lines.hpp"
#include "sort.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Sorts one line after another. Equal keys then form a run, and the entries that have no group come last.
class run_finder {
 public:
  run_finder(const host_context& context, const id_lines& index, key_kind kind)
      : size_(index.grouped.items),
        threads_(context.threads.for_bytes(capped_product(size_, 2 * sizeof(int64_t)))),
        parts_(threads_.size()),
        memory_(context),
        code_(choose_code(index, {kind, index.grouped})),
        codes_(memory_.take<int64_t>(size_)),
        totals_(memory_.take<int64_t>(parts_ + 1)),
        sorter_(make_sorter()) {}

  /// Writes the entries' positions in sorted order, and returns the number of runs.
  int64_t sort(const id_line& ids, int64_t* order) {
    kept_ = add_up(size_, [&](interval part) { return encode(ids, part); });
    sorter_.sort(codes_, order);
    return add_up(kept_, [&](interval part) {
      int64_t runs = 0;
      for (int64_t i = part.first; i < part.last; ++i) runs += starts_run(i) ? 1 : 0;
      return runs;
    });
  }

  /// The number of entries in runs.
  int64_t kept() const { return kept_; }

  /// Calls f(place in the order, the number of its run, whether it starts that run) for each of them.
  template <class F>
  void for_each(const F& f) const {
    threads_.for_each(parts_, [&](int64_t k, int /*worker*/) {
      const interval part = share(kept_, parts_, k);
      for (int64_t i = part.first, run = totals_[k] - 1; i < part.last; ++i) {
        const bool starts = starts_run(i);
        f(i, run += starts ? 1 : 0, starts);
      }
    });
  }

 private:
  bool starts_run(int64_t i) const { return i == 0 || codes_[i] != codes_[i - 1]; }

  key_code choose_code(const id_lines& index, const key_rule rule) {
    key_summary* seen = memory_.take<key_summary>(parts_);
    threads_.for_each(parts_, [&](int64_t k, int /*worker*/) {
      key_summary mine;
      for (int64_t line = 0; line < index.grouped.lines(); ++line) {
        for (const id_block block : id_blocks(index.line(line), share(size_, parts_, k))) {
          for (int64_t i = 0; i < block.size; ++i) {
            if (rule.admits(block[i])) mine = mine.with(rule.ordinal(block[i]));
          }
        }
      }
      seen[k] = mine;
    });
    for (int64_t k = 1; k < parts_; ++k) seen[0] = seen[0].with(seen[k]);
    return {rule, seen[0]};
  }

  pair_sorter make_sorter() {
    arena measure;
    static_cast<void>(pair_sorter(size_, code_.bits(), threads_, measure));
    arena buffers(memory_.take<std::byte>(measure.used()));
    return {size_, code_.bits(), threads_, buffers};
  }

  /// Returns how many entries have a group.
  int64_t encode(const id_line& ids, interval part) const {
    const key_code code = code_;
    int64_t kept = 0;
    for (const id_block block : id_blocks(ids, part)) {
      for (int64_t i = 0; i < block.size; ++i) {
        kept += code.rule().admits(block[i]) ? 1 : 0;
        codes_[block.first + i] = static_cast<int64_t>(code(block[i]));
      }
    }
    return kept;
  }

  /// Leaves the total of the parts before part k in totals_[k].
  int64_t add_up(int64_t size, function_ref<int64_t(interval)> count) {
    threads_.for_each(parts_, [&](int64_t k, int /*worker*/) { totals_[k + 1] = count(share(size, parts_, k)); });
    totals_[0] = 0;
    for (int64_t k = 0; k < parts_; ++k) totals_[k + 1] += totals_[k];
    return totals_[parts_];
  }

  int64_t size_;
  team threads_;
  int64_t parts_;
  scratch_pile memory_;
  key_code code_;
  int64_t* codes_;
  int64_t* totals_;
  pair_sorter sorter_;
  int64_t kept_ = 0;
};

/// Ranks as id_set does.
class id_sorter {
 public:
  id_sorter(const host_context& context, const id_lines& index)
      : items_(index.grouped.items),
        order_(context, capped_product(items_, sizeof(int64_t))),
        runs_(context, index, key_kind::id) {}

  int64_t rank(const id_line& entries, int64_t* ranks, int64_t* ids, int64_t beyond) {
    auto* const order = order_.data<int64_t>();
    const int64_t count = runs_.sort(entries, order);
    runs_.for_each([=](int64_t i, int64_t run, bool starts) {
      ranks[order[i]] = run;
      if (starts) ids[run] = entries[order[i]];
    });
    for (int64_t i = runs_.kept(); i < items_; ++i) ranks[order[i]] = entries[order[i]] < 0 ? -1 : beyond;
    return count;
  }

 private:
  int64_t items_;
  scratch order_;
  run_finder runs_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
