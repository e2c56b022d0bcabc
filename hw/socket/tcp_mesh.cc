// A rank's TCP connections, one for each route. All of a route's pieces have one size, which is all
// the framing that they need.
#include <fmt/format.h>
#include <sys/epoll.h>

#include <array>
#include <deque>

#include "hw/host/posix.h"
#include "hw/socket/tcp.h"

namespace wiretwin::hw {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;

struct MeshSocket {
  bool send(const Piece& piece) {
    std::array unsent{asio::const_buffer(&piece.label, sizeof piece.label),
                      asio::const_buffer(piece.values.data(), piece.values.size_bytes())};
    unsent[1] += done - std::min(done, sizeof piece.label);
    unsent[0] += done;
    if (is_ready) {
      error_code error;
      done += socket.write_some(unsent, error);
      note(error, done == sizeof piece.label + piece.values.size_bytes());
    }
    if (is_ready) {
      done = 0;
    }
    return is_ready;
  }

  std::optional<Piece> peek() {
    if (is_ready && done < frame.size()) {
      error_code error;
      done += socket.read_some(asio::buffer(frame) + done, error);
      note(error, done == frame.size());
    }
    return done == frame.size() ? std::optional(piece_in(frame)) : std::nullopt;
  }

  /// A call that does less than it was asked has filled or emptied the socket.
  void note(const error_code& error, bool is_whole) {
    if (error && error != asio::error::would_block) {
      throw std::runtime_error(fmt::format("{}: {}", route.activity(), error.message()));
    }
    is_ready = is_whole;
  }

  MeshRoute route;
  tcp::socket socket;
  tcp::acceptor listener;
  std::vector<std::byte> frame;
  std::size_t done = 0;  ///< Of the piece in hand.
  bool is_ready = true;
};

class TcpMesh final : public Mesh {
 public:
  TcpMesh(const Job& job, std::span<const MeshRoute> routes)
      : end_(job), events_(checked(epoll_create1(EPOLL_CLOEXEC), "epoll")) {
    Count listeners = 0;
    for (const MeshRoute& route : routes) {
      connections_.push_back({route, tcp::socket(end_.io()), tcp::acceptor(end_.io())});
      if (!route.sends) {
        SocketAddress local = end_.local_address(route.rail, false);
        if (const Count first = job.ports.at(static_cast<std::size_t>(route.rail)).port) {
          local.port = static_cast<unsigned short>(first + listeners++);
        }
        connections_.back().listener = listen_on(end_, local);
      }
    }
  }

  Address address(std::size_t route) override {
    const MeshSocket& connection = connections_[route];
    if (connection.route.sends) {
      return {};
    }
    const tcp::endpoint local = connection.listener.local_endpoint();
    return address_of(std::array{SocketAddress{local.address().to_v4(), local.port()}});
  }

  /// The listeners' backlogs let all ranks connect before any accepts.
  void connect(std::span<const RouteAddress> peers, std::span<float> /*memory*/) override {
    for (std::size_t route = 0; route < peers.size(); ++route) {
      if (MeshSocket& out = connections_[route]; out.route.sends) {
        out.socket = connect_to(end_, out.route.rail, addresses_in(peers[route].address).at(0));
        watch(out, EPOLLOUT);
      }
    }
    for (MeshSocket& in : connections_) {
      if (!in.route.sends) {
        in.socket = in.listener.accept();
        in.listener.close();
        in.socket.non_blocking(true);
        in.frame.resize(size_of(kLabelSize + in.route.block));
        watch(in, EPOLLIN);
      }
    }
  }

  bool send(std::size_t route, const Piece& piece) override {
    return connections_[route].send(piece);
  }
  bool is_flushed() override { return true; }  // The kernel has its own copy.
  std::optional<Piece> peek(std::size_t route) override { return connections_[route].peek(); }
  void release(std::size_t route) override { connections_[route].done = 0; }

  void poll(std::chrono::milliseconds patience) override {
    const int count = epoll_wait(events_.get(), news_.data(), static_cast<int>(news_.size()),
                                 static_cast<int>(patience.count()));
    for (const epoll_event& event :
         std::span(news_).first(static_cast<std::size_t>(std::max(count, 0)))) {
      static_cast<MeshSocket*>(event.data.ptr)->is_ready = true;
    }
  }

  void check_health() override { end_.check_running(); }

  DeviceCounts counts() override {
    Count retries = 0;
    for (MeshSocket& connection : connections_) {
      retries += retransmissions(connection.socket);
    }
    return {.retries = retries};
  }

  Facts facts() override {
    Facts facts = end_.interface_facts();
    for (MeshSocket& connection : connections_) {
      if (!connection.route.sends) {
        facts.socket_buffer = receive_buffer(end_.job(), connection.socket);
      }
    }
    return facts;
  }

 private:
  /// Only for changes, so that a piece that must wait its turn does not keep the rank awake.
  void watch(MeshSocket& connection, std::uint32_t direction) {
    epoll_event event{.events = direction | EPOLLET, .data = {.ptr = &connection}};
    checked(epoll_ctl(events_.get(), EPOLL_CTL_ADD, connection.socket.native_handle(), &event),
            "epoll");
  }

  SocketEnd end_;
  Descriptor events_;
  std::deque<MeshSocket> connections_;
  std::array<epoll_event, 64> news_{};
};

}  // namespace

std::unique_ptr<Mesh> open_tcp_mesh(const Job& job, std::span<const MeshRoute> routes) {
  return std::make_unique<TcpMesh>(job, routes);
}

}  // namespace wiretwin::hw
