// A TCP stream on a lossless path: its buffers and window limit it, not congestion control.
#include <algorithm>

#include "model/network/wire.h"
#include "sim/core/delay_line.h"
#include "sim/devices/pacer.h"
#include "sim/transports/socket.h"

namespace wiretwin::sim {
namespace {

class TcpConnection final : Flow {
 public:
  TcpConnection(Testbed& testbed, const SocketSite& site)
      : world_(testbed.world()),
        meter_(testbed.meter()),
        cell_(testbed.setup().cell),
        profile_(testbed.setup().software.tcp),
        site_(site),
        wake_latency_(testbed.setup().platform.cpu.wake_latency),
        segment_(tcp_segment_size(cell_.mtu)),
        offload_size_(segment_ * (kLargestBurst / segment_)),
        slice_messages_(std::max<Count>(
            1, kSendSlice / (site.message_cost + profile_.send_copy.time_for(cell_.payload)))),
        // The kernel keeps half of the buffer for its own bookkeeping.
        window_(cell_.socket_buffer / 2),
        window_end_(window_),
        send_gauge_(world_.add_gauge(Point::socket_buffer)),
        sender_(*this, testbed, site.sender),
        reader_(*this, testbed, *site.reader),
        pacer_(world_, site.target, cell_.payload, site.batch, sender_.waker()),
        consumer_(testbed, site, profile_, reader_.waker()),
        softirq_(world_, [this](Bytes size) { on_received(size); }),
        acks_(world_, [this](Ack ack) { on_ack(ack); }) {}

  void start() { sender_.wake(); }
  Count queued() const { return unread_.size() + consumer_.queued(); }

 private:
  struct Ack {
    Bytes received;
    Bytes window_end;
  };

  TaskStep begin_send() {
    const Bytes room = cell_.socket_buffer - (written_ - acked_);
    const bool is_full = room < std::min(offload_size_, cell_.socket_buffer / 3);
    send_gauge_.set_waiting(is_full, world_.now());
    if (is_full) {
      return TaskStep::wait(wake_latency_);
    }
    const Bytes most = std::min(room, offload_size_);
    const Bytes unfinished = offered_ - written_;
    const Count wanted = unfinished < most ? pieces(most - unfinished, cell_.payload) : 0;
    const Count begun = pacer_.take(std::min(wanted, slice_messages_));
    offered_ += cell_.payload * begun;
    writing_ = std::min(most, offered_ - written_);
    if (writing_ == Bytes{}) {
      return TaskStep::wait();
    }
    unread_.push({world_.now(), begun});
    meter_.add(Tally::offered, begun);
    return TaskStep::work(site_.message_cost * begun + profile_.send_segment_cost +
                          site_.sender_cpu.copy_cost(writing_, profile_.send_copy));
  }

  void end_send() {
    written_ += writing_;
    site_.channel.ring(*this);
  }

  bool fetch(Burst& burst, Count most_packets) override {
    const Bytes most = std::min({written_ - sent_, offload_size_, segment_ * most_packets});
    const Bytes open = window_end_ - sent_;
    // Rather than fill a sliver of the window, wait for more of it.
    if (most == Bytes{} || open < std::min(most, window_ / 2)) {
      return false;
    }
    burst.size = std::min(most, open);
    sent_ += burst.size;
    const Packets packets = tcp_packets(burst.size, cell_.mtu);
    burst.shape = {packets,
                   {.tx_descriptors = kWorkRequest * 2,
                    .tx_completions = kCompletion,
                    .rx_descriptors = kDataSegment * packets.count,
                    .rx_completions = kCompletion * packets.count}};
    return true;
  }

  void on_arrived(Burst& burst) override {
    const Count packets = burst.train.size();
    const Span work =
        site_.softirq->run(profile_.softirq_packet_cost * packets + profile_.softirq_segment_cost);
    softirq_.send(burst.size, work.end);
  }

  void on_received(Bytes size) {
    received_ += size;
    meter_.add_fraction(Tally::landed, size.bits() / cell_.payload.bits());
    acknowledge();
    reader_.wake();
  }

  void acknowledge() {
    announced_ = read_;
    acks_.send({received_, read_ + window_}, site_.channel.send_back(kTcpAck));
  }

  void on_ack(Ack ack) {
    acked_ = ack.received;
    window_end_ = ack.window_end;
    site_.channel.ring(*this);
    sender_.wake();
  }

  TaskStep begin_read() {
    if (!consumer_.has_room()) {
      return consumer_.wait_for_room();
    }
    reading_ = std::min(received_ - read_, profile_.read_size);
    if (reading_ == Bytes{}) {
      return TaskStep::wait(wake_latency_);
    }
    return TaskStep::work(profile_.read_call_cost +
                          site_.receiver_cpu.copy_cost(reading_, profile_.read_copy));
  }

  void end_read() {
    const Count before = read_ / cell_.payload;
    read_ += reading_;
    consumer_.take(unread_, read_ / cell_.payload - before, 1);
    // A window update of its own is only worth sending once the sender may be short of window.
    if (received_ - announced_ >= window_ / 2) {
      acknowledge();
    }
  }

  World& world_;
  Meter& meter_;
  const Cell& cell_;
  const TcpProfile& profile_;
  SocketSite site_;
  Duration wake_latency_;
  Bytes segment_;
  Bytes offload_size_;
  Count slice_messages_;
  Bytes window_;

  // Places in the stream.
  Bytes offered_;
  Bytes written_;
  Bytes sent_;
  Bytes received_;
  Bytes acked_;
  Bytes read_;
  Bytes announced_;  ///< `read_` as of the latest acknowledgement.
  Bytes window_end_;

  Bytes writing_;
  Bytes reading_;
  Ring unread_;
  Gauge& send_gauge_;
  Loop<&TcpConnection::begin_send, &TcpConnection::end_send> sender_;
  Loop<&TcpConnection::begin_read, &TcpConnection::end_read> reader_;
  Pacer pacer_;
  Consumer consumer_;
  DelayLine<Bytes> softirq_;
  DelayLine<Ack> acks_;
};

}  // namespace

std::unique_ptr<Traffic> make_tcp_traffic(Testbed& testbed) {
  return std::make_unique<SocketTraffic<TcpConnection>>(testbed, testbed.setup().software.tcp);
}

}  // namespace wiretwin::sim
