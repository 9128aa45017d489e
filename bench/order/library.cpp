// The calls that run.py makes through ctypes. Arrays are dense, and items are [outer, n, inner].

#include <cstdint>
#include <type_traits>

#include <strew/strew.hpp>

namespace {

using std::int64_t;

struct arguments {
  int64_t verb;  // As in run.py
  int64_t type;  // As in run.py
  int64_t outer, n, inner, m, k;
  int64_t is_sorted;
  int64_t threads;
  double q;
  const void* items;
  const int64_t* ids;
  void* out;
  int64_t* positions;
};

template <class T, class Quantile, class Groups>
void call_with(const arguments& a, const Groups& groups) {
  const auto policy = strew::par.threads(static_cast<int>(a.threads));
  const auto items = strew::view(static_cast<const T*>(a.items), {a.outer, a.n, a.inner});
  const auto asked = strew::options().dim(1).skip_out_of_range();
  if (a.verb == 0) {
    strew::quantile(policy, items, groups, strew::view(static_cast<Quantile*>(a.out), {a.outer, a.m, a.inner}), a.q,
                    asked);
  } else if (a.verb == 1) {
    const auto values = strew::view(static_cast<T*>(a.out), {a.outer, a.m, a.k, a.inner});
    const auto positions = strew::view(a.positions, {a.outer, a.m, a.k, a.inner});
    strew::top_k(policy, items, groups, strew::outputs(values, positions), asked);
  } else if (a.verb == 2) {
    strew::argsort(policy, items, groups, strew::view(a.positions, {a.outer, a.n, a.inner}), asked);
  } else if constexpr (EVERY_TYPE && std::is_same_v<T, float>) {
    const auto out = strew::view(static_cast<float*>(a.out), {a.outer, a.verb == 5 ? a.m : a.n, a.inner});
    if (a.verb == 3) strew::exclusive_scan(policy, items, groups, out, asked);
    if (a.verb == 4) strew::inclusive_scan(policy, items, groups, out, strew::max{}, asked);
    if (a.verb == 5) strew::reduce(policy, items, groups, out, asked.order_free());
  }
}

template <class T, class Quantile = double>
void call(const arguments& a) {
  const auto ids = strew::view(a.ids, {a.n});
  if (a.is_sorted != 0) return call_with<T, Quantile>(a, strew::by_sorted_index(ids, a.m));
  call_with<T, Quantile>(a, strew::by_index(ids, a.m));
}

}  // namespace

extern "C" void strew_order(const void* given) {
  const auto& a = *static_cast<const arguments*>(given);
#if EVERY_TYPE
  switch (a.type) {
    case 1: return call<double>(a);
    case 2: return call<strew::half>(a);
    case 3: return call<int64_t>(a);
    case 4: return call<std::uint8_t>(a);
    case 5: return call<bool>(a);
    case 6: return call<long double>(a);
    default: break;
  }
#endif
  call<float, float>(a);
}
