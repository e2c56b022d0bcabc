#include "hw/control/results/measured_timeline.h"

#include <algorithm>
#include <limits>

#include "hw/protocol/threads.h"
#include "model/network/wire.h"

namespace wiretwin::hw {
namespace {

using std::chrono::nanoseconds;

/// So that a level's rates are those of several bursts.
constexpr Count kEntriesPerLevel = 20;

struct Stretch {
  Duration offset_of(std::int64_t time_ns) const {
    return nanoseconds(std::clamp(time_ns, from_ns, until_ns) - from_ns);
  }

  std::int64_t from_ns = 0;
  std::int64_t until_ns = std::numeric_limits<std::int64_t>::max();
};

/// With the name that the simulator gives the same thread or stream.
Stage stage_for(const Cell& cell, Activity activity, bool is_near) {
  if (activity == Activity::copying) {
    return Stage::gpu_copy;
  }
  if (activity == Activity::computing) {
    return cell.workload_device == WorkloadDevice::gpu ? Stage::gpu : Stage::cpu_workload;
  }
  if (cell.transport == Transport::roce) {
    return is_near ? Stage::tx_engine : Stage::rx_engine;
  }
  if (activity == Activity::sending) {
    return Stage::tx_worker;
  }
  return is_socket(cell.transport) ? Stage::rx_reader : Stage::rx_worker;
}

Track track_for(const Cell& cell, Activity activity, bool is_near) {
  const StageInfo& info = info_of(stage_for(cell, activity, is_near));
  return {info.place, std::string(info.name)};
}

void add_slices(Track& track, const Journal& journal, const Stretch& stretch) {
  Duration last_end{};
  for (const JournalEntry& entry : journal.entries) {
    const Slice slice{std::max(last_end, stretch.offset_of(entry.begin_ns)),
                      stretch.offset_of(entry.end_ns)};
    if (slice.end > slice.begin) {
      track.slices.push_back(slice);
      last_end = slice.end;
    }
  }
}

struct Totals {
  Count sent = 0;
  Count arrived = 0;
  Count lost = 0;
  Count calls = 0;
};

Totals totals_at(const std::vector<const Journal*>& journals, std::int64_t time_ns) {
  Totals totals;
  for (const Journal* const journal : journals) {
    const std::vector<JournalEntry>& entries = journal->entries;
    const auto unended = std::ranges::upper_bound(entries, time_ns, {}, &JournalEntry::end_ns);
    if (journal->activity == Activity::in_flight) {
      totals.calls +=
          std::ranges::upper_bound(entries, time_ns, {}, &JournalEntry::begin_ns) - unended;
    } else if (unended != entries.begin()) {
      const JournalEntry& last = *std::prev(unended);
      totals.sent += last.sent;
      totals.arrived += last.arrived;
      totals.lost += last.lost;
    }
  }
  return totals;
}

std::vector<Level> levels_of(const Cell& cell, const std::vector<const Journal*>& journals,
                             const Stretch& stretch, Count most) {
  const std::int64_t step_ns = ceil_div(stretch.until_ns - stretch.from_ns, most);
  const auto rate_of = [&](Count messages) {
    return Rate::of(counted_bytes(cell) * messages, nanoseconds(step_ns));
  };
  std::vector<Level> levels;
  Totals before = totals_at(journals, stretch.from_ns);
  for (std::int64_t time_ns = stretch.from_ns + step_ns; time_ns <= stretch.until_ns;
       time_ns += step_ns) {
    const Totals now = totals_at(journals, time_ns);
    // A message may arrive before the call that sends it has returned.
    const Count queued = std::max<Count>(0, now.sent - now.arrived - now.lost);
    levels.push_back({stretch.offset_of(time_ns), rate_of(now.sent - before.sent),
                      rate_of(now.arrived - before.arrived), static_cast<double>(queued),
                      static_cast<double>(now.calls)});
    before = now;
  }
  return levels;
}

}  // namespace

Count entries_per_journal(const Cell& cell, Count slices) {
  Count tracks = 0;
  for (const bool is_near : {true, false}) {
    const ThreadCounts threads = thread_counts(cell, is_near);
    tracks += threads.senders + threads.receivers * (cell.has_workload() ? 3 : 1);
  }
  return slices / std::max<Count>(tracks, 1);
}

Timeline measured_timeline(const Cell& cell, const Reports& reports, Count slices) {
  std::vector<const Journal*> journals;
  Stretch stretch;
  for (const StreamReport* const report : {&reports.near, &reports.far}) {
    for (const Journal& journal : report->tallies.journals) {
      journals.push_back(&journal);
      stretch = {journal.from_ns, std::min(stretch.until_ns, journal.until_ns)};
    }
  }
  if (journals.empty() || stretch.until_ns <= stretch.from_ns) {
    return {};
  }
  Timeline timeline;
  Count most_slices = 0;
  for (std::size_t i = 0; i < journals.size(); ++i) {
    if (journals[i]->activity != Activity::in_flight) {
      const bool is_near = i < reports.near.tallies.journals.size();
      Track& track = timeline.tracks.emplace_back(track_for(cell, journals[i]->activity, is_near));
      add_slices(track, *journals[i], stretch);
      most_slices = std::max(most_slices, std::ssize(track.slices));
    }
  }
  if (const Count levels = std::min(levels_for(slices), ceil_div(most_slices, kEntriesPerLevel));
      levels > 0) {
    timeline.levels = levels_of(cell, journals, stretch, levels);
  }
  return timeline;
}

}  // namespace wiretwin::hw
