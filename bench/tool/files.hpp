// --json and --csv.
#pragma once

#include <benchmark/benchmark.h>

#include <fstream>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace strew::bench {

// Passes all on to the reporter of standard output, and to one for each file.
class reporters final : public benchmark::BenchmarkReporter {
 public:
  reporters(BenchmarkReporter& display, std::optional<std::string> json_path, std::optional<std::string> csv_path);

  // Creates the files, or throws. It comes just before the first case, so a run without cases leaves them alone.
  bool ReportContext(const Context& context) override;
  void ReportRuns(const std::vector<Run>& runs) override;
  void Finalize() override;

  // Throws if not all was written.
  void close();

 private:
  struct file {
    std::string path;
    std::ofstream stream;
    std::unique_ptr<BenchmarkReporter> format;
  };

  void open(const std::string& path, std::unique_ptr<BenchmarkReporter> format);

  std::optional<std::string> json_path_;
  std::optional<std::string> csv_path_;
  std::list<file> files_;
  std::vector<BenchmarkReporter*> all_;
};

}  // namespace strew::bench
