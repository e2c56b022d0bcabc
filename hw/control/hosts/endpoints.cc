#include "hw/control/hosts/endpoints.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include "model/base/field.h"
#include "model/base/text.h"
#include "model/base/yaml_tree.h"

namespace wiretwin::hw {
namespace {

constexpr std::array kPortFields{
    field<&Port::interface>("interface", Domain::text(), ""),
    field<&Port::address>("address", Domain::text(), ""),
    field<&Port::port>("port", Domain::whole(1, 65000), ""),
    field<&Port::pci>("pci", Domain::text(), ""),
    field<&Port::vdev>("vdev", Domain::text(), ""),
    field<&Port::rdma_device>("rdma_device", Domain::text(), ""),
    field<&Port::traffic_class>("traffic_class", Domain::whole(0, 255), ""),
};

const std::vector<YamlNode>& entries_of(const YamlNode& node, YamlNode::Kind kind,
                                        std::string_view example) {
  if (node.kind != kind || node.children.empty()) {
    throw InputError(node.where, fmt::format("{}{}expected something like {}", node.name,
                                             node.name.empty() ? "" : ": ", example));
  }
  return node.children;
}

void read_port_entry(const YamlNode& entry, Port& port,
                     std::vector<std::string_view> other_names = {}) {
  if (find_named(kPortFields, entry.name) == nullptr) {
    std::ranges::copy(names_in(kPortFields), std::back_inserter(other_names));
    throw InputError(entry.where, fmt::format("{} is not known here; {}", in_quotes(entry.name),
                                              suggestion(entry.name, other_names)));
  }
  located(entry.where, [&] { set_port_value(port, entry.name, entry.scalar()); });
  if (!port.pci.empty() && !port.vdev.empty()) {
    throw InputError(entry.where, "pci and vdev both name DPDK's device; keep one");
  }
}

std::vector<int> read_cores(const YamlNode& list) {
  std::vector<int> cores;
  const bool is_one = list.kind == YamlNode::Kind::scalar;
  for (const YamlNode& item : is_one
                                  ? std::span(&list, 1)
                                  : std::span(entries_of(list, YamlNode::Kind::list, "[16, 17]"))) {
    const Value id =
        located(item.where, [&] { return Domain::whole(0, 1023).parse("cores", item.scalar()); });
    cores.push_back(static_cast<int>(std::get<double>(id)));
  }
  return cores;
}

Endpoint read_endpoint(const YamlNode& node, LaunchOptions options) {
  Endpoint endpoint;
  bool is_named = false;
  std::optional<Port> only;
  for (const YamlNode& entry : entries_of(node, YamlNode::Kind::map, "{interface: eth0}")) {
    if (entry.name == "namespace") {
      located(entry.where, [&] { set_namespace(endpoint, entry.scalar()); });
    } else if (entry.name == "host") {
      endpoint.name = entry.scalar();
      is_named = true;
    } else if (entry.name == "launcher") {
      options.launcher =
          located(entry.where, [&] { return parse_launcher(entry.name, entry.scalar()); });
      is_named = true;
    } else if (entry.name == "workers") {
      endpoint.worker_folder = entry.scalar();
    } else if (entry.name == "cores") {
      endpoint.cores = read_cores(entry);
    } else if (entry.name == "rails") {
      for (const YamlNode& rail : entries_of(entry, YamlNode::Kind::list, "[{interface: eth0}]")) {
        Port& port = endpoint.rails.emplace_back();
        for (const YamlNode& each : entries_of(rail, YamlNode::Kind::map, "{interface: eth0}")) {
          read_port_entry(each, port);
        }
      }
    } else {
      read_port_entry(entry, only ? *only : only.emplace(),
                      {"host", "launcher", "workers", "namespace", "cores", "rails"});
    }
  }
  if (only && !endpoint.rails.empty()) {
    throw InputError(node.where,
                     node.name + ": with `rails`, name devices and addresses only there");
  }
  if (only) {
    endpoint.rails.push_back(*only);
  }
  if (is_named) {
    located(node.where, [&] { choose_launcher(endpoint, options); });
  }
  return endpoint;
}

}  // namespace

Launcher parse_launcher(std::string_view name, std::string_view text) {
  static constexpr auto kNames = std::to_array<std::string_view>({"local", "netns", "ssh", "srun"});
  constexpr Domain kDomain = Domain::one_of(kNames);
  return field_detail::from_value<Launcher>(kDomain.parse(name, text), kDomain);
}

void choose_launcher(Endpoint& host, const LaunchOptions& options) {
  if (host.name.empty()) {
    throw SettingError("host", "its name is missing");
  }
  if (printable(host.name) != host.name) {
    throw SettingError(in_quotes(host.name), "a host's name cannot hold control characters");
  }
  const Launcher usual = options.is_in_allocation ? Launcher::srun : Launcher::ssh;
  host.launcher = options.launcher.value_or(host.name == "localhost" ? Launcher::local : usual);
  host.ssh_config = options.ssh_config;
  host.is_in_allocation = options.is_in_allocation;
  if (host.worker_folder.empty()) {
    host.worker_folder = options.worker_folder;
  }
  if (host.launcher == Launcher::netns && host.network_namespace.empty()) {
    set_namespace(host, host.name);
  }
  if (host.launcher == Launcher::srun && host.name.find_first_of("/,[] ") != std::string::npos) {
    throw SettingError(in_quotes(host.name),
                       "srun would take this for a list or a file; name one node");
  }
}

void set_namespace(Endpoint& endpoint, const std::string& name) {
  if (name.empty() || name.starts_with('-') || name.find('/') != std::string::npos) {
    throw SettingError("namespace", "expected a name that `ip netns list` shows");
  }
  endpoint.network_namespace = name;
}

void set_port_value(Port& port, std::string_view key, const std::string& text) {
  const Field<Port>& known = *find_named(kPortFields, key);
  known.put(port, known.domain.parse(known.name, text));
  if (in_addr parsed{};
      key == "address" && inet_pton(AF_INET, port.address.c_str(), &parsed) != 1) {
    throw SettingError("address", fmt::format("{} is not a plain IPv4 address, such as 198.18.0.1",
                                              in_quotes(port.address)));
  }
}

Endpoints read_endpoints(const TextFile& file, const LaunchOptions& options) {
  Endpoints endpoints;
  const YamlNode root = read_yaml(file);
  for (const YamlNode& entry : root.children) {
    if (entry.name == "near" || entry.name == "far") {
      (entry.name == "near" ? endpoints.near : endpoints.far) = read_endpoint(entry, options);
    } else if (entry.name != "description") {
      throw InputError(entry.where, fmt::format("{} is not known here; {}", in_quotes(entry.name),
                                                suggestion(entry.name, {"near", "far"})));
    }
  }
  if (endpoints.near.rails.size() != endpoints.far.rails.size()) {
    throw InputError({file.name},
                     fmt::format("near has {} rails and far has {}; give both the same number",
                                 endpoints.near.rails.size(), endpoints.far.rails.size()));
  }
  return endpoints;
}

}  // namespace wiretwin::hw
