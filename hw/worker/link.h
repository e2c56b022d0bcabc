// What a backend gives the measuring loop. The loop calls it once for each burst, and each Sender
// and Receiver from a thread of its own. No call may allocate, or block for more than a moment.
//
// To fail the cell, throw any std::exception whose message names the cause. Throw HostError where
// this host lacks a device, library or permission, and say how to get it.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "hw/collective/mesh.h"
#include "hw/compute/engine.h"
#include "hw/protocol/messages.h"

namespace wiretwin::hw {

/// The longest that a call may wait for the network.
inline constexpr std::chrono::milliseconds kLongestWait(20);

/// The loop's part of one message: the payload, and for DPDK the `kStampSize` bytes before it,
/// which pad the headers to 64.
using Buffer = std::span<std::byte>;

class Sender {
 public:
  virtual ~Sender() = default;

  /// Up to `most` free buffers for the loop to fill; none if all are in use. Called only once the
  /// buffers before them have all been sent.
  virtual std::span<const Buffer> prepare(Count most) = 0;

  /// Passes on as many of the prepared buffers as the network takes, in order, and returns how
  /// many. The loop calls it again for the rest.
  virtual Count send() = 0;

  /// For one-sided operations: reaps completions, and returns how many messages are known to have
  /// been delivered so far, in order.
  virtual Count confirmed() { return 0; }

  /// After the last `send`, called until it returns true: all that was sent has left.
  virtual bool flush() { return true; }
};

/// A receiver whose messages land in the engine's memory, where a workload can use them.
class Lender {
 public:
  virtual ~Lender() = default;

  /// Holds one of the last `receive`'s messages beyond the next, and returns its payload's address.
  virtual const std::byte* keep(std::size_t index) = 0;
  /// Takes back those that were kept longest.
  virtual void release(Count count) = 0;
};

class Receiver {
 public:
  virtual ~Receiver() = default;

  /// The whole messages that have arrived, perhaps none, valid until the next call. A stray is any
  /// buffer of the wrong size, such as an empty one, or with another run's stamp.
  virtual std::span<const Buffer> receive() = 0;

  /// From now on `receive` waits no longer than this, if it waits at all.
  virtual void set_patience(std::chrono::nanoseconds /*patience*/) {}

  /// Null if a workload must copy the messages.
  virtual Lender* lender() { return nullptr; }
  /// Whether payloads land in a GPU's own memory, so that `receive` returns only their stamps.
  virtual bool is_split() const { return false; }
};

/// One end of a cell. Its constructor opens the devices, and must not wait for the other end.
class Link {
 public:
  virtual ~Link() = default;

  virtual Address address() = 0;
  /// Both ends connect at the same time.
  virtual void connect(const Address& peer) = 0;

  /// As many as `thread_counts` says. They belong to the link.
  virtual std::vector<Sender*> senders() = 0;
  virtual std::vector<Receiver*> receivers() = 0;

  /// Called first on each sender's and receiver's own thread, once that is pinned.
  virtual void enter_thread() {}

  /// Called ten times a second while the threads run. Throws if the link has gone down.
  virtual void check_health() = 0;

  /// Called after the threads have ended, while the other end still exists.
  virtual DeviceCounts counts() = 0;
  virtual Facts facts() = 0;
};

/// For `Link::senders` and `Link::receivers`.
template <class Interface, class Owned>
std::vector<Interface*> pointers_to(Owned& owned) {
  std::vector<Interface*> pointers;
  pointers.reserve(owned.size());
  for (auto& each : owned) {
    pointers.push_back(&each);
  }
  return pointers;
}

/// `engine` is null unless this end has a workload. It outlives the link.
using OpenLink = std::unique_ptr<Link> (*)(const Job& job, Engine* engine);

/// A worker's whole `main`. It keeps standard output for itself; anything printed goes to
/// standard error, whose last lines wiretwin shows if the worker dies. A backend with no
/// `open_mesh` runs no collectives.
int run_worker(OpenLink open, OpenMesh open_mesh = nullptr);

}  // namespace wiretwin::hw
