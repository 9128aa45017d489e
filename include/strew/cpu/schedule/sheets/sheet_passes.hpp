// The passes over sheets. Each returns false if the call does not suit it.
#pragma once

#include "../../ids/id_lines.hpp"
#include "../../runtime/scratch.hpp"
#include "sheet_kernels.hpp"

namespace strew::detail::STREW_DETAIL_UNTYPED {

bool reduce_sheets_by_offsets(const team& threads, const problem& call, const id_lines& ids,
                              const sheet_kernels& kernels);

/// Takes out for the table. If it returns false, a call that overwrites out may have written to it.
bool fold_sheets_into_out(const host_context& context, const problem& call, const id_lines& ids,
                          const sheet_kernels& kernels);

/// Takes a table in scratch. That does not suit an update of a few among many groups, whose cost must follow its items.
bool reduce_sheets_by_ids(const host_context& context, const problem& call, const id_lines& ids,
                          const sheet_kernels& kernels, bool is_update);

/// The same, for states that never round in float. It has less code.
bool reduce_sheets_exactly_by_ids(const host_context& context, const problem& call, const id_lines& ids,
                                  const sheet_kernels& kernels, bool is_update);

/// What sheet_kernels::flatten points to. Unlike the passes, it returns false if an id is out of range.
bool fold_flattened(sheet_flattener& flattener, const sheet_kernels& kernels, const sheet& some,
                    const sheet_table& table);

bool gather_sheets(const team& threads, const problem& call, const id_lines& ids, const sheet_copier& copier);

/// Copies the items to their rows of out, from first to last.
bool put_sheets(const team& threads, const problem& call, const id_lines& ids, const sheet_copier& copier);

}  // namespace strew::detail::STREW_DETAIL_UNTYPED

#if STREW_DETAIL_INCLUDES_BODIES
#include "sheet_passes.inl"
#endif
