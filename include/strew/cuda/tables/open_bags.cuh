// Erases the types of the ids and the bags of a call with many tables, and has both checked.
#pragma once

#include "../../items/table_lookups.hpp"
#include "../kernels/gather_job.cuh"
#include "../runtime/reachable.cuh"

namespace strew::detail::gpu {
inline namespace STREW_DETAIL_ARCHITECTURES {

/// Copies the list of the tables to the device, with a count of updates behind it.
inline void upload_tables(const any_policy& where, table_list& tables) {
  const cudaStream_t stream = where.config.stream;
  if (where.config.measured != nullptr) fail<error>({"make the tables before calling scratch_bytes"});
  refuse_capture(stream, "make the tables beforehand");
  for (const table_span& span : tables.spans)
    check_reachable(("the table of feature " + std::to_string(span.feature)).c_str(), tables[span.feature].first,
                    stream);
  const size_t bytes = tables.refs.size() * sizeof(table_ref);
  tables.on_device = allocate_owned(bytes + sizeof(uint64_t), where.config);
  auto* const copy = static_cast<char*>(tables.on_device.get());
  const char* const doing = "copying the list of the tables";
  check(cudaMemsetAsync(copy + bytes, 0, sizeof(uint64_t), stream), doing);
  if (bytes > 0) check(cudaMemcpyAsync(copy, tables.refs.data(), bytes, cudaMemcpyHostToDevice, stream), doing);
  check(cudaStreamSynchronize(stream), doing);
}

inline table_ref* refs_on_device(const table_list& tables) { return static_cast<table_ref*>(tables.on_device.get()); }

inline uint64_t* updates_on_device(const table_list& tables) {
  return reinterpret_cast<uint64_t*>(refs_on_device(tables) + tables.size());
}

inline integer_line first_line(const integer_lines& lines) {
  return {lines.first, lines.strides.row * lines.bytes, lines.bytes, lines.is_signed};
}

/// Leaves the check of the ids to the next opening kernel. The caller must have the groups checked.
template <class Groups, class Lookups>
table_ids open_table_ids(context& ctx, const bags_problem& call, const Lookups& lookups, const any_groups& groups) {
  const int64_t count = call.bags.items;
  const entry_placement& placed = lookups.ids.placed;
  const integer_lines ids = gpu::strided_lines(lookups.ids.given.first, layout{}, placed.shape);
  table_ids opened{refs_on_device(call.tables),
                   {groups.source.kind, first_line(groups.source.values), call.tables.size(), call.bags.batch, count,
                    call.bags.size, call.bags.padding.value},
                   first_line(ids),
                   placed.fold,
                   placed.fold_stride * ids.bytes,
                   lookups.padding};
  if constexpr (std::is_same_v<Groups, plan_contents> || is_presorted<Groups>) {
    if (groups.plan != nullptr) {  // It has only a path.
      auto* const index = ctx.scratch.take<int64_t>(count);
      number_items(ctx, gather_by_path(ctx, {call.bags, {}, call.asked}, groups), index, count, geometry{});
      opened.bags.kind = group_kind::index;
      opened.bags.entries = first_line(gpu::packed_lines(index, 1, count));
    }
  }
  ctx.check_argument("the list of the tables", opened.tables);
  if (count > 0) {
    ctx.check_argument("ids", ids.first);
    ctx.check_argument("weights", lookups.weights.memory().address);
  }
  if (call.bags.groups > 0 && !call.asked.skip_out_of_range) groups.errors->check_later(opened);
  return opened;
}

/// Weights with their batch picked. Kernels take them for one set of weights.
template <class Entries>
struct lookup_weights : entry_traits {
  using value_type = typename Entries::value_type;

  Entries entries;

  STREW_DETAIL_INLINE const lookup_weights& operator[](const batch_index& /*batch*/) const { return *this; }
  STREW_DETAIL_INLINE value_type operator[](int64_t item) const { return entries[item]; }
};

template <class Lookups>
auto weights_of(const Lookups& lookups) {
  if constexpr (Lookups::has_weights) {
    const auto entries = lookups.weights.entries()[batch_index{}];
    return lookup_weights<plain_t<decltype(entries)>>{{}, entries};
  } else {
    return no_weights{};
  }
}

}  // namespace STREW_DETAIL_ARCHITECTURES
}  // namespace strew::detail::gpu
