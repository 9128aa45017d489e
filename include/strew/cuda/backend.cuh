// The CUDA side of the seam between verbs and back ends.
#pragma once

#include "../core/backend.hpp"
#include "groups/compact.cuh"
#include "groups/convert.cuh"
#include "groups/keyed_plan.cuh"
#include "groups/largest_entry.cuh"
#include "groups/list_plan.cuh"
#include "groups/make_plan.cuh"
#include "items/row_adder.cuh"
#include "kernels/attention.cuh"
#include "kernels/gather.cuh"
#include "kernels/lookups.cuh"
#include "kernels/order.cuh"
#include "kernels/position_counter.cuh"
#include "kernels/put_at_positions.cuh"
#include "kernels/reduce.cuh"
#include "kernels/scan.cuh"
#include "kernels/sum_rows.cuh"
#include "kernels/update.cuh"
#include "kernels/updating_output.cuh"
#include "runtime/memory_pool.cuh"
#include "runtime/phased_call.cuh"
#include "tables/step_rows.cuh"

namespace strew::detail {
namespace gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The steps of one call. They share their scratch and their checks, so a call has one allocation and one wait.
///
/// Each step readies the look-ups of its items, erases the type of its groups, and hands both to a launcher in
/// kernels/.
class device_steps {
 public:
  static constexpr bool on_device = true;

  device_steps(context& ctx, error_reporter& errors) : ctx_(ctx), errors_(errors) {}

  template <class T>
  T* take(int64_t count) {
    return ctx_.scratch.take<T>(count);
  }

  overflow_log* open_overflow_logs(size_t outputs) {
    auto* const logs = take<overflow_log>(static_cast<int64_t>(outputs));
    ctx_.fill(logs, 0, static_cast<int64_t>(outputs * sizeof(overflow_log)));
    return logs;
  }

  template <size_t Outputs>
  void close_overflow_logs(const overflow_log* logs, const output_range (&ranges)[Outputs]) const {
    for (size_t k = 0; k < Outputs; ++k) {
      if (ranges[k].highest_value != 0) errors_.check_overflow(logs == nullptr ? logs : logs + k, ranges[k]);
    }
  }

  template <class Items, class Groups, class Reducer, class Out>
  void reduce(const problem& call, const Items& items, const Groups& groups, const Reducer& reducer,
              const Out& out) const {
    const Items ready = prepare(call, items);
    gpu::reduce_groups<is_unsorted_index<Groups>>(ctx_, call, ready, open(call, groups), reducer, out);
  }

  template <class Table, class Groups, class Out>
  void gather(const problem& call, const Table& table, const Groups& groups, const Out& out,
              const typename Out::value_type& fallback) const {
    const Table ready = prepare(call, table);
    gpu::gather_groups<has_ids<Groups>>(ctx_, call, ready, open(call, groups), out, fallback);
  }

  template <class Groups>
  static int64_t rows_in_flight(const grouping& grouped, const settings& /*asked*/, const Groups& /*groups*/,
                                int64_t /*columns*/) {
    return grouped.groups;
  }

  template <class Items, class Groups, class Reducer, class Results, class Gather>
  void reduce_and_gather(const problem& call, const Items& items, const Groups& groups, const Reducer& reducer,
                         const Results& results, const Gather& then) const {
    const Items ready = prepare(call, items);
    any_groups shared = open(call, groups);
    gpu::reduce_groups<is_unsorted_index<Groups>>(ctx_, call, ready, shared, reducer, results);
    shared.needs_check = false;
    const problem checked = checked_before(call);
    gpu::gather_groups<has_ids<Groups>>(ctx_, checked, prepare(checked, then.table), shared, then.out, then.fallback);
  }

  template <class Items, class Index, class Reducer, class Out>
  void update(const problem& call, const Items& items, const Index& index, const Reducer& reducer,
              const Out& out) const {
    const Items ready = prepare(call, items);
    gpu::update_rows<Index>(ctx_, errors_, call, ready, open(call, index), reducer, out);
  }

  template <class Index>
  distinct_groups<plan_contents> distinct(const problem& call, const Index& index) const {
    return gpu::find_distinct<Index>(ctx_, open(call, index));
  }

  template <class Items, class Index, class Ids, class Count>
  distinct_groups<plan_contents> compact(const problem& call, const Items& items, const Index& index,
                                         const Ids& distinct, const Count& count) const {
    const Items ready = prepare(call, items);
    return gpu::compact_ids(ctx_, call, ready, open(call, index), distinct, count);
  }

  template <class Items, class Out>
  void sum_rows(const problem& call, const Items& items, const Out& out) const {
    const Items ready = prepare(call, items);
    gpu::sum_rows(ctx_, call, ready, errors_.abort(), out);
  }

  template <class Items, class Groups, class Rule>
  void order(const problem& call, const Items& items, const Groups& groups, const Rule& rule) const {
    const Items ready = prepare(call, items);
    gpu::order_groups<has_ids<Groups>>(ctx_, call, ready, open(call, groups), rule);
  }

  template <class Items, class Groups, class Reducer, class Out>
  void scan(const problem& call, const Items& items, const Groups& groups, const Reducer& reducer, const Out& out,
            scan_kind kind) const {
    const Items ready = prepare(call, items);
    gpu::scan_groups<is_unsorted_index<Groups>>(ctx_, call, ready, open(call, groups), reducer, out, kind);
  }

