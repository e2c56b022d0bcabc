#include "model/rows/trace_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "model/rows/record.h"

namespace wiretwin {
namespace {

using Events = std::vector<std::string>;

std::string title_of(const Row& row) {
  const Cell& cell = row.cell;
  if (cell.has_traffic_file()) {
    return "predicted " + cell.traffic;
  }
  return fmt::format("{} {} {} B", row.outcome.source == "sim" ? "predicted" : "measured",
                     name_of(cell.transport), cell.payload.count());
}

void add_name(Events& events, std::string_view of, std::size_t process, std::size_t thread,
              std::string_view name) {
  events.push_back(
      fmt::format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})", of,
                  process, thread, json_string(name)));
}

/// Perfetto wants thread numbers that no other process has.
void add_tracks(Events& events, const Timeline& timeline, std::size_t process,
                std::size_t& thread) {
  std::map<std::string, int> instances;
  for (const Track& track : timeline.tracks) {
    add_name(
        events, "thread", process, ++thread,
        fmt::format("{}: {} {}", kTrackGroupNames.at(static_cast<std::size_t>(track.group)),
                    track.name,
                    track.port.empty() ? std::to_string(++instances[track.name]) : track.port));
    const std::string name = json_string(track.name);
    for (const Slice& slice : track.slices) {
      // In whole nanoseconds, lest rounding make neighbours overlap.
      const auto begin = std::chrono::floor<std::chrono::nanoseconds>(slice.begin);
      const auto end = std::chrono::floor<std::chrono::nanoseconds>(slice.end);
      events.push_back(
          fmt::format(R"({{"ph":"X","name":{},"pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f}}})", name,
                      process, thread, to_microseconds(begin), to_microseconds(end - begin)));
    }
  }
}

void add_levels(Events& events, const Row& row, std::size_t process) {
  for (std::size_t i = 0; i < row.timeline.levels.size(); ++i) {
    const Level& level = row.timeline.levels[i];
    const auto add = [&](std::string_view name, std::string_view unit, double value) {
      events.push_back(
          fmt::format(R"({{"ph":"C","name":{},"pid":{},"ts":{:.3f},"args":{{"{}":{:.6g}}}}})",
                      json_string(name), process, to_microseconds(level.time), unit, value));
    };
    add("nic: sent", "Gb/s", level.sent.in_gbps());
    add("wire: arrived", "Gb/s", level.arrived.in_gbps());
    add("queues: on their way", "messages", level.queued);
    if (row.outcome.peak_ring) {
      add("queues: receive ring", "descriptors", level.ring);
    }
    if (row.cell.has_workload()) {
      add("queues: in flight", "calls", level.calls);
    }
    for (const QueueTrace& queue : row.timeline.queues) {
      add("switch queue: " + queue.port, "bytes", static_cast<double>(queue.peaks.at(i).count()));
    }
  }
}

}  // namespace

void ask_for_timelines(Plan& plan) {
  if (std::ssize(plan.setups) > kTraceCellLimit) {
    throw InputError(fmt::format("--trace takes at most {} cells, not {}; pick some with --set",
                                 kTraceCellLimit, plan.setups.size()));
  }
  for (Setup& setup : plan.setups) {
    setup.trace_slices = kTraceSliceLimit / std::ssize(plan.setups);
  }
}

std::string format_trace(std::span<const Row> rows) {
  Events events;
  std::size_t process = 0;
  std::size_t thread = rows.size();
  for (const Row& row : rows) {
    ++process;
    add_name(events, "process", process, process,
             fmt::format("row {}: {}", process, title_of(row)));
    add_tracks(events, row.timeline, process, thread);
    add_levels(events, row, process);
  }
  return fmt::format("{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{}\n]}}\n",
                     fmt::join(events, ",\n"));
}

}  // namespace wiretwin
