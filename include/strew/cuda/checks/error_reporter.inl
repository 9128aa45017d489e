// The bodies of error_reporter.cuh.
#pragma once

#include "error_reporter.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Describes the first bad entry of `source`. `positions` are the row-major strides of the entries.
template <class...>
STREW_DETAIL_KERNEL void describe_fault(entries source, short_name name, layout lines, addressing positions,
                                        error_record* record, error_slot* slot) {
  if (threadIdx.x != 0 || !record->is_bad() || record->is_described()) return;
  fault what;
  if (record->first_fault != error_record::nothing) {
    const auto [line, k] = source.entry_at(static_cast<int64_t>(record->first_fault));
    const integer_line values = source.values[line];
    if (source.kind != group_kind::lengths) {
      what = source.find_fault({line, k}, values[k > 0 ? k - 1 : 0], values[k]);
    } else {
      what = source.find_length_fault(k, source.totals[line * (source.groups + 1) + k + 1], values[k]);
    }
    if (what.kind != fault_kind::short_lengths) what.value = values.bits(k);
    what.position = positions.offset(lines.locate(line)) + k * positions.row;
  }
  const output_range out{0, static_cast<uint64_t>(source.largest_result)};
  record->describe({what, name, !source.values.is_signed, {~record->overflow}, out}, slot);
}

template <class...>
STREW_DETAIL_KERNEL void describe_overflow(const overflow_log* log, output_range out, error_record* record,
                                           error_slot* slot) {
  if (threadIdx.x == 0 && log->worst().magnitude != 0) record->abort_with({{}, {}, false, log->worst(), out}, slot);
}

template <class...>
STREW_DETAIL_KERNEL void inherit_fault(const error_record* plan, error_record* record, error_slot* slot) {
  if (threadIdx.x != 0 || !plan->is_bad()) return;
  record->first_fault = least(record->first_fault, plan->first_fault);
  record->first_fatal = least(record->first_fatal, plan->first_fatal);
  record->describe(plan->info, slot);
}

STREW_DETAIL_CUDA_COMPILED id_checker error_reporter::watch(const grouping& grouped, const entries& source,
                                                            bool is_unchecked) {
  if (is_unchecked) return trust();
  error_record* const record = open_record();
  if (record != nullptr) watched_.emplace(watched_array{grouped, source});
  return {record, !ctx_.config.waits};
}

STREW_DETAIL_CUDA_COMPILED error_record* error_reporter::open_record() {
  if (!ctx_.checks) return nullptr;
  if (!record_) {
    record_ = memory_.take<error_record>(1);
    ctx_.fill(*record_, 0xff, sizeof(error_record));
  }
  describe_watched();
  return *record_;
}

STREW_DETAIL_CUDA_COMPILED void error_reporter::inherit(const error_record* plan) {
  // A dry run always counts the record, so that the scratch does not depend on the policy that made the plan.
  if (plan == nullptr && !ctx_.is_dry_run) return;
  if (error_record* const record = open_record()) ctx_.launch(inherit_fault<>, 1, plan, record, ctx_.config.slot);
}

STREW_DETAIL_CUDA_COMPILED void error_reporter::check_overflow(const overflow_log* log, const output_range& out) {
  if (error_record* const record = open_record())
    ctx_.launch(describe_overflow<>, 1, log, out, record, ctx_.config.slot);
}

STREW_DETAIL_CUDA_COMPILED void error_reporter::finish() {
  const error_record* const record = record_.value_or(nullptr);
  if (record == nullptr) return;
  if (ctx_.config.waits && !ctx_.fetch(record).is_bad()) return;
  describe_watched();
  if (ctx_.config.waits) ctx_.fetch(record).info.raise();
}

STREW_DETAIL_CUDA_COMPILED void error_reporter::describe_watched() {
  if (!watched_) return;
  const layout lines = layout_of_lines(watched_->grouped);
  geometry dense = watched_->grouped.ids;
  dense.make_row_major();
  ctx_.launch(describe_fault<>, 1, watched_->source, short_name(watched_->grouped.name), lines, lines.address(dense),
              *record_, ctx_.config.slot);
  watched_.reset();
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
