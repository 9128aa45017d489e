// Runs the step of a reduction whose outputs may not hold its results, and reports those that they do not.
#pragma once

#include "../core/backend.hpp"
#include "../reducers/writer.hpp"

namespace strew::detail {

/// Bit k is set if output k may be unable to hold its result.
template <class Reducer, class... Outs, size_t... I>
constexpr unsigned narrow_outputs(std::index_sequence<I...> /*outputs*/) {
  constexpr unsigned exempt = traits_of<Reducer>::wrapping_outputs | traits_of<Reducer>::position_outputs;
  constexpr bool narrows[] = {
      may_overflow<Outs, plain_t<decltype(detail::part<I, sizeof...(I)>(std::declval<result_t<Reducer>&>()))>>...};
  return ((narrows[I] ? 1U << I : 0U) | ...) & ~exempt;
}

template <bool IsNarrow, class Out>
constexpr output_range range_if([[maybe_unused]] int output) {
  if constexpr (IsNarrow) {
    return range_of<Out>(output);
  } else {
    return {};
  }
}

/// Calls step(steps, problem, writer). If out's old values must outlast an error, a dry run comes first. No count is
/// above `most_items`, so the outputs of counts that hold that many need no check.
template <unsigned Narrow, unsigned Counts, class Steps, class... Outputs, class Step, size_t... I>
void write_checked(Steps& steps, const problem& call, const writer<Outputs...>& out, uint64_t most_items,
                   const Step& step, std::index_sequence<I...> /*outputs*/) {
  constexpr size_t count = sizeof...(I);
  const auto with_logs = [&](overflow_log* logs, bool is_dry) {
    return writer<checked_output<Outputs, (Narrow >> I & 1U) != 0>...>{
        detail::tuple_of(checked_output<Outputs, (Narrow >> I & 1U) != 0>{
            at<I>(out.outputs), {logs == nullptr ? nullptr : logs + I, is_dry}}...),
        out.rules};
  };
  const output_range ranges[] = {
      range_if<(Narrow >> I & 1U) != 0, typename Outputs::value_type>(count > 1 ? int{I} : -1)...};
  const bool all_fit =
      (((Narrow >> I & 1U) == 0 || ((Counts >> I & 1U) != 0 && most_items <= ranges[I].highest_value)) && ...);
  if (all_fit) return step(steps, call, with_logs(nullptr, false));

  overflow_log* const logs = steps.open_overflow_logs(count);
  step(steps, call, with_logs(logs, call.asked.accumulates()));
  steps.close_overflow_logs(logs, ranges);
  if (call.asked.accumulates()) step(steps, checked_before(call), with_logs(nullptr, false));
}

}  // namespace strew::detail
