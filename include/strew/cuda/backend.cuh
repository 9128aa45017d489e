// The CUDA side of the seam between verbs and back ends.
#pragma once

#include "../core/backend.hpp"
#include "groups/compact.cuh"
#include "groups/convert.cuh"
#include "groups/keyed_plan.cuh"
#include "groups/largest_entry.cuh"
#include "groups/make_plan.cuh"
#include "kernels/gather.cuh"
#include "kernels/lookups.cuh"
#include "kernels/merging_output.cuh"
#include "kernels/position_counter.cuh"
#include "kernels/reduce.cuh"
#include "kernels/sum_rows.cuh"
#include "kernels/update.cuh"

namespace strew::detail {
namespace gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// The steps share their scratch and their checks, so a call has one allocation and one wait.
class device_steps {
 public:
  explicit device_steps(error_reporter& errors) : errors_(errors), ctx_(errors.ctx()) {}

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
      if (ranges[k].highest_value != 0)
        errors_.hear<std::void_t<decltype(ranges)>>(logs == nullptr ? logs : logs + k, ranges[k]);
    }
  }

  template <class Items, class Groups, class Reducer, class Out>
  void reduce(const problem& call, const Items& items, const Groups& groups, const Reducer& reducer,
              const Out& out) const {
    with_items(call, items, [&](const Items& ready) {
      gpu::with_groups(errors_, call.grouped, groups,
                       [&](auto& given) { gpu::reduce_groups(ctx_, call, ready, given, reducer, out); });
    });
  }

  template <class Table, class Groups, class Out>
  void gather(const problem& call, const Table& table, const Groups& groups, const Out& out,
              const typename Out::value_type& fallback) const {
    with_items(call, table, [&](const Table& ready) {
      gpu::with_groups(errors_, call.grouped, groups,
                       [&](auto& given) { gpu::gather_groups(ctx_, call, ready, given, out, fallback); });
    });
  }

  template <class Groups>
  static int64_t rows_in_flight(const grouping& grouped, const settings& /*asked*/, const Groups& /*groups*/,
                                int64_t /*columns*/) {
    return grouped.groups;
  }

  template <class Items, class Groups, class Reducer, class Results, class Gather>
  void reduce_and_gather(const problem& call, const Items& items, const Groups& groups, const Reducer& reducer,
                         const Results& results, const Gather& then) const {
    reduce(call, items, groups, reducer, results);
    gather(checked_before(call), then.table, groups, then.out, then.fallback);
  }

  template <class Items, class Index, class Reducer, class Out>
  void update(const problem& call, const Items& items, const Index& index, const Reducer& reducer,
              const Out& out) const {
    gpu::update_rows(errors_, call, gpu::with_lookups(errors_, call.asked, items), index, reducer, out);
  }

  template <class Index>
  auto distinct(const problem& call, const Index& index) const {
    return gpu::find_distinct(errors_, call.grouped, index);
  }

  template <class Items, class Index, class Ids, class Count>
  auto compact(const problem& call, const Items& items, const Index& index, const Ids& distinct,
               const Count& count) const {
    distinct_groups<plan_contents> found{};
    with_items(call, items,
               [&](const Items& ready) { found = gpu::compact_ids(errors_, call, ready, index, distinct, count); });
    return found;
  }

  template <class Items, class Out>
  void sum_rows(const problem& call, const Items& items, const Out& out) const {
    with_items(call, items, [&](const Items& ready) { gpu::sum_rows(ctx_, call, ready, errors_.abort(), out); });
  }

  position_counter counter(position_span* span) const { return {errors_, span}; }

 private:
  template <class Items, class Step>
  void with_items(const problem& call, const Items& items, const Step& step) const {
    errors_.in_step(call.asked, [&] { step(gpu::with_lookups(errors_, call.asked, items)); });
  }

  error_reporter& errors_;
  context& ctx_;
};

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace gpu

template <class Source>
struct backend<gpu::policy<Source>> {
  using policy = gpu::policy<Source>;
  static constexpr bool reaches_device = true;

  template <class Work>
  static void run(const policy& where, const settings& asked, const Work& work) {
    gpu::run(where, !asked.unchecked, [&](gpu::context& ctx) {
      gpu::error_reporter errors(ctx);
      gpu::device_steps steps(errors);
      work(steps);
      errors.close<std::void_t<Work>>();
    });
  }

  static bool only_measures(const policy& where) { return access::inside(where).config.measured != nullptr; }

  static bool is_captured(const policy& where) { return gpu::is_capturing(access::inside(where).config.stream); }

  static position_span fetch_span(const position_span* span) { return gpu::fetch_span(span); }

  template <class T>
  static owned_memory allocate(const policy& where, int64_t count) {
    if (only_measures(where)) fail<error>({"make the partial result before calling scratch_bytes"});
    cudaStream_t stream = access::inside(where).config.stream;
    gpu::refuse_capture(stream, "make the partial result beforehand");
    return gpu::allocate_lasting(static_cast<size_t>(capped_product(count, sizeof(T))), stream);
  }

  template <group_kind Target, class Groups, class Out>
  static void convert(const policy& where, const grouping& grouped, const Groups& groups, const Out& out) {
    gpu::run(where, true, [&](gpu::context& ctx) {
      gpu::error_reporter errors(ctx);
      gpu::close_with_groups(errors, grouped, groups,
                             [&](auto& given) { gpu::convert_groups<Target>(ctx, grouped, given, out); });
    });
  }

  template <class Groups>
  static cuda::plan make_plan(const policy& where, const grouping& grouped, const settings& asked,
                              const Groups& groups) {
    return gpu::make_plan(where, grouped, asked, groups);
  }

  template <class Keys>
  static auto make_keyed_plan(const policy& where, const grouping& grouped, const settings& asked, const Keys& keys) {
    return gpu::make_keyed_plan(where, grouped, asked, keys);
  }

  template <class Groups>
  static int64_t largest_id(const policy& where, const grouping& grouped, const Groups& groups) {
    return gpu::largest_id(where, grouped, groups);
  }

  template <class Groups>
  static int64_t covered_items(const policy& where, const grouping& grouped, const Groups& groups) {
    return gpu::covered_items(where, grouped, groups);
  }
};

}  // namespace strew::detail
