// The CPU back end's side of core/backend.hpp: erases the types that it can, and picks the pass.
#pragma once

#include <memory>
#include <optional>

#include "../core/backend.hpp"
#include "ids/compact.hpp"
#include "ids/convert.hpp"
#include "ids/keyed_plan.hpp"
#include "items/lookups.hpp"
#include "kernels/absorb.hpp"
#include "kernels/select_reduction.hpp"
#include "kernels/sum_rows.hpp"
#include "runtime/policy.hpp"
#include "schedule/batches.hpp"
#include "schedule/gather.hpp"
#include "schedule/row_writer.hpp"
#include "schedule/sorted/sorted_pass.hpp"
#include "schedule/unsorted/unsorted_pass.hpp"
#include "schedule/update/update.hpp"
#include "schedule/weight_sets.hpp"

namespace strew::detail {
namespace STREW_DETAIL_CPU {

template <class Groups>
constexpr item_order item_order_of() {
  if (std::is_same_v<Groups, host_plan>) return item_order::by_plan;
  if (may_become<Groups>(group_kind::index)) return item_order::by_ids;
  return may_become<Groups>(group_kind::offsets) ? item_order::by_runs : item_order::by_runs_or_ids;
}

template <class Groups>
void run_passes(const context& policy, const problem& call, const id_table& ids, const kernel_set& kernels) {
  if constexpr (may_become<Groups>(group_kind::index)) run_unsorted(policy, call, ids, kernels);
  if constexpr (may_become<Groups>(group_kind::sorted_index)) {
    if (is_per_item(ids.grouped.kind)) run_batches<sorted_pass<index_runs>>(policy, call, ids, kernels);
  }
  if constexpr (may_become<Groups>(group_kind::offsets)) {
    if (!is_per_item(ids.grouped.kind)) run_batches<sorted_pass<offset_runs>>(policy, call, ids, kernels);
  }
}

template <class Groups, class Items, class Reducer, class... Outputs>
void reduce_table(const context& policy, const problem& call, const id_table& ids, const Items& items,
                  const Reducer& reducer, const writer<Outputs...>& out, const sequel* then = nullptr) {
  if constexpr (item_order_of<Groups>() == item_order::by_ids && is_float_sum<Reducer>) {
    if (adds_in_double(call)) return reduce_table<Groups>(policy, call, ids, items, in_double<Reducer>{}, out);
  }
  using call_type = typed_call<Items, Reducer, writer<Outputs...>>;
  const call_type typed{items, reducer, out, call.grouped.items, call.merged.width};
  const kernel_chooser<item_order_of<Groups>(), Items, Reducer, Outputs...> chosen(typed, call.merged,
                                                                                   ids.order != nullptr);
  kernel_set kernels = chosen.kernels();
  kernels.then = then;
  // A staged output has some groups filled in as empty that are not, and the result of those may not fit.
  if (writer<Outputs...>::is_checked && traits_of<Reducer>::uses_values) kernels.dense_outputs = 0;
  if constexpr (Items::has_weights) {
    const planes fused(call, kernels);
    run_passes<Groups>(policy, fused.call(), ids, fused.kernels());
  } else {
    run_passes<Groups>(policy, call, ids, kernels);
  }
}

class host_steps {
 public:
  explicit host_steps(const context& policy) : policy_(policy), taken_(policy) {}

  template <class T>
  T* take(int64_t count) {
    return taken_.take<T>(count);
  }

  overflow_log* open_overflow_logs(size_t outputs) {
    auto* const logs = take<overflow_log>(static_cast<int64_t>(outputs));
    std::uninitialized_value_construct_n(logs, outputs);
    return logs;
  }

  template <size_t Outputs>
  static void close_overflow_logs(const overflow_log* logs, const output_range (&ranges)[Outputs]) {
    for (size_t k = 0; k < Outputs; ++k) throw_if_any(logs[k], ranges[k]);
  }

