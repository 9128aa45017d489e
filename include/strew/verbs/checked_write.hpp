// The check for results of a reducer that overflow an integer output.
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

/// The range of an output, or an empty one if it needs no check.
template <bool IsNarrow, class Out>
constexpr output_range range_if([[maybe_unused]] int output) {
  if constexpr (IsNarrow) {
    return range_of<Out>(output);
  } else {
    return {};
  }
}

/// The writer, with stores that note overflows in one log for each output. Without logs, they only store.
template <unsigned Narrow, class... Outputs, size_t... I>
auto with_logs(const writer<Outputs...>& out, overflow_log* logs, bool is_trial,
               std::index_sequence<I...> /*outputs*/) {
  return writer<checked_output<Outputs, (Narrow >> I & 1U) != 0>...>{
      detail::tuple_of(checked_output<Outputs, (Narrow >> I & 1U) != 0>{
          at<I>(out.outputs), {logs == nullptr ? nullptr : logs + I, is_trial}}...),
      out.rules};
}

template <class Reducer, unsigned Narrow, class Steps, class... Outputs, class Step, size_t... I>
void step_with_logs(Steps& steps, const problem& call, const writer<Outputs...>& out, bool items_are_states,
                    const Step& step, std::index_sequence<I...> outputs) {
  constexpr size_t count = sizeof...(I);
  const output_range ranges[] = {
      range_if<(Narrow >> I & 1U) != 0, typename Outputs::value_type>(count > 1 ? int{I} : -1)...};

  // A count is at most the number of items, unless old values or the states of a partial result bring their own.
  constexpr unsigned counts = traits_of<Reducer>::count_outputs;
  const uint64_t largest_count =
      call.asked.include_self || items_are_states ? UINT64_MAX : static_cast<uint64_t>(call.grouped.items);
  const bool all_fit =
      (((Narrow >> I & 1U) == 0 || ((counts >> I & 1U) != 0 && largest_count <= ranges[I].highest_value)) && ...);

  if (!all_fit) {
    const bool is_trial = call.asked.accumulates();
    overflow_log* const logs = steps.open_overflow_logs(count);
    step(call, detail::with_logs<Narrow>(out, logs, is_trial, outputs));
    steps.close_overflow_logs(logs, ranges);
    if (!is_trial) return;
  }
  step(all_fit ? call : checked_before(call), detail::with_logs<Narrow>(out, nullptr, false, outputs));
}

/// Calls step(problem, writer), where bit k of `Narrow` is set if output k may overflow. If out's old values must
/// outlast an error, a trial comes first.
template <class Reducer, unsigned Narrow, class Steps, class Writer, class Step>
void checked_step([[maybe_unused]] Steps& steps, const problem& call, const Writer& out,
                  [[maybe_unused]] bool items_are_states, const Step& step) {
  if constexpr (Narrow == 0) {
    step(call, out);
  } else {
    detail::step_with_logs<Reducer, Narrow>(steps, call, out, items_are_states, step, typename Writer::each_output{});
  }
}

}  // namespace strew::detail
