// Runs a gather kernel on lists of items. A large dense output is staged, or where that is slow, prefetched.
#pragma once

#include "../../core/backend.hpp"
#include "raw_output.hpp"
#include "work_lists.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

class row_writer {
 public:
  /// Refers to `typed_call`, which is the kernel's first argument.
  row_writer(const problem& call, gather_function kernel, const void* typed_call, const raw_output& out);

  int64_t value_bytes() const { return out_.element_bytes; }

  /// Returns false if a slot was outside the table. A thread's last call is followed by end_streaming().
  bool operator()(const batch_index& batch, const item_list& list, int64_t items_ahead = 0) const;

 private:
  gather_function kernel_;
  const void* typed_call_;
  raw_output out_;
  bool is_staged_ = false;
  int64_t out_ahead_ = 0;
};

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "row_writer.inl"
#endif
