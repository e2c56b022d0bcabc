#include "model/rows/unsent.h"

#include <fmt/format.h>

namespace wiretwin {
namespace {

constexpr double kNearlyAllSent = 0.99;

}  // namespace

DueData::DueData(Rate mean, Duration time, Duration period, double sent)
    : bits(1e9 * mean.in_gbps() * to_seconds(time)),
      last_burst_bits(1e9 * mean.in_gbps() * to_seconds(period)),
      sent_bits(sent) {}

DueData& DueData::operator+=(const DueData& other) {
  bits += other.bits;
  last_burst_bits += other.last_burst_bits;
  sent_bits += other.sent_bits;
  return *this;
}

bool DueData::falls_short() const { return sent_bits < kNearlyAllSent * (bits - last_burst_bits); }

void note_unsent(Row& row, const DueData& due) {
  if (due.falls_short()) {
    row.unsent_pct = 100 * (1 - due.sent_bits / due.bits);
    add_note(row, {.text = fmt::format("{:.3g}% of the data is never sent, as its senders are held "
                                       "back or too slow, and loss_pct leaves that out",
                                       row.unsent_pct)});
  }
}

Figure missing_pct(const Row& row) {
  const Figure lost = row.outcome.loss_pct;
  return lost ? Figure(row.unsent_pct + *lost * (1 - row.unsent_pct / 100)) : lost;
}

}  // namespace wiretwin
