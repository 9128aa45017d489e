#include "support/operation.hpp"

#include <array>
#include <cstddef>
#include <map>
#include <stdexcept>

namespace strew_test {
namespace {

std::map<std::string, operation>& registry() {
  static std::map<std::string, operation> by_name;
  return by_name;
}

std::vector<const operation*> select(bool lazy) {
  std::vector<const operation*> chosen;
  for (const auto& entry : registry()) {
    if (entry.second.lazy.has_value() == lazy) chosen.push_back(&entry.second);
  }
  return chosen;
}

}  // namespace

const char* name_of(group_kind kind) {
  constexpr std::array names{"by_index", "by_sorted_index", "by_offsets", "by_starts", "by_lengths", "by_size"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string describe(const raw_options& options) {
  std::string text = options.dim ? " dim(" + std::to_string(*options.dim) + ")" : "";
  if (options.include_self) text += " include_self()";
  if (options.keep_empty) text += " keep_empty()";
  if (options.skip_out_of_range) text += " skip_out_of_range()";
  if (options.any_order) text += " any_order()";
  if (options.unchecked) text += " unchecked()";
  return text;
}

operation_set::operation_set(std::initializer_list<operation> members) {
  for (const operation& member : members) {
    if (!registry().emplace(member.name, member).second) throw std::logic_error("two operations named " + member.name);
  }
}

std::vector<const operation*> operations() { return select(false); }
std::vector<const operation*> lazy_operations() { return select(true); }

const operation& find_operation(const std::string& name) {
  const auto found = registry().find(name);
  if (found == registry().end()) throw std::logic_error("this program has no operation named " + name);
  return found->second;
}

}  // namespace strew_test
