#include "tests/benchmarks/ns3_peer.h"

#include <ns3/application-container.h>
#include <ns3/inet-socket-address.h>
#include <ns3/internet-stack-helper.h>
#include <ns3/ipv4-address-helper.h>
#include <ns3/on-off-helper.h>
#include <ns3/packet-sink-helper.h>
#include <ns3/packet-sink.h>
#include <ns3/point-to-point-helper.h>
#include <ns3/simulator.h>
#include <ns3/string.h>
#include <ns3/traffic-control-helper.h>

namespace wiretwin::benchmark {

std::int64_t run_ns3(std::int64_t packets) {
  constexpr std::uint32_t kPayload = 1024;
  constexpr double kFrame = kPayload + 30;  // UDP, IPv4 and PPP headers.
  constexpr std::uint16_t kPort = 9;

  // In nanoseconds, its default, a frame's time would be rounded.
  if (ns3::Time::GetResolution() != ns3::Time::PS) {
    ns3::Time::SetResolution(ns3::Time::PS);
  }
  ns3::NodeContainer nodes;
  nodes.Create(2);
  ns3::PointToPointHelper link;
  link.SetDeviceAttribute("DataRate", ns3::StringValue("100Gbps"));
  link.SetChannelAttribute("Delay", ns3::StringValue("1us"));
  const ns3::NetDeviceContainer devices = link.Install(nodes);
  ns3::InternetStackHelper().Install(nodes);
  const auto addresses = ns3::Ipv4AddressHelper("198.18.0.0", "255.255.255.0").Assign(devices);
  // The peer is given its fastest set-up: no queueing discipline, and no packet made in vain.
  ns3::TrafficControlHelper().Uninstall(devices);

  const ns3::InetSocketAddress destination(addresses.GetAddress(1), kPort);
  ns3::OnOffHelper source("ns3::UdpSocketFactory", destination);
  source.SetConstantRate(ns3::DataRate(static_cast<std::uint64_t>(100e9 * kPayload / kFrame)),
                         kPayload);
  source.Install(nodes.Get(0));
  const ns3::ApplicationContainer sink =
      ns3::PacketSinkHelper("ns3::UdpSocketFactory", destination).Install(nodes.Get(1));

  ns3::Simulator::Stop(ns3::Seconds(static_cast<double>(packets) * kFrame * 8 / 100e9));
  ns3::Simulator::Run();
  const auto received = dynamic_cast<ns3::PacketSink&>(*sink.Get(0)).GetTotalRx() / kPayload;
  ns3::Simulator::Destroy();
  return static_cast<std::int64_t>(received);
}

}  // namespace wiretwin::benchmark
