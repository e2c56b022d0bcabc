// Asio owns the sockets. It has no call for batches or offloads, so those go to the kernel
// directly.
#include <linux/sock_diag.h>
#include <netinet/udp.h>
#include <poll.h>

#include <array>
#include <boost/asio/ip/udp.hpp>
#include <cstring>
#include <deque>

#include "hw/host/posix.h"
#include "hw/socket/sockets.h"
#include "model/network/wire.h"

namespace wiretwin::hw {
namespace {

using boost::asio::ip::udp;

constexpr std::size_t kReadsPerCall = 16;
constexpr Bytes kLargestRead = kibibytes(64);

template <class T>
void set_option(udp::socket& socket, int level, int name, T value, const char* doing) {
  checked(setsockopt(socket.native_handle(), level, name, &value, sizeof value), doing);
}

/// A batch goes in one `sendmmsg`, as groups that each pass the kernel as one segment.
class UdpSender final : public Sender {
 public:
  UdpSender(udp::socket socket, const Cell& cell, Count group)
      : socket_(std::move(socket)),
        size_(static_cast<std::size_t>(cell.payload.count())),
        group_(static_cast<std::size_t>(group)),
        buffers_(cell.batch, cell.payload),
        pieces_(static_cast<std::size_t>(ceil_div(cell.batch, group))),
        headers_(pieces_.size()) {
    if (group > 1) {
      set_option(socket_, SOL_UDP, UDP_SEGMENT, static_cast<int>(size_), "turning on UDP GSO");
    }
    // Otherwise a full queueing discipline drops datagrams without a word.
    set_option(socket_, SOL_IP, IP_RECVERR, 1, "asking for send errors");
  }

  std::span<const Buffer> prepare(Count most) override {
    const auto buffers = buffers_.all().first(static_cast<std::size_t>(most));
    next_ = end_ = 0;
    for (std::size_t first = 0; first < buffers.size(); first += group_, ++end_) {
      pieces_[end_] = {buffers[first].data(), std::min(group_, buffers.size() - first) * size_};
      headers_[end_].msg_hdr = {.msg_iov = &pieces_[end_], .msg_iovlen = 1};
    }
    return buffers;
  }

  Count send() override {
    const int groups = sendmmsg(socket_.native_handle(), &headers_[next_],
                                static_cast<unsigned>(end_ - next_), MSG_DONTWAIT);
    if (groups < 0 && errno == EAGAIN) {
      wait_for(socket_.native_handle(), POLLOUT);
      return 0;
    }
    if (groups < 0 && errno == ENOBUFS) {
      const Count lost = advance(1);
      dropped_ += lost;
      return lost;
    }
    return advance(checked(groups, "sending"));
  }

  bool flush() override { return is_send_queue_empty(socket_.native_handle()); }

  Count dropped() const { return dropped_; }

 private:
  Count advance(int groups) {
    std::size_t bytes = 0;
    for (int i = 0; i < groups; ++i) {
      bytes += pieces_[next_++].iov_len;
    }
    return static_cast<Count>(bytes / size_);
  }

  udp::socket socket_;
  std::size_t size_;
  std::size_t group_;
  Buffers buffers_;
  std::vector<iovec> pieces_;
  std::vector<mmsghdr> headers_;
  std::size_t next_ = 0;
  std::size_t end_ = 0;
  Count dropped_ = 0;
};

class UdpReceiver final : public Receiver {
 public:
  UdpReceiver(udp::socket socket, Count group, bool is_ping_pong)
      : socket_(std::move(socket)),
        group_(group),
        is_ping_pong_(is_ping_pong),
        buffers_(kReadsPerCall, kLargestRead) {
    if (is_ping_pong) {
      wait_inside_calls(handle());
    }
    if (group > 1) {
      set_option(socket_, SOL_UDP, UDP_GRO, 1, "turning on UDP GRO");
    }
    datagrams_.reserve(kReadsPerCall * kMostOffloadedDatagrams * 2);
  }

  std::span<const Buffer> receive() override {
    for (std::size_t i = 0; i < used_; ++i) {
      pieces_.at(i) = {buffers_.all()[i].data(), buffers_.all()[i].size()};
      headers_.at(i).msg_hdr = {.msg_iov = &pieces_.at(i),
                                .msg_iovlen = 1,
                                .msg_control = &controls_.at(i),
                                .msg_controllen = sizeof(Control)};
    }
    const int reads =
        is_ping_pong_ ? recvmmsg(handle(), headers_.data(), 1, 0, nullptr)
                      : recvmmsg(handle(), headers_.data(), kReadsPerCall, MSG_DONTWAIT, nullptr);
    if (reads < 0 && (errno == EAGAIN || errno == EINTR)) {
      if (!is_ping_pong_) {
        wait_for(handle(), POLLIN, patience_);
      }
      return {};
    }
    used_ = static_cast<std::size_t>(checked(reads, "receiving"));
    datagrams_.clear();
    for (std::size_t i = 0; i < used_; ++i) {
      split(headers_.at(i), buffers_.all()[i]);
    }
    reads_ += reads;
    received_ += std::ssize(datagrams_);
    return datagrams_;
  }

