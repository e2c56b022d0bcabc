// When senders send and receivers stall. Both backends keep to it.
#pragma once

#include "model/scenario/cell.h"

namespace wiretwin {

/// How long ping-pong waits for a datagram's answer before it sends the next.
inline constexpr Duration kPingPatience = std::chrono::milliseconds(100);

/// For `make_setup`: checks the settings of bursts, stalls and ping-pong. Throws SettingError.
void complete_timing(Cell& cell);

/// Something that lasts for `length` from the start of each period. With no period it never does.
struct Recurring {
  constexpr bool happens() const { return period > Duration{}; }
  /// The first time from `time` on that lies outside it.
  constexpr Duration end_after(Duration time) const {
    return happens() && time % period < length ? time - time % period + length : time;
  }

  Duration length{};
  Duration period{};
};

constexpr Recurring bursts_of(const Cell& cell) { return {cell.burst_time, cell.burst_period}; }
constexpr Recurring stalls_of(const Cell& cell) { return {cell.stall_time, cell.stall_period}; }

/// How long after the start of each period that sender, from 0, begins its burst.
Duration burst_offset(const Cell& cell, Count sender, Count senders, std::uint64_t seed);

/// The share of the time in which senders send.
double duty_of(const Cell& cell);
/// The mean of `target_gbps` over bursts and pauses.
inline Rate mean_target(const Cell& cell) { return cell.target * duty_of(cell); }

/// The rate of one of the `sharing` senders on a cable. `target` is its own, or 0. Even an unpaced
/// burst keeps to the cable's rate, or it would only fill the send queue and outlast its time.
Rate sending_rate(const Cell& cell, Rate target, Rate cable, Count sharing,
                  LinkLayer layer = LinkLayer::ethernet);

/// Which of a paced sender's messages are due. They fall due in batches, each with its first
/// message, so a late sender catches up. Times count from the start of the first burst.
class Timetable {
 public:
  /// What becomes of a burst's messages when its time is over.
  enum class Remainder {
    forfeited,  ///< All but one batch, unless the sender was only asleep and not too slow.
    sent_late,  ///< Until the next burst begins.
  };

  /// Messages of that size go at that rate, which is not 0, during bursts or all the time.
  Timetable(Rate rate, Bytes message, Count batch, Recurring bursts, Remainder remainder);

  /// How many may go at that time, which is no earlier than the last.
  Count due(Duration time) {
    if (time >= next_ || bursts_.happens()) {
      advance(time);
    }
    return end_ - taken_;
  }
  void take(Count messages) { taken_ += messages; }

  /// When more will be due.
  Duration next() const { return next_; }
  bool has_finished_burst() const { return taken_ == burst_end_; }
  /// When the next message of this burst would have gone, had they all been evenly spaced.
  Duration time_of_next() const;

 private:
  void advance(Duration time);
  Count first_of(Count burst) const;

  double message_ps_;
  double batch_ps_;
  Count batch_;
  Recurring bursts_;
  Remainder remainder_;
  Duration next_{};
  Count burst_ = 0;
  bool had_caught_up_ = true;  ///< When it last asked.
  // Messages are numbered from 0, whether they are sent or forfeited.
  Count taken_ = 0;
  Count end_ = 0;
  Count burst_end_ = -1;
};

}  // namespace wiretwin
