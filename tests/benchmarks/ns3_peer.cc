#include "tests/benchmarks/ns3_peer.h"

#include <ns3/application-container.h>
#include <ns3/bulk-send-helper.h>
#include <ns3/config.h>
#include <ns3/inet-socket-address.h>
#include <ns3/internet-stack-helper.h>
#include <ns3/ipv4-address-helper.h>
#include <ns3/ipv4-static-routing-helper.h>
#include <ns3/on-off-helper.h>
#include <ns3/packet-sink-helper.h>
#include <ns3/packet-sink.h>
#include <ns3/point-to-point-helper.h>
#include <ns3/simulator.h>
#include <ns3/socket.h>
#include <ns3/string.h>
#include <ns3/traffic-control-helper.h>
#include <ns3/udp-socket-factory.h>
#include <ns3/uinteger.h>

#include <string>

namespace wiretwin::benchmark {
namespace {

/// The peer is given its fastest set-up: no queueing discipline, and no packet made in vain.
class Peer {
 public:
  Peer(std::uint32_t nodes, double gbps, std::uint32_t payload)
      : bps_(gbps * 1e9), payload_(payload) {
    // In nanoseconds, its default, a frame's time would be rounded.
    if (ns3::Time::GetResolution() != ns3::Time::PS) {
      ns3::Time::SetResolution(ns3::Time::PS);
    }
    nodes_.Create(nodes);
    ns3::InternetStackHelper().Install(nodes_);
    link_.SetDeviceAttribute("DataRate", ns3::DataRateValue(static_cast<std::uint64_t>(bps_)));
    link_.SetDeviceAttribute("Mtu", ns3::StringValue("9000"));
    link_.SetChannelAttribute("Delay", ns3::StringValue("1us"));
  }

  ns3::Ipv4InterfaceContainer join(std::uint32_t a, std::uint32_t b) {
    const ns3::NetDeviceContainer devices = link_.Install(nodes_.Get(a), nodes_.Get(b));
    ns3::Ipv4InterfaceContainer ends = addresses_.Assign(devices);
    addresses_.NewNetwork();
    ns3::TrafficControlHelper().Uninstall(devices);
    return ends;
  }

  /// Cables `host` to `gateway`, which becomes its default route. Returns the host's address.
  ns3::Ipv4Address cable(std::uint32_t host, std::uint32_t gateway) {
    const ns3::Ipv4InterfaceContainer ends = join(host, gateway);
    ns3::Ipv4StaticRoutingHelper()
        .GetStaticRouting(ends.Get(0).first)
        ->SetDefaultRoute(ends.GetAddress(1), ends.Get(0).second);
    return ends.GetAddress(0);
  }

  /// What that end of a cable, 0 or 1, has for the host goes to the other end.
  static void route(const ns3::Ipv4InterfaceContainer& ends, std::uint32_t end,
                    ns3::Ipv4Address host) {
    ns3::Ipv4StaticRoutingHelper()
        .GetStaticRouting(ends.Get(end).first)
        ->AddHostRouteTo(host, ends.GetAddress(1 - end), ends.Get(end).second);
  }

  /// The first nodes are the hosts, with those addresses.
  double run_flows(const std::vector<ns3::Ipv4Address>& hosts, const std::vector<PeerFlow>& flows) {
    ns3::ApplicationContainer sinks;
    for (std::uint32_t host = 0; host < hosts.size(); ++host) {
      sinks.Add(
          ns3::PacketSinkHelper("ns3::TcpSocketFactory", ns3::InetSocketAddress(hosts[host], kPort))
              .Install(nodes_.Get(host)));
    }
    for (const PeerFlow& flow : flows) {
      ns3::BulkSendHelper source("ns3::TcpSocketFactory",
                                 ns3::InetSocketAddress(hosts[flow.to], kPort));
      source.SetAttribute("SendSize", ns3::UintegerValue(65536));
      source.SetAttribute("MaxBytes", ns3::UintegerValue(static_cast<std::uint64_t>(flow.bytes)));
      source.Install(nodes_.Get(flow.from)).Start(ns3::Seconds(flow.start_s));
    }
    ns3::Simulator::Stop(ns3::Seconds(flows.back().start_s + 5));
    ns3::Simulator::Run();
    double received = 0;
    for (std::uint32_t host = 0; host < hosts.size(); ++host) {
      received +=
          static_cast<double>(dynamic_cast<ns3::PacketSink&>(*sinks.Get(host)).GetTotalRx());
    }
    ns3::Simulator::Destroy();
    return received;
  }