  template <class Scores, class Values, class Groups, class Out, class Stats>
  void attend(const attention_problem& call, const Scores& scores, const Values& values, const Groups& groups,
              const Out& out, const Stats& stats) const {
    const problem unmerged{call.grouped, {}, call.asked};
    const Scores ready_scores = prepare(unmerged, scores);
    const Values ready_values = prepare(unmerged, values);
    gpu::attend<is_unsorted_index<Groups>>(ctx_, call, ready_scores, ready_values, open(unmerged, groups), out, stats);
  }

  template <class T, class Values, class Positions, class Out>
  void put_at_positions(const put_problem& call, const Values& values, const Positions& positions,
                        const Out& out) const {
    gpu::put_at_positions<T>(ctx_, errors_, call, values, positions, out);
  }

  template <class Stored, bool KeepsWeight, class... Arguments>
  void reduce_bags(const Arguments&... arguments) const {
    gpu::reduce_bags<Stored, KeepsWeight>(ctx_, errors_, arguments...);
  }

  template <class Stored, class Sum, bag_share Share, class... Arguments>
  void update_tables(const Arguments&... arguments) const {
    gpu::update_tables<Stored, Sum, Share>(ctx_, errors_, arguments...);
  }

  position_counter counter(position_span* span) const { return {ctx_, errors_, span}; }

 private:
  template <class Items>
  Items prepare(const problem& call, const Items& items) const {
    return gpu::with_lookups(ctx_, errors_, call.asked, items);
  }

  template <class Groups>
  any_groups open(const problem& call, const Groups& groups) const {
    return gpu::open_groups(ctx_, errors_, call.grouped, groups, call.asked.unchecked);
  }

  context& ctx_;
  error_reporter& errors_;
};

/// Calls work(steps) once, as the dry run or the real one.
template <class Work>
void run_steps(context& ctx, const Work& work) {
  error_reporter errors(ctx);
  device_steps steps(ctx, errors);
  work(steps);
  errors.finish();
}

}  // namespace STREW_DETAIL_ARCHITECTURES

inline namespace STREW_DETAIL_POLICIES {

/// The back end of all CUDA policies, each of which converts to any_policy.
struct device_backend {
  static constexpr bool reaches_device = true;
  static constexpr bool follows_strides = false;
  using phased_call = gpu::phased_call;

  template <class Work>
  static void run(const any_policy& where, const settings& asked, const Work& work) {
    gpu::run(where, !asked.unchecked, [&](context& ctx) { gpu::run_steps(ctx, work); });
  }

  static bool only_measures(const any_policy& where) { return where.config.measured != nullptr; }

  static bool is_captured(const any_policy& where) { return is_capturing(where.config.stream); }

  static position_span fetch_span(const position_span* span) { return gpu::fetch_span(span); }

  template <class T>
  static owned_memory allocate(const any_policy& where, int64_t count) {
    if (only_measures(where)) fail<error>({"make the partial result before calling scratch_bytes"});
    refuse_capture(where.config.stream, "make the partial result beforehand");
    return allocate_owned(static_cast<size_t>(capped_product(count, sizeof(T))), where.config);
  }

  template <group_kind Target, class Groups, class Out>
  static void convert(const any_policy& where, const grouping& grouped, const Groups& groups, const Out& out) {
    gpu::convert<Target>(where, grouped, groups, out);
  }

  template <class Groups>
  static cuda::plan make_plan(const any_policy& where, const grouping& grouped, const settings& asked,
                              const Groups& groups) {
    return gpu::make_plan(where, grouped, asked, groups);
  }

  template <class Allocator>
  static policy<Allocator> for_graph(policy<Allocator> where) {
    policy_config& config = access::writable(where).config;
    if (config.measured == nullptr) refuse_capture(config.stream, "make the graph beforehand");
    config.waits = true;
    return where;
  }

  static void upload_tables(const any_policy& where, table_list& tables) { gpu::upload_tables(where, tables); }

  template <class Out>
  static void list_offsets(const any_policy& where, const grouping& grouped, const plan_contents& plan,
                           const Out& out) {
    gpu::list_plan(where, grouped, plan, plan_part::offsets, gpu::one_line(out));
  }

  template <class Out>
  static void list_order(const any_policy& where, const grouping& grouped, const plan_contents& plan, const Out& out) {
    gpu::list_plan(where, grouped, plan, plan_part::order, gpu::one_line(out));
  }

  template <class Index, class Out>
  static void list_in_order(const any_policy& where, const grouping& grouped, const settings& asked, const Index& index,
                            const plan_contents& plan, const Out& out) {
    gpu::list_in_order(where, grouped, asked, index, plan, gpu::one_line(out));
  }

  template <class Keys>
  static auto make_keyed_plan(const any_policy& where, const grouping& grouped, const settings& asked,
                              const Keys& keys) {
    return gpu::make_keyed_plan(where, grouped, asked, keys);
  }

  template <class Groups>
  static int64_t largest_id(const any_policy& where, const grouping& grouped, const Groups& groups) {
    return gpu::largest_id(where, grouped, groups);
  }

  template <class Groups>
  static int64_t covered_items(const any_policy& where, const grouping& grouped, const Groups& groups) {
    return gpu::covered_items(where, grouped, groups);
  }
};

}  // namespace STREW_DETAIL_POLICIES
}  // namespace gpu

template <class Allocator>
struct backend<gpu::policy<Allocator>> : gpu::device_backend {};

template <>
struct backend<gpu::phased_call> : gpu::device_backend {
  template <class Work>
  static void run(const gpu::phased_call& call, const settings& asked, const Work& work) {
    gpu::run_steps(call.enter(!asked.unchecked), work);
  }
};

}  // namespace strew::detail
