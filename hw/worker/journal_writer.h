// Keeps one journal for `--trace`, until it is full or the duration ends.
#pragma once

#include <utility>

#include "hw/protocol/messages.h"
#include "hw/worker/run_times.h"

namespace wiretwin::hw {

class JournalWriter {
 public:
  JournalWriter(Activity activity, const Job& job, const RunTimes& times)
      : most_(static_cast<std::size_t>(job.journal_entries)),
        is_open_(most_ > 0),
        journal_{activity, in_ns(times.traced_from), in_ns(times.timed_until)} {
    journal_.entries.reserve(most_);
  }

  bool is_open() const { return is_open_; }

  void add(const JournalEntry& entry) {
    if (!is_open_) {
      return;
    }
    if (entry.end_ns < journal_.from_ns) {
      journal_.entries.clear();  // The last one before the start gives the totals so far.
    }
    is_open_ = entry.begin_ns < journal_.until_ns && journal_.entries.size() < most_;
    if (is_open_) {
      journal_.entries.push_back(entry);
    } else {
      journal_.until_ns = std::min(journal_.until_ns, entry.begin_ns);
    }
  }

  void add(const Interval& interval) { add({in_ns(interval.begin), in_ns(interval.end)}); }

  void hand_in(Tallies& tallies) {
    if (most_ > 0) {
      tallies.journals.push_back(std::move(journal_));
    }
  }

 private:
  std::size_t most_;
  bool is_open_;
  Journal journal_;
};

}  // namespace wiretwin::hw
