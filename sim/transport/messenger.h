// Carries messages of any size from one thread to another, in order, over RoCE or TCP.
#pragma once

#include <functional>
#include <memory>

#include "sim/congestion_control.h"
#include "sim/core/inputs.h"
#include "sim/nic/flow.h"
#include "sim/transport/tcp_calls.h"

namespace wiretwin::sim {

class Messenger {
 public:
  virtual ~Messenger() = default;

  /// The sending thread has done its own work for the message; TCP's calls cost it more.
  virtual void send(Bytes size) = 0;
  /// Whether nothing is under way, so that it may be destroyed.
  virtual bool is_idle() const = 0;
};

struct MessengerSpec {
  Inputs& inputs;  ///< Its `transport` is `roce` or `tcp`.
  FlowEnds ends;
  ThreadSite sender;
  ThreadSite receiver;
  const CongestionControlFactory& control;
  bool is_warm = false;  ///< As in `TcpSpec`.
};

/// Under RoCE a message is a write that the receiver finds by polling. `on_message` is called as
/// each has arrived.
std::unique_ptr<Messenger> make_messenger(const MessengerSpec& spec, Callback on_message);

}  // namespace wiretwin::sim
