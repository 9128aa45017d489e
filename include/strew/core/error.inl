// The text of errors.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>

#include "error.hpp"

namespace strew::detail {

STREW_DETAIL_NOINLINE inline void append_number(std::string& message, uint64_t bits, bool is_signed) {
  char digits[24];
  if (is_signed) {
    std::snprintf(digits, sizeof(digits), "%lld", static_cast<long long>(bits));
  } else {
    std::snprintf(digits, sizeof(digits), "%llu", static_cast<unsigned long long>(bits));
  }
  message += digits;
}

STREW_DETAIL_COMPILED void phrase::append_to(std::string& message) const {
  if (kind_ == kind::text) {
    message += static_cast<const char*>(data_);
  } else if (kind_ == kind::list) {
    message += "[";
    for (uint64_t k = 0; k < number_; ++k) {
      if (k > 0) message += ", ";
      append_number(message, static_cast<uint64_t>(static_cast<const int64_t*>(data_)[k]), true);
    }
    message += "]";
  } else {
    append_number(message, number_, kind_ == kind::signed_number);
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
