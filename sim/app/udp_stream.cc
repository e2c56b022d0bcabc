// UDP datagrams. The send buffer holds the sender back; nothing protects the receiver.
#include <algorithm>
#include <bit>

#include "model/network/wire.h"
#include "sim/app/pacer.h"
#include "sim/app/socket.h"
#include "sim/core/delay_line.h"
#include "sim/nic/descriptor_ring.h"

namespace wiretwin::sim {
namespace {

/// What a datagram counts for in a socket's buffer, where no driver gives it memory of its own and
/// it keeps the sender's. Linux puts a lone one of up to 16 KiB in a block whose size is a power of
/// two, behind room for headers and before its `skb_shared_info`.
Bytes charge_on_loopback(Bytes frame, Count group, Bytes overhead) {
  constexpr Bytes kInBlock{17 + 320};
  constexpr Bytes kBesideBlock{256};
  if (group > 1 || frame + kInBlock > kibibytes(16)) {
    return frame + overhead / group;
  }
  return Bytes{static_cast<Count>(
             std::bit_ceil(static_cast<std::uint64_t>((frame + kInBlock).count())))} +
         kBesideBlock;
}

const UdpProfile& udp_profile(Stream& stream, const Host& host) {
  return host.inputs_of(stream.inputs())[&Software::udp];
}

/// The datagrams' way from the sender's NIC to the receiving application.
class UdpFlow : public Socket, public Flow {
 public:
  UdpFlow(Stream& stream, const SocketSite& site)
      : Flow(site.leg.ends, Delivery::datagrams),
        leg_(site.leg),
        profile_(udp_profile(stream, leg_.receiver())),
        payload_(stream.payload()),
        receiver_cpu_(leg_.receiver().cpu()),
        datagram_(udp_packets(payload_, leg_.ends.mtu())),
        group_(profile_.offload ? offload_group(payload_, site.batch, leg_.ends.mtu()) : 1),
        // Each further fragment is another buffer to walk and free.
        read_cost_(profile_.read_datagram_cost / group_ +
                   profile_.softirq_packet_cost * (datagram_.count - 1)),
        socket_(datagrams_fitting(stream.inputs()[&Cell::socket_buffer])),
        descriptors_(receiver(), *site.softirq,
                     ceil_div(stream.inputs()[&Cell::rx_depth], datagram_.count)),
        reader_(*this, receiver_cpu_, *site.reader),
        consumer_(stream, site, reader_.waker()),
        softirq_(world(), [this](const Run& run) { on_received(run); }) {
    time_packets_for(stream.inputs()[&Cell::rx_depth]);
  }

  Count queued() const override {
    Count datagrams = socket_.size() + reading_.size() + consumer_.queued();
    for (Count i = 0; i < softirq_.size(); ++i) {
      datagrams += softirq_[i].count;
    }
    return datagrams;
  }
  bool is_idle() const override {
    return is_drained() && softirq_.size() == 0 && reader_.is_parked() && consumer_.is_idle();
  }

 protected:
  const Leg& leg() const { return leg_; }
  const Packets& datagram() const { return datagram_; }
  /// Datagrams that pass the kernel as one.
  Count group() const { return group_; }
  Count socket_room() const { return socket_.room(); }

  /// The kernel admits a datagram while any room is left.
  Count datagrams_fitting(Bytes buffer) const {
    const bool is_loopback = &leg_.sender() == &leg_.receiver() && leg_.ends.mtu() == kLoopbackMtu;
    return pieces(buffer, is_loopback
                              ? charge_on_loopback(datagram_.dma, group_, profile_.buffer_overhead)
                              : datagram_.dma + profile_.buffer_overhead * datagram_.count);
  }

  void fill(Offer& offer, const Run& run) const {
    const Packets packets = datagram_ * run.count;
    offer.header = {.born = run.born};
    offer.shape = {packets,
                   {.tx_descriptors = kWorkRequest * packets.count,
                    .tx_completions = kCompletion * packets.count,
                    .rx_descriptors = kDataSegment * packets.count,
                    .rx_completions = kCompletion * packets.count}};
  }

 private:
  /// A datagram's fate is known when its last fragment's is.
  Count datagrams_in(Count first_packet, Count packets) const final {
    return (first_packet + packets) / datagram_.count - first_packet / datagram_.count;
  }

  void on_lost(const Burst& burst, Tally where) final {
    last_lost_at_ = where;
    leg_.count_dropped(where, datagrams_in(burst.header.number, burst.train.size()));
  }

  /// Whether this fragment, which came alone, completes a datagram.
  bool reassemble(Count number) {
    const bool follows = std::exchange(next_fragment_, number + 1) == number;
    fragments_ = follows && number % datagram_.count > 0 ? fragments_ + 1 : 1;
    if (fragments_ < datagram_.count) {
      leg_.count_dropped(last_lost_at_, datagrams_in(number, 1));
    }
    return fragments_ == datagram_.count;
  }

