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
  // Throws if a file cannot be created.
  reporters(BenchmarkReporter& display, const std::optional<std::string>& json_path,
            const std::optional<std::string>& csv_path);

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

  std::list<file> files_;
  std::vector<BenchmarkReporter*> all_;
};

}  // namespace strew::bench
