// What the TCP and UDP links share.
#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/address_v4.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hw/host/interface.h"
#include "hw/worker/link.h"

namespace wiretwin::hw {

std::unique_ptr<Link> open_tcp_link(const Job& job);
std::unique_ptr<Link> open_udp_link(const Job& job);
std::unique_ptr<Mesh> open_tcp_mesh(const Job& job, std::span<const MeshRoute> routes);

/// Waits at most `kLongestWait` for the `poll` events.
void wait_for(int socket, short events, std::chrono::nanoseconds patience = kLongestWait);

/// From now on a call on it waits by itself, for up to `kLongestWait`. That saves a ping-pong two
/// calls and a timer in every turn. Such a call may also end with `EINTR`.
void wait_inside_calls(int socket);

/// Whether all that was sent has left, or for TCP been acknowledged. Waits a moment if not.
bool is_send_queue_empty(int socket);

/// Asks for a buffer that the kernel will report as `size`, beyond the usual limit if it may.
/// `option` is `SO_SNDBUF` or `SO_RCVBUF`.
void set_buffer(int socket, int option, Bytes size);
Bytes buffer_size(int socket, int option);

/// Equal slices of one block of memory, touched beforehand.
class Buffers {
 public:
  Buffers(Count count, Bytes size);
  std::span<const Buffer> all() const { return slices_; }
  std::span<std::byte> memory() { return memory_; }

 private:
  // Some processors copy to and from the kernel's pages far more slowly at an odd offset.
  std::vector<std::byte, boost::alignment::aligned_allocator<std::byte, 4096>> memory_;
  std::vector<Buffer> slices_;
};

struct SocketAddress {
  boost::asio::ip::address_v4 host;
  unsigned short port = 0;
};

/// A worker's interfaces, one for each rail.
class SocketEnd {
 public:
  explicit SocketEnd(const Job& job);

  const Job& job() const { return job_; }
  boost::asio::io_context& io() { return io_; }

  /// Where the pair's receiving socket should listen, or with port 0, send from.
  SocketAddress local_address(Count pair, bool listens) const;

  /// Throws if a link has gone down.
  void check_running() const;
  Facts interface_facts() const;
  /// Since the link was opened.
  DeviceCounts interface_counts() const;

 private:
  struct LocalPort {
    Interface interface;
    boost::asio::ip::address_v4 address;
  };

  DeviceCounts read_counters() const;

  const Job& job_;
  boost::asio::io_context io_;
  std::vector<LocalPort> rails_;
  DeviceCounts counts_at_start_;
};

Address address_of(std::span<const SocketAddress> all);
std::vector<SocketAddress> addresses_in(const Address& peer);

/// A link of one socket for each pair and direction. Each end binds its receiving sockets first, so
/// traffic goes only to an address that a worker holds.
class SocketLink : public Link {
 public:
  Address address() override { return address_of(bound_); }
  void check_health() override { end_.check_running(); }

 protected:
  explicit SocketLink(const Job& job) : end_(job) {}

  SocketEnd& end() { return end_; }
  const Job& job() const { return end_.job(); }
  void announce(const SocketAddress& bound) { bound_.push_back(bound); }

 private:
  SocketEnd end_;
  std::vector<SocketAddress> bound_;
};

/// Throws, with the address and what was being done, if `error` is set.
void check(const boost::system::error_code& error, std::string_view doing,
           const SocketAddress& address);

}  // namespace wiretwin::hw
