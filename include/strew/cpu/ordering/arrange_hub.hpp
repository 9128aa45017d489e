// Like arrange, on several threads: a sample sort. Sampled entries cut the keys into buckets, the threads move each
// entry to its bucket, and then arrange the buckets that hold a wanted rank.
#pragma once

#include "../ids/id_lines.hpp"
#include "arrange.hpp"
#include "order_pass.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Arranges the first `count` of memory.loaded into memory.arranged.
template <class Entry>
void arrange_hub(const team& threads, const hub_memory& memory, int64_t count, rank_range wanted) {
  const auto* const from = reinterpret_cast<const Entry*>(memory.loaded);
  auto* const to = reinterpret_cast<Entry*>(memory.arranged);
  const int64_t parts = threads.size();
  const int64_t buckets = memory.buckets;

  Entry splitters[tuning::most_hub_buckets];  // The least entry of each bucket but the first
  const int64_t samples = buckets * tuning::samples_per_bucket;
  const int64_t spacing = count / samples;
  for (int64_t k = 0; k < samples; ++k) to[k] = from[k * spacing + static_cast<int64_t>(scramble(k)) % spacing];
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
