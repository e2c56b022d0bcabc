// How the time to import a file grows with its rows. Exits 1 if a target is missed.
//
//   ./bazelw run //tests/benchmarks:files
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <limits>

#include "analysis/import/import.h"
#include "model/row_writer.h"
#include "scenarios/built_in.h"

namespace wiretwin::benchmark {
namespace {

constexpr int kRounds = 2;
/// For ten times the rows. The larger file no longer fits in the caches.
constexpr double kMostGrowth = 15;

struct Kind {
  std::string_view name;
  std::string_view header;
  /// A row is these two with its size between them.
  std::string_view before;
  std::string_view after;
};

constexpr auto kKinds = std::to_array<Kind>({
    {"CSV", "transport,payload_bytes,gbps\n", "roce,", ",97.5\n"},
    {"JSON Lines", "", R"({"transport":"roce","payload_bytes":)", ",\"gbps\":97.5}\n"},
    {"perftest",
     "Send BW Test\n#bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n", "",
     " 1000 0.00 97.50 0.185966\n"},
    {"iperf3 text", "", "[5] 0.00-10.00 sec ", " MBytes 9.41 Gbits/sec receiver\n"},
    {"iperf3 JSON", "", R"({"start":{"test_start":{"blksize":)",
     "}},\"end\":{\"sum_received\":{\"bits_per_second\":9e9}}}\n"},
    {"nccl-tests", "# size count type redop root time algbw busbw #wrong\n", "",
     " 2 float sum -1 28.01 1.00 1.00 0\n"},
    {"runs.csv", "backend,payload,gbps\n", "rdma,", ",97.5\n"},
});

TextFile file_of(const Kind& kind, Count rows) {
  TextFile file{"large", std::string(kind.header)};
  for (Count row = 1; row <= rows; ++row) {
    file.text += fmt::format("{}{}{}", kind.before, row, kind.after);
  }
  return file;
}

/// The least CPU time in which it is read and written as CSV, or refused if it is too long.
double seconds_for(const Kind& kind, Count rows) {
  const TextFile file = file_of(kind, rows);
  Catalog catalog(built_in_descriptions());
  double best = std::numeric_limits<double>::infinity();
  for (int round = 0; round < kRounds; ++round) {
    const std::clock_t start = std::clock();
    try {
      const std::string csv = format_rows(import_files({&file, 1}, {}, catalog).rows, Format::csv);
      if (rows > kCellLimit || std::ranges::count(csv, '\n') != rows + 1) {
        throw std::logic_error(fmt::format("{}: wrong rows for {} lines", kind.name, rows));
      }
    } catch (const InputError& error) {
      if (rows <= kCellLimit || std::string(error.what()).find("limit") == std::string::npos) {
        throw;
      }
    }
    best = std::min(best, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return best;
}

bool meets_targets(const Kind& kind) {
  const double tenth = seconds_for(kind, kCellLimit / 10);
  const double full = seconds_for(kind, kCellLimit);
  const double refusal = seconds_for(kind, kCellLimit * 10);
  const bool is_met = full < kMostGrowth * tenth && refusal < full;
  fmt::print(
      "{:<12} {} rows: {:4.1f} x a tenth of them ({:.2f} s). Refusing {}: {:.2f} x that. {}\n",
      kind.name, kCellLimit, full / tenth, full, kCellLimit * 10, refusal / full,
      is_met ? "met" : "MISSED");
  return is_met;
}

}  // namespace
}  // namespace wiretwin::benchmark

int main() {
  namespace benchmark = wiretwin::benchmark;
  try {
    const auto met = std::ranges::count_if(benchmark::kKinds, benchmark::meets_targets);
    return met == std::ssize(benchmark::kKinds) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
