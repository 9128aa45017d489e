// The namespace that the CUDA back end lives in, and its tuning constants.
#pragma once

#if !defined(__CUDACC__)
#error "strew: <strew/cuda.cuh> needs nvcc. For the CPU alone, include <strew/strew.hpp>."
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "strew: this architecture, which may be nvcc's default, is too old. Pass -arch=sm_75 or a later one."
#endif

#include <cuda_runtime.h>

#include <string_view>

#include "../../core/sizes.hpp"

#if defined(__unix__)
#define STREW_DETAIL_VISIBILITY(kind) __attribute__((visibility(#kind)))
#else
#define STREW_DETAIL_VISIBILITY(kind)
#endif

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
#define STREW_DETAIL_DEFAULT_STREAM _per_thread
#else
#define STREW_DETAIL_DEFAULT_STREAM
#endif

// A name that tells a file's default stream and architectures, such as sm_750900. Inline namespaces have such names so
// that the linker does not merge the copies from files that differ in these.
#define STREW_DETAIL_JOIN_NAME(prefix, stream, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...) \
  prefix##a##b##c##d##e##f##g##h##i##j##k##l##m##n##o##p##stream
#define STREW_DETAIL_PAD_NAME(...) STREW_DETAIL_JOIN_NAME(__VA_ARGS__, , , , , , , , , , , , , , , , )
#define STREW_DETAIL_BUILD_NAME(prefix) STREW_DETAIL_PAD_NAME(prefix, STREW_DETAIL_DEFAULT_STREAM, __CUDA_ARCH_LIST__)

// The namespace of the policies, which users may keep in their own types.
#define STREW_DETAIL_POLICIES STREW_DETAIL_BUILD_NAME(sm_)

// STREW_DETAIL_ARCHITECTURES is the namespace of the kernels, and of all that launches them or calls the runtime. No
// shared library exports it: each may have its own static runtime, which knows only that library's kernels and keeps
// its own last error. If src.cuh was built with other flags than a file that needs it, the linker's error gives this
// name, as in "undefined reference to compiled_for_sm_900::context::start".
//
// STREW_DETAIL_CUDA_COMPILED marks a function that does not depend on the user's types, and whose body is in an .inl
// file. With headers alone it is a template, since nvcc compiles the kernels of an inline function even if nothing
// calls that. So only templates, and other such functions, may call one that launches a kernel.
#if defined(STREW_CUDA_SEPARATE_COMPILATION)
#define STREW_DETAIL_ARCHITECTURES STREW_DETAIL_BUILD_NAME(compiled_for_sm_) STREW_DETAIL_VISIBILITY(hidden)
#define STREW_DETAIL_CUDA_COMPILED
#else
#define STREW_DETAIL_ARCHITECTURES STREW_DETAIL_BUILD_NAME(hidden_sm_) STREW_DETAIL_VISIBILITY(hidden)
#define STREW_DETAIL_CUDA_COMPILED template <class...>
#endif

#define STREW_DETAIL_DEVICE __device__ __forceinline__
#define STREW_DETAIL_KERNEL __global__ __launch_bounds__(::strew::detail::gpu::block_size)

// Lets a kernel have all registers, where ptxas would otherwise spill to fit one more block on an SM. Light kernels do
// without it, since they would only take more.
#define STREW_DETAIL_ROOMY_KERNEL __global__ __launch_bounds__(::strew::detail::gpu::block_size, 1)

