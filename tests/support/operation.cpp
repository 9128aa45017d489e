#include "support/operation.hpp"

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
