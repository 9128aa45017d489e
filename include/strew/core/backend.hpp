// The seam between the verbs and the back ends.
#pragma once

#include <memory>

#include "grouping.hpp"
#include "layout.hpp"
#include "options.hpp"
#include "traits.hpp"

namespace strew::detail {

/// A call whose shapes have been checked. The values of its ids have not.
struct problem {
  grouping grouped;
  layout merged;
  settings asked;
};

/// Frees memory by a function, or by letting go of the block of an allocator.
struct memory_release {
  void (*function)(void*);
  std::shared_ptr<void> block;

  void operator()(void* memory) { function != nullptr ? function(memory) : block.reset(); }
};

/// Memory that outlives a call.
using owned_memory = std::unique_ptr<void, memory_release>;

/// The arguments of the gather in reduce_and_gather.
template <class Table, class Out>
struct gather_step {
  const Table& table;
  int64_t table_rows;
  int64_t columns;  // The same as was passed to rows_in_flight
  Out out;
  typename Out::value_type fallback;
};

enum class scan_kind { inclusive, exclusive };

/// The same problem, for a step after the one that has checked the ids.
inline problem checked_before(problem call) {
  call.asked.unchecked = true;
  return call;
}

/// The settings for backend::run. A call whose results may overflow has errors to report, even under unchecked().
inline settings for_overflow(bool is_narrow, settings asked) {
  asked.unchecked = asked.unchecked && !is_narrow;
  return asked;
}

/// A back end specialises this for each of its policies, with:
///
///     static constexpr bool reaches_device;   // Whether arguments typed as device memory are welcome
///     static constexpr bool follows_strides;  // Whether its loops nest the axes as the items have them in memory
///     static void run(policy, settings, work);   // Calls work(steps)
///     static bool only_measures(policy);         // Whether run stops after the dry run
///     template <class T> static owned_memory allocate(policy, count);   // Not scratch: it outlives the call
///     static auto make_plan(policy, grouping, settings, groups);
///     static auto make_keyed_plan(policy, grouping, settings, key_groups);
///     static int64_t largest_id(policy, grouping, groups);     // At least -1
///     static int64_t covered_items(policy, grouping, groups);  // Where offsets or lengths end, in their longest line
///     template <group_kind Target> static void convert(policy, grouping, groups, out);
///     static auto for_graph(policy);   // A policy that waits, and so throws at once. Refuses a capturing stream.
///     static void order_visits(policy, graph_contents&);   // Only on the host: see cpu/ids/visit_order.hpp
///     static void upload_tables(policy, table_list&);      // Only on a device
///
/// Three more read a plan of an index of rank 1. `out` is an array of rank 1 that can hold the results.
///
///     static void list_offsets(policy, grouping, plan, out);
///     static void list_order(policy, grouping, plan, out);
///     static void list_in_order(policy, grouping, settings, index, plan, out);  // Checks index. out = index[order]
///
/// A verb is one or more steps, which run in order as one call. `work` may first have a dry run, with null scratch.
/// It must hold no generic lambda of its own: GCC may export that from a shared library, with the CUDA code in it.
///
///     static constexpr bool on_device;
///     T* take<T>(count);                                    // Scratch, until the end of the call
///     void reduce(problem, items, groups, reducer, writer);
///     void update(problem, items, index, reducer, writer);  // reduce in O(items), where empty groups are kept
///     distinct_groups distinct(problem, index);             // Checks the ids, and groups by the distinct ones
///     distinct_groups distinct(problem, plan);              // Only groups by them, for a plan that was made of ids
///     distinct_groups compact(problem, items, index, ids, count);  // Likewise, less dropped items, and lists them
///     void gather(problem, table, groups, out, fallback);   // out[i] = table[lookup{group of i, i}], or the fallback
///     void sum_rows(problem, items, out);                   // out[i] = the sum of item i's columns
///     void order(problem, items, groups, rule);             // Ranks each group's items. See ordering.hpp.
///     void scan(problem, items, groups, reducer, writer, scan_kind);  // Dropped items get 0. It may be in place.
///     void attend(attention_problem, scores, values, groups, out, stats);  // Takes arrays. stats.first may be null.
///     void attend_backward<score_form>(attention_problem, graph_attention, graph_targets);  // Only on the host
///     void put_at_positions<T>(put_problem, values, positions, out);  // Takes iterators. See put_problem.hpp.
///
/// Two more take many tables of `Stored`. See core/table_list.hpp, items/table_lookups.hpp and optimizers/row_step.hpp.
///
///     void reduce_bags<Stored, KeepsWeight>(bags_problem, table_lookups, groups, reducer, writer);
///     void update_tables<Stored, Sum, bag_share>(bags_problem, table_lookups, groups, grad_out, bound_optimizer);
///
/// Two more let a back end gather from a reduction's results while they are made. If nothing but that gather reads
/// them, the table needs only the rows that are in flight, and a group's row is then wherever the back end puts it.
///
///     int64_t rows_in_flight(grouping, settings, groups, columns);
///     void reduce_and_gather(problem, items, groups, reducer, writer, gather_step);
///
/// Two more enclose a step with a checked_output. The second reports the first output that has an overflow, as bad
/// input is reported, and no later step then writes. Such a call gives `run` the settings of for_overflow().
///
///     overflow_log* open_overflow_logs(outputs);   // Empty ones. Null in a dry run
///     void close_overflow_logs(logs, output_range[outputs]);
///
/// A back end that reaches a device also counts the positions of partial results there: see position_span.hpp. And it
/// names a `phased_call`, which runs several verbs as one call: see cuda/runtime/phased_call.cuh.
///
/// In a call that checks, a step is asked to be `unchecked` if an earlier one has checked its ids.
///
/// Items and tables arrive as a description that has been placed (items/stored.hpp). Other arrays arrive as
/// strided_batches, but for convert's. Groups arrive as id_groups, equal_groups, the inside of a plan, or
/// presorted (graph_parts.hpp).
template <class Policy>
struct backend;

/// The settings of a call under a policy.
template <class Policy>
settings settings_for(const options& opts) {
  settings asked = access::inside(opts);
  asked.follows_strides = backend<Policy>::follows_strides;
  return asked;
}

template <class Policy>
using backend_size_t = decltype(sizeof(backend<Policy>));

template <class Groups>
using group_spec_t = decltype(std::declval<const Groups&>().spec());

/// Groups as a back end takes them: without their owner, or the private contents of a plan.
template <class Groups>
const auto& groups_inside(const Groups& groups) {
  if constexpr (detected<group_spec_t, borrowed_t<Groups>>) {
    return detail::borrowed(groups);
  } else {
    return *access::inside(groups);
  }
}

/// A back end sets this for its plan.
template <class T>
inline constexpr bool is_plan = false;

/// Whether groups are a CPU's plan, or lazy items hold one. <strew/cuda.cuh>, which knows both back ends, sets this.
template <class T>
inline constexpr bool has_host_plan = false;
template <template <class...> class Node, class... Parts>
inline constexpr bool has_host_plan<Node<Parts...>> = (has_host_plan<Parts> || ...);
template <group_kind Kind, class Ids>
inline constexpr bool has_host_plan<id_groups<Kind, Ids>> = has_host_plan<Ids>;

template <class Groups>
inline constexpr bool is_by_key = false;

template <class Groups>
inline constexpr bool is_groups = detected<group_spec_t, borrowed_t<Groups>> || is_plan<Groups>;

// Checks of types. Each has a static_assert, and also returns its condition, so that the caller can skip the code that
// would bury the message under further errors.

template <class Policy>
constexpr bool check_policy() {
  static_assert(detected<backend_size_t, Policy>,
                "strew: the first argument must be a policy: strew::seq, strew::par, or, with <strew/cuda.cuh>, "
                "strew::cuda::par or strew::cuda::par_nosync.");
  return detected<backend_size_t, Policy>;
}

template <class Groups>
constexpr bool check_groups_type() {
  static_assert(!is_by_key<borrowed_t<Groups>>,
                "strew: by_key serves only make_plan. Pass the plan, whose group_count() tells the rows of out.");
  static_assert(
      is_groups<Groups> || is_by_key<borrowed_t<Groups>>,
      "strew: expected groups: by_index, by_sorted_index, by_offsets, by_starts, by_lengths, by_size or a plan. Of a "
      "graph, pass graph.targets().");
  return is_groups<Groups>;
}

template <class Policy, class... Arguments>
constexpr bool check_reach() {
  if constexpr (backend<Policy>::reaches_device) {
    constexpr bool reachable = !(has_host_plan<Arguments> || ...);
    static_assert(reachable,
                  "strew: a CUDA policy cannot use a CPU's plan. Call make_plan with a CUDA policy. "
                  "The same goes for a graph and make_graph.");
    return reachable;
  } else {
    constexpr bool reachable = !(Arguments::on_device || ...);
    static_assert(reachable,
                  "strew: a CPU policy cannot reach device memory. Use strew::cuda::par, or copy to the host.");
    return reachable;
  }
}

}  // namespace strew::detail
