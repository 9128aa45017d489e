// Lazy items in forms that are hard to vectorise.
#include <algorithm>
#include <memory>
#include <strew/strew.hpp>

#include "contest.hpp"
#include "workload.hpp"

namespace sweep {
namespace {

/// Takes each form as f(policy, workload, values), which writes `out`.
template <class Easy, class Hard>
entry forms(const char* name, const draw& arrays, Easy easy, Hard hard) {
  const auto prepare = [=] {
    const auto w = std::make_shared<workload>(arrays);
    auto* const v = &std::get<values<float>>(w->numbers);
    v->spare[0].assign(v->per_item.rbegin(), v->per_item.rend());
    const auto baseline = [=] { easy(strew::par.threads(1), *w, *v); };
    const auto run = [=](bool on_all_threads) { hard(on_all_threads ? strew::par : strew::par.threads(1), *w, *v); };
    const auto agree = [=] {
      baseline();
      const std::vector<float> expected = std::exchange(v->out, std::vector<float>(v->out.size()));
      run(true);
      return std::equal(expected.begin(), expected.end(), v->out.begin(),
                        [](float a, float b) { return std::abs(a - b) < 1e-2F; });
    };
    return contest{baseline, run, agree};
  };
  return {name, prepare};
}

auto rows_of(std::vector<float>& array, const workload& w) {
  return strew::view(array, {static_cast<int64_t>(array.size()) / w.call.width, w.call.width});
}

template <class Combine>
auto bag(Combine combine) {
  return [=](const auto& policy, workload& w, values<float>& v) {
    const auto rows = strew::gathered(rows_of(v.per_item, w), std::get<0>(w.lookups));
    strew::segment_csr(policy, combine(rows, rows_of(v.spare[0], w)), std::get<0>(w.ids), rows_of(v.out, w));
  };
}

template <class F>
auto dot(F f) {
  return [=](const auto& policy, workload& w, values<float>& v) {
    const auto a = rows_of(v.per_item, w);
    strew::dot(policy, strew::transformed(f, a, rows_of(v.spare[0], w)), a, v.out);
  };
}

}  // namespace

std::vector<entry> lazy_entries() {
  const auto product = [](const auto& rows, const auto& weights) {
    return strew::transformed([](float a, float b) { return a * b; }, rows, weights);
  };
  const auto weighted = [](const auto& rows, const auto& weights) { return strew::weighted(rows, weights); };
  return {forms("bag/a_weight_for_each_element", {verb::bag, 1, 100000, 64, 5000}, bag(product), bag(weighted)),
          forms("dot/a_function_with_a_branch", {verb::dot, 1, 10000, 64, 1},
                dot([](float a, float b) { return std::max(a + b, 0.2F * (a + b)); }),
                dot([](float a, float b) { return a + b > 0 ? a + b : 0.2F * (a + b); }))};
}

}  // namespace sweep