  void on_arrived(Burst& burst) final {
    Train& train = burst.train;
    if (train.size() >= datagram_.count) {
      train.merge(datagram_.count);
    } else if (!reassemble(burst.header.number)) {
      return;
    }
    const Count datagrams = train.size();
    const Duration cost =
        profile_.softirq_packet_cost * datagram_.count + profile_.softirq_segment_cost / group_;
    meter().note_ring(descriptors_.receive(train, cost) * datagram_.count);
    leg_.count_dropped(Tally::dropped_at_ring, datagrams - train.size());
    if (train.size() > 0) {
      softirq_.send({burst.header.born, train.size()}, std::max(train.last(), world().now()));
    }
  }

  void on_received(Run run) {
    const Count kept = std::min(run.count, socket_.room());
    socket_.push({run.born, kept});
    meter().add(Tally::landed, kept);
    leg_.count_dropped(Tally::dropped_at_socket, run.count - kept);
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

  const Leg& leg_;
  const UdpProfile& profile_;
  Bytes payload_;
  Cpu& receiver_cpu_;
  Packets datagram_;
  Count group_;
  Duration read_cost_;
  Ring socket_;
  Count next_fragment_ = 0;
  Count fragments_ = 0;  ///< Those in a row of the latest datagram.
  Tally last_lost_at_ = Tally::dropped_at_switch;
  DescriptorRing descriptors_;
  Ring reading_;
  Loop<&UdpFlow::begin_read, &UdpFlow::end_read> reader_;
  Consumer consumer_;
  DelayLine<Run> softirq_;
};

/// From a sender that is only a port.
class UdpPort final : public UdpFlow {
 public:
  UdpPort(Stream& stream, const SocketSite& site)
      : UdpFlow(stream, site),
        pacer_(stream, site.leg, {line_rate()}, Callback::to<&UdpPort::start>(this)) {}

  void start() override { ring(); }
  bool is_idle() const override { return UdpFlow::is_idle() && pacer_.is_idle(); }

 private:
  bool fetch(Offer& offer, const BurstLimit& /*limit*/) override {
    if (pacer_.take(1) == 0) {
      return false;
    }
    leg().count_offered(1);
    fill(offer, {pacer_.born(), 1});
    return true;
  }

  Pacer pacer_;
};

/// From a program's thread, through the kernel's send buffer.
class UdpSocket final : public UdpFlow {
 public:
  UdpSocket(Stream& stream, const SocketSite& site)
      : UdpFlow(stream, site),
        sending_profile_(udp_profile(stream, site.leg.sender())),
        size_(stream.payload()),
        sender_cpu_(site.leg.sender().cpu()),
        datagram_cost_(site.message_cost +
                       sending_profile_.send_segment_cost * datagram().count / group()),
        buffer_datagrams_(datagrams_fitting(sending_profile_.send_buffer)),
        slice_(std::clamp<Count>(
            kSendSlice / (datagram_cost_ + sending_profile_.send_copy.time_for(size_)), 1,
            ceil_div(std::min(buffer_datagrams_, socket_room()), 4))),
        send_gauge_(meter().add_gauge(Stage::socket_buffer)),
        sender_(*this, sender_cpu_, *site.sender),
        pacer_(stream, site.leg, {line_rate(), site.batch}, sender_.waker()) {}

  void start() override { sender_.wake(); }
  Count queued() const override { return sending_.count + unsent_.size() + UdpFlow::queued(); }
  bool is_idle() const override {
    return UdpFlow::is_idle() && sender_.is_parked() && pacer_.is_idle();
  }

 private:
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
    leg().count_offered(sending_.count);
    return TaskStep::work(
        datagram_cost_ * sending_.count +
        sender_cpu_.copy_cost(size_ * sending_.count, sending_profile_.send_copy));
  }

  void end_send() {
    unsent_.push(std::exchange(sending_, {}));
    ring();
  }

  bool fetch(Offer& offer, const BurstLimit& limit) override {
    if (unsent_.size() == 0) {
      return false;
    }
    fill(offer, unsent_.pop_run(std::max<Count>(
                    1, std::min(limit.packets / datagram().count, limit.size / datagram().dma))));
    return true;
  }

  void on_sent(Count packets) override {
    charged_ -= packets / datagram().count;
    sender_.wake();
  }

  const UdpProfile& sending_profile_;
  Bytes size_;
  Cpu& sender_cpu_;
  Duration datagram_cost_;
  Count buffer_datagrams_;
  Count slice_;
  Gauge& send_gauge_;
  Count charged_ = 0;  ///< Datagrams that count against the send buffer.
  Run sending_;
  Ring unsent_;
  Loop<&UdpSocket::begin_send, &UdpSocket::end_send> sender_;
  Pacer pacer_;
};

std::unique_ptr<Socket> open_udp(Stream& stream, const SocketSite& site) {
  if (site.sender == nullptr) {
    return std::make_unique<UdpPort>(stream, site);
  }
  return std::make_unique<UdpSocket>(stream, site);
}

}  // namespace

std::unique_ptr<Stream> make_udp_stream(StreamPlan plan) {
  return make_socket_stream(std::move(plan), open_udp);
}

}  // namespace wiretwin::sim
