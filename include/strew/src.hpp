// The bodies of all that does not depend on the user's types. A program that defines STREW_SEPARATE_COMPILATION in all
// its files includes this header in exactly one. CMake's strew::compiled does both.
#pragma once

#if !defined(STREW_SEPARATE_COMPILATION)
#error "strew: <strew/src.hpp> needs STREW_SEPARATE_COMPILATION, defined for every file that uses strew."
#endif

#include "backward/compact.inl"
#include "backward/lookup_gradients.inl"
#include "backward/weight_gradient.inl"
#include "core/arguments.inl"
#include "core/error.inl"
#include "core/fault.inl"
#include "core/geometry.inl"
#include "core/grouping.inl"
#include "core/groups.inl"
#include "core/layout.inl"
#include "core/overflow.inl"
#include "core/overlap.inl"
#include "core/shape_checks.inl"
#include "core/view.inl"
#include "items/entries.inl"
#include "items/expanded.inl"
#include "items/gathered.inl"
#include "items/node.inl"
#include "partial/states.inl"
#include "strew.hpp"
#include "verbs/convert.inl"
#include "verbs/dot.inl"
#include "verbs/softmax.inl"
#include "verbs/stats_tables.inl"
#include "verbs/weighted_scatter.inl"
