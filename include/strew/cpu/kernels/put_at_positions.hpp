// The inner loops of put_at_positions.
#pragma once

#include "../schedule/put_pass.hpp"

namespace strew::detail::STREW_DETAIL_CPU {

/// Values pass through the type T on their way to out.
template <class T, class Values, class Positions, class Out>
class typed_put final : public put_kernels {
  using result = iterator_value_t<Out>;
  static constexpr bool has_bytes = std::is_pointer_v<Out> && is_number<result>;

 public:
  typed_put(const put_axes& axes, const Values& values, const Positions& saved, const Out& out)
      : put_kernels(source_of(saved), sizeof(result), bytes_of(out)),
        axes_(axes),
        values_(values),
        saved_(saved),
        out_(out) {}

  void clear([[maybe_unused]] const put_offsets& start, [[maybe_unused]] const put_axis& inner,
             [[maybe_unused]] const put_axis& outer) const override {
    if constexpr (!has_bytes) {
      for (int64_t j = 0; j < outer.extent; ++j) {
        for (int64_t i = 0; i < inner.extent; ++i)
          one_lane<>::store(out_, start.plus(j, outer.stride).plus(i, inner.stride).out, 1, T{});
      }
    }
  }

  bool put(const put_offsets& start, const put_axis& inner, const put_axis& outer, interval items) const override {
    const bool mostly_writes = items.size() == axes_.items && axes_.groups.extent <= axes_.items / 2;
    return mostly_writes ? put_rows<true>(start, inner, outer, items) : put_rows<false>(start, inner, outer, items);
  }

 private:
  static std::byte* bytes_of([[maybe_unused]] const Out& out) {
    if constexpr (has_bytes) return reinterpret_cast<std::byte*>(out);
    return nullptr;
  }

  /// With `MostlyWrites`, all items are wanted, and few groups should be empty.
  template <bool MostlyWrites>
  STREW_DETAIL_NOINLINE bool put_rows(put_offsets start, const put_axis& inner, const put_axis& outer,
                                      interval items) const {
    const int64_t item_stride = axes_.item_stride;  // Copies, which no store aliases
    const auto limit = static_cast<uint64_t>(axes_.items);
    const put_axis run = inner;
    const Values values = values_;
    const Positions saved = saved_;
    const Out out = out_;
    [[maybe_unused]] result unused{};
    for (int64_t j = 0; j < outer.extent; ++j, start = start.plus(1, outer.stride)) {
      put_offsets at = start;
      int64_t left = run.extent;
      do {
        const int64_t position = to_int64(one_lane<>::load(saved, at.positions, 1));
        const auto bits = static_cast<uint64_t>(position);
        const auto value = cast<result>(cast<T>(one_lane<>::load(values, at.values, 1)));
        if (MostlyWrites && STREW_DETAIL_LIKELY(bits < limit)) {
          one_lane<>::store(out, at.out + position * item_stride, 1, value);
        } else if (!STREW_DETAIL_LIKELY(bits <= limit)) {
          return false;
        } else if constexpr (!MostlyWrites) {
          const bool is_wanted = static_cast<uint64_t>(position - items.first) < static_cast<uint64_t>(items.size());
          store_if(is_wanted, out, at.out + position * item_stride, value, unused);
        }
        at = at.plus(1, run.stride);
      } while (STREW_DETAIL_LIKELY(--left > 0));
    }
    return true;
  }

  /// Stores to out[offset], or else to `unused`. Empty groups and other threads' items would mispredict a branch.
  STREW_DETAIL_ALWAYS_INLINE static void store_if(bool is_wanted, const Out& out, int64_t offset, const result& value,
                                                  [[maybe_unused]] result& unused) {
    if constexpr (has_bytes) {
      auto wanted = reinterpret_cast<std::uintptr_t>(out) + static_cast<std::uintptr_t>(offset) * sizeof(result);
      const auto other = reinterpret_cast<std::uintptr_t>(&unused);
#if defined(__GNUC__) && !defined(__CUDA_ARCH__)
      __asm__("" : "+r"(wanted) : "r"(other));  // Or the compiler would branch, to spare the arithmetic
#endif
      *reinterpret_cast<result*>(is_wanted ? wanted : other) = value;  // NOLINT(performance-no-int-to-ptr)
    } else if (is_wanted) {
      one_lane<>::store(out, offset, 1, value);
    }
  }

  const put_axes& axes_;
  Values values_;
  Positions saved_;
  Out out_;
};

}  // namespace strew::detail::STREW_DETAIL_CPU
