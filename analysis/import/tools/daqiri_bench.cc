// Turns the YAML that configures a DAQIRI benchmark into a scenario's settings.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/import/importers.h"
#include "analysis/import/paste.h"
#include "model/base/text.h"
#include "model/base/yaml_tree.h"
#include "model/network/wire.h"

namespace wiretwin::importing {
namespace {

using YamlNodes = std::vector<const YamlNode*>;

/// The nodes at a dotted path, where any step may be a map or a list of them.
YamlNodes nodes_at(const YamlNode& root, std::string_view path) {
  YamlNodes nodes{&root};
  for (const std::string_view key : words_of(path, ".")) {
    YamlNodes next;
    for (const YamlNode* node : nodes) {
      const YamlNode* const child = node->find(key);
      if (child != nullptr && child->kind == YamlNode::Kind::list) {
        std::ranges::transform(child->children, std::back_inserter(next),
                               [](const YamlNode& item) { return &item; });
      } else if (child != nullptr) {
        next.push_back(child);
      }
    }
    nodes = std::move(next);
  }
  return nodes;
}

class BenchReader {
 public:
  BenchReader(const TextFile& file, Findings& findings)
      : root_(read_yaml(file)), findings_(findings) {}

  Sweep read() {
    const std::string transport = transport_name();
    set("software", "daqiri", root_.where);
    set("transport", transport, root_.where);
    if (transport == "dpdk") {
      read_raw();
    } else {
      read_connected(transport == "roce" ? "rdma_bench_" : "socket_bench_");
    }
    return std::move(sweep_);
  }

 private:
  YamlNodes at(std::string_view path) const { return nodes_at(root_, path); }

  void set(std::string_view name, std::string_view text, const Location& where) {
    const Variable& variable = variable_named(name);
    sweep_ =
        overridden(std::move(sweep_),
                   {{&variable, {located(where, [&] { return variable.parse(text); })}, {where}}});
  }

  /// The first number at the path. The examples leave values such as `<3>` to be filled in.
  Figure number_at(std::string_view path) {
    Figure first;
    for (const YamlNode* node : at(path)) {
      const Figure figure = number_of(node->scalar());
      if (!figure) {
        findings_.warn(node->where.line, fmt::format("{} is not filled in with a number", path));
      } else if (first && first != figure) {
        findings_.warn(node->where.line, fmt::format("{} varies; the first is taken", path));
      }
      first = first ? first : figure;
    }
    return first;
  }

  /// From the first of the paths that has it.
  void take(std::string_view name, std::initializer_list<std::string> paths, double more = 0) {
    for (const std::string& path : paths) {
      if (const Figure figure = number_at(path)) {
        set(name, to_text(*figure + more), at(path).front()->where);
        return;
      }
    }
  }

  std::string transport_name() const {
    for (const YamlNode* address : at("daqiri.cfg.interfaces.socket_config.local_addr")) {
      for (const std::string scheme : {"roce", "tcp", "udp"}) {
        if (contains(lower_case(address->scalar()), scheme + "://")) {
          return scheme;
        }
      }
    }
    if (!at("rdma_bench_client").empty() || !at("rdma_bench_server").empty()) {
      return "roce";
    }
    const YamlNodes type = at("daqiri.cfg.stream_type");
    if (type.empty() ? !at("bench_tx").empty() : lower_case(type.front()->scalar()) == "raw") {
      return "dpdk";
    }
    throw InputError(type.empty() ? root_.where : type.front()->where,
                     "no transport; expected stream_type: raw, or a local_addr that starts with "
                     "roce://, tcp:// or udp://");
  }

