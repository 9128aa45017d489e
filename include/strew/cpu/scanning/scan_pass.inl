// The two passes of a scan: along runs of items, and through a table for narrow rows with unsorted ids.
#pragma once

#include "../ids/as_offsets.hpp"
#include "../ids/check.hpp"
#include "../schedule/batch_cursor.hpp"
#include "../schedule/group_shares.hpp"
#include "carry_tree.hpp"
#include "scan_pass.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Scans one strip by its offsets. A piece's node is numbered by where it ends.
class run_scanner {
 public:
  run_scanner(const scan_kernels& kernels, const scan_strip& strip, const grouping& grouped, const team& threads,
              arena& memory)
      : kernels_(kernels),
        strip_(strip),
        threads_(threads),
        items_(grouped.items),
        groups_(grouped.groups),
        longest_alone_(greatest(2 * piece, divide_up(items_, threads.task_count()))),
        carries_(kernels, strip.columns, items_, memory),
        row_bytes_(round_to_cache_lines(kernels.format(strip.columns).bytes)),
        rows_(memory.take<std::byte>(capped_product(threads.size(), row_bytes_))) {}

  void run(const id_line& offsets) const {
    const int64_t tasks = threads_.task_count();
    if (tasks == 1) {
      scan_groups(offsets, {0, groups_}, 0);
    } else {
      threads_.for_each(tasks, [&](int64_t task, int worker) {
        scan_groups(offsets, share_groups(offsets, groups_, 1, tasks, task), worker);
      });
      for_each_hub(offsets, groups_, longest_alone_, [&](int64_t g) { scan_hub({offsets[g], offsets[g + 1]}); });
    }
    write_zeros({0, offsets[0]});
    write_zeros({offsets[groups_], items_});
  }

 private:
  static constexpr int64_t piece = tuning::scan_piece_items;

  /// Passes over hubs.
  void scan_groups(const id_line& offsets, interval groups, int worker) const {
    int64_t start = offsets[groups.first];
    for (const id_block ends : id_blocks::of_any_size(offsets, {groups.first + 1, groups.last + 1})) {
      for (int64_t i = 0; i < ends.size; start = ends[i - 1]) {
        if (ends[i] - start <= piece) {
          i += kernels_.scan_pieces(strip_, {start, ends.entries + i, ends.size - i, {}, true, row(worker)}).pieces;
        } else {
          if (ends[i] - start <= longest_alone_) scan_long_group({start, ends[i]}, worker);
          ++i;
        }
      }
    }
  }

  void scan_long_group(interval group, int worker) const {
    for (int64_t k = 0; k < piece_count(group); ++k) {
      const int64_t items = scan_piece(group, k, true, worker);
      if (k + 1 == piece_count(group)) break;
      carries_.store(node_before(group, k + 1), row(worker), items);
      carries_.link(node_before(group, k + 1), node_before(group, k));
    }
  }

  /// Reads the items twice: for the totals of the pieces, and then for the results.
  void scan_hub(interval group) const {
    const int64_t pieces = piece_count(group);
    threads_.for_parts(pieces - 1, [&](interval part, int worker) {
      for (int64_t k = part.first; k < part.last; ++k)
        carries_.store(node_before(group, k + 1), row(worker), scan_piece(group, k, false, worker));
    });
    for (int64_t k = 1; k < pieces; ++k) carries_.link(node_before(group, k), node_before(group, k - 1));
    threads_.for_parts(pieces, [&](interval part, int worker) {
      for (int64_t k = part.first; k < part.last; ++k) scan_piece(group, k, true, worker);
    });
  }

  /// Returns the number of its items.
  int64_t scan_piece(interval group, int64_t k, bool is_written, int worker) const {
    const int64_t start = group.first + k * piece;
    const int64_t end = least(start + piece, group.last);
    const scan_carry carry = is_written && k > 0 ? carries_.carry_after(node_before(group, k)) : scan_carry{};
    return kernels_.scan_pieces(strip_, {start, &end, 1, carry, is_written, row(worker)}).last_items;
  }

  void write_zeros(interval places) const {
    if (places.size() == 0) return;
    threads_.for_parts(places.size(), [&](interval part, int /*worker*/) {
      kernels_.write_zeros(strip_, {places.first + part.first, places.first + part.last});
    });
  }

  static int64_t piece_count(interval group) { return divide_up(group.size(), piece); }
  static int64_t node_before(interval group, int64_t k) { return k == 0 ? 0 : group.first / piece + k; }
  std::byte* row(int worker) const { return rows_ + worker * row_bytes_; }

  const scan_kernels& kernels_;
  const scan_strip& strip_;
  team threads_;
  int64_t items_, groups_;
  int64_t longest_alone_;  // The most items that one thread scans
  carry_tree carries_;
  int64_t row_bytes_;
  std::byte* rows_;  // For each thread
};

/// Scans one strip by its unsorted ids, on one thread.
class table_scanner {
 public:
  table_scanner(const scan_kernels& kernels, const scan_strip& strip, const grouping& grouped, const team& /*threads*/,
                arena& memory)
      : kernels_(kernels),
        strip_(strip),
        items_(grouped.items),
        carries_(kernels, strip.columns, items_, memory),
        table_(take_table(kernels.format(strip.columns), grouped.groups, memory)) {}