  /// For the cables that follow.
  void limit_queues(std::int64_t bytes) {
    link_.SetQueue("ns3::DropTailQueue", "MaxSize", ns3::StringValue(std::to_string(bytes) + "B"));
  }

  /// Nodes 1 to `senders` each hand their cable that many datagrams at once in every period.
  /// Returns the share that node 0, which has that address, receives.
  double run_bursts(std::uint32_t senders, ns3::Ipv4Address address, int datagrams, double period,
                    int periods) {
    const ns3::InetSocketAddress destination(address, kPort);
    for (std::uint32_t sender = 1; sender <= senders; ++sender) {
      const auto socket =
          ns3::Socket::CreateSocket(nodes_.Get(sender), ns3::UdpSocketFactory::GetTypeId());
      socket->Connect(destination);
      for (int i = 0; i < periods; ++i) {
        ns3::Simulator::Schedule(ns3::Seconds(period * (i + 0.1)), &Peer::send_burst, this, socket,
                                 datagrams);
      }
    }
    return bytes_received("ns3::UdpSocketFactory", destination, period * (periods + 1)) / payload_ /
           (senders * 1.0 * datagrams * periods);
  }

  /// The same nodes each send one TCP flow. Returns the bytes that node 0 receives.
  double run_tcp(std::uint32_t senders, ns3::Ipv4Address address, double seconds) {
    const ns3::InetSocketAddress destination(address, kPort);
    ns3::BulkSendHelper source("ns3::TcpSocketFactory", destination);
    source.SetAttribute("SendSize", ns3::UintegerValue(65536));
    for (std::uint32_t sender = 1; sender <= senders; ++sender) {
      source.Install(nodes_.Get(sender));
    }
    return bytes_received("ns3::TcpSocketFactory", destination, seconds);
  }

  /// Nodes 1 to `senders` share out one link's rate to node 0, which has that address.
  std::int64_t run(std::int64_t packets, std::uint32_t senders, ns3::Ipv4Address address) {
    const double frame = payload_ + 30;  // UDP, IPv4 and PPP headers.
    const ns3::InetSocketAddress destination(address, kPort);
    ns3::OnOffHelper source("ns3::UdpSocketFactory", destination);
    source.SetConstantRate(
        ns3::DataRate(static_cast<std::uint64_t>(bps_ * payload_ / frame / senders)), payload_);
    for (std::uint32_t sender = 1; sender <= senders; ++sender) {
      source.Install(nodes_.Get(sender));
    }
    const double seconds = static_cast<double>(packets) * frame * 8 / bps_;
    return static_cast<std::int64_t>(bytes_received("ns3::UdpSocketFactory", destination, seconds) /
                                     payload_);
  }

 private:
  static constexpr std::uint16_t kPort = 9;

  void send_burst(const ns3::Ptr<ns3::Socket>& socket, int datagrams) const {
    for (int i = 0; i < datagrams; ++i) {
      socket->Send(nullptr, payload_, 0);
    }
  }

  double bytes_received(const std::string& protocol, const ns3::InetSocketAddress& destination,
                        double seconds) {
    const ns3::ApplicationContainer sink =
        ns3::PacketSinkHelper(protocol, destination).Install(nodes_.Get(0));
    ns3::Simulator::Stop(ns3::Seconds(seconds));
    ns3::Simulator::Run();
    const auto received = dynamic_cast<ns3::PacketSink&>(*sink.Get(0)).GetTotalRx();
    ns3::Simulator::Destroy();
    return static_cast<double>(received);
  }

