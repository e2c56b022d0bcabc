// UDP datagrams. The send buffer holds the sender back; nothing protects the receiver.
#include <algorithm>

#include "model/network/wire.h"
#include "sim/app/pacer.h"
#include "sim/app/socket.h"
#include "sim/core/delay_line.h"
#include "sim/nic/descriptor_ring.h"

namespace wiretwin::sim {
namespace {

class UdpSocket final : Flow {
 public:
  UdpSocket(Stream& stream, const SocketSite& site)
      : Flow(site.leg.ends, Delivery::datagrams),
        profile_(stream.inputs()[&Software::udp]),
        payload_(stream.inputs()[&Cell::payload]),
        sender_cpu_(site.leg.sender().cpu()),
        receiver_cpu_(site.leg.receiver().cpu()),
        datagram_(udp_packets(payload_, sender().mtu())),
        group_(profile_.offload ? offload_group(payload_, site.batch, sender().mtu()) : 1),
        datagram_cost_(site.message_cost + profile_.send_segment_cost * datagram_.count / group_),
        // Each further fragment is another buffer to walk and free.
        read_cost_(profile_.read_datagram_cost / group_ +
                   profile_.softirq_packet_cost * (datagram_.count - 1)),
        buffer_datagrams_(datagrams_fitting(profile_.send_buffer)),
        socket_(datagrams_fitting(stream.inputs()[&Cell::socket_buffer])),
        slice_(
            std::clamp<Count>(kSendSlice / (datagram_cost_ + profile_.send_copy.time_for(payload_)),
                              1, ceil_div(std::min(buffer_datagrams_, socket_.room()), 4))),
        send_gauge_(meter().add_gauge(Stage::socket_buffer)),
        descriptors_(receiver(), *site.softirq,
                     ceil_div(stream.inputs()[&Cell::rx_depth], datagram_.count)),
        sender_(*this, sender_cpu_, site.sender),
        reader_(*this, receiver_cpu_, *site.reader),
        pacer_(world(), meter(), stream.target_each(), payload_, site.batch, sender_.waker()),
        consumer_(stream, site, profile_, reader_.waker()),
        softirq_(world(), [this](const Run& run) { on_received(run); }) {
    time_packets_for(stream.inputs()[&Cell::rx_depth]);
  }

  void start() { sender_.wake(); }

  Count queued() const {
    Count datagrams =
        sending_.count + unsent_.size() + socket_.size() + reading_.size() + consumer_.queued();
    for (Count i = 0; i < softirq_.size(); ++i) {
      datagrams += softirq_[i].count;
    }
    return datagrams;
  }

 private:
  /// The kernel admits a datagram while any room is left.
  Count datagrams_fitting(Bytes buffer) const {
    return pieces(buffer, datagram_.dma + profile_.buffer_overhead * datagram_.count);
  }

  TaskStep begin_send() {
    const bool is_full = buffer_datagrams_ - charged_ < slice_;
    send_gauge_.set_waiting(is_full, world().now());
    if (is_full) {
      return TaskStep::wait(sender_cpu_.spec().wake_latency);
    }
    sending_ = {world().now(), pacer_.take(slice_)};
    if (sending_.count == 0) {
      return TaskStep::wait();
    }
    charged_ += sending_.count;
    meter().add(Tally::offered, sending_.count);
    return TaskStep::work(datagram_cost_ * sending_.count +
                          sender_cpu_.copy_cost(payload_ * sending_.count, profile_.send_copy));
  }

  void end_send() {
    unsent_.push(std::exchange(sending_, {}));
    ring();
  }

  bool fetch(Offer& offer, const BurstLimit& limit) override {
    if (unsent_.size() == 0) {
      return false;
    }
    const Run run = unsent_.pop_run(
        std::max<Count>(1, std::min(limit.packets / datagram_.count, limit.size / datagram_.dma)));
    const Packets packets = datagram_ * run.count;
    offer.header = {.born = run.born};
    offer.shape = {packets,
                   {.tx_descriptors = kWorkRequest * packets.count,
                    .tx_completions = kCompletion * packets.count,
                    .rx_descriptors = kDataSegment * packets.count,
                    .rx_completions = kCompletion * packets.count}};
    return true;
  }