  template <class Items, class Groups, class Reducer, class Writer>
  void reduce(const problem& call, const Items& items, const Groups& groups, const Reducer& reducer, const Writer& out,
              const sequel* then = nullptr) const {
    with_id_table(policy_, call.grouped, call.asked, groups, [&](const id_table& ids) {
      with_rows(policy_, call, items,
                [&](const auto& rows) { reduce_table<Groups>(policy_, call, ids, rows, reducer, out, then); });
    });
  }

  template <class Table, class Groups, class Out>
  void gather(const problem& call, const Table& table, const Groups& groups, const Out& out,
              const typename Out::value_type& fallback) const {
    with_id_table(policy_, call.grouped, call.asked, groups, [&](const id_table& ids) {
      with_rows(policy_, call, table, [&](const auto& rows) {
        const gather_call<plain_t<decltype(rows)>, Out> typed{rows, out, fallback, call.merged.width};
        const row_writer write(call, typed);
        list_items(policy_.threads, call, ids, write.value_bytes(), write);
      });
    });
  }

  template <class Groups>
  int64_t rows_in_flight(const grouping& grouped, const settings& asked, const Groups& /*groups*/,
                         int64_t columns) const {
    if (may_become<Groups>(group_kind::index) || !reads_twice_at_once(grouped, asked, columns)) return grouped.groups;
    return cpu::rows_in_flight(grouped, columns, policy_.threads.size());
  }

  template <class Items, class Groups, class Reducer, class Writer, class Table, class Out>
  void reduce_and_gather(const problem& call, const Items& items, const Groups& groups, const Reducer& reducer,
                         const Writer& results, const gather_step<Table, Out>& then) const {
    if constexpr (!may_become<Groups>(group_kind::index)) {
      if (reads_twice_at_once(call.grouped, call.asked, then.columns)) {
        return with_rows(policy_, call, then.table, [&](const auto& rows) {
          const gather_call<plain_t<decltype(rows)>, Out> typed{rows, then.out, then.fallback, call.merged.width};
          const row_writer write(call, typed);
          const sequel gather{write, then.table_rows};
          reduce(call, items, groups, reducer, results, &gather);
        });
      }
    }
    reduce(call, items, groups, reducer, results);
    gather(checked_before(call), then.table, groups, then.out, then.fallback);
  }

  template <class Items, class Index, class Reducer, class Writer>
  void update(const problem& call, const Items& items, const Index& index, const Reducer& reducer,
              const Writer& out) const {
    with_id_table(policy_, call.grouped, call.asked, index, [&](const id_table& ids) {
      with_rows(policy_, call, items, [&](const auto& rows) {
        if constexpr (Writer::is_checked) {  // Copying in place would store, and so check, items that do not stay.
          add_rows(policy_, call, ids, rows, reducer, out);
        } else {
          update_rows(policy_, call, ids, rows, reducer, out);
        }
      });
    });
  }

  template <class Index>
  auto distinct(const problem& call, const Index& index) {
    const id_table ids = without_padding(policy_.threads, table_of(call.grouped, index), call.asked);
    return as_groups<Index::kind>(rank_ids(policy_, ids, call.asked, taken_));
  }

  auto distinct(const problem& call, const host_plan& stored) { return rank_plan(stored, call.grouped, taken_); }

  template <class Items, class Index, class Ids, class Count>
  auto compact(const problem& call, const Items& items, const Index& index, const Ids& distinct, const Count& count) {
    const id_table ids = without_padding(policy_.threads, table_of(call.grouped, index), call.asked);
    distinct_groups<rank_groups<group_kind::index>> found{};
    with_rows(policy_, call, items,
              [&](const auto& rows) { found = compact_ids(policy_, call, ids, rows, distinct, count, taken_); });
    return found;
  }