  void set_patience(std::chrono::nanoseconds patience) override { patience_ = patience; }

  int handle() { return socket_.native_handle(); }

  /// The kernel counts a merged group as one drop. Those dropped are taken to be like those read.
  Count dropped() {
    std::array<std::uint32_t, SK_MEMINFO_VARS> memory{};
    socklen_t size = sizeof memory;
    checked(getsockopt(handle(), SOL_SOCKET, SO_MEMINFO, memory.data(), &size), "SO_MEMINFO");
    const double each = reads_ > 0 ? static_cast<double>(received_) / static_cast<double>(reads_)
                                   : static_cast<double>(group_);
    return nearest(each * memory[SK_MEMINFO_DROPS]);
  }

 private:
  struct Control {
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> bytes;
  };

  void split(mmsghdr& header, Buffer buffer) {
    Buffer rest = buffer.first(header.msg_len);
    int segment = static_cast<int>(rest.size());
    if (const cmsghdr* control = CMSG_FIRSTHDR(&header.msg_hdr);
        control != nullptr && control->cmsg_level == SOL_UDP && control->cmsg_type == UDP_GRO) {
      std::memcpy(&segment, CMSG_DATA(control), sizeof segment);
    }
    do {
      datagrams_.push_back(rest.first(std::min(rest.size(), static_cast<std::size_t>(segment))));
      rest = rest.subspan(datagrams_.back().size());
    } while (!rest.empty());
  }

  udp::socket socket_;
  Count group_;
  bool is_ping_pong_;
  Buffers buffers_;
  std::array<iovec, kReadsPerCall> pieces_{};
  std::array<mmsghdr, kReadsPerCall> headers_{};
  std::array<Control, kReadsPerCall> controls_{};
  std::size_t used_ = kReadsPerCall;  ///< Headers that the last call changed.
  std::vector<Buffer> datagrams_;
  std::chrono::nanoseconds patience_ = kLongestWait;
  Count reads_ = 0;
  Count received_ = 0;
};

class UdpLink final : public SocketLink {
 public:
  explicit UdpLink(const Job& job)
      : SocketLink(job),
        group_(offload_group(job.cell.payload, job.cell.batch,
                             end().interface_facts().mtu.value_or(job.cell.mtu))) {
    for (Count pair = 0; job.receives() && pair < job.cell.pairs; ++pair) {
      const SocketAddress local = end().local_address(pair, true);
      udp::socket socket(end().io(), udp::v4());
      set_buffer(socket.native_handle(), SO_RCVBUF, job.cell.socket_buffer);
      boost::system::error_code error;
      check(socket.bind({local.host, local.port}, error), "listening on", local);
      announce({local.host, socket.local_endpoint().port()});
      receivers_.emplace_back(std::move(socket), group_, job.cell.is_ping_pong());
    }
  }

  void connect(const Address& peer) override {
    for (const SocketAddress& remote : addresses_in(peer)) {
      udp::socket socket(end().io(),
                         udp::endpoint(end().local_address(std::ssize(senders_), false).host, 0));
      // Its buffer stays at the kernel's small default, which holds it back before the interface's
      // queue overflows.
      boost::system::error_code error;
      check(socket.connect({remote.host, remote.port}, error), "connecting to", remote);
      senders_.emplace_back(std::move(socket), job().cell, group_);
    }
  }

  std::vector<Sender*> senders() override { return pointers_to<Sender>(senders_); }
  std::vector<Receiver*> receivers() override { return pointers_to<Receiver>(receivers_); }

  DeviceCounts counts() override {
    DeviceCounts counts = end().interface_counts();
    for (const UdpSender& sender : senders_) {
      counts.drops_sender = counts.drops_sender.value_or(0) + sender.dropped();
    }
    for (UdpReceiver& receiver : receivers_) {
      counts.drops_socket = counts.drops_socket.value_or(0) + receiver.dropped();
    }
    return counts;
  }

  Facts facts() override {
    Facts facts = end().interface_facts();
    if (!receivers_.empty()) {
      facts.socket_buffer = buffer_size(receivers_.front().handle(), SO_RCVBUF);
    }
    return facts;
  }

 private:
  Count group_;
  std::deque<UdpSender> senders_;
  std::deque<UdpReceiver> receivers_;
};

}  // namespace

std::unique_ptr<Link> open_udp_link(const Job& job) { return std::make_unique<UdpLink>(job); }

}  // namespace wiretwin::hw
