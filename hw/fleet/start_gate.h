// Makes the pairs of a round start their traffic together, however long each takes to log in.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <utility>

#include "model/base/units.h"

namespace wiretwin::hw {

class StartGate {
 public:
  /// At most `at_once` of the pairs log in at a time.
  StartGate(std::size_t pairs, std::size_t at_once) : awaited_(pairs), free_(at_once) {}

  /// One pair's turn. A pair that fails on the way holds up nobody.
  class Ticket {
   public:
    explicit Ticket(StartGate& gate) : gate_(gate) {
      std::unique_lock lock(gate_.mutex_);
      gate_.changed_.wait(lock, [&] { return gate_.free_ > 0; });
      --gate_.free_;
    }
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;
    ~Ticket() { arrive(); }

    void wait_for_all(Duration at_most) {
      arrive();
      std::unique_lock lock(gate_.mutex_);
      gate_.changed_.wait_for(lock, duration_cast<std::chrono::milliseconds>(at_most),
                              [&] { return gate_.awaited_ == 0; });
    }

   private:
    void arrive() {
      if (!std::exchange(has_arrived_, true)) {
        const std::scoped_lock lock(gate_.mutex_);
        --gate_.awaited_;
        ++gate_.free_;
        gate_.changed_.notify_all();
      }
    }

    StartGate& gate_;
    bool has_arrived_ = false;
  };

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t awaited_;
  std::size_t free_;
};

}  // namespace wiretwin::hw
