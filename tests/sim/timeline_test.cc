#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "model/rows/row_writer.h"
#include "model/rows/trace_file.h"
#include "sim/simulator.h"
#include "tests/support/cells.h"
#include "tests/support/checks.h"

namespace wiretwin::sim {
namespace {

using namespace testing;

using namespace std::chrono_literals;

constexpr std::string_view kGemm = "transport=roce payload_bytes=4MiB link_gbps=100 workload=gemm";

Row traced(Setup setup, Count slices) {
  setup.trace_slices = slices;
  return Simulator().run(setup);
}

Count slices_in(const Timeline& timeline) {
  Count slices = 0;
  for (const Track& track : timeline.tracks) {
    slices += std::ssize(track.slices);
    Duration end{};
    bool is_in_order = true;
    for (const Slice& slice : track.slices) {
      is_in_order &= slice.begin >= end && slice.end > slice.begin;
      end = slice.end;
    }
    CHECK(is_in_order);
  }
  return slices;
}

TEST_CASE("a timeline is bounded and in order, and changes no figure") {
  Cells cells;
  const Plan plan = cells.plan(
      "software=daqiri,wiretwin transport=dpdk,roce,tcp,udp workload=none,fft pairs=2 "
      "placement=shared duration_s=0.03");
  for (const Setup& setup : plan.setups) {
    CAPTURE(identity(setup.cell));
    const Row plain = Simulator().run(setup);
    CHECK(plain.timeline.tracks.empty());
    const Row row = traced(setup, 2000);
    CHECK(format_rows(std::span(&row, 1), Format::csv) ==
          format_rows(std::span(&plain, 1), Format::csv));
    const Count slices = slices_in(row.timeline);
    CHECK(slices > 500);
    CHECK(slices <= 2000);
    CHECK(std::ssize(row.timeline.levels) >= levels_for(2000) / 5);
    CHECK(std::ssize(row.timeline.levels) <= levels_for(2000));
  }
  CHECK(slices_in(traced(plan.setups.front(), 1).timeline) <= 1);
}

TEST_CASE("a short run's timeline adds up to its row") {
  Cells cells;
  const Row row = traced(cells.setup(std::string(kGemm) + " duration_s=8.192ms"), 100'000);
  const auto gpu = std::ranges::find(row.timeline.tracks, TrackGroup::gpu, &Track::group);
  REQUIRE(gpu != row.timeline.tracks.end());
  Duration busy{};
  for (const Slice& slice : gpu->slices) {
    busy += slice.end - slice.begin;
  }
  CHECK(100 * ratio(busy, row.cell.duration) == within(0.01, known(row.outcome.gpu_pct)));
  CHECK(to_microseconds(gpu->slices.front().end - gpu->slices.front().begin) ==
        within(0.01, known(row.outcome.compute_us)));

  double gbps = 0;
  double most_calls = 0;
  Duration before{};
  for (const Level& level : row.timeline.levels) {
    gbps += level.arrived.in_gbps() * ratio(level.time - before, row.cell.duration);
    most_calls = std::max(most_calls, level.calls);
    before = level.time;
  }
  CHECK(gbps == within(0.01, known(row.outcome.gbps)));
  CHECK(most_calls >= 1);
  CHECK(most_calls <= static_cast<double>(row.cell.workload_buffers));
}

TEST_CASE("a trace file is in the Trace Event format") {
  Cells cells;
  const std::vector rows{traced(cells.setup(kGemm), 1500),
                         traced(cells.setup("transport=tcp"), 99)};
  const auto file = nlohmann::json::parse(format_trace(rows));
  std::map<int, std::string> processes;
  std::map<int, std::string> threads;
  std::map<int, double> busy_until;
  std::set<std::string> counters;
  Count slices = 0;
  for (const auto& event : file.at("traceEvents")) {
    const std::string phase = event.at("ph");
    const std::string name = event.at("name");
    const int process = event.at("pid");
    if (name == "process_name") {
      processes[process] = event.at("args").at("name");
    } else if (name == "thread_name") {
      CHECK(threads.emplace(event.at("tid"), event.at("args").at("name")).second);
    } else if (phase == "C") {
      CHECK((event.at("ts").is_number() && event.at("args").front().is_number()));
      counters.insert(name);
    } else {
      const int thread = event.at("tid");
      const double begin = event.at("ts");
      CHECK((phase == "X" && threads.contains(thread) && begin > busy_until[thread] - 1e-6));
      busy_until[thread] = begin + event.at("dur").get<double>();
      ++slices;
    }
    CHECK(processes.contains(process));
  }
  CHECK(slices == slices_in(rows[0].timeline) + slices_in(rows[1].timeline));
  CHECK(processes.at(2) == "row 2: predicted tcp 1024 B");
  CHECK(counters.size() == 5);
  std::string names;
  for (const auto& [thread, name] : threads) {
    CHECK_FALSE(processes.contains(thread));
    names += name + ";";
  }
  for (const char* name : {"cores: rx_engine 1", "nic: pcie_rx 1", "wire: wire 1", "gpu: gpu 1"}) {
    CHECK_HOLDS(names, name);
  }
  CHECK(nlohmann::json::parse(format_trace({})).at("traceEvents").empty());
}

TEST_CASE("a fabric's and a collective's timelines show switch queues and pauses") {
  Cells cells;
  for (const char* settings :
       {"transport=roce payload_bytes=1MiB hosts=4 pattern=incast",
        "software=nccl collective=all_reduce algorithm=tree protocol=bulk ranks=8"}) {
    CAPTURE(std::string(settings));
    const Row row =
        traced(cells.setup(settings + std::string(" switch.buffer=1MiB ecn=false")), 20'000);
    CHECK(slices_in(row.timeline) > 500);
    REQUIRE(!row.timeline.queues.empty());
    const QueueTrace& longest = row.timeline.queues.front();
    CHECK(longest.port.starts_with("switch0 to host"));
    CHECK(longest.peaks.size() == row.timeline.levels.size());
    CHECK(std::ranges::max(longest.peaks) > kibibytes(100));
    CHECK(std::ranges::any_of(row.timeline.tracks, [](const Track& track) {
      return track.name == "pause" && track.port.ends_with("to switch0");
    }));
    CHECK_HOLDS(nlohmann::json::parse(format_trace(std::span(&row, 1))).dump(),
                "switch queue: " + longest.port);
  }
}

TEST_CASE("cells share a trace file's limit") {
  Cells cells;
  Plan four = cells.plan("pairs=1,2,3,4");
  ask_for_timelines(four);
  CHECK(four.setups.back().trace_slices == kTraceSliceLimit / 4);
  Plan many = cells.plan("repeats=101");
  CHECK_HOLDS(refusal([&] { ask_for_timelines(many); }), "at most 100 cells");
}

}  // namespace
}  // namespace wiretwin::sim
