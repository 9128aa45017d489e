// Adds items straight to out, from first to last, as a plain loop does.
//
// A sum in float may do so only if all groups are short. A call that overwrites out counts their items as it goes, and
// gives up if it meets a long one. Any other call counts first.
#pragma once

#include "../../ids/block_partition.hpp"
#include "../../ids/short_groups.hpp"
#include "out_table.hpp"
#include "sheet_walk.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class direct_pass {
 public:
  /// A sheet has up to `batches`. Where groups are counted, that is 1 or as wide_sheet_batches says.
  direct_pass(const host_context& context, const problem& call, const id_lines& ids, const sheet_kernels& kernels,
              int64_t batches)
      : context_(context),
        call_(call),
        ids_(ids),
        kernels_(kernels),
        threads_(team_for_sheets(context.threads, call, kernels.item_bytes)),
        sheets_(call, batches) {}

  /// Returns false if a group may be long. Only a call that overwrites out has then written to it.
  bool run() {
    const bool shares_line =
        call_.merged.batches == 1 && threads_.size() > 1 &&
        threads_.size() * call_.merged.width * kernels_.item_bytes >= tuning::least_shared_line_bytes;
    bool must_count = kernels_.rounds && call_.grouped.items > tuning::longest_chain;  // Until that is done

    if (must_count && !size_counters::can_count(capped_product(band(), call_.grouped.items))) return false;
    const bool counts_as_it_goes =
        !kernels_.rules.include_self && !shares_line && ids_.grouped.lines() == call_.merged.batches;
    if (must_count && sheets_.width() == 1 && !(counts_as_it_goes && ids_.grouped.ids.stride[ids_.grouped.axis] == 1)) {
      ids_ = with_sizes_counted(context_, ids_);
      if (!ids_.has_only_short_groups) return false;
      must_count = false;
    }
    if (shares_line && fold_by_buckets()) return true;

    const team threads = threads_.limited_to(sheets_.size());
    arena measure;
    if (must_count) static_cast<void>(size_counters(call_.grouped, sheets_.width(), band(), measure));
    const scratch memory(context_, threads.size() * measure.used());
    const auto counters_of = [&](const sheet_worker& worker) {
      arena own(memory.data() + worker.number * measure.used());
      return size_counters(call_.grouped, sheets_.width(), band(), own);
    };
    if (must_count && kernels_.rules.include_self) {
      const auto only_count = [&](sheet_worker& worker, const sheet& some) {
        return count(counters_of(worker), worker.reader, some, [](const sheet& /*part*/) { return true; });
      };
      if (!for_sheets(threads, call_, ids_, sheets_, 1, nullptr, only_count)) return false;
      must_count = false;
    }

    check_before_sheets(context_.threads, call_, ids_);
    const out_table out(threads_, call_, kernels_);
    std::atomic<bool> valid{true};
    const bool is_done =
        for_sheets(threads, call_, ids_, sheets_, 1, kernels_.values, [&](sheet_worker& worker, const sheet& some) {
          const sheet_table table = out.open(some);
          const auto fold = [&](const sheet& part) {
            if (!worker.fold(kernels_, part, table) && !may_skip(ids_)) valid = false;
            return true;
          };
          return must_count ? count(counters_of(worker), worker.reader, some, fold)
                            : worker.reader.with_ids(some, fold);
        });
    if (!valid || (!is_done && !must_count)) report_bad_ids(context_.threads, ids_);
    return is_done;
  }

 private:
  /// The lines that share counters, however the threads cut the sheets.
  int64_t band() const { return least(sheets_.width(), tuning::least_sheet_batches); }

  /// Counts a sheet a block of ids at a time, and passes each part on. Returns whether all groups are short.
  STREW_DETAIL_NOINLINE bool count(size_counters counters, sheet_reader& reader, const sheet& some,
                                   sheet_reader::sink then) const {
    const auto count_part = [&](const sheet& part) {
      if (sheets_.width() == 1) return counters.add(id_block{part.ids, part.items.first, part.items.size()});
      bool are_short = true;
      for (int64_t i = part.items.first; i < part.items.last; ++i) {
        if (part.batch_step == 1) prefetch_ids(part.ids_of(i), part.batches);
        for (int64_t k = 0, first = 0; first < part.batches; ++k, first += band())
          are_short &= counters.add<true>(k, part.ids_of(i) + first * part.batch_step,
                                          least(band(), part.batches - first), part.batch_step);
      }
      return are_short;
    };
    counters.clear();
    const int64_t step = divide_up(tuning::block, some.batches);
    for (sheet part = some; some.items.last > part.items.first; part.items.first = part.items.last) {
      part.items.last = least(part.items.first + step, some.items.last);
      if (!reader.with_ids(part, [&](const sheet& read) { return count_part(read) && then(read); })) return false;
    }
    return counters.are_all_short();
  }

  /// Shares one line of local ids between the threads, each of which takes the items of some groups. Returns false,
  /// having done nothing, for other ids.
  bool fold_by_buckets() const {
    block_partition blocks(context_);
    if (!blocks.build(ids_, call_.merged.width * kernels_.state_bytes)) return false;
    if (!blocks.is_complete() && !may_skip(ids_)) report_bad_ids(context_.threads, ids_);
    const sheet whole = sheets_[0];
    const sheet_table table = out_table(threads_, call_, kernels_).open(whole);
    threads_.for_each(blocks.buckets(), [&](int64_t bucket, int worker) {
      sheet_worker mine(call_, ids_, kernels_.values, worker);
      const int64_t first_group = bucket << blocks.bits();
      const int64_t groups = least(int64_t{1} << blocks.bits(), whole.groups - first_group);
      sheet_table own = table;
      own.states = table.slot(0, first_group);
      blocks.list(ids_.line(0), bucket, {0, blocks.size(bucket)}, [&](const id_block& block) {
        mine.fold(kernels_, {whole.first, 1, block.places(), groups, false, block.entries, 0, 1}, own);
      });
    });
    return true;
  }

  const host_context& context_;
  const problem& call_;
  id_lines ids_;
  const sheet_kernels& kernels_;
  team threads_;
  sheet_cutter sheets_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
