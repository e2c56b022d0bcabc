// One end of a RoCE cell: a device for each rail, and a queue pair for each pair and direction.
#pragma once

#include <deque>
#include <vector>

#include "hw/roce/initiator.h"
#include "hw/roce/rails.h"
#include "hw/roce/responder.h"
#include "hw/roce/verbs/queue_pair.h"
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
  void add_stream(const QueuePairPlan& stream, Engine* engine);

  Job job_;
  Rails rails_;
  // Deques, because each refers to the elements of those above it.
  std::deque<VerbsQueuePair> pairs_;
  std::deque<Initiator> initiators_;
  std::deque<Responder> responders_;
};

}  // namespace wiretwin::hw::roce
