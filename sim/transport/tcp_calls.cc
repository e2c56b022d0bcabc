#include "sim/transport/tcp_calls.h"

#include <algorithm>

namespace wiretwin::sim {

TcpCalls::TcpCalls(const FlowEnds& ends, const TcpSpec& spec,
                   const CongestionControlFactory& control, ThreadSite writer, ThreadSite reader)
    : meter_(ends.meter),
      sending_(spec.sending),
      receiving_(spec.receiving),
      buffer_(spec.buffer),
      writer_cpu_(writer.cpu),
      reader_cpu_(reader.cpu),
      writer_(*this, writer.cpu, writer.thread),
      reader_(*this, reader.cpu, reader.thread),
      connection_(ends, spec, control, writer_.waker(), reader_.waker()) {
  meter_.passes(writer.thread.gauge());
  meter_.passes(reader.thread.gauge());
}

TaskStep TcpCalls::begin_write() {
  const Bytes room = connection_.room();
  const bool is_full = room < std::min(connection_.offload_size(), buffer_ / 3);
  buffer_wait_.set_waiting(meter_, is_full, writer_cpu_.world().now());
  if (is_full) {
    return TaskStep::wait(writer_cpu_.spec().wake_latency);
  }
  const Bytes most = std::min(room, connection_.offload_size());
  const Begun begun = unfinished_ < most ? begin_messages(most - unfinished_) : Begun{};
  unfinished_ += begun.size;
  writing_ = std::min(most, unfinished_);
  if (writing_ == Bytes{}) {
    return TaskStep::wait();
  }
  unfinished_ -= writing_;
  return TaskStep::work(begun.cost + sending_.send_segment_cost * pieces(writing_, kLargestBurst) +
                        writer_cpu_.copy_cost(writing_, sending_.send_copy));
}

TaskStep TcpCalls::begin_read() {
  if (const std::optional<TaskStep> wait = reader_wait()) {
    return *wait;
  }
  // Where trains are long, as many calls go together as one would have met.
  const Count calls = reader_cpu_.world().detail().bursts_per_train;
  reading_ = std::min(connection_.readable(), receiving_.read_size * calls);
  if (reading_ == Bytes{}) {
    return TaskStep::wait(reader_cpu_.spec().wake_latency);
  }
  return TaskStep::work(receiving_.read_call_cost * pieces(reading_, receiving_.read_size) +
                        reader_cpu_.copy_cost(reading_, receiving_.read_copy));
}

void TcpCalls::end_read() {
  on_read(read_ += reading_);
  connection_.read(reading_);
}

}  // namespace wiretwin::sim
