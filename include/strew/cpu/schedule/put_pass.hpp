// The pass of put_at_positions. Each task clears its own part of out, and then writes to that part alone.
#pragma once

#include <cstddef>

#include "../../core/put_problem.hpp"
#include "../ids/id_lines.hpp"
#include "../runtime/team.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// The inner loops. Each runs two nested loops from `start`, neither of which is empty.
class put_kernels {
 public:
  id_source positions;
  int64_t element_bytes;
  std::byte* out_bytes;  // Null unless clearing them gives 0

  /// Clears elements of out, where `out_bytes` is null.
  virtual void clear(const put_offsets& start, const put_axis& inner, const put_axis& outer) const = 0;

  /// Writes the values whose positions are among `items`. Stops at a position that is out of range, and returns false.
  virtual bool put(const put_offsets& start, const put_axis& inner, const put_axis& outer, interval items) const = 0;

 protected:
  put_kernels(const id_source& saved, int64_t size, std::byte* bytes)
      : positions(saved), element_bytes(size), out_bytes(bytes) {}
  ~put_kernels() = default;
};

/// Throws for a bad position, and does so before it writes anything if out is an input.
void run_put(const team& threads, const put_problem& call, const put_kernels& kernels);

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "put_pass.inl"
#endif
