// The CPU back end's tuning constants.
#pragma once

#include "target.hpp"

namespace strew::detail::STREW_DETAIL_CPU::tuning {

// These fix the order of additions. They may depend on shapes, but never on the machine or the number of threads.

/// The most items that are folded one after another into a state that rounds in float. Merging the pieces of a group
/// adds under 150 roundings, and each loses at most 2^-24 of the sum of magnitudes. That keeps the promised 1e-4.
inline constexpr int64_t longest_chain = 1408;

/// A sorted group is cut into pieces of about this many values, so that threads can share it.
inline constexpr int64_t piece_values = 1 << 16;
inline constexpr int64_t min_piece_items = 128;
inline constexpr int64_t max_piece_items = 4096;
inline constexpr int64_t max_rounded_piece_items = 1024;  // For each lane that runs along the items
inline constexpr int64_t min_pieces = 256;  // Into which the items can be cut, where pieces grow to save memory

/// A row's columns are added in pieces of this many terms a lane. These pieces are shorter than those of a group,
/// since a gradient may add up such sums in turn.
inline constexpr int64_t inner_piece_terms = 256;

/// Attention finds the largest score of this many items at a time, and rescales a longer group's sums in between.
inline constexpr int64_t attention_tile_items = 64;

/// Column-major rows are added in pieces of this many columns. Two arrays then fill one set of the first-level cache.
inline constexpr int64_t column_panel = 4;

/// Sorted groups that have fewer items than this on average are folded item by item, where out can be the table.
inline constexpr int64_t tiny_group_items = 3;

/// The states of one bucket of unsorted groups. Larger buckets find more of their rows on each page of the items, which
/// saves more than the odd miss in the second-level cache costs.
inline constexpr int64_t bucket_bytes = 512 << 10;
inline constexpr int64_t min_buckets = 16;

/// Up to this size, a table that spills to the last-level cache is still cheaper than partitioning the items. The limit
/// is higher for narrow rows, which memory delivers slowly unless they are read in order.
inline constexpr int64_t whole_table_bytes = 4 << 20;
inline constexpr int64_t whole_table_bytes_for_narrow_rows = 24 << 20;
inline constexpr int64_t narrow_row_bytes = 128;

/// A chunk of a bucket has a table of its own, which must be cleared and merged. These keep that a small share of the
/// time, and the tables' memory to two ids an item.
inline constexpr int64_t chunk_items_per_group = 4;
inline constexpr int64_t table_bytes_per_item = 16;
inline constexpr int64_t most_chunk_growth = 4;  // For states that are larger than items
inline constexpr int64_t max_chunks = 64;

/// A table up to this size is near: it needs no prefetching, and the order of the ids hardly matters.
inline constexpr int64_t near_table_bytes = 1 << 20;

/// Ids are local if their blocks touch few buckets of this size, with at least so many groups (block_partition.hpp).
inline constexpr int64_t local_bucket_bytes = 128 << 10;
inline constexpr int64_t least_local_bucket_groups = 1024;

/// Such ids must fill this many blocks, and seem local in so many places.
inline constexpr int64_t least_local_blocks = 32;
inline constexpr int64_t local_samples = 8;

/// With fewer items than this for each row, an update writes them to out one by one. A sum does not if some id has
/// over 1 / `hub_share` of the items, since one thread would add all of those.
inline constexpr int64_t items_to_repeat = 2;
inline constexpr int64_t narrow_items_to_repeat = 8;  // For copies of rows of up to `direct_row_bytes`
inline constexpr int64_t hub_share = 8;
inline constexpr int64_t update_samples = 128;  // The ids that are sampled to find such a one

/// An update goes by the distinct ids if out has more rows than this for each item. Up to there, walking the buckets of
/// all rows costs less than sorting.
inline constexpr int64_t most_rows_per_item = 32;

/// Rows of up to this size are added straight to out if their ids are local, or if out is near and groups are tiny.
inline constexpr int64_t direct_row_bytes = 32;
inline constexpr int64_t most_direct_items_per_group = 128;  // For sums in float, whose groups must be short

/// Batches of up to this many values go by sheets, if there are at least so many.
inline constexpr int64_t tiny_batch_values = 256;
inline constexpr int64_t least_tiny_batches = 4;

/// Rows of this width fill vectors. If they are sorted or costly, a batch may have only so many values.
inline constexpr int64_t least_vector_width = 4;
inline constexpr int64_t tiny_vector_values = 40;

/// Costly work needs this many batches side by side.
inline constexpr int64_t least_costly_batches = 8;

/// Rows of up to this width go by sheets, if others with ids of their own lie beside them.
inline constexpr int64_t widest_interleaved_row = 8;

/// A long group in a sheet is cut into pieces of this many items (sheet_carries.hpp).
inline constexpr uint32_t sheet_piece_items = 256;

/// A chunk of a sheet has at least this many items for each group, and this many values.
inline constexpr int64_t sheet_chunk_items_per_group = 16;
inline constexpr int64_t least_sheet_chunk_values = 1 << 15;

/// Interleaved lines are shared between threads in no fewer than this, so that few cache lines are shared too. So many
/// lines also share the counters of their groups.
inline constexpr int64_t least_sheet_batches = 64;

/// Less work than this (some tens of microseconds) does not repay a thread, even one that is awake.
inline constexpr int64_t grain_bytes = 256 << 10;

/// What an id, and the loop around a row, cost in bytes of streaming.
inline constexpr int64_t item_overhead_bytes = 16;

/// Ids are decoded, and runs and results are listed, this many at a time, on the stack. A group that is folded item by
/// item fits in one.
inline constexpr int64_t block = 512;
static_assert(block < max_rounded_piece_items, "Such a group must never be cut.");
static_assert(max_rounded_piece_items <= longest_chain);

/// A set of unsorted groups is cut after the block in which it reaches this many items (table_carries.hpp).
inline constexpr int64_t full_set_items = longest_chain - block;

/// A set has up to this many slots and bytes, but there are enough sets that neighbouring items seldom share one.
inline constexpr int64_t most_set_slots = 16;
inline constexpr int64_t set_bytes = 512;
inline constexpr int64_t least_sets = 1024;

/// Up to this many vectors of 8 states, cutting all groups of a table costs less than counting their items.
inline constexpr int64_t tiny_table_vectors = 64;

/// Up to this size, a table of sums in double serves even where groups have few items (column_sums.hpp).
inline constexpr int64_t double_table_bytes = 1 << 20;

/// To show that all groups are short, a hash table has a counter for up to this many items.
inline constexpr int64_t items_per_counter = 256;

/// With fewer counters, an item would often wait for the count of the one before.
inline constexpr int64_t least_counters = 1024;

/// The sums of a variance move their shift at this count, a power of two, and at each double of it.
inline constexpr int64_t first_shift_items = 256;

/// A block of narrow items has a hub if so many of a few samples share a group. They are folded this many at once.
inline constexpr int64_t hub_samples = 16;
inline constexpr int64_t least_hub_samples = 10;
inline constexpr int64_t hub_lanes = 8;

// These affect only speed.

/// The table of a sheet should stay in a cache, but a sheet takes whole cache lines of its items.
inline constexpr int64_t sheet_table_bytes = 1 << 20;
inline constexpr int64_t least_table_batches = 16;

/// The ids of a sheet are decoded this many at a time, on the stack.
inline constexpr int64_t sheet_entries = 2048;
static_assert(tiny_batch_values < sheet_entries);

/// Fewer adjacent values than this do not repay a list of their offsets.
inline constexpr int64_t least_flat_values = 48;

/// Fewer items than this do not repay a loop, so a sheet's inner loop then runs across its batches.
inline constexpr int64_t least_inner_items = 6;

/// Sharing local ids between threads takes more passes over them, so the threads times the bytes of a row must be this
/// many.
inline constexpr int64_t least_shared_line_bytes = 24;

/// Each thread that counts the sizes of groups has its own counters, which must then be added up.
inline constexpr int64_t most_counting_threads = 8;

/// Partitioning costs several times as much as folding into a whole table, so it takes this many threads to a chunk.
inline constexpr int64_t threads_to_partition = 4;

/// Narrower rows are not partitioned just to employ threads, since that would more than double their work.
inline constexpr int64_t least_width_to_partition = 9;

/// The heads in a tile of attention, which is on the stack.
inline constexpr int64_t attention_tile_heads = 16;

/// Attention prefetches nothing if its inputs have at most so many bytes, since they then stay in cache.
inline constexpr int64_t attention_cached_bytes = 2 << 20;

/// Otherwise it also fetches the rows of out, so many groups ahead.
inline constexpr int64_t attention_groups_ahead = 4;

/// The gradient of attention through a graph reads the rows of so many edges twice, while they are in cache.
inline constexpr int64_t attention_gradient_tile = 16;

/// A row_sum takes AVX-512 from this many vectors to a sum. Below that, adding up the lanes costs more than they save.
inline constexpr int row_sum_avx512_vectors = 2;

/// The most sums in the scores of attention that get a buffer on the stack.
inline constexpr int most_tiled_sums = 4;

/// The items whose exponentials are taken together. Their states stay in the first-level cache meanwhile.
inline constexpr int64_t exponential_tile = 128;

/// Unsorted items are folded once so many have been counted, while their ids are in the first-level cache.
inline constexpr int64_t counted_ahead = 2 * block;

/// In groups of this many items, so few beat all before them that a branch to skip the others pays.
inline constexpr int64_t long_group_items = 24;

/// Narrow items are looked over for a hub again after this many.
inline constexpr int64_t hub_stretch = 1 << 14;

/// To update rows in place, each thread scans all ids, which costs as much as moving a row of this many bytes.
inline constexpr int64_t row_bytes_per_owner = 8;
inline constexpr int64_t least_owners = 2;
inline constexpr int64_t owner_grains = 8;  // Of work for each owner. No other thread can make up for a late one.

/// Spare tasks let the other threads make up for one that starts late. But a task costs some tenths of a microsecond.
inline constexpr int64_t tasks_per_thread = 8;
inline constexpr int64_t least_task_bytes = grain_bytes / 2;

/// The scratch that a call keeps on its caller's stack. The passes' own blocks of ids take about twice as much.
inline constexpr size_t stack_scratch_bytes = 16 << 10;

/// The states of the runs that are folded before any is written, sized for the first-level cache.
inline constexpr int64_t run_table_bytes = 4 << 10;

/// Likewise the gradients of the rows that an optimiser takes at once.
inline constexpr int64_t step_tile_bytes = 8 << 10;

/// A call with up to so many bags and look-ups for each table selects no kernels (tables/fold_few_bags.hpp).
inline constexpr int64_t few_lookups_per_table = 4;

/// The most columns by which a slot's states reach past a row: three vectors of AVX-512.
inline constexpr int64_t most_padding_columns = 48;

/// What an item of a sort costs, in bytes of streaming.
inline constexpr int64_t sorted_item_bytes = 128;

/// How far ahead to prefetch: enough to cover the latency of memory, which hardware does not do across pages.
inline constexpr int64_t prefetch_bytes = 4 << 10;
inline constexpr int64_t out_prefetch_bytes = 2 << 10;
inline constexpr int64_t prefetch_rows = 16;
inline constexpr int64_t slot_prefetch_rows = 48;

/// A batch of a gather by offsets repays its own call of the kernel from this many items. Smaller ones go by sheets.
inline constexpr int64_t least_repeated_items = 48;

/// The rows that are read again for each set of weights, sized for the second-level cache.
inline constexpr int64_t weight_set_tile_bytes = 64 << 10;

/// Items count as compound from this many arrays and operations whose values pass through lanes.
inline constexpr size_t compound_nodes = 4;

/// Rows that are looked up may each miss the translation buffer too, so more of them must be in flight.
inline constexpr int64_t lookup_bytes = 8 << 10;
inline constexpr int64_t far_lookup_bytes = 16 << 10;  // For processors that look far ahead
inline constexpr int64_t least_lookups = 8;
inline constexpr int64_t most_lookups = 96;

/// A graph gets an order of visits (ids/visit_order.hpp) only with this many nodes, and this many edges for each.
inline constexpr int64_t least_ordered_nodes = 1 << 15;
inline constexpr int64_t least_ordered_degree = 4;

/// Label propagation: the most rounds, the neighbours that vote, and how far ahead their labels are fetched.
inline constexpr int label_rounds = 5;
inline constexpr int sampled_neighbours = 16;
inline constexpr int64_t labels_ahead = 48;

/// An order is judged by its misses in a cache of this many rows, which is 1 MiB of 64 floats each, on a sample.
inline constexpr uint32_t cached_rows = 4096;
inline constexpr int64_t sampled_stretches = 4;
inline constexpr int64_t stretch_edges = 1 << 16;

/// Shares of the edges that miss: one that leaves little to gain, and by how much a round, and the order, must lower
/// it.
inline constexpr double good_miss_rate = 0.4;
inline constexpr double least_round_gain = 0.03;
inline constexpr double least_visit_gain = 0.25;

/// Narrower rows, and smaller tables, do not repay writing the results out of order, or copying weights into it.
inline constexpr int64_t least_visited_row_bytes = 16;
inline constexpr int64_t least_weighted_visit_bytes = 192;
inline constexpr int64_t least_visited_table_bytes = 2 << 20;

/// The values that are folded before they are read again, as softmax does, sized for the first-level cache.
inline constexpr int64_t reread_values = 4 << 10;

/// Through a plan, ids and weights are scattered too, and must arrive before their rows can be asked for.
inline constexpr int64_t entries_ahead = 64;

/// Rows that are wider than the registers are folded a tile at a time. Each pass has a cost of its own, but this tile
/// and the next must fit in the first-level cache. The prefetches run a tile and a margin ahead.
inline constexpr int64_t wide_tile_bytes = 8 << 10;
inline constexpr int64_t sweep_margin_bytes = 2 << 10;
inline constexpr int64_t least_tile_items = 4;
inline constexpr int64_t most_tile_items = 32;

/// Items of this size are taken to come from memory, or from a cache that is nearly as far.
inline constexpr int64_t uncached_item_bytes = 8 << 20;

/// Rows narrower than this are prefetched even on processors that stream wide ones best without hints.
inline constexpr int64_t least_unprefetched_row_bytes = 256;

/// A scattered row's page is looked up well before its lines are wanted, since that takes as long again.
inline constexpr int64_t page_prefetch_rows = 48;

/// Up to this size, writing a row twice costs less than looking at its group.
inline constexpr int64_t narrow_output_bytes = 32;

/// Wider rows are also filled as empty first, and then written again, if there are this many groups for each item.
inline constexpr int64_t groups_per_item_to_fill_first = 16;

/// put_at_positions clears and writes short lines in tiles that stay in cache. A group costs as much as these bytes.
inline constexpr int64_t put_tile_bytes = 128 << 10;
inline constexpr int64_t put_group_bytes = 16;

/// Clearing memory that is in cache is so many times as fast as streaming, and so needs more bytes to repay a thread.
inline constexpr int64_t clear_speedup = 16;

/// Its inner loop takes at least this many steps, or else a block of steps along another axis.
inline constexpr int64_t least_put_run = 6;
inline constexpr int64_t put_block = 128;

/// A thread takes at least this many of the lines that are interleaved, so that few cache lines are shared.
inline constexpr int64_t put_strip_lines = 512;

/// Outputs from this size would only flush the caches, so they bypass them where that is faster (stream_out.hpp).
inline constexpr int64_t streaming_bytes = 32 << 20;
inline constexpr int64_t staging_bytes = 8 << 10;
inline constexpr int64_t widest_staged_row_bytes = 256
                                                   << 10;  // A wider one would leave the caches before it is streamed.
inline constexpr int64_t gather_staging_bytes = 2 << 10;   // Short bursts of stores overlap with the loads of the next.

/// A scan for the ends of sorted groups mispredicts each, which costs more than a store for each id of a shorter group.
inline constexpr int64_t least_scanned_group = 16;

/// Ordering (cpu/ordering/) sorts up to `few_entries` by counting, and samples that many for the pivot of a long range.
/// It gives up on pivots after `most_partitions` in a row.
inline constexpr int64_t few_entries = 16;
inline constexpr int64_t least_sampled_entries = 256;
inline constexpr int most_partitions = 64;

/// A top-k of few from many tightens its bound each time that it has seen this many times as many items.
inline constexpr int64_t sifting_growth = 8;
inline constexpr int64_t ordering_lookups = 32;  // How many rows it prefetches ahead

/// A tile stays in the second-level cache. Tasks that split a group's columns each take a cache line of its rows.
inline constexpr int64_t tile_entries = 1 << 15;
inline constexpr int64_t least_panel_columns = 16;
inline constexpr int64_t ordered_value_bytes = 64;  // Ordering a value takes as long as streaming so many

/// Threads share a group from this size on, by cutting it into a bucket for each task.
inline constexpr int64_t least_hub_items = 1 << 15;
inline constexpr int64_t most_hub_buckets = 256;
inline constexpr int64_t samples_per_bucket = 16;

/// A hub with this many items for each wanted rank is bracketed instead. The margin is four standard deviations of a
/// rank among the samples, and keeps a sixteenth of the items.
inline constexpr int64_t least_items_per_rank = 64;
inline constexpr int64_t bracket_samples = 4096;
inline constexpr int64_t bracket_margin = 128;

/// A scan cuts a group into pieces of this many items (scanning/scan_kernels.hpp).
inline constexpr int64_t scan_piece_items = 512;

/// Threads split the columns of a scan at multiples of this. It is whole vectors, so the split changes no bit.
inline constexpr int64_t scan_panel_columns = 64;

/// Up to this width, a scan takes unsorted ids through a table, since sorting them would cost more than the rows.
inline constexpr int64_t most_scan_table_columns = 32;

/// The slots of a table that is larger than this are fetched so many items ahead.
inline constexpr int64_t cached_scan_table_bytes = 512 << 10;
inline constexpr int64_t scan_slots_ahead = 16;

/// How long an idle helper polls before it sleeps, which bridges the steps of one call, and sleeps before it ends. A
/// process lives until its last thread ends, so it outlives a pthread_exit in main by that long.
inline constexpr int64_t spin_nanoseconds = 50'000;
inline constexpr int64_t idle_nanoseconds = 1'000'000'000;

/// How long a caller is delayed by waking a helper, and by starting one, in a virtual machine (helper_ledger.hpp). Work
/// is shared only if it takes some times as long as the delay.
inline constexpr int64_t wake_nanoseconds = 30'000;
inline constexpr int64_t start_nanoseconds = 200'000;
inline constexpr int64_t work_per_delay = 4;

/// For so long, work that was too short to share stands for all work of its size.
inline constexpr int64_t pace_memory_nanoseconds = 100'000'000;

/// No core streams faster, so work of some size takes at least a known time.
inline constexpr int64_t most_bytes_per_nanosecond = 48;

/// Helpers that have cost more time than they saved of late rest for a multiple of the excess, so that trying them
/// again costs little. The savings can cover the loss of a time slice or two.
inline constexpr int64_t rest_per_loss = 64;
inline constexpr int64_t longest_rest_nanoseconds = 500'000'000;
inline constexpr int64_t most_saved_nanoseconds = 8'000'000;

}  // namespace strew::detail::STREW_DETAIL_CPU::tuning
