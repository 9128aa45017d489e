// The CPU's side of core/backend.hpp. Each entry erases the policy first.
#pragma once

#include <memory>

#include "../core/backend.hpp"
#include "../core/keyed_plan.hpp"
#include "ids/convert.hpp"
#include "ids/read_groups.hpp"
#include "ids/visit_order.hpp"
#include "runtime/policy.hpp"

// The steps are host code that launches no kernel, so the passes for a device need neither parse nor instantiate them.
#if !defined(__CUDA_ARCH__)
#include "steps.hpp"
#endif

namespace strew::detail {
namespace STREW_DETAIL_CPU {

struct host_backend {
  static constexpr bool reaches_device = false;
  static constexpr bool follows_strides = true;

  template <class Policy, class Work>
  static void run([[maybe_unused]] const Policy& policy, const settings& /*asked*/, [[maybe_unused]] const Work& work) {
#if !defined(__CUDA_ARCH__)
    auto scope = access::inside(policy).open();
    host_steps steps(scope.context());
    work(steps);
#endif
  }

  template <class Policy>
  static bool only_measures(const Policy& /*policy*/) {
    return false;
  }

  template <class T, class Policy>
  static owned_memory allocate(const Policy& /*policy*/, int64_t count) {
    static constexpr std::align_val_t alignment{greatest<size_t>(alignof(T), cache_line)};
    return {::operator new(aligned_size(capped_product(count, sizeof(T))), alignment),
            {[](void* memory) { ::operator delete(memory, alignment); }, nullptr}};
  }

  template <class Policy, class Groups>
  static int64_t covered_items(const Policy& policy, const grouping& grouped, const Groups& groups) {
    auto scope = access::inside(policy).open();
    scratch memory(scope.context());
    const id_lines offsets = read_groups(scope.context().threads, grouped, {}, groups, memory);
    int64_t covered = 0;
    for (int64_t line = 0; line < grouped.lines(); ++line)
      covered = greatest(covered, offsets.line(line)[grouped.groups]);
    return covered;
  }

  template <class Policy, class Groups>
  static plan make_plan(const Policy& policy, const grouping& grouped, const settings& asked, const Groups& groups) {
    auto scope = access::inside(policy).open();
    return build_plan(scope.context(), without_padding(scope.context().threads, lines_of(grouped, groups), asked),
                      asked);
  }

  template <class Policy, class Key, class Index>
  static keyed_plan<Key, plan> make_keyed_plan(const Policy& policy, const grouping& grouped, const settings& asked,
                                               const key_groups<Key, Index>& keys) {
    auto scope = access::inside(policy).open();
    std::shared_ptr<Key> distinct;
    const auto reserve = [&](int64_t count) {
      distinct.reset(new Key[static_cast<size_t>(count)], std::default_delete<Key[]>());
    };
    const auto store = [&](int64_t group, int64_t key) { distinct.get()[group] = static_cast<Key>(key); };
    const plan made =
        build_keyed_plan(scope.context(), lines_of(grouped, keys.index), keys.kind, asked, reserve, store);
    return access::make<keyed_plan<Key, plan>>(made, distinct);
  }

  template <class Policy, class Groups>
  static int64_t largest_id(const Policy& policy, const grouping& grouped, const Groups& groups) {
    auto scope = access::inside(policy).open();
    return cpu::largest_id(scope.context().threads, lines_of(grouped, groups).hiding_padding().joined());
  }

  template <group_kind Target, class Policy, class Groups, class Out>
  static void convert(const Policy& policy, const grouping& grouped, const Groups& groups, const Out& out) {
    auto scope = access::inside(policy).open();
    with_sink(out,
              [&](const id_sink& sink) { convert_groups(scope.context(), lines_of(grouped, groups), Target, sink); });
  }

  template <class Policy>
  static const Policy& for_graph(const Policy& policy) {
    return policy;
  }

  template <class Policy>
  static void order_visits(const Policy& policy, graph_contents<plan>& graph) {
    auto scope = access::inside(policy).open();
    cpu::order_visits(scope.context(), graph);
  }

  template <class Policy, class Out>
  static void list_offsets(const Policy& policy, const grouping& grouped, const host_plan& stored, const Out& out) {
    auto scope = access::inside(policy).open();
    scratch memory(scope.context());
    const id_lines offsets = plan_offsets(scope.context().threads, stored, grouped, memory);
    with_sink(out, [&](const id_sink& sink) { convert_groups(scope.context(), offsets, group_kind::offsets, sink); });
  }

  template <class Policy, class Out>
  static void list_order(const Policy& policy, const grouping& /*grouped*/, const host_plan& stored, const Out& out) {
    auto scope = access::inside(policy).open();
    with_sink(out, [&](const id_sink& sink) { write_in_order(scope.context(), stored, nullptr, sink); });
  }

  template <class Policy, class Index, class Out>
  static void list_in_order(const Policy& policy, const grouping& grouped, const settings& asked, const Index& index,
                            const host_plan& stored, const Out& out) {
    auto scope = access::inside(policy).open();
    const id_lines ids = lines_of(grouped, index);
    check_unless_trusted(scope.context().threads, ids, asked);
    with_sink(out, [&](const id_sink& sink) { write_in_order(scope.context(), stored, &ids, sink); });
  }

 private:
  /// Calls f(an id_sink that stores into `out`).
  template <class Out, class F>
  static void with_sink(const Out& out, const F& f) {
    const auto store = [&](int64_t offset, int64_t stride, const int64_t* values, int64_t count) {
      for (int64_t i = 0; i < count; ++i) one_lane<>::store(out.first + offset, i, stride, values[i]);
    };
    f(id_sink{out.shape, to_int64(highest<typename Out::value_type>), store});
  }
};

}  // namespace STREW_DETAIL_CPU

template <class Resources>
struct backend<cpu::sequenced_policy<Resources>> : cpu::host_backend {};

template <class Executor, class Allocator>
struct backend<cpu::parallel_policy<Executor, Allocator>> : cpu::host_backend {};

}  // namespace strew::detail
