#include "hw/socket/tcp.h"

#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include <deque>
#include <fstream>

#include "hw/host/posix.h"

namespace wiretwin::hw {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

/// Small enough to stay in a core's cache.
constexpr Bytes kReadSize = kibibytes(256);
/// Waking a receiver costs whoever delivers the data, so a bulk stream's sleeps until this much
/// has come, or this long has passed.
constexpr Bytes kBulkWakeSize = mebibytes(1);
constexpr std::chrono::microseconds kBulkWait{250};

/// Returns false if the call would have blocked, after waiting a moment for `events`.
bool succeeded(const error_code& error, tcp::socket& socket, short events, const char* doing,
               std::chrono::nanoseconds patience = kLongestWait) {
  if (error == asio::error::would_block || error == asio::error::interrupted) {
    wait_for(socket.native_handle(), events, patience);
    return false;
  }
  if (error) {
    throw boost::system::system_error(error, doing);
  }
  return true;
}

class TcpSender final : public Sender {
 public:
  TcpSender(tcp::socket socket, const Cell& cell)
      : socket_(std::move(socket)), buffers_(cell.batch, cell.payload) {
    unsent_.reserve(buffers_.all().size());
  }

  std::span<const Buffer> prepare(Count most) override {
    const auto buffers = buffers_.all().first(static_cast<std::size_t>(most));
    unsent_.clear();
    for (const Buffer buffer : buffers) {
      unsent_.emplace_back(buffer.data(), buffer.size());
    }
    next_ = 0;
    return buffers;
  }

  Count send() override {
    error_code error;
    std::size_t written = socket_.write_some(std::span(unsent_).subspan(next_), error);
    if (!succeeded(error, socket_, POLLOUT, "sending")) {
      return 0;
    }
    const std::size_t before = next_;
    for (; next_ < unsent_.size() && written >= unsent_[next_].size(); ++next_) {
      written -= unsent_[next_].size();
    }
    if (written > 0) {
      unsent_[next_] += written;
    }
    return static_cast<Count>(next_ - before);
  }

  bool flush() override { return is_send_queue_empty(socket_.native_handle()); }

  tcp::socket& socket() { return socket_; }

 private:
  tcp::socket socket_;
  Buffers buffers_;
  std::vector<asio::const_buffer> unsent_;
  std::size_t next_ = 0;
};

/// Reads into a whole number of messages, so that none wraps round the buffer's end.
class TcpReceiver final : public Receiver {
 public:
  TcpReceiver(tcp::socket socket, const Cell& cell, bool is_bulk)
      : socket_(std::move(socket)),
        size_(static_cast<std::size_t>(cell.payload.count())),
        buffers_(std::max<Count>(1, kReadSize / cell.payload), cell.payload) {
    socket_.non_blocking(true);
    if (is_bulk) {
      socket_.set_option(
          tcp::socket::receive_low_watermark(static_cast<int>(kBulkWakeSize.count())));
      patience_ = kBulkWait;
    }
  }

  std::span<const Buffer> receive() override {
    const std::span<std::byte> room = buffers_.memory().subspan(filled_);
    error_code error;
    const std::size_t read = socket_.read_some(asio::buffer(room.data(), room.size()), error);
    if (!succeeded(error, socket_, POLLIN, "receiving", patience_)) {
      return {};
    }
    const std::size_t first = filled_ / size_;
    const std::size_t end = filled_ + read;
    // Between messages, start again where the memory is warmest.
    filled_ = end % size_ == 0 ? 0 : end;
    return buffers_.all().subspan(first, end / size_ - first);
  }

  void set_patience(std::chrono::nanoseconds patience) override { patience_ = patience; }

  tcp::socket& socket() { return socket_; }

 private:
  tcp::socket socket_;
  std::size_t size_;
  Buffers buffers_;
  std::size_t filled_ = 0;
  std::chrono::nanoseconds patience_ = kLongestWait;
};

/// How far the kernel would let a receive buffer grow by itself.
std::optional<Bytes> automatic_buffer_limit() {
  Count least = 0;
  Count usual = 0;
  Count most = 0;
  return std::ifstream("/proc/sys/net/ipv4/tcp_rmem") >> least >> usual >> most
             ? std::optional(Bytes{most})
             : std::nullopt;
}

/// A tuned run's row states the kernel's limit, and must be tuned when it is run again.
bool has_fixed_buffer(const Job& job) {
  return job.is_buffer_stated && job.cell.socket_buffer != automatic_buffer_limit();
}

/// Fewer wake-ups gain nothing with small messages, and cost throughput where the ends may share a
/// core or the buffer has no room to spare. Other streams are measured for their latency.
bool is_bulk(const Job& job) {
  const Cell& cell = job.cell;
  return cell.payload >= kibibytes(32) && cell.placement != Placement::shared &&
         cell.placement != Placement::unpinned && !cell.is_paced() && !cell.has_bursts() &&
         !cell.is_ping_pong() && cell.workload_timeout == Duration{} && !has_fixed_buffer(job);
}

/// Setting one ends the kernel's own tuning, so only when asked.
void apply_buffer(const Job& job, int socket, int option) {
  if (has_fixed_buffer(job)) {
    set_buffer(socket, option, job.cell.socket_buffer);
  }
}

class TcpLink final : public SocketLink {
 public:
  explicit TcpLink(const Job& job) : SocketLink(job) {
    const bool listens = job.cell.is_ping_pong() ? !job.is_near : job.receives();
    for (Count pair = 0; listens && pair < job.cell.pairs; ++pair) {
      const SocketAddress local = end().local_address(pair, true);
      const tcp::acceptor& acceptor = acceptors_.emplace_back(listen_on(end(), local));
      announce({local.host, acceptor.local_endpoint().port()});
    }
  }

