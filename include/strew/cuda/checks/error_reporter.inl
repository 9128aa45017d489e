// The bodies of error_reporter.cuh.
#pragma once

#include <utility>

#include "error_reporter.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The opening kernel of a call that builds no path. Its own blocks only help to clear.
template <class...>
STREW_DETAIL_ROOMY_KERNEL void check_and_clear(const __grid_constant__ opening_chores chores) {
  chores.run([](unsigned /*block*/, const id_checker& /*checker*/) {});
}

template <class...>
STREW_DETAIL_KERNEL void settle_faults(block_verdicts found) {
  settle_verdicts(found.verdicts, found.faults, found.count, found.record, found.slot);
}

template <class...>
STREW_DETAIL_KERNEL void describe_fault(named_entries array, error_record* record, error_slot* slot) {
  if (threadIdx.x == 0 && record->is_bad() && !record->is_described()) record->describe(array.describe(*record), slot);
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
  settle();
  if (is_unchecked) return trust();
  error_record* const record = open_record();
  if (record != nullptr) watched_.emplace(grouped, source);
  return {record, !ctx_.config.waits};
}

STREW_DETAIL_CUDA_COMPILED abort_flag error_reporter::abort() {
  settle();
  return trust().abort();
}

STREW_DETAIL_CUDA_COMPILED error_record* error_reporter::open_record() {
  if (!ctx_.checks) return nullptr;
  settle();
  if (!record_) {
    record_ = memory_.take<error_record>(1);
    ctx_.fill(*record_, 0xff, sizeof(error_record));
  }
  describe_watched();
  return *record_;
}

STREW_DETAIL_CUDA_COMPILED void error_reporter::check_later(const grouping& grouped, const entries& source) {
  const int64_t blocks = least<int64_t>(divide_up(threads_for(source), 2 * block_size), most_checking_blocks);
  if (!ctx_.checks || blocks == 0) return;
  if (queued_ == opening_chores::most_queued) settle();
  chores_.arrays[queued_] = {grouped, source};
  for (int k = queued_++; k < opening_chores::most_queued; ++k) chores_.ends[k] += static_cast<unsigned>(blocks);
}

STREW_DETAIL_CUDA_COMPILED void error_reporter::check_later(const table_ids& lookups) {
  if (!ctx_.checks) return;
  chores_.lookups = lookups;
  chores_.lookups_name = short_name("ids");
  chores_.lookup_blocks = static_cast<unsigned>(
      least<int64_t>(divide_up(lookups.bags.items, staged_loads * block_size), most_checking_blocks));
}

STREW_DETAIL_CUDA_COMPILED void error_reporter::clear_later(const zero_range& zeros) {
  ctx_.fill(chores_.zeros.first, 0, chores_.zeros.bytes);
  chores_.zeros = zeros;
}

STREW_DETAIL_CUDA_COMPILED opening_chores error_reporter::take_chores(int64_t own_blocks, const named_entries* own) {
  opening_chores chores = std::exchange(chores_, {});
  queued_ = 0;
  chores.checks_own = own != nullptr && ctx_.checks;
  // Blocks that check nothing give no verdict, so the scratch does not depend on which chores share a launch.
  const int64_t blocks = chores.checking_blocks() + (chores.checks_own ? own_blocks : 0);
  if (blocks == 0) return chores;

  settle();
  describe_watched();
  if (chores.checks_own) chores.arrays[opening_chores::own] = *own;
  chores.found.earlier = trust().abort();
  if (!record_) chores.new_record = record_.emplace(memory_.take<error_record>(1));
  chores.found.verdicts = ctx_.scratch.take<uint8_t>(blocks);
  chores.found.faults = ctx_.scratch.take<block_fault>(blocks);
  chores.found.count = static_cast<int>(least<int64_t>(blocks, INT32_MAX));  // More cannot be launched.
  chores.found.stopping = ctx_.config.waits ? found_fault : found_fatal;
  chores.found.record = *record_;
  chores.found.slot = ctx_.config.slot;
  unsettled_ = chores.found;
  return chores;
}

STREW_DETAIL_CUDA_COMPILED block_verdicts error_reporter::take_verdicts() {
  do_chores();
  if (unsettled_.count > block_size) settle();
  if (unsettled_.count == 0) unsettled_.earlier = trust().abort();
  return std::exchange(unsettled_, {});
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
  settle();
  if (record() == nullptr) return;
  if (ctx_.config.waits && !ctx_.fetch(record()).is_bad()) return;
  describe_watched();
  if (ctx_.config.waits) ctx_.fetch(record()).info.raise();
}

STREW_DETAIL_CUDA_COMPILED void error_reporter::do_chores() {
  if (chores_.checking_blocks() == 0) return clear_later({});
  const int64_t clearing = least<int64_t>(chores_.zeros.bytes / cleared_bytes_per_block, most_checking_blocks);
  const int64_t own_blocks = greatest<int64_t>(clearing - chores_.checking_blocks(), 0);
  const opening_chores chores = take_chores(own_blocks, nullptr);
  ctx_.launch(check_and_clear<>, (chores.checking_blocks() + own_blocks) * block_size, chores);
}

/// Runs the checks that wait, and settles all verdicts in a launch of its own.
STREW_DETAIL_CUDA_COMPILED void error_reporter::settle() {
  if (chores_.checking_blocks() > 0) do_chores();
  if (unsettled_.count > 0) ctx_.launch(settle_faults<>, 1, std::exchange(unsettled_, {}));
}

STREW_DETAIL_CUDA_COMPILED void error_reporter::describe_watched() {
  if (!watched_) return;
  ctx_.launch(describe_fault<>, 1, *watched_, *record_, ctx_.config.slot);
  watched_.reset();
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
