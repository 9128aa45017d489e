// The conversions, which all go through offsets.
#pragma once

#include <atomic>

#include "../../core/overflow.hpp"
#include "check.hpp"
#include "convert.hpp"
#include "faults.hpp"
#include "offset_expander.hpp"
#include "offsets.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

STREW_DETAIL_COMPILED int64_t largest_id(const team& threads, const id_lines& index) {
  std::atomic<int64_t> largest{-1};
  team_for_ids(threads, index).for_line_parts(index.grouped.lines(), index.entries(), [&](int64_t line, interval part) {
    int64_t mine = -1;
    for (const id_block block : id_blocks(index.line(line), part)) {
      for (int64_t i = 0; i < block.size; ++i) mine = greatest(mine, block[i]);
    }
    for (int64_t seen = largest; seen < mine && !largest.compare_exchange_weak(seen, mine);) continue;
  });
  return largest;
}

inline void check_covers_items(const id_lines& offsets) {
  const grouping& grouped = offsets.grouped;
  fault_collector faults(offsets);
  for (int64_t line = 0; line < grouped.lines(); ++line) {
    if (offsets.line(line)[0] != 0) faults.add(line, {fault_kind::items_left_out, 0, 0, 0});
    if (offsets.line(line)[grouped.groups] != grouped.items)
      faults.add(line, {fault_kind::items_left_out, grouped.groups, 0, grouped.items});
  }
  faults.throw_if_any();
}

inline void write_converted(const team& threads, const id_lines& offsets, group_kind target, const id_sink& out) {
  const grouping& grouped = offsets.grouped;
  const int64_t entries = out.shape.extent[grouped.axis];
  const int64_t stride = out.shape.stride[grouped.axis];
  grouping out_lines = grouped;  // Unlike the input, the output has a line for each that is broadcast.
  out_lines.ids = out.shape;
  overflow_log overflows;
  threads.for_bytes(capped_product(out.shape.size(), sizeof(int64_t)))
      .for_line_parts(out_lines.lines(), entries, [&](int64_t number, interval part) {
        const id_line line = offsets.line_at(out_lines.line_offset(number, grouped.ids.stride));
        const int64_t out_offset = out_lines.line_offset(number, out.shape.stride);
        offset_expander expander(line, is_per_item(target) ? grouped.groups : 0, part.first);
        int64_t buffer[offset_expander::room];
        for (int64_t first = part.first; first < part.last; first += tuning::block) {
          const int64_t count = least(tuning::block, part.last - first);
          const int64_t* values = buffer;
          if (target == group_kind::offsets) {
            values = line.read(first, count, buffer);
          } else if (target == group_kind::lengths) {
            const int64_t* ends = line.read(first, count + 1, buffer);
            for (int64_t i = 0; i < count; ++i) buffer[i] = ends[i + 1] - ends[i];
          } else {
            expander.next(count, buffer);
          }
          for (int64_t i = 0; i < count; ++i) {
            if (values[i] > out.highest_value) overflows.note(as_signed_magnitude(values[i]));
          }
          out.store(out_offset + first * stride, stride, values, count);
        }
      });
  throw_if_any(overflows, {0, static_cast<uint64_t>(out.highest_value)});
}

STREW_DETAIL_COMPILED void convert_groups(const host_context& context, const id_lines& source, group_kind target,
                                          const id_sink& out) {
  const group_kind kind = source.grouped.kind;
  if (kind != group_kind::lengths) check_ids(context.threads, source);
  if (kind == group_kind::offsets) {
    if (is_per_item(target)) check_covers_items(source);
    return write_converted(context.threads, source, target, out);
  }
  const scratch memory(context, capped_product(offset_count(source.grouped), sizeof(int64_t)));
  const auto derive = kind == group_kind::lengths ? offsets_of_lengths : offsets_of_sorted;
  write_converted(context.threads, derive(context.threads, source, memory.data<int64_t>()), target, out);
}

STREW_DETAIL_COMPILED void write_in_order(const host_context& context, const host_plan& stored, const id_lines* index,
                                          const id_sink& out) {
  const int64_t count = out.shape.extent[0];
  const int64_t stride = out.shape.stride[0];
  const int64_t* const order = stored.order.get();
  const team threads = context.threads.for_bytes(capped_product(count, sizeof(int64_t)));

  // Entries are read at random, so any that need decoding are decoded first.
  scratch decoded(context);
  const int64_t* entries = nullptr;
  if (index != nullptr && count > 0) {
    const id_line line = index->line(0);
    if (!line.is_direct()) decoded.allocate(capped_product(count, sizeof(int64_t)));
    entries = line.read(0, count, decoded.data<int64_t>());
  }
  threads.for_parts(count, [&](interval part, int /*worker*/) {
    int64_t values[tuning::block];
    for (int64_t first = part.first; first < part.last; first += tuning::block) {
      const int64_t size = least(tuning::block, part.last - first);
      for (int64_t i = 0; i < size; ++i) values[i] = order == nullptr ? first + i : order[first + i];
      for (int64_t i = 0; entries != nullptr && i < size; ++i) values[i] = entries[values[i]];
      out.store(first * stride, stride, values, size);
    }
  });
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