  /// The listeners' backlogs let both ends connect before either accepts.
  void connect(const Address& peer) override {
    for (const SocketAddress& remote : addresses_in(peer)) {
      tcp::socket socket = connect_to(end(), std::ssize(senders_), remote);
      if (job().cell.is_ping_pong()) {
        use_both_ways(std::move(socket));
      } else {
        senders_.emplace_back(std::move(socket), job().cell);
      }
    }
    for (tcp::acceptor& acceptor : acceptors_) {
      if (job().cell.is_ping_pong()) {
        use_both_ways(acceptor.accept());
      } else {
        receivers_.emplace_back(acceptor.accept(), job().cell, is_bulk(job()));
      }
    }
    acceptors_.clear();
  }

  std::vector<Sender*> senders() override { return pointers_to<Sender>(senders_); }
  std::vector<Receiver*> receivers() override { return pointers_to<Receiver>(receivers_); }

  DeviceCounts counts() override {
    // What the NIC drops, TCP sends again; it is no loss.
    DeviceCounts counts{.phy_packets = end().interface_counts().phy_packets};
    for (TcpSender& sender : senders_) {
      counts.retries = counts.retries.value_or(0) + retransmissions(sender.socket());
    }
    return counts;
  }

  Facts facts() override {
    Facts facts = end().interface_facts();
    if (!receivers_.empty()) {
      facts.socket_buffer = receive_buffer(job(), receivers_.front().socket());
    }
    return facts;
  }

 private:
  /// On one connection each answer carries the acknowledgement, which saves a packet.
  void use_both_ways(tcp::socket socket) {
    const int handle = socket.native_handle();
    apply_buffer(job(), handle, SO_SNDBUF);
    apply_buffer(job(), handle, SO_RCVBUF);
    socket.set_option(tcp::no_delay(true));
    socket.non_blocking(true);  // So that Asio passes a time-out on, and does not wait again.
    receivers_.emplace_back(
        tcp::socket(end().io(), tcp::v4(), checked(dup(handle), "sharing a socket")), job().cell,
        false);
    senders_.emplace_back(std::move(socket), job().cell);
    wait_inside_calls(handle);
  }

  std::deque<tcp::acceptor> acceptors_;
  std::deque<TcpSender> senders_;
  std::deque<TcpReceiver> receivers_;
};

}  // namespace

tcp::acceptor listen_on(SocketEnd& end, const SocketAddress& local) {
  tcp::acceptor acceptor(end.io(), tcp::v4());
  acceptor.set_option(tcp::acceptor::reuse_address(true));
  apply_buffer(end.job(), acceptor.native_handle(), SO_RCVBUF);
  error_code error;
  check(acceptor.bind({local.host, local.port}, error), "listening on", local);
  check(acceptor.listen(tcp::acceptor::max_listen_connections, error), "listening on", local);
  return acceptor;
}

tcp::socket connect_to(SocketEnd& end, Count pair, const SocketAddress& remote) {
  tcp::socket socket(end.io(), tcp::endpoint(end.local_address(pair, false).host, 0));
  apply_buffer(end.job(), socket.native_handle(), SO_SNDBUF);
  error_code error;
  check(socket.connect({remote.host, remote.port}, error), "connecting to", remote);
  socket.set_option(tcp::no_delay(true));
  socket.non_blocking(true);
  return socket;
}

Count retransmissions(tcp::socket& socket) {
  tcp_info info{};
  socklen_t size = sizeof info;
  checked(getsockopt(socket.native_handle(), IPPROTO_TCP, TCP_INFO, &info, &size), "TCP_INFO");
  return info.tcpi_total_retrans;
}

std::optional<Bytes> receive_buffer(const Job& job, tcp::socket& socket) {
  return has_fixed_buffer(job) ? buffer_size(socket.native_handle(), SO_RCVBUF)
                               : automatic_buffer_limit();
}

std::unique_ptr<Link> open_tcp_link(const Job& job) { return std::make_unique<TcpLink>(job); }

}  // namespace wiretwin::hw