// A tuning constant, unless the build defines STREW_CUDA_TUNE_<name> as a whole number. All files must agree on that.
#define STREW_DETAIL_QUOTE(...) #__VA_ARGS__
#define STREW_DETAIL_QUOTE_EXPANDED(macro) STREW_DETAIL_QUOTE(macro)
#define STREW_DETAIL_TUNED(name, value) \
  ::strew::detail::gpu::tuned(STREW_DETAIL_QUOTE_EXPANDED(STREW_CUDA_TUNE_##name), "STREW_CUDA_TUNE_" #name, value)

namespace strew::detail::gpu {

/// Not constexpr, so that the compiler's error names it.
int tuning_macro_must_be_a_whole_number();

/// `text` is what `macro` expands to, which is its own name if it is not defined.
constexpr int tuned(std::string_view text, std::string_view macro, int by_default) {
  if (text == macro) return by_default;
  int value = text.empty() ? tuning_macro_must_be_a_whole_number() : 0;
  for (const char digit : text)
    value = digit >= '0' && digit <= '9' ? 10 * value + (digit - '0') : tuning_macro_must_be_a_whole_number();
  return value;
}

inline constexpr int warp_size = 32;
inline constexpr int block_shift = 8;
inline constexpr int block_size = 1 << block_shift;

/// The widest load or store of one thread.
inline constexpr int vector_bytes = 16;

/// Loads that a thread issues before it uses the first. Four of 16 bytes from 768 threads are the 48 KiB in flight that
/// cover the latency of an SM's memory. That many threads fit at up to 80 registers each. Lazy items and large states
/// need more, and so have fewer bytes in flight.
inline constexpr int staged_loads = STREW_DETAIL_TUNED(STAGED_LOADS, 4);

/// For launch bounds: the blocks of an SM at 80 registers a thread, and at the 128 that the narrow kernel needs.
inline constexpr int light_blocks = STREW_DETAIL_TUNED(LIGHT_BLOCKS, 3);
inline constexpr int narrow_blocks = STREW_DETAIL_TUNED(NARROW_BLOCKS, 2);

/// The ids or offsets that a thread loads at once, where it does little else.
inline constexpr int staged_entries = 8;

/// The wide kernel unrolls its fold for states up to this size. For larger ones, unrolling would mostly repeat the code
/// that finishes a group.
inline constexpr size_t most_unrolled_state_bytes = 8;

/// The most columns that a thread of the wide kernel takes, where they cannot move as one.
inline constexpr int most_spread_columns = 4;

/// The blocks that a lane loads at once, of each of dot's two sides.
inline constexpr int staged_blocks = staged_loads / 2;

/// The ids that a thread looks at in search of the largest, so that few atomics meet on the result.
inline constexpr int ids_per_thread = 16;

/// The most blocks that an opening kernel gives to the check of one array, or to clearing, and the bytes that are
/// worth a block.
inline constexpr int most_checking_blocks = 1024;
inline constexpr int cleared_bytes_per_block = 16 << 10;

/// A block of the kernel that builds the path reads about this many entries. It takes a longer stretch, which costs
/// less for each step, only once there are that many blocks.
inline constexpr int path_block_marks = 1024;
inline constexpr int fewest_long_path_blocks = 128;

/// The lengths that a warp adds up. Two levels of such tiles cover 2^18 groups.
inline constexpr int lengths_tile = 16 * warp_size;

/// The registers that a thread may spend on states, in bytes.
inline constexpr size_t most_state_bytes = 128;

/// The registers that a thread may spend on the weights of one item, where a row serves several weight sets.
inline constexpr size_t most_weight_bytes = 32;

// The constants below fix the order of additions, so nothing about the device may enter into them.

/// The registers that a thread may spend on what it has loaded and not yet used: four rows of a softmax.
inline constexpr size_t most_staged_bytes = 192;

/// The least width of the wide kernel. Such a row of floats fills a memory sector, so threads can run across columns.
inline constexpr int wide_row = STREW_DETAIL_TUNED(WIDE_ROW, 8);

/// The steps of the merge path in a chunk of wide rows, a power of two. Short chunks give more threads, and long ones
/// fewer carries. So they grow as long as `elements_in_flight`, enough for the largest GPUs, are still worked on at
/// once.
inline constexpr int shortest_wide_chunk = STREW_DETAIL_TUNED(SHORTEST_WIDE_CHUNK, 4);
inline constexpr int longest_wide_chunk = STREW_DETAIL_TUNED(LONGEST_WIDE_CHUNK, 256);
inline constexpr int elements_in_flight = STREW_DETAIL_TUNED(ELEMENTS_IN_FLIGHT, 1 << 20);

/// They also grow until their items outweigh a carry by this factor, which matters for rows of bytes and for large
/// states. But a call of under `cached_elements`, whose carries stay in cache, keeps `fewest_elements_in_flight`: about
/// a block for each SM. Even there, the items have half this factor over the carries in scratch.
inline constexpr int chunk_bytes_per_state_byte = STREW_DETAIL_TUNED(CHUNK_BYTES_PER_STATE_BYTE, 32);
inline constexpr int cached_elements = 1 << 22;
inline constexpr int fewest_elements_in_flight = STREW_DETAIL_TUNED(FEWEST_ELEMENTS_IN_FLIGHT, 1 << 17);

/// The largest carry that a thread of the wide kernel keeps in shared memory. A block then takes 45 KiB.
inline constexpr size_t most_shared_carry_bytes = 64;

/// The children of a node in the wide kernel's tree of carries. A block has that many chunks.
inline constexpr int wide_fan = STREW_DETAIL_TUNED(WIDE_FAN, 16);

/// The most tiles in a chunk of narrow rows. A chunk has only one until there are enough chunks to give each SM a
/// block.
inline constexpr int longest_narrow_chunk = STREW_DETAIL_TUNED(LONGEST_NARROW_CHUNK, 8);
inline constexpr int narrow_chunks_in_flight = STREW_DETAIL_TUNED(NARROW_CHUNKS_IN_FLIGHT, 1024);

/// The steps that a lane folds between two scans, as far as its share of the shared memory has room for their states.
/// A block then takes up to 40 KiB, which suits large GPUs: sm_75 fits only one such. A state that is larger than that
/// share goes to the wide kernel at any width.
inline constexpr int longest_run = 15;
inline constexpr size_t most_tile_bytes = 160;

/// The single elements that a lane of the narrow kernel loads at once.
inline constexpr int staged_elements = (longest_run + 1) / 2;

/// The rounds in which a warp scans a chunk. They grow as long as `fewest_elements_in_flight` are worked on at once.
inline constexpr int shortest_scan_chunk = 16;
inline constexpr int longest_scan_chunk = 128;

/// The tails of chunks that one warp scans.
inline constexpr int scan_fan = 32 * warp_size;

/// An update goes by the distinct ids if out has more rows than this for each item. Finding them costs about as much as
/// passing that many empty groups.
inline constexpr int most_rows_per_item = 4;

/// Ordering takes a call's columns in this many rounds (groups/column_sorter.cuh), at 20 to 28 bytes of scratch for
/// each element of one. It takes fewer where they would be small, and more where they would be huge.
inline constexpr int rounds_of_columns = 16;
inline constexpr int least_round_elements = 1 << 16;
inline constexpr int most_round_elements = 1 << 24;

/// The terms that a lane adds up in their own type, along a row. The totals of such chains add up in
/// double, so that rounding does not grow with the length.
inline constexpr int inner_piece_terms = 256;

/// The least distance between the anchors of an optimiser's look-ups (tables/row_runs.cuh), which bounds the terms that
/// one team adds up. For wide rows it grows, so that the anchors' slots have at most so many columns for each look-up.
inline constexpr int closest_anchors = 16;
inline constexpr int slot_columns_per_item = 8;

}  // namespace strew::detail::gpu
