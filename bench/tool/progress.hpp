#pragma once

#include <unistd.h>

#include <cstdio>
#include <string>

namespace strew::bench {

// A line on standard error, if that is a terminal, which is erased when the object goes.
class progress {
 public:
  explicit progress(const std::string& doing) {
    constexpr int narrowest_terminal = 79;  // a line that wraps cannot be erased
    std::fflush(stdout);
    if (is_shown_) std::fprintf(stderr, "%.*s", narrowest_terminal, doing.c_str());
  }

  ~progress() {
    if (is_shown_) std::fputs("\r\x1b[K", stderr);
  }

  progress(const progress&) = delete;
  progress& operator=(const progress&) = delete;

 private:
  bool is_shown_ = isatty(STDERR_FILENO) != 0;
};

}  // namespace strew::bench
