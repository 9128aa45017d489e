// Like arrange, on several threads. Both ways start from a sample of the entries.
#pragma once

#include <atomic>

#include "../ids/id_lines.hpp"
#include "arrange.hpp"
#include "order_pass.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Which of `count` entries is the k-th of `samples`. Uneven steps keep a period in the data from biasing them.
inline int64_t sampled_index(int64_t count, int64_t samples, int64_t k) {
  const int64_t spacing = count / samples;
  return k * spacing + static_cast<int64_t>(scramble(k)) % spacing;
}

/// Like arrange_hub for a few ranks, but leaves the others unwritten. Two samples bracket the wanted ranks, and the
/// threads keep only the entries between them. Returns false, with memory.loaded unchanged, if the bracket misses.
template <class Entry>
bool select_in_hub(const team& threads, const hub_memory& memory, int64_t count, rank_range wanted) {
  auto* const from = reinterpret_cast<Entry*>(memory.loaded);
  auto* const to = reinterpret_cast<Entry*>(memory.arranged);
  constexpr int64_t samples = tuning::bracket_samples;
  for (int64_t k = 0; k < samples; ++k) to[k] = from[sampled_index(count, samples, k)];
  const auto sample_near = [&](int64_t rank, int64_t margin, Entry beyond) {
    const int64_t k = rank * samples / count + margin;
    cpu::arrange(to, samples, {k, k + 1});
    return in_range(k, samples) ? to[k] : beyond;
  };
  const Entry low = sample_near(wanted.first, -tuning::bracket_margin, Entry(0, 0));
  const Entry high = sample_near(wanted.last, tuning::bracket_margin, Entry::highest());

  const int64_t parts = threads.size();
  std::atomic<int64_t> all_below{0};
  std::atomic<int64_t> all_kept{0};
  threads.for_each(parts, [&, from, to, low, high](int64_t k, int /*worker*/) {
    const interval part = share(count, parts, k);
    int64_t below = 0;
    int64_t end = part.first;
    for (int64_t i = part.first; i < part.last; ++i) {
      const Entry entry = to[end] = from[i];
      below += entry < low ? 1 : 0;
      end += (entry < high ? 1 : 0) - (entry < low ? 1 : 0);
    }
    all_below += below;
    all_kept += memory.starts[k] = end - part.first;
  });
  const int64_t below = all_below;
  if (wanted.first < below || wanted.last > below + all_kept) return false;

  Entry* end = from;
  for (int64_t k = 0; k < parts; ++k) {
    const Entry* const kept = to + share(count, parts, k).first;
    for (int64_t i = 0; i < memory.starts[k]; ++i) *end++ = kept[i];
  }
  cpu::arrange(from, all_kept, {wanted.first - below, wanted.last - below});
  for (int64_t rank = wanted.first; rank < wanted.last; ++rank) to[rank] = from[rank - below];
  return true;
}

/// Arranges the first `count` of memory.loaded into memory.arranged, by a sample sort. Samples cut the keys into
/// buckets, the threads move each entry to its bucket, and then arrange the buckets that hold a wanted rank.
template <class Entry>
void arrange_hub(const team& threads, const hub_memory& memory, int64_t count, rank_range wanted) {
  const auto* const from = reinterpret_cast<const Entry*>(memory.loaded);
  auto* const to = reinterpret_cast<Entry*>(memory.arranged);
  const int64_t parts = threads.size();
  const int64_t buckets = memory.buckets;

  Entry splitters[tuning::most_hub_buckets];  // The least entry of each bucket but the first
  const int64_t samples = buckets * tuning::samples_per_bucket;
  for (int64_t k = 0; k < samples; ++k) to[k] = from[sampled_index(count, samples, k)];
  cpu::arrange(to, samples, {0, samples});
  for (int64_t b = 0; b < buckets; ++b) splitters[b] = to[b * tuning::samples_per_bucket];

  threads.for_each(parts, [&, from, buckets, bucket_of = memory.bucket_of](int64_t k, int /*worker*/) {
    int64_t sizes[tuning::most_hub_buckets] = {};
    const interval part = share(count, parts, k);
    for (int64_t i = part.first; i < part.last; ++i) {
      int64_t b = 0;
      for (int64_t step = buckets / 2; step > 0; step /= 2) b += step * (from[i] < splitters[b + step] ? 0 : 1);
      bucket_of[i] = static_cast<uint8_t>(b);
      ++sizes[b];
    }
    for (int64_t b = 0; b < buckets; ++b) memory.starts[b * parts + k] = sizes[b];
  });
  for (int64_t k = 0, total = 0; k < buckets * parts; ++k) total += std::exchange(memory.starts[k], total);
  memory.starts[buckets * parts] = count;

  threads.for_each(parts, [&, from, to, bucket_of = memory.bucket_of](int64_t k, int /*worker*/) {
    int64_t cursors[tuning::most_hub_buckets];
    for (int64_t b = 0; b < buckets; ++b) cursors[b] = memory.starts[b * parts + k];
    const interval part = share(count, parts, k);
    for (int64_t i = part.first; i < part.last; ++i) to[cursors[bucket_of[i]]++] = from[i];
  });
  threads.for_each(buckets, [&](int64_t b, int /*worker*/) {
    const int64_t first = memory.starts[b * parts];
    cpu::arrange(to + first, memory.starts[(b + 1) * parts] - first, {wanted.first - first, wanted.last - first});
  });
}

}  // namespace strew::detail::STREW_DETAIL_CPU