  void read_raw() {
    // A `dpdk` packet is its payload and 64 bytes, so other headers count towards the payload.
    const auto usual_headers = static_cast<double>(kDpdkHeaders.count());
    const double more = number_at("bench_tx.header_size").value_or(usual_headers) - usual_headers;
    take("payload_bytes", {"bench_tx.payload_size"}, more);
    if (more != 0) {
      findings_.warn(0, "header_size is not 64, so payload_bytes is what keeps the packet's size");
    }
    take("batch", {"bench_tx.batch_size", "daqiri.cfg.interfaces.rx.queues.batch_size",
                   "daqiri.cfg.interfaces.tx.queues.batch_size"});
    read_pacing();
    take("dpdk.pool_buffers", {"daqiri.cfg.memory_regions.num_bufs"});
    std::size_t two_way_ports = 0;
    std::size_t tx_queues = 0;
    std::size_t rx_queues = 0;
    for (const YamlNode* port : at("daqiri.cfg.interfaces")) {
      const std::size_t tx = nodes_at(*port, "tx.queues").size();
      const std::size_t rx = nodes_at(*port, "rx.queues").size();
      two_way_ports += tx > 0 && rx > 0 ? 1 : 0;
      tx_queues = std::max(tx_queues, tx);
      rx_queues = std::max(rx_queues, rx);
    }
    set("tx_queues", std::to_string(std::max<std::size_t>(tx_queues, 1)), root_.where);
    set("rx_queues", std::to_string(std::max<std::size_t>(rx_queues, 1)), root_.where);
    if (two_way_ports > 1 && at("bench_tx").size() > 1) {
      set("direction", "both", root_.where);
    }
    if (shares_a_core("tx") || shares_a_core("rx")) {
      set("placement", "shared", root_.where);
    }
  }

  /// Each send queue has its own pace, and 0 is none.
  void read_pacing() {
    double most = 0;
    for (const YamlNode* port : at("daqiri.cfg.interfaces")) {
      const YamlNodes paces = nodes_at(*port, "tx.queues.pacing_mbps");
      double mbps = 0;
      std::size_t paced = 0;
      for (const YamlNode* pace : paces) {
        const Figure figure = number_of(pace->scalar());
        mbps += figure.value_or(0);
        paced += figure > 0 ? 1 : 0;
        if (!figure) {
          findings_.warn(pace->where.line, "pacing_mbps is not filled in with a number");
        }
      }
      if (paced > 0 && paced < nodes_at(*port, "tx.queues").size()) {
        findings_.warn(paces.front()->where.line,
                       "only some queues are paced; none is taken to be");
      } else if (mbps > most) {
        most = mbps;
        set("target_gbps", to_text(mbps / 1e3), paces.front()->where);
      }
    }
  }

  bool shares_a_core(std::string_view end) const {
    const YamlNodes workers = at(fmt::format("bench_{}.cpu_core", end));
    const YamlNodes pollers = at(fmt::format("daqiri.cfg.interfaces.{}.queues.cpu_core", end));
    return !workers.empty() && !pollers.empty() && is_digits(workers.front()->text) &&
           workers.front()->text == pollers.front()->text;
  }

  bool is_on(const std::string& path) const {
    const YamlNodes flags = at(path);
    return !flags.empty() && located(flags.front()->where, [&] {
      return to_text(Domain::flag().parse(path, flags.front()->scalar())) == "true";
    });
  }

  void read_connected(const std::string& prefix) {
    const std::string client = prefix + "client";
    const std::string server = prefix + "server";
    const bool client_sends = is_on(client + ".send") || is_on(server + ".receive");
    const bool server_sends = is_on(server + ".send") || is_on(client + ".receive");
    const bool is_reversed = server_sends && !client_sends;
    const std::string& sender = is_reversed ? server : client;
    const std::string& receiver = is_reversed ? client : server;
    take("payload_bytes", {sender + ".message_size", receiver + ".message_size"});
    take("tx_depth", {sender + ".tx_depth"});
    take("rx_depth", {receiver + ".rx_depth"});
    const std::size_t pairs = std::max({at(client).size(), at(server).size(), std::size_t{1}});
    set("pairs", std::to_string(pairs), root_.where);
    const bool both = at(client).empty() || at(server).empty()
                          ? client_sends && server_sends
                          : is_on(client + ".send") && is_on(server + ".send");
    set("direction", both ? "both" : "one-way", root_.where);
  }

  YamlNode root_;
  Findings& findings_;
  Sweep sweep_;
};

bool is_daqiri_bench(const TextFile& file) {
  const std::string_view start =
      std::string_view(file.text).substr(0, static_cast<std::size_t>(kYamlSizeLimit.count()));
  // A platform file has a `daqiri` key too, but not at the margin.
  return start.starts_with("daqiri:") || contains(start, "\ndaqiri:") ||
         (contains(start, "daqiri") && contains(start, "stream_type"));
}

}  // namespace

// Only numbers and wiretwin's own words are taken, so no address is.
Importer daqiri_bench_importer() {
  return {"DAQIRI", Importer::Format::cells, is_daqiri_bench,
          [](const TextFile& file, Findings& findings) {
            findings.cells = BenchReader(file, findings).read();
          }};
}

}  // namespace wiretwin::importing
