// The library's own threads, for files built without OpenMP, and for calls that OpenMP's would not serve.
#pragma once

#include "../base/function_ref.hpp"
#include "cpu_mask.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

/// Calls work(0) here, and work(1) ... work(workers - 1) on whichever helpers arrive before that returns. They run on
/// `cpus`. `work` does not throw.
void run_on_pool(int workers, function_ref<void(int)> work, const cpu_mask& cpus);

/// Whether this process has come from a fork since the pool's program or library was loaded.
bool is_forked_child();

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "thread_pool.inl"
#endif
