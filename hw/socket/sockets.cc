#include "hw/socket/sockets.h"

#include <fmt/format.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>

#include <boost/version.hpp>
#include <sstream>
#include <thread>

#include "hw/host/posix.h"
#include "model/base/error.h"

namespace wiretwin::hw {

using boost::asio::ip::make_address_v4;

void wait_for(int socket, short events, std::chrono::nanoseconds patience) {
  pollfd watched{socket, events};
  const timespec timeout{.tv_sec = 0, .tv_nsec = patience.count()};
  ppoll(&watched, 1, &timeout, nullptr);
}

void wait_inside_calls(int socket) {
  const timeval limit{.tv_sec = 0, .tv_usec = std::chrono::microseconds(kLongestWait).count()};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO}) {
    checked(setsockopt(socket, SOL_SOCKET, option, &limit, sizeof limit), "setting a time-out");
  }
  int is_non_blocking = 0;
  checked(ioctl(socket, FIONBIO, &is_non_blocking), "making a socket block");
}

bool is_send_queue_empty(int socket) {
  int queued = 0;
  checked(ioctl(socket, SIOCOUTQ, &queued), "reading the send queue");
  if (queued > 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return queued == 0;
}

void set_buffer(int socket, int option, Bytes size) {
  const auto half = static_cast<int>(size.count() / 2);  // The kernel doubles it.
  const int forced = option == SO_SNDBUF ? SO_SNDBUFFORCE : SO_RCVBUFFORCE;
  if (setsockopt(socket, SOL_SOCKET, forced, &half, sizeof half) != 0) {
    checked(setsockopt(socket, SOL_SOCKET, option, &half, sizeof half), "setting a socket buffer");
  }
}

Bytes buffer_size(int socket, int option) {
  int size = 0;
  socklen_t length = sizeof size;
  checked(getsockopt(socket, SOL_SOCKET, option, &size, &length), "reading a socket buffer's size");
  return Bytes{size};
}

Buffers::Buffers(Count count, Bytes size)
    : memory_(static_cast<std::size_t>((size * count).count())) {
  const auto each = static_cast<std::size_t>(size.count());
  for (std::size_t offset = 0; offset < memory_.size(); offset += each) {
    slices_.push_back(std::span(memory_).subspan(offset, each));
  }
}

void check(const boost::system::error_code& error, std::string_view doing,
           const SocketAddress& address) {
  if (error) {
    throw std::runtime_error(fmt::format("{} {}:{}: {}", doing, address.host.to_string(),
                                         address.port, error.message()));
  }
}

SocketEnd::SocketEnd(const Job& job) : job_(job) {
  for (const Port& port : job.ports) {
    std::string address = port.address;
    if (address.empty() && port.interface.empty() &&
        !(port.pci + port.vdev + port.rdma_device).empty()) {
      throw std::runtime_error("sockets need an `interface` or an `address` in the endpoints");
    }
    if (address.empty()) {
      address = port.interface.empty() ? "127.0.0.1" : Interface::named(port.interface).address();
    }
    if (address.empty()) {
      throw HostError(
          fmt::format("{} has no IPv4 address; give it one with `ip address add`", port.interface));
    }
    rails_.push_back({Interface::with_address(address), make_address_v4(address)});
    if (!port.interface.empty() && rails_.back().interface.name() != port.interface) {
      throw HostError(fmt::format("{} belongs to {}, not to {}", address,
                                  rails_.back().interface.name(), port.interface));
    }
    rails_.back().interface.check_running();
  }
  counts_at_start_ = read_counters();
}

SocketAddress SocketEnd::local_address(Count pair, bool listens) const {
  const auto rail = static_cast<std::size_t>(pair % job_.cell.rails);
  const Count first = listens ? job_.ports[rail].port : 0;
  return {rails_[rail].address, static_cast<unsigned short>(first == 0 ? 0 : first + pair)};
}

Address address_of(std::span<const SocketAddress> all) {
  Address address;
  for (const SocketAddress& each : all) {
    address.text += fmt::format("{} {} ", each.host.to_string(), each.port);
  }
  return address;
}

std::vector<SocketAddress> addresses_in(const Address& peer) {
  std::vector<SocketAddress> all;
  std::istringstream words(peer.text);
  std::string host;
  for (unsigned short port = 0; words >> host >> port;) {
    all.push_back({make_address_v4(host), port});
  }
  return all;
}

void SocketEnd::check_running() const {
  for (const LocalPort& rail : rails_) {
    rail.interface.check_running();
  }
}

Facts SocketEnd::interface_facts() const {
  Facts facts = rails_.front().interface.facts();
  facts.versions = fmt::format("Boost.Asio {}.{} on {}", BOOST_VERSION / 100000,
                               BOOST_VERSION / 100 % 1000, rails_.front().interface.name());
  return facts;
}

DeviceCounts SocketEnd::read_counters() const {
  DeviceCounts counts;
  for (const LocalPort& rail : rails_) {
    add_rail(counts, {.drops_nic = rail.interface.driver_counter("rx_discards_phy"),
                      .drops_ring = rail.interface.driver_counter("rx_out_of_buffer"),
                      .phy_packets = rail.interface.driver_counter("rx_packets_phy")});
  }
  return counts;
}

DeviceCounts SocketEnd::interface_counts() const {
  return job_.receives() ? counts_since(counts_at_start_, read_counters()) : DeviceCounts{};
}

}  // namespace wiretwin::hw
