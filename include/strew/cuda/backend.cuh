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
  explicit device_steps(inquiry& checks) : checks_(checks), call_(checks.call()) {}

  template <class T>
  T* take(int64_t count) {
    return call_.scratch.take<T>(count);
  }

  overflow_log* open_overflow_logs(size_t outputs) {
    auto* const logs = take<overflow_log>(static_cast<int64_t>(outputs));
    call_.fill(logs, 0, static_cast<int64_t>(outputs * sizeof(overflow_log)));
    return logs;
  }

  template <size_t Outputs>
  void close_overflow_logs(const overflow_log* logs, const output_range (&ranges)[Outputs]) const {
    for (size_t k = 0; k < Outputs; ++k) {
      if (ranges[k].highest_value != 0)
        checks_.hear<std::void_t<decltype(ranges)>>(logs == nullptr ? logs : logs + k, ranges[k]);
    }
  }

  template <class Items, class Groups, class Reducer, class Out>
  void reduce(const problem& task, const Items& items, const Groups& groups, const Reducer& reducer,
              const Out& out) const {
    with_items(task, items, [&](const Items& ready) {
      gpu::with_groups(checks_, task.grouped, groups,
                       [&](auto& given) { gpu::reduce_groups(call_, task, ready, given, reducer, out); });
    });
  }

  template <class Table, class Groups, class Out>
  void gather(const problem& task, const Table& table, const Groups& groups, const Out& out,
              const typename Out::value_type& fallback) const {
    with_items(task, table, [&](const Table& ready) {
      gpu::with_groups(checks_, task.grouped, groups,
                       [&](auto& given) { gpu::gather_groups(call_, task, ready, given, out, fallback); });
    });
  }

  template <class Groups>
  static int64_t rows_in_flight(const grouping& grouped, const settings& /*asked*/, const Groups& /*groups*/,
                                int64_t /*columns*/) {
    return grouped.groups;
  }

  template <class Items, class Groups, class Reducer, class Results, class Gather>
  void reduce_and_gather(const problem& task, const Items& items, const Groups& groups, const Reducer& reducer,
                         const Results& results, const Gather& then) const {
    reduce(task, items, groups, reducer, results);
    gather(checked_before(task), then.table, groups, then.out, then.fallback);
  }

  template <class Items, class Index, class Reducer, class Out>
  void update(const problem& task, const Items& items, const Index& index, const Reducer& reducer,
              const Out& out) const {
    gpu::update_rows(checks_, task, gpu::with_lookups(checks_, task.asked, items), index, reducer, out);
  }

  template <class Index>
  auto distinct(const problem& task, const Index& index) const {
    return gpu::find_distinct(checks_, task.grouped, index);
  }

  template <class Items, class Index, class Ids, class Count>
  auto compact(const problem& task, const Items& items, const Index& index, const Ids& distinct,
               const Count& count) const {
    distinct_groups<plan_contents> found{};
    with_items(task, items,
               [&](const Items& ready) { found = gpu::compact_ids(checks_, task, ready, index, distinct, count); });
    return found;
  }

  template <class Items, class Out>
  void sum_rows(const problem& task, const Items& items, const Out& out) const {
    with_items(task, items,
               [&](const Items& ready) { gpu::sum_rows(call_, task, ready, checks_.verdict_gate(), out); });
  }

  position_counter counter(position_span* span) const { return {checks_, span}; }

 private:
  template <class Items, class Step>
  void with_items(const problem& task, const Items& items, const Step& step) const {
    checks_.in_step(task.asked, [&] { step(gpu::with_lookups(checks_, task.asked, items)); });
  }

  inquiry& checks_;
  context& call_;
};

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace gpu

template <class Source>
struct backend<gpu::policy<Source>> {
  using policy = gpu::policy<Source>;
  static constexpr bool reaches_device = true;

  template <class Work>
  static void run(const policy& where, const settings& asked, const Work& work) {
    gpu::run(where, !asked.unchecked, [&](gpu::context& call) {
      gpu::inquiry checks(call);
      gpu::device_steps steps(checks);
      work(steps);
      checks.close<std::void_t<Work>>();
    });
  }

  static bool only_measures(const policy& where) { return access::inside(where).how.measured != nullptr; }

  static bool is_captured(const policy& where) { return gpu::is_capturing(access::inside(where).how.stream); }

  static position_span fetch_span(const position_span* span) { return gpu::fetch_span(span); }

  template <class T>
  static owned_memory allocate(const policy& where, int64_t count) {
    if (only_measures(where)) fail<error>({"make the partial result before calling scratch_bytes"});
    cudaStream_t stream = access::inside(where).how.stream;
    gpu::refuse_capture(stream, "make the partial result beforehand");
    return gpu::allocate_lasting(static_cast<size_t>(capped_product(count, sizeof(T))), stream);
  }

  template <group_kind Target, class Groups, class Out>
  static void convert(const policy& where, const grouping& grouped, const Groups& groups, const Out& out) {
    gpu::run(where, true, [&](gpu::context& call) {
      gpu::inquiry checks(call);
      gpu::close_with_groups(checks, grouped, groups,
                             [&](auto& given) { gpu::convert_groups<Target>(call, grouped, given, out); });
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
