#include "hw/protocol/messages.h"

#include <array>
#include <nlohmann/json.hpp>

#include "model/scenario/settings.h"

namespace nlohmann {

template <class T>
struct adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) {
    out = value ? json(*value) : json();
  }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};

template <>
struct adl_serializer<wiretwin::Duration> {
  static void to_json(json& out, wiretwin::Duration time) { out = time.count(); }
  static void from_json(const json& in, wiretwin::Duration& time) {
    time = wiretwin::Duration{in.get<std::int64_t>()};
  }
};

}  // namespace nlohmann

namespace wiretwin {

using Json = nlohmann::json;

// NOLINTBEGIN(misc-use-anonymous-namespace): the library looks in each type's own namespace.
static void to_json(Json& out, Bytes size) { out = size.count(); }
static void from_json(const Json& in, Bytes& size) { size = Bytes{in.get<std::int64_t>()}; }
static void to_json(Json& out, Rate rate) { out = rate.in_gbps(); }
static void from_json(const Json& in, Rate& rate) { rate = Rate::gbps(in.get<double>()); }
static void to_json(Json& out, const Histogram& histogram) { out = histogram.counts(); }
static void from_json(const Json& in, Histogram& histogram) {
  histogram = Histogram(in.get<std::vector<Count>>());
}

static void to_json(Json& out, const Cell& cell) {
  for (const Setting& setting : settings()) {
    if (const Value value = setting.read(cell); is_known(value)) {
      out[std::string(setting.name)] = to_text(value);
    }
  }
}

static void from_json(const Json& in, Cell& cell) {
  for (const auto& [name, text] : in.items()) {
    const Setting& setting = setting_named(name);
    setting.write(cell, setting.parse(text.get<std::string>()));
  }
}

namespace hw {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Port, interface, address, port, pci, vdev, rdma_device,
                                   traffic_class)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Share, rank, parts, block, window)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Job, cell, is_near, ports, sender_cores, receiver_cores, run_id,
                                   warm_up, burst_offsets, check_payload, is_buffer_stated,
                                   journal_entries, share)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Address, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Go, now_ns)

// As a list, because there are very many.
static void to_json(Json& out, const JournalEntry& entry) {
  out = {entry.begin_ns, entry.end_ns, entry.sent, entry.arrived, entry.lost};
}
static void from_json(const Json& in, JournalEntry& entry) {
  entry = {in.at(0), in.at(1), in.at(2), in.at(3), in.at(4)};
}

// NOLINTEND(misc-use-anonymous-namespace)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Journal, activity, from_ns, until_ns, entries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Facts, mtu, link, socket_buffer, tx_depth, rx_depth, pcie_gen,
                                   pcie_lanes, versions, longest_freeze, missing_cores)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceCounts, drops_sender, drops_nic, drops_ring, drops_socket,
                                   rnr_retries, retries, phy_packets, corrupt)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tallies, sent, sent_timed, received, received_timed,
                                   out_of_order, strays, corrupt, sender_cpu, receiver_cpu,
                                   latencies, result_latencies, calls, call_time, compute_busy,
                                   path, journals)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StreamReport, tallies, device, facts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RouteAddress, peer, channel, sends, address)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankAddresses, routes, machine, free_memory, local_ranks,
                                   local_rank)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RankReport, collectives, time, cpu, wrong_values, is_pinned,
                                   device, facts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Failure, cause, host_lacks)

namespace {

constexpr std::array kDeviceCounters{&DeviceCounts::drops_sender, &DeviceCounts::drops_nic,
                                     &DeviceCounts::drops_ring,   &DeviceCounts::drops_socket,
                                     &DeviceCounts::rnr_retries,  &DeviceCounts::retries,
                                     &DeviceCounts::phy_packets};

template <std::size_t Index = 0>
Message alternative(std::size_t index, const Json& body) {
  if constexpr (Index == std::variant_size_v<Message>) {
    throw std::runtime_error("an unknown message");
  } else if (index != Index) {
    return alternative<Index + 1>(index, body);
  } else if constexpr (std::is_empty_v<std::variant_alternative_t<Index, Message>>) {
    return Message(std::in_place_index<Index>);
  } else {
    return body.get<std::variant_alternative_t<Index, Message>>();
  }
}

}  // namespace

void add_rail(DeviceCounts& end, DeviceCounts rail) {
  if (end.phy_packets && rail.phy_packets) {
    rail.phy_packets = rail.drops_nic = std::nullopt;
  }
  for (const auto counter : kDeviceCounters) {
    if (const std::optional<Count> count = rail.*counter) {
      end.*counter = (end.*counter).value_or(0) + *count;
    }
  }
}

DeviceCounts counts_since(const DeviceCounts& start, DeviceCounts now) {
  for (const auto counter : kDeviceCounters) {
    if (std::optional<Count>& count = now.*counter) {
      *count -= (start.*counter).value_or(0);
    }
  }
  return now;
}

void Tallies::add(const Tallies& other) {
  sent += other.sent;
  sent_timed += other.sent_timed;
  received += other.received;
  received_timed += other.received_timed;
  out_of_order += other.out_of_order;
  strays += other.strays;
  corrupt += other.corrupt;
  sender_cpu += other.sender_cpu;
  receiver_cpu += other.receiver_cpu;
  latencies.add(other.latencies);
  result_latencies.add(other.result_latencies);
  calls += other.calls;
  call_time += other.call_time;
  compute_busy += other.compute_busy;
  path = std::max(path, other.path);  // If any rail needs copies, the row says so.
  journals.insert(journals.end(), other.journals.begin(), other.journals.end());
}

std::string encode(const Message& message) {
  const Json body = std::visit(
      []<class T>(const T& content) {
        if constexpr (std::is_empty_v<T>) {
          return Json();
        } else {
          return Json(content);
        }
      },
      message);
  return Json::array({message.index(), body}).dump(-1, ' ', false, Json::error_handler_t::replace) +
         "\n";
}

Message decode(const std::string& line) {
  try {
    const Json parsed = Json::parse(line);
    return alternative(parsed.at(0).get<std::size_t>(), parsed.at(1));
  } catch (const Json::exception&) {
    throw std::runtime_error("not a message; are wiretwin and its workers of one version? " +
                             line.substr(0, 200));
  }
}

}  // namespace hw
}  // namespace wiretwin
