// The updates as operations, which only the stress tests know how to call: see support/subject.cpp.

#include <cstdint>
#include <string>
#include <utility>

#include "support/make_operation.hpp"

namespace strew_test::stress {
namespace {

template <class Id, class Verb>
operation update(std::string name, reference::fold expected, Verb call_verb) {
  const auto run = [call_verb](const backend& where, const raw_call& call) {
    with_policy(where, [&](const auto& policy) {
      with_ids<Id>(call.groups.entries, call.groups.padding, [&](const auto& index) {
        call_verb(policy, typed<const float>(call.input), index, typed<float>(call.outs[0]),
                  typed_options(call.options));
      });
    });
  };
  const element_type value = element_type_of<float>();
  return {std::move(name), value, element_type_of<Id>(), {value}, {std::move(expected)}, run};
}

const operation_set updates{
    update<std::int32_t>("index_add", reference::sum, [](const auto&... given) { strew::index_add(given...); }),
    update<std::uint64_t>("index_put", reference::last, [](const auto&... given) { strew::index_put(given...); }),
};

}  // namespace
}  // namespace strew_test::stress
