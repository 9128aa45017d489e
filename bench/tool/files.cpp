#include "tool/files.hpp"

#include <cerrno>
#include <cstring>
#include <iomanip>
#include <stdexcept>
#include <utility>

#include "tool/row.hpp"

namespace strew::bench {
namespace {

// Google Benchmark's own CSV is deprecated, and keeps all that names a case in one column.
class csv_reporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override {
    GetOutputStream().precision(9);
    GetOutputStream() << "family,operation,reducer,type,width,peer,aggregate,check,seconds," << speed_counter << ','
                      << floor_counter << ',' << scratch_counter << ',' << speedup_counter << ",kernels\n";
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (const auto line = row_of(run)) print(*line);
    }
  }

 private:
  void print(const row& r) {
    std::ostream& out = GetOutputStream();
    for (const auto& name : {r.family, r.operation, r.reducer, r.type, r.width, r.peer, r.aggregate})
      out << name << ',';
    if (!r.is_right) {
      out << "wrong,,,,,," << std::quoted(r.kernels) << '\n';
      return;
    }
    out << "right," << r.seconds << ',' << r.bytes_per_second << ',' << r.floor_share << ','
        << static_cast<long long>(r.scratch_bytes) << ',' << r.speedup << ',' << std::quoted(r.kernels) << '\n';
  }
};

}  // namespace

reporters::reporters(BenchmarkReporter& display, std::optional<std::string> json_path,
                     std::optional<std::string> csv_path)
    : json_path_(std::move(json_path)), csv_path_(std::move(csv_path)), all_{&display} {}

void reporters::open(const std::string& path, std::unique_ptr<BenchmarkReporter> format) {
  file& added = files_.emplace_back(file{path, std::ofstream(path), std::move(format)});
  if (!added.stream) throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
  added.format->SetOutputStream(&added.stream);
  all_.push_back(added.format.get());
}

bool reporters::ReportContext(const Context& context) {
  if (json_path_) open(*json_path_, std::make_unique<benchmark::JSONReporter>());
  if (csv_path_) open(*csv_path_, std::make_unique<csv_reporter>());
  for (BenchmarkReporter* each : all_) each->ReportContext(context);
  return true;
}

void reporters::ReportRuns(const std::vector<Run>& runs) {
  for (BenchmarkReporter* each : all_) {
    each->ReportRuns(runs);
    each->GetOutputStream().flush();
  }
}

void reporters::Finalize() {
  for (BenchmarkReporter* each : all_) each->Finalize();
}

void reporters::close() {
  for (file& each : files_) {
    each.stream.close();
    if (!each.stream) throw std::runtime_error("could not write all of " + each.path);
  }
}

}  // namespace strew::bench
