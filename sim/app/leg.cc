#include "sim/app/leg.h"

#include "sim/app/pacer.h"

namespace wiretwin::sim {
namespace {

void count_down(Countdown* countdown, Count messages) {
  if (countdown == nullptr || messages == 0) {
    return;
  }
  countdown->left -= messages;
  if (countdown->left == 0) {
    countdown->on_finished();
  }
}

}  // namespace

void Leg::count_offered(Count messages) const {
  meter().add(Tally::offered, messages);
  if (countdown != nullptr) {
    meter().add(Tally::byte_offered, (countdown->message * messages).count());
  }
}

void Leg::count_dropped(Tally where, Count messages) const {
  if (messages == 0) {
    return;
  }
  meter().add(where, messages);
  if (rally != nullptr) {
    rally->on_lost();
  }
  // A ping that is lost takes its answer with it.
  count_down(countdown, rally != nullptr && is_forward ? 2 * messages : messages);
}

void Leg::deliver(Instant born, Count messages) const {
  if (rally == nullptr) {
    meter().record_latency(sender().world().now() - born, messages);
  }
  count_delivered(messages);
}

void Leg::record_latencies(Instant born, const Train& train) const {
  if (rally == nullptr) {
    meter().record_latencies(born, train);
  }
}

void Leg::count_delivered(Count messages) const {
  meter().count_delivered(messages);
  if (rally != nullptr) {
    rally->on_delivered(is_forward);
  }
  if (countdown != nullptr) {
    meter().add(Tally::byte_delivered, (countdown->message * messages).count());
    count_down(countdown, messages);
  }
}

}  // namespace wiretwin::sim
