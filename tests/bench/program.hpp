// Runs strew-bench as a user does.
#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "helpers.hpp"
#include "support/text_file.hpp"

namespace strew::bench {

struct outcome {
  int status;  // -1 after a signal
  std::string out;
  std::string err;
};

inline outcome run_program(const std::string& arguments) {
  const temporary_file out("out", "");
  const temporary_file err("err", "");
  const std::string command =
      "exec '" STREW_BENCH_PROGRAM "' " + arguments + " >'" + out.path() + "' 2>'" + err.path() + "'";
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_bytes(out.path()), read_bytes(err.path())};
}

// One iteration of each case, and no measuring of the bandwidth.
inline const std::string briefly = " --bandwidth 10 --benchmark_min_time=0.0000001";

// Of these, a build times those that it has.
inline const std::string every_case = " --families all --types float,double,half,bfloat16,quantized8,quantized4";

}  // namespace strew::bench
