// The programs at the ends of a TCP stream.
#include <algorithm>
#include <utility>

#include "sim/app/pacer.h"
#include "sim/app/socket.h"
#include "sim/transport/tcp_calls.h"

namespace wiretwin::sim {
namespace {

class TcpSocket final : TcpCalls {
 public:
  TcpSocket(Stream& stream, const SocketSite& site)
      : TcpCalls(site.leg.ends,
                 {.profile = stream.inputs()[&Software::tcp],
                  .buffer = stream.inputs()[&Cell::socket_buffer],
                  .softirq = *site.softirq,
                  .message = stream.message_size()},
                 stream.control(), {site.leg.sender().cpu(), site.sender},
                 {site.leg.receiver().cpu(), *site.reader}),
        world_(site.leg.sender().world()),
        flow_(site.leg.ends.meter),
        payload_(stream.message_size()),
        message_cost_(site.message_cost),
        slice_(std::max<Count>(
            1, kSendSlice /
                   (message_cost_ + stream.inputs()[&Software::tcp].send_copy.time_for(payload_)))),
        pacer_(world_, flow_, stream.target_each(), payload_, site.batch, writer().waker()),
        consumer_(stream, site, stream.inputs()[&Software::tcp], reader().waker()) {}

  void start() { writer().wake(); }
  Count queued() const { return unread_.size() + consumer_.queued(); }

 private:
  Begun begin_messages(Bytes room) override {
    const Count begun = pacer_.take(std::min(pieces(room, payload_), slice_));
    unread_.push({world_.now(), begun});
    flow_.add(Tally::offered, begun);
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
  Meter& flow_;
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
  const TcpProfile& profile = plan.inputs[&Software::tcp];
  return std::make_unique<SocketStream<TcpSocket>>(std::move(plan), profile);
}

}  // namespace wiretwin::sim
