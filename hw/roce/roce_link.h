// One end of a RoCE cell: a device for each rail, and a queue pair for each pair and direction.
#pragma once

#include <deque>
#include <vector>

#include "hw/roce/device.h"
#include "hw/roce/initiator.h"
#include "hw/roce/queue_pair.h"
#include "hw/roce/responder.h"
#include "hw/worker/link.h"

namespace wiretwin::hw::roce {

class RoceLink final : public Link {
 public:
  RoceLink(Job job, Engine* engine);

  Address address() override;
  void connect(const Address& peer) override;
  std::vector<Sender*> senders() override;
  std::vector<Receiver*> receivers() override;
  void check_health() override;
  DeviceCounts counts() override;
  Facts facts() override;

 private:
  struct Baseline {
    const Device* device;
    DeviceCounts totals;
  };

  void add_rail(const Port& port);
  void add_stream(const Stream& stream, Engine* engine);

  Job job_;
  // Deques, because each refers to the elements of those above it.
  std::deque<Device> devices_;
  std::deque<QueuePair> pairs_;
  std::deque<Initiator> initiators_;
  std::deque<Responder> responders_;
  std::vector<Baseline> baselines_;
};

}  // namespace wiretwin::hw::roce
