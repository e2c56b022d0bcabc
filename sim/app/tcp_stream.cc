// The programs at the ends of a TCP stream.
#include <algorithm>
#include <utility>

#include "sim/app/pacer.h"
#include "sim/app/socket.h"
#include "sim/transport/tcp_calls.h"

namespace wiretwin::sim {
namespace {

const TcpProfile& tcp_profile(Stream& stream, const Host& host) {
  return host.inputs_of(stream.inputs())[&Software::tcp];
}

class TcpSocket final : public Socket, TcpCalls {
 public:
  TcpSocket(Stream& stream, const SocketSite& site)
      : TcpCalls(site.leg.ends,
                 {.sending = tcp_profile(stream, site.leg.sender()),
                  .receiving = tcp_profile(stream, site.leg.receiver()),
                  .buffer = stream.inputs()[&Cell::socket_buffer],
                  .softirq = *site.softirq,
                  .message = stream.message_size()},
                 stream.control(), {site.leg.sender().cpu(), *site.sender},
                 {site.leg.receiver().cpu(), *site.reader}),
        world_(site.leg.sender().world()),
        leg_(site.leg),
        payload_(stream.message_size()),
        message_cost_(site.message_cost),
        slice_(std::max<Count>(
            1, kSendSlice / (message_cost_ +
                             tcp_profile(stream, leg_.sender()).send_copy.time_for(payload_)))),
        pacer_(stream, leg_, {line_rate(), site.batch}, writer().waker()),
        consumer_(stream, site, reader().waker()) {}

  void start() override { writer().wake(); }
  Count queued() const override { return unread_.size() + consumer_.queued(); }
  bool is_idle() const override { return is_at_rest() && consumer_.is_idle() && pacer_.is_idle(); }

 private:
  Begun begin_messages(Bytes room) override {
    const Count begun = pacer_.take(std::min(pieces(room, payload_), slice_));
    unread_.push({world_.now(), begun});
    leg_.count_offered(begun);
    return {payload_ * begun, message_cost_ * begun};
  }

  std::optional<TaskStep> reader_wait() override {
    return consumer_.has_room() ? std::nullopt : std::optional(consumer_.wait_for_room());
  }

  void on_read(Bytes total) override {
    const Count whole = total / payload_;
    consumer_.take(unread_, whole - std::exchange(messages_read_, whole), 1);
  }

  World& world_;
  const Leg& leg_;
  Bytes payload_;
  Duration message_cost_;
  Count slice_;
  Pacer pacer_;
  Consumer consumer_;
  Ring unread_;
  Count messages_read_ = 0;
};

}  // namespace

std::unique_ptr<Stream> make_tcp_stream(StreamPlan plan) {
  return make_socket_stream(std::move(plan),
                            [](Stream& stream, const SocketSite& site) -> std::unique_ptr<Socket> {
                              return std::make_unique<TcpSocket>(stream, site);
                            });
}

}  // namespace wiretwin::sim
