#include "tests/benchmarks/ns3_peer.h"

#include <ns3/application-container.h>
#include <ns3/inet-socket-address.h>
#include <ns3/internet-stack-helper.h>
#include <ns3/ipv4-address-helper.h>
#include <ns3/ipv4-static-routing-helper.h>
#include <ns3/on-off-helper.h>
#include <ns3/packet-sink-helper.h>
#include <ns3/packet-sink.h>
#include <ns3/point-to-point-helper.h>
#include <ns3/simulator.h>
#include <ns3/string.h>
#include <ns3/traffic-control-helper.h>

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

  /// Cables `host` to `gateway`, which becomes its default route. Returns the host's address.
  ns3::Ipv4Address cable(std::uint32_t host, std::uint32_t gateway) {
    const ns3::NetDeviceContainer devices = link_.Install(nodes_.Get(host), nodes_.Get(gateway));
    const ns3::Ipv4InterfaceContainer ends = addresses_.Assign(devices);
    addresses_.NewNetwork();
    ns3::TrafficControlHelper().Uninstall(devices);
    ns3::Ipv4StaticRoutingHelper()
        .GetStaticRouting(ends.Get(0).first)
        ->SetDefaultRoute(ends.GetAddress(1), ends.Get(0).second);
    return ends.GetAddress(0);
  }

  /// Nodes 1 to `senders` share out one link's rate to node 0, which has that address.
  std::int64_t run(std::int64_t packets, std::uint32_t senders, ns3::Ipv4Address address) {
    constexpr std::uint16_t kPort = 9;
    const double frame = payload_ + 30;  // UDP, IPv4 and PPP headers.
    const ns3::InetSocketAddress destination(address, kPort);
    ns3::OnOffHelper source("ns3::UdpSocketFactory", destination);
    source.SetConstantRate(
        ns3::DataRate(static_cast<std::uint64_t>(bps_ * payload_ / frame / senders)), payload_);
    for (std::uint32_t sender = 1; sender <= senders; ++sender) {
      source.Install(nodes_.Get(sender));
    }
    const ns3::ApplicationContainer sink =
        ns3::PacketSinkHelper("ns3::UdpSocketFactory", destination).Install(nodes_.Get(0));

    ns3::Simulator::Stop(ns3::Seconds(static_cast<double>(packets) * frame * 8 / bps_));
    ns3::Simulator::Run();
    const auto received = dynamic_cast<ns3::PacketSink&>(*sink.Get(0)).GetTotalRx() / payload_;
    ns3::Simulator::Destroy();
    return static_cast<std::int64_t>(received);
  }

 private:
  double bps_;
  std::uint32_t payload_;
  ns3::NodeContainer nodes_;
  ns3::PointToPointHelper link_;
  ns3::Ipv4AddressHelper addresses_{"198.18.0.0", "255.255.255.0"};
};

}  // namespace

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
