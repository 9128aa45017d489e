// The text of errors.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

#include "error.hpp"

namespace strew::detail {

STREW_DETAIL_COMPILED void phrase::append_to(std::string& message) const {
  if (text_ != nullptr) {
    message += text_;
  } else {
    message += is_signed_ ? std::to_string(static_cast<int64_t>(number_)) : std::to_string(number_);
  }
}

STREW_DETAIL_COMPILED std::string join_message(std::initializer_list<phrase> phrases) {
  std::string message = "strew: ";
  for (const phrase& each : phrases) each.append_to(message);
  return message;
}

STREW_DETAIL_COMPILED void print_and_abort(const char* message) {
  std::fprintf(stderr, "%s\n", message);
  std::abort();
}

}  // namespace strew::detail