  void run(const id_line& ids) {
    carries_.clear_start();
    if (table_.groups > 0) clear_table();
    for (const id_block block : id_blocks::of_any_size(ids, {0, items_}))
      kernels_.scan_by_ids(strip_, block, table_, carries_);
  }

 private:
  static scan_table take_table(row_format row, int64_t groups, arena& memory) {
    const int64_t alignment = greatest<int64_t>(row.alignment, alignof(scan_tally));
    const int64_t tally_offset = divide_up(row.bytes, alignment) * alignment;
    const int64_t slot_bytes = tally_offset + greatest<int64_t>(alignment, sizeof(scan_tally));
    const int64_t bytes = capped_product(groups, slot_bytes);
    return {memory.take<std::byte>(bytes), tally_offset, slot_bytes, groups, bytes > tuning::cached_scan_table_bytes};
  }

  /// Clears one slot, and doubles what is clear.
  void clear_table() const {
    std::memset(table_.slots, 0, static_cast<size_t>(table_.slot_bytes));
    kernels_.clear(strip_.columns, table_.slots);
    const int64_t bytes = table_.groups * table_.slot_bytes;
    for (int64_t done = table_.slot_bytes; done < bytes; done *= 2)
      std::memcpy(table_.slots + done, table_.slots, static_cast<size_t>(least(done, bytes - done)));
  }

  const scan_kernels& kernels_;
  const scan_strip& strip_;
  int64_t items_;
  carry_tree carries_;
  scan_table table_;
};

/// Unless a Scanner can be `Shared`, each thread takes whole strips.
template <class Scanner, bool Shared>
void scan_strips(const host_context& context, const problem& call, const id_lines& ids, const scan_kernels& kernels) {
  const layout& merged = call.merged;
  const int64_t items = call.grouped.items;
  const int64_t batch_bytes = capped_product(items, 2 * kernels.format({0, merged.width}).bytes);
  const team all = context.threads.for_bytes(capped_product(merged.batches, batch_bytes));

  // Columns are split only where the items have too few pieces for the threads.
  const int64_t panels = greatest<int64_t>(merged.width / tuning::scan_panel_columns, 1);
  const bool splits_columns = items / tuning::scan_piece_items < all.task_count();
  const int64_t per_batch = splits_columns ? least(divide_up(all.task_count(), merged.batches), panels) : 1;
  const auto columns_of = [&](int64_t k) -> interval {
    const interval part = share(panels, per_batch, k);
    return {part.first * tuning::scan_panel_columns,
            part.last == panels ? merged.width : part.last * tuning::scan_panel_columns};
  };

  const int64_t strips = merged.batches * per_batch;
  const batch_teams teams = batch_teams::of(all, strips, Shared && per_batch == 1 ? batch_bytes : 0);

  int64_t bytes = 0;
  for (const int64_t k : {int64_t{0}, per_batch - 1}) {  // One of these is the widest.
    arena measure;
    static_cast<void>(Scanner(kernels, {{}, columns_of(k), nullptr}, ids.grouped, teams.inner, measure));
    bytes = greatest(bytes, measure.used());
  }
  const scratch memory(context, capped_product(teams.outer.size(), bytes));
  const addressing id_strides = merged.address(ids.grouped.ids);
  teams.outer.for_parts(strips, [&](interval part, int worker) {
    for_batch_parts(merged, id_strides, per_batch, part, [&](const batch_cursor& at, interval some) {
      const id_line line = ids.line_at(at.offset());
      for (int64_t k = some.first; k < some.last; ++k) {
        const scan_strip strip{at.batch(), per_batch == 1 ? interval{0, merged.width} : columns_of(k),
                               ids.order_of(line)};
        arena mine(memory.data() + worker * bytes);
        Scanner(kernels, strip, ids.grouped, teams.inner, mine).run(line);
      }
    });
  });
}

/// The shapes alone decide, since the passes may round differently.
inline bool suits_table(const problem& call, const id_lines& ids) {
  const bool fits_tally = ids.grouped.items / tuning::scan_piece_items <= int64_t{UINT32_MAX};
  return ids.grouped.kind == group_kind::index && call.merged.full_width <= tuning::most_scan_table_columns &&
         fits_tally;
}

STREW_DETAIL_COMPILED void run_scan(const host_context& context, const problem& call, const id_lines& groups,
                                    const scan_kernels& kernels) {
  check_unless_trusted(context.threads, groups, call.asked);
  if (call.merged.is_empty() || call.grouped.items == 0) return;
  if (suits_table(call, groups)) return scan_strips<table_scanner, false>(context, call, groups, kernels);

  scratch order(context);
  scratch offsets(context);
  scan_strips<run_scanner, true>(context, call, as_offsets(context, groups, call.asked, order, offsets), kernels);
}

}  // namespace strew::detail::STREW_DETAIL_UNTYPED