  double bps_;
  std::uint32_t payload_;
  ns3::NodeContainer nodes_;
  ns3::PointToPointHelper link_;
  ns3::Ipv4AddressHelper addresses_{"198.18.0.0", "255.255.255.252"};
};

/// Ethernet puts this much more on the cable than ns-3's PPP.
constexpr std::uint32_t kEthernetOverPpp = 36;

/// Returns the receiver's address. Only the switch's queue towards it is short.
ns3::Ipv4Address cable_star(Peer& peer, const SharedPort& port) {
  const std::uint32_t hub = port.senders + 1;
  peer.limit_queues(std::int64_t{1} << 30);
  for (std::uint32_t sender = 1; sender <= port.senders; ++sender) {
    peer.cable(sender, hub);
  }
  peer.limit_queues(port.buffer_bytes);
  return peer.cable(0, hub);
}

void use_cubic(std::uint32_t segment) {
  ns3::Config::SetDefault("ns3::TcpL4Protocol::SocketType", ns3::StringValue("ns3::TcpCubic"));
  ns3::Config::SetDefault("ns3::TcpSocket::SegmentSize", ns3::UintegerValue(segment));
  // As in Linux.
  ns3::Config::SetDefault("ns3::TcpSocketBase::MinRto", ns3::StringValue("200ms"));
  for (const char* buffer : {"ns3::TcpSocket::SndBufSize", "ns3::TcpSocket::RcvBufSize"}) {
    ns3::Config::SetDefault(buffer, ns3::UintegerValue(3 << 20));
  }
}

}  // namespace

double run_ns3_flows(std::uint32_t hosts, const std::vector<PeerFlow>& flows) {
  constexpr std::uint32_t kWidth = 16;
  constexpr std::uint32_t kSegment = 8948;
  use_cubic(kSegment);
  const std::uint32_t leaves = hosts / kWidth;
  Peer peer(hosts + leaves + kWidth, 100, kSegment);
  peer.limit_queues(std::int64_t{6} << 20);
  std::vector<ns3::Ipv4Address> addresses;
  addresses.reserve(hosts);
  for (std::uint32_t host = 0; host < hosts; ++host) {
    addresses.push_back(peer.cable(host, hosts + host / kWidth));
  }
  // It has no ECMP by flow, so each host is reached through one spine.
  for (std::uint32_t leaf = 0; leaf < leaves; ++leaf) {
    for (std::uint32_t spine = 0; spine < kWidth; ++spine) {
      const ns3::Ipv4InterfaceContainer ends = peer.join(hosts + leaf, hosts + leaves + spine);
      for (std::uint32_t host = spine; host < hosts; host += kWidth) {
        Peer::route(ends, host / kWidth == leaf ? 1 : 0, addresses[host]);
      }
    }
  }
  return peer.run_flows(addresses, flows);
}

double ns3_udp_loss_pct(const SharedPort& port, std::uint32_t payload, int burst, double period) {
  constexpr int kPeriods = 50;
  Peer peer(port.senders + 2, port.gbps, payload + kEthernetOverPpp);
  return 100 * (1 - peer.run_bursts(port.senders, cable_star(peer, port), burst, period, kPeriods));
}

double ns3_tcp_gbps(const SharedPort& port, double seconds) {
  constexpr std::uint32_t kSegment = 1448;
  constexpr double kFrame = 1538;
  use_cubic(kSegment);
  // A slower cable gives its shorter frames the same time.
  Peer peer(port.senders + 2, port.gbps * (kFrame - kEthernetOverPpp) / kFrame, kSegment);
  return peer.run_tcp(port.senders, cable_star(peer, port), seconds) * 8 / seconds / 1e9;
}

std::int64_t run_ns3(std::int64_t packets) {
  Peer peer(2, 100, 1024);
  return peer.run(packets, 1, peer.cable(0, 1));
}

std::int64_t run_ns3_incast(std::int64_t packets, std::uint32_t senders) {
  const std::uint32_t hub = senders + 1;
  Peer peer(hub + 1, 200, 4096);
  for (std::uint32_t sender = 1; sender <= senders; ++sender) {
    peer.cable(sender, hub);
  }
  return peer.run(packets, senders, peer.cable(0, hub));
}

}  // namespace wiretwin::benchmark
