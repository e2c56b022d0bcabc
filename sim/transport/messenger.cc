#include "sim/transport/messenger.h"

#include "sim/nic/net_device.h"
#include "sim/transport/queue_pair.h"

namespace wiretwin::sim {
namespace {

class RoceMessenger final : public Messenger, QueuePair::Listener {
 public:
  RoceMessenger(const MessengerSpec& spec, Callback on_message)
      : world_(spec.sender.cpu.world()),
        meter_(spec.ends.meter),
        on_message_(on_message),
        free_requests_(spec.inputs[&Cell::tx_depth]),
        queue_pair_(spec.ends,
                    {.has_cold_buffers = spec.inputs[&Software::roce].cold_buffers,
                     .inline_size = spec.inputs[&Software::roce].inlines_streams
                                        ? spec.inputs[&Software::roce].inline_size
                                        : Bytes{}},
                    spec.control, *this) {}

  void send(Bytes size) override {
    if (free_requests_ > 0) {
      --free_requests_;
      queue_pair_.post(size, 1);
    } else {
      waiting_.push(size);
      depth_wait_.set_waiting(meter_, true, world_.now());
    }
  }

  bool is_idle() const override { return queue_pair_.is_idle(); }

 private:
  void on_completion(VerbsSide /*side*/) override {
    ++free_requests_;
    if (!waiting_.empty()) {
      send(waiting_.pop());
      depth_wait_.set_waiting(meter_, !waiting_.empty(), world_.now());
    }
  }
  void on_written() override { on_message_(); }

  World& world_;
  Meter& meter_;
  Callback on_message_;
  Count free_requests_;
  Fifo<Bytes> waiting_;
  RareWait depth_wait_{Stage::tx_depth};
  QueuePair queue_pair_;
};

class TcpMessenger final : public Messenger, TcpCalls {
 public:
  TcpMessenger(const MessengerSpec& spec, Callback on_message)
      : TcpCalls(spec.ends,
                 {.sending = spec.ends.from.device().host().inputs_of(spec.inputs)[&Software::tcp],
                  .receiving = spec.ends.to.device().host().inputs_of(spec.inputs)[&Software::tcp],
                  .buffer = spec.inputs[&Cell::socket_buffer],
                  .softirq = spec.receiver.cpu.add_softirq(),
                  .is_warm = spec.is_warm},
                 spec.control, spec.sender, spec.receiver),
        call_cost_(spec.inputs[&Software::tcp].send_call_cost),
        on_message_(on_message) {}

  void send(Bytes size) override {
    unsent_.push(size);
    ends_.push(total_ += size);
    writer().wake();
  }

  bool is_idle() const override { return ends_.empty() && is_at_rest(); }

 private:
  Begun begin_messages(Bytes /*room*/) override {
    return unsent_.empty() ? Begun{} : Begun{unsent_.pop(), call_cost_};
  }

  void on_read(Bytes total) override {
    while (!ends_.empty() && ends_.front() <= total) {
      ends_.pop();
      on_message_();
    }
  }

  Duration call_cost_;
  Callback on_message_;
  Fifo<Bytes> unsent_;
  Fifo<Bytes> ends_;
  Bytes total_;
};

}  // namespace

std::unique_ptr<Messenger> make_messenger(const MessengerSpec& spec, Callback on_message) {
  if (spec.inputs[&Cell::transport] == Transport::tcp) {
    return std::make_unique<TcpMessenger>(spec, on_message);
  }
  return std::make_unique<RoceMessenger>(spec, on_message);
}

}  // namespace wiretwin::sim
