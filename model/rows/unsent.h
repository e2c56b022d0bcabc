// Data that its senders never sent, which no counter of losses shows.
#pragma once

#include "model/rows/row.h"

namespace wiretwin {

/// What paced senders had to send, and what they did.
struct DueData {
  DueData() = default;
  /// They had that mean rate to keep for that time, in bursts of that period if any.
  DueData(Rate mean, Duration time, Duration period, double sent);

  DueData& operator+=(const DueData& other);
  /// By more than the end of the run explains.
  bool falls_short() const;

  double bits = 0;
  double last_burst_bits = 0;
  double sent_bits = 0;
};

/// Sets `unsent_pct`, and notes it, if data that could not wait falls short.
void note_unsent(Row& row, const DueData& due);
/// What was lost or never sent.
Figure missing_pct(const Row& row);

}  // namespace wiretwin
