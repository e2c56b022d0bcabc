// UDP datagrams. The send buffer holds the sender back; nothing protects the receiver.
#include <algorithm>

#include "model/network/wire.h"
#include "sim/core/delay_line.h"
#include "sim/devices/pacer.h"
#include "sim/transports/socket.h"

namespace wiretwin::sim {
namespace {

class UdpConnection final : Flow {
 public:
  UdpConnection(Testbed& testbed, const SocketSite& site)
      : world_(testbed.world()),
        meter_(testbed.meter()),
        cell_(testbed.setup().cell),
        profile_(testbed.setup().software.udp),
        site_(site),
        wake_latency_(testbed.setup().platform.cpu.wake_latency),
        datagram_(udp_packets(cell_.payload, cell_.mtu)),
        group_(profile_.offload ? offload_group(cell_.payload, site.batch, cell_.mtu) : 1),
        datagram_cost_(site.message_cost + profile_.send_segment_cost * datagram_.count / group_),
        // Each further fragment is another buffer to walk and free.
        read_cost_(profile_.read_datagram_cost / group_ +
                   profile_.softirq_packet_cost * (datagram_.count - 1)),
        buffer_datagrams_(datagrams_in(profile_.send_buffer)),
        slice_(std::clamp<Count>(
            kSendSlice / (datagram_cost_ + profile_.send_copy.time_for(cell_.payload)), 1,
            ceil_div(datagrams_in(std::min(profile_.send_buffer, cell_.socket_buffer)), 4))),
        send_gauge_(world_.add_gauge(Point::socket_buffer)),
        socket_(datagrams_in(cell_.socket_buffer)),
        sender_(*this, testbed, site.sender),
        reader_(*this, testbed, *site.reader),
        pacer_(world_, site.target, cell_.payload, site.batch, sender_.waker()),
        consumer_(testbed, site, profile_, reader_.waker()),
        softirq_(world_, [this](Run run) { on_received(run); }) {}

  void start() { sender_.wake(); }

  Count queued() const {
    Count datagrams =
        sending_.count + unsent_.size() + socket_.size() + reading_.size() + consumer_.queued();
    for (const Run& run : softirq_.contents()) {
      datagrams += run.count;
    }
    return datagrams;
  }

 private:
  /// The kernel admits a datagram while any room is left.
  Count datagrams_in(Bytes buffer) const {
    return pieces(buffer, datagram_.dma + profile_.buffer_overhead * datagram_.count);
  }

  TaskStep begin_send() {
    const bool is_full = buffer_datagrams_ - charged_ < slice_;
    send_gauge_.set_waiting(is_full, world_.now());
    if (is_full) {
      return TaskStep::wait(wake_latency_);
    }
    sending_ = {world_.now(), pacer_.take(slice_)};
    if (sending_.count == 0) {
      return TaskStep::wait();
    }
    charged_ += sending_.count;
    meter_.add(Tally::offered, sending_.count);
    return TaskStep::work(
        datagram_cost_ * sending_.count +
        site_.sender_cpu.copy_cost(cell_.payload * sending_.count, profile_.send_copy));
  }

  void end_send() {
    unsent_.push(std::exchange(sending_, {}));
    site_.channel.ring(*this);
  }

  bool fetch(Burst& burst, Count most_packets) override {
    if (unsent_.size() == 0) {
      return false;
    }
    const Run run = unsent_.pop_run(std::max<Count>(
        1, std::min(most_packets / datagram_.count, kLargestBurst / datagram_.dma)));
    burst.born = run.born;
    burst.messages = run.count;
    const Packets packets = datagram_ * run.count;
    burst.shape = {packets,
                   {.tx_descriptors = kWorkRequest * packets.count,
                    .tx_completions = kCompletion * packets.count,
                    .rx_descriptors = kDataSegment * packets.count,
                    .rx_completions = kCompletion * packets.count}};
    return true;
  }

  void on_sent(const Burst& burst) override {
    charged_ -= burst.messages;
    sender_.wake();
  }

  bool is_lossy() const override { return true; }
  void on_discarded(const Burst& burst) override {
    meter_.add(Tally::dropped_at_nic, burst.messages);
  }

  void on_arrived(Burst& burst) override {
    Train& train = burst.train;
    train.merge(datagram_.count);
    site_.softirq->pass_or_drop(
        train,
        profile_.softirq_packet_cost * datagram_.count + profile_.softirq_segment_cost / group_,
        ceil_div(cell_.rx_depth, datagram_.count));
    meter_.add(Tally::dropped_at_ring, burst.messages - train.size());
    if (train.size() > 0) {
      softirq_.send({burst.born, train.size()}, std::max(train.last(), world_.now()));
    }
  }

  void on_received(Run run) {
    const Count kept = std::min(run.count, socket_.room());
    socket_.push({run.born, kept});
    meter_.add(Tally::landed, kept);
    meter_.add(Tally::dropped_at_socket, run.count - kept);
    reader_.wake();
  }

  TaskStep begin_read() {
    if (!consumer_.has_room()) {
      return consumer_.wait_for_room();
    }
    if (socket_.size() == 0) {
      return TaskStep::wait(wake_latency_);
    }
    const Count datagrams = std::min(socket_.size(), profile_.read_datagrams * group_);
    socket_.move_to(reading_, datagrams);
    return TaskStep::work(
        profile_.read_call_cost + read_cost_ * datagrams +
        site_.receiver_cpu.copy_cost(cell_.payload * datagrams, profile_.read_copy));
  }

  void end_read() { consumer_.take(reading_, reading_.size(), reading_.size()); }

  World& world_;
  Meter& meter_;
  const Cell& cell_;
  const UdpProfile& profile_;
  SocketSite site_;
  Duration wake_latency_;
  Packets datagram_;
  Count group_;  ///< Datagrams that pass the kernel as one.
  Duration datagram_cost_;
  Duration read_cost_;
  Count buffer_datagrams_;
  Count slice_;
  Gauge& send_gauge_;
  Count charged_ = 0;  ///< Datagrams that count against the send buffer.
  Run sending_;
  Ring unsent_;
  Ring socket_;
  Ring reading_;
  Loop<&UdpConnection::begin_send, &UdpConnection::end_send> sender_;
  Loop<&UdpConnection::begin_read, &UdpConnection::end_read> reader_;
  Pacer pacer_;
  Consumer consumer_;
  DelayLine<Run> softirq_;
};

}  // namespace

std::unique_ptr<Traffic> make_udp_traffic(Testbed& testbed) {
  return std::make_unique<SocketTraffic<UdpConnection>>(testbed, testbed.setup().software.udp);
}

}  // namespace wiretwin::sim
