// How the time to import a file grows with its rows. Exits 1 if a target is missed.
//
//   ./bazelw run //tests/benchmarks:files
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <limits>

#include "analysis/import/import.h"
#include "model/rows/row_writer.h"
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

/// Whether it is read and written as CSV, or refused if it is too long.
bool is_handled(const TextFile& file, Count rows) {
  try {
    Catalog catalog(built_in_descriptions());
    const std::string csv = format_rows(import_files({&file, 1}, {}, catalog).rows, Format::csv);
    return rows <= kCellLimit && std::ranges::count(csv, '\n') == rows + 1;
  } catch (const InputError& error) {
    return rows > kCellLimit && std::string(error.what()).find("limit") != std::string::npos;
  }
}

double in_seconds(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

/// The least CPU time of several processes. Within one, only a small file would find its memory
/// already mapped.
double seconds_for(const Kind& kind, Count rows) {
  const TextFile file = file_of(kind, rows);
  double best = std::numeric_limits<double>::infinity();
  for (int round = 0; round < kRounds; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      _exit(is_handled(file, rows) ? 0 : 1);
    }
    int status = 1;
    rusage usage{};
    if (wait4(child, &status, 0, &usage) < 0 || status != 0) {
      throw std::runtime_error(fmt::format("{}: wrong result for {} rows", kind.name, rows));
    }
    best = std::min(best, in_seconds(usage.ru_utime) + in_seconds(usage.ru_stime));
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
