#include "contest.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "calls.hpp"
#include "loops.hpp"

namespace sweep {
namespace {

template <int... V>
auto strew_call(verb which, std::integer_sequence<int, V...> /*verbs*/) {
  constexpr void (*calls[])(workload&, bool) = {run_strew<static_cast<verb>(V)>...};
  return calls[static_cast<int>(which)];
}

/// Most sums are exact. The loop's sums of exponentials and squares drift, as does a bag that repeats one row.
bool is_close(double a, double b, verb which) {
  const double tolerance = is_softmax(which) || which == verb::scatter_stddev || which == verb::bag ? 0.1 : 1e-5;
  return std::abs(a - b) <= tolerance * (std::abs(b) + 1e-4);
}

}  // namespace

entry entry_of(const draw& call) {
  const auto prepare = [call] {
    const auto w = std::make_shared<workload>(call);
    const auto run = strew_call(call.verb, std::make_integer_sequence<int, verb_count>{});
    const auto compare = [=](auto& numbers) {
      const auto old = numbers.out;
      if (call.verb == verb::argmax_backward) {  // It needs the positions of a forward call.
        numbers.out = numbers.per_group;
        run_loop(verb::scatter_argmax, *w);
        numbers.out = old;
      }
      run_loop(call.verb, *w);
      const auto expected = std::exchange(numbers.out, old);
      const auto expected_positions = w->positions;
      run(*w, true);
      return w->positions == expected_positions &&
             std::equal(expected.begin(), expected.end(), numbers.out.begin(),
                        [&](double b, double a) { return is_close(a, b, call.verb); });
    };
    return contest{[=] { run_loop(call.verb, *w); }, [=](bool on_all_threads) { run(*w, on_all_threads); },
                   [=] { return std::visit(compare, w->numbers); }};
  };
  return {call.name(), prepare};
}

}  // namespace sweep
