// The loops of system calls that write to a TCP connection and read from it.
#pragma once

#include <optional>

#include "sim/host/task.h"
#include "sim/transport/tcp_connection.h"

namespace wiretwin::sim {

/// A thread, and the machine that it runs on.
struct ThreadSite {
  Cpu& cpu;
  Thread& thread;
};

/// A program says what to write, and hears what was read.
class TcpCalls : Pinned {
 public:
  TcpCalls(const FlowEnds& ends, const TcpSpec& spec, const CongestionControlFactory& control,
           ThreadSite writer, ThreadSite reader);
  virtual ~TcpCalls() = default;

 protected:
  struct Begun {
    Bytes size;
    Duration cost{};
  };

  /// Begins whole messages, as few as fill `room`, or none.
  virtual Begun begin_messages(Bytes room) = 0;
  /// How the reader must wait, if the program has no room for more.
  virtual std::optional<TaskStep> reader_wait() { return std::nullopt; }
  /// That much of the stream has now been read.
  virtual void on_read(Bytes total) = 0;

  Rate line_rate() const { return connection_.line_rate(); }
  Task& writer() { return writer_; }
  Task& reader() { return reader_; }
  bool is_at_rest() const {
    return connection_.is_idle() && writer_.is_parked() && reader_.is_parked();
  }

 private:
  TaskStep begin_write();
  void end_write() { connection_.write(writing_); }
  TaskStep begin_read();
  void end_read();

  Meter& meter_;
  const TcpProfile& sending_;
  const TcpProfile& receiving_;
  Bytes buffer_;
  Cpu& writer_cpu_;
  Cpu& reader_cpu_;
  Loop<&TcpCalls::begin_write, &TcpCalls::end_write> writer_;
  Loop<&TcpCalls::begin_read, &TcpCalls::end_read> reader_;
  TcpConnection connection_;
  RareWait buffer_wait_{Stage::socket_buffer};
  Bytes unfinished_;  ///< Of the messages begun.
  Bytes writing_;
  Bytes reading_;
  Bytes read_;
};

}  // namespace wiretwin::sim
