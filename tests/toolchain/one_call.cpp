#include <cstdint>
#include <type_traits>

#include <strew/strew.hpp>

template <class Reducer>
auto outputs_for(strew::view<float> values, strew::view<std::int64_t> positions) {
  if constexpr (std::is_same_v<Reducer, decltype(strew::argmax{})>) {
    return strew::outputs(values, positions);
  } else {
    return values;
  }
}

void one_call(strew::view<const float> items, strew::view<const std::int64_t> ids, strew::view<float> values,
              strew::view<std::int64_t> positions) {
  const auto reducer = strew::REDUCER{};
  strew::reduce(strew::par, items, strew::GROUPS(ids),
                outputs_for<std::remove_const_t<decltype(reducer)>>(values, positions), reducer);
}
