// A program of the user's own, which a `Simulation` runs on its hosts.
#pragma once

#include <functional>

#include "model/setup.h"
#include "model/units.h"
#include "sim/congestion_control.h"

namespace wiretwin::sim {

/// A host or a switch of one `Simulation`.
enum class NodeId : Count {};

/// Carries messages one way, in order, and loses none.
class Connection {
 public:
  virtual ~Connection() = default;

  /// Queues a message of 1 byte to 1 GiB. Throws InputError for another size.
  virtual void send(Bytes size) = 0;
};

/// A resource of the application's own, such as a decoder or a disk, that does one job at a time.
/// Rows give its load, and name it if it is the bottleneck.
class CustomStage {
 public:
  virtual ~CustomStage() = default;

  /// `on_done` is called when this job, which takes `work`, and all before it are done.
  virtual void serve(Duration work, std::function<void()> on_done) = 0;
};

/// Literals, since rows refer to them.
struct StageName {
  consteval StageName(const char* its_name, const char* its_help)
      : name(its_name), help(its_help) {}

  const char* name;
  const char* help;
};

/// What it returns lives as long as the run.
class Environment {
 public:
  virtual ~Environment() = default;

  virtual Instant now() const = 0;
  virtual void after(Duration delay, std::function<void()> action) = 0;

  /// A flow between two hosts, with a thread at each end. It takes the profile, `transport`, and
  /// `tx_depth` or `socket_buffer_bytes` from `setup`. Throws InputError unless the transport is
  /// `roce` or `tcp`.
  virtual Connection& connect(NodeId from, NodeId to, const Setup& setup,
                              std::function<void(Bytes size)> on_message,
                              CongestionControlFactory control) = 0;
  /// Throws InputError if the name is empty or a built-in stage's.
  virtual CustomStage& add_stage(StageName name) = 0;
};

class Application {
 public:
  virtual ~Application() = default;

  /// Called when a run begins.
  virtual void start(Environment& environment) = 0;
};

}  // namespace wiretwin::sim