  void on_sent(Count packets) override {
    charged_ -= packets / datagram_.count;
    sender_.wake();
  }

  /// A datagram's fate is known when its last fragment's is.
  Count datagrams_in(Count first_packet, Count packets) const override {
    return (first_packet + packets) / datagram_.count - first_packet / datagram_.count;
  }

  void on_lost(const Burst& burst, Tally where) override {
    last_lost_at_ = where;
    meter().add(where, datagrams_in(burst.header.number, burst.train.size()));
  }

  /// Whether this fragment, which came alone, completes a datagram.
  bool reassemble(Count number) {
    const bool follows = std::exchange(next_fragment_, number + 1) == number;
    fragments_ = follows && number % datagram_.count > 0 ? fragments_ + 1 : 1;
    if (fragments_ < datagram_.count) {
      meter().add(last_lost_at_, datagrams_in(number, 1));
    }
    return fragments_ == datagram_.count;
  }

  void on_arrived(Burst& burst) override {
    Train& train = burst.train;
    if (train.size() >= datagram_.count) {
      train.merge(datagram_.count);
    } else if (!reassemble(burst.header.number)) {
      return;
    }
    const Count datagrams = train.size();
    descriptors_.receive(train, profile_.softirq_packet_cost * datagram_.count +
                                    profile_.softirq_segment_cost / group_);
    meter().add(Tally::dropped_at_ring, datagrams - train.size());
    if (train.size() > 0) {
      softirq_.send({burst.header.born, train.size()}, std::max(train.last(), world().now()));
    }
  }

  void on_received(Run run) {
    const Count kept = std::min(run.count, socket_.room());
    socket_.push({run.born, kept});
    meter().add(Tally::landed, kept);
    meter().add(Tally::dropped_at_socket, run.count - kept);
    reader_.wake();
  }

  TaskStep begin_read() {
    if (!consumer_.has_room()) {
      return consumer_.wait_for_room();
    }
    if (socket_.size() == 0) {
      return TaskStep::wait(receiver_cpu_.spec().wake_latency);
    }
    const Count datagrams = std::min(socket_.size(), profile_.read_datagrams * group_);
    socket_.move_to(reading_, datagrams);
    return TaskStep::work(profile_.read_call_cost + read_cost_ * datagrams +
                          receiver_cpu_.copy_cost(payload_ * datagrams, profile_.read_copy));
  }

  void end_read() { consumer_.take(reading_, reading_.size(), reading_.size()); }

  const UdpProfile& profile_;
  Bytes payload_;
  Cpu& sender_cpu_;
  Cpu& receiver_cpu_;
  Packets datagram_;
  Count group_;  ///< Datagrams that pass the kernel as one.
  Duration datagram_cost_;
  Duration read_cost_;
  Count buffer_datagrams_;
  Ring socket_;
  Count slice_;
  Gauge& send_gauge_;
  Count charged_ = 0;  ///< Datagrams that count against the send buffer.
  Run sending_;
  Ring unsent_;
  Count next_fragment_ = 0;
  Count fragments_ = 0;  ///< Those in a row of the latest datagram.
  Tally last_lost_at_ = Tally::dropped_at_switch;
  DescriptorRing descriptors_;
  Ring reading_;
  Loop<&UdpSocket::begin_send, &UdpSocket::end_send> sender_;
  Loop<&UdpSocket::begin_read, &UdpSocket::end_read> reader_;
  Pacer pacer_;
  Consumer consumer_;
  DelayLine<Run> softirq_;
};

}  // namespace

std::unique_ptr<Stream> make_udp_stream(StreamPlan plan) {
  const UdpProfile& profile = plan.inputs[&Software::udp];
  return std::make_unique<SocketStream<UdpSocket>>(std::move(plan), profile);
}

}  // namespace wiretwin::sim
