// Out itself as the table of a sheet, for reducers whose state is their result.
#pragma once

#include "../../runtime/team.hpp"
#include "slot_format.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class out_table {
 public:
  /// Whether the types and the options allow it.
  static bool suits(const sheet_kernels& kernels) {
    const write_rules& rules = kernels.rules;
    return kernels.states_in_out.first != nullptr &&
           (rules.include_self || (rules.overwrites() && !kernels.needs_count));
  }

  /// Empties out if the call overwrites it: at once if it has no gaps, and else as each sheet is opened.
  STREW_DETAIL_NOINLINE out_table(const team& threads, const problem& call, const sheet_kernels& kernels)
      : kernels_(kernels),
        out_(kernels.states_in_out),
        clears_sheets_(!kernels.rules.include_self && !has_no_gaps(call)) {
    if (kernels.rules.include_self || clears_sheets_) return;
    const slot_format format(kernels, false);
    const int64_t slots = call.merged.batches * call.grouped.groups;
    threads.for_bytes(slots * format.pitch() / 2).for_parts(slots, [&](interval part, int /*worker*/) {
      format.clear(out_.first + part.first * format.pitch(), part.size());
    });
  }

  STREW_DETAIL_NOINLINE sheet_table open(const sheet& some) const {
    if (clears_sheets_) {  // Every group is finished from one empty state, which the kernel only reads.
      kernels_.finish(kernels_.call, some, {static_cast<std::byte*>(const_cast<void*>(kernels_.identity)), 0, 0, 0, 0});
    }
    return {out_.row(some.first, 0), out_.strides->batch[0] * out_.element_bytes, out_.row_pitch(),
            out_.strides->column * out_.element_bytes, 0};
  }

 private:
  /// No output overlaps itself, so one with no gaps reaches just as far as it has elements.
  bool has_no_gaps(const problem& call) const {
    const layout& merged = call.merged;
    const addressing& strides = *out_.strides;
    int64_t reach = (call.grouped.groups - 1) * strides.row + (merged.width - 1) * strides.column;
    int64_t signs = strides.row | strides.column;
    for (int k = 0; k < merged.batch_rank; ++k) {
      reach += (merged.batch_extent[k] - 1) * strides.batch[k];
      signs |= strides.batch[k];
    }
    return signs >= 0 && reach + 1 == merged.batches * call.grouped.groups * merged.width;
  }

  const sheet_kernels& kernels_;
  const raw_output& out_;
  bool clears_sheets_;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