  template <class Items, class Out>
  void sum_rows(const problem& call, const Items& items, const Out& out) const {
    with_rows(policy_, call, items, [&](const auto& rows) {
      using rows_type = plain_t<decltype(rows)>;
      const auto kernel = choose_sum_rows<rows_type, Out>(rows, call.merged.width);
      run_sum_rows(policy_.threads, call, rows_type::column_bytes, [&](const batch_index& batch, interval part) {
        kernel(&rows, &out, &batch, call.merged.width, part);
      });
    });
  }

 private:
  const context& policy_;
  scratch_pile taken_;
};

struct host_backend {
  static constexpr bool reaches_device = false;

  template <class Policy, class Work>
  static void run(const Policy& chosen, const settings& /*asked*/, const Work& work) {
    access::inside(chosen).use([&](const context& policy) {
      host_steps steps(policy);
      work(steps);
    });
  }

  template <class Policy>
  static bool only_measures(const Policy& /*chosen*/) {
    return false;
  }

  template <class T, class Policy>
  static owned_memory allocate(const Policy& /*chosen*/, int64_t count) {
    static constexpr std::align_val_t alignment{greatest<size_t>(alignof(T), cache_line)};
    return {::operator new(aligned_size(capped_product(count, sizeof(T))), alignment),
            [](void* memory) { ::operator delete(memory, alignment); }};
  }

  template <class Policy, class Groups>
  static int64_t covered_items(const Policy& chosen, const grouping& grouped, const Groups& groups) {
    int64_t covered = 0;
    access::inside(chosen).use([&](const context& policy) {
      with_id_table(policy, grouped, {}, groups, [&](const id_table& offsets) {
        for (int64_t line = 0; line < grouped.lines(); ++line)
          covered = greatest(covered, offsets.line(line)[grouped.groups]);
      });
    });
    return covered;
  }

  template <class Policy, class Groups>
  static plan make_plan(const Policy& chosen, const grouping& grouped, const settings& asked, const Groups& groups) {
    std::optional<plan> made;
    access::inside(chosen).use([&](const context& policy) {
      made = build_plan(policy, without_padding(policy.threads, table_of(grouped, groups), asked), asked);
    });
    return *made;
  }

  template <class Policy, class Key, class Index>
  static keyed_plan<Key, plan> make_keyed_plan(const Policy& chosen, const grouping& grouped, const settings& asked,
                                               const key_groups<Key, Index>& keys) {
    std::optional<keyed_plan<Key, plan>> made;
    access::inside(chosen).use([&](const context& policy) {
      made = build_keyed_plan<Key>(policy, table_of(grouped, keys.index), keys.kind, asked);
    });
    return *made;
  }

  template <class Policy, class Groups>
  static int64_t largest_id(const Policy& chosen, const grouping& grouped, const Groups& groups) {
    int64_t largest = -1;
    access::inside(chosen).use([&](const context& policy) {
      largest = cpu::largest_id(policy.threads, table_of(grouped, groups).hiding_padding());
    });
    return largest;
  }

  template <group_kind Target, class Policy, class Groups, class Out>
  static void convert(const Policy& chosen, const grouping& grouped, const Groups& groups, const Out& out) {
    const auto store = [&](int64_t offset, int64_t stride, const int64_t* values, int64_t count) {
      for (int64_t i = 0; i < count; ++i) one_lane<>::store(out.first + offset, i, stride, values[i]);
    };
    const id_sink sink{out.shape, to_int64(highest<typename Out::value_type>), store};
    access::inside(chosen).use(
        [&](const context& policy) { convert_groups(policy, table_of(grouped, groups), Target, sink); });
  }
};

}  // namespace STREW_DETAIL_CPU

template <class Resources>
struct backend<cpu::sequenced_policy<Resources>> : cpu::host_backend {};

template <class Executor, class Allocator>
struct backend<cpu::parallel_policy<Executor, Allocator>> : cpu::host_backend {};

}  // namespace strew::detail
