// Runs a pass over every batch of a call: threads take whole batches if there are many, and else share each in turn.
#pragma once

#include <atomic>

#include "../../core/backend.hpp"
#include "../ids/check.hpp"
#include "../runtime/scratch.hpp"
#include "batch_cursor.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// All memory is taken, and the ids of a call that accumulates are checked, before anything is written. A pass has:
///
///     Pass(job, threads, arena&);   // Lays out its scratch. The arena may be one that only measures.
///     bool checks_first();          // Whether it finds bad ids before it writes anything
///     bool scales_poorly();         // Whether threads do better with a batch each
///     bool run(batch, id_line);     // Returns false for bad ids
template <class Pass, class Job>
STREW_DETAIL_NOINLINE void run_batches(const host_context& context, const problem& call, const Job& work) {
  const id_lines& ids = work.ids;
  const int64_t batches = call.merged.batches;
  const auto check = [&] { check_unless_trusted(context.threads, ids, call.asked); };
  if (call.merged.is_empty() || call.grouped.groups == 0) return check();

  const int64_t batch_bytes = work.batch_bytes();
  const team all = context.threads.for_bytes(capped_product(batches, batch_bytes));
  const team for_one = all.for_bytes(batch_bytes);
  const auto prefers_whole_batches = [&] {
    arena unused;
    const bool share_evenly = batches % all.size() == 0 || batches >= all.task_count();
    return share_evenly && Pass(work, for_one, unused).scales_poorly();
  };
  const bool whole_batches =
      batches > 1 && (for_one.size() < least<int64_t>(all.size(), batches) || prefers_whole_batches());
  const team outer = all.limited_to(whole_batches ? batches : 1);
  const team inner = whole_batches ? all.limited_to(1) : for_one;

  arena measure;
  Pass measured(work, inner, measure);
  if (call.asked.accumulates() && !(measured.checks_first() && batches == 1)) check();
  const scratch memory(context, capped_product(outer.size(), measure.used()));
  const addressing id_strides = call.merged.address(ids.grouped.ids);
  std::atomic<bool> valid{true};
  const auto run = [&](Pass& pass, interval part) {
    batch_cursor at(call.merged, id_strides, part.first);
    for (int64_t left = part.size(); left > 0 && valid; --left, at.advance()) {
      if (!pass.run(at.batch(), ids.line_at(at.offset()))) valid = false;
    }
  };
  if (measure.used() == 0 && outer.size() == 1) {
    run(measured, {0, batches});
  } else {
    outer.for_parts(batches, [&](interval part, int worker) {
      arena mine(memory.data() + worker * measure.used());
      Pass pass(work, inner, mine);
      run(pass, part);
    });
  }
  if (!valid) report_bad_ids(context.threads, ids);
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
