#include "hw/control/endpoints.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include "model/field.h"
#include "model/text.h"
#include "model/yaml_tree.h"

namespace wiretwin::hw {
namespace {

constexpr std::array kPortFields{
    field<&Port::interface>("interface", Domain::text(), ""),
    field<&Port::address>("address", Domain::text(), ""),
    field<&Port::port>("port", Domain::whole(1, 65000), ""),
    field<&Port::pci>("pci", Domain::text(), ""),
    field<&Port::vdev>("vdev", Domain::text(), ""),
    field<&Port::rdma_device>("rdma_device", Domain::text(), ""),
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
  const Field<Port>* const known = find_named(kPortFields, entry.name);
  if (known == nullptr) {
    std::ranges::copy(names_in(kPortFields), std::back_inserter(other_names));
    throw InputError(entry.where, fmt::format("{} is not known here; {}", in_quotes(entry.name),
                                              suggestion(entry.name, other_names)));
  }
  located(entry.where, [&] { known->put(port, known->domain.parse(known->name, entry.scalar())); });
  if (in_addr parsed{};
      entry.name == "address" && inet_pton(AF_INET, port.address.c_str(), &parsed) != 1) {
    throw InputError(entry.where,
                     fmt::format("address: {} is not a plain IPv4 address, such as 198.18.0.1",
                                 in_quotes(port.address)));
  }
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

Endpoint read_endpoint(const YamlNode& node) {
  Endpoint endpoint;
  std::optional<Port> only;
  for (const YamlNode& entry : entries_of(node, YamlNode::Kind::map, "{interface: eth0}")) {
    if (entry.name == "namespace") {
      endpoint.network_namespace = entry.scalar();
      if (entry.text.empty() || entry.text.starts_with('-') ||
          entry.text.find('/') != std::string::npos) {
        throw InputError(entry.where, "namespace: expected a name that `ip netns list` shows");
      }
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
      read_port_entry(entry, only ? *only : only.emplace(), {"namespace", "cores", "rails"});
    }
  }
  if (only && !endpoint.rails.empty()) {
    throw InputError(node.where,
                     node.name + ": with `rails`, name devices and addresses only there");
  }
  if (only) {
    endpoint.rails.push_back(*only);
  }
  return endpoint;
}

}  // namespace

std::vector<std::string> Endpoint::launcher() const {
  if (network_namespace.empty()) {
    return {};
  }
  return {"ip", "netns", "exec", network_namespace};
}

Endpoints read_endpoints(const TextFile& file) {
  Endpoints endpoints;
  const YamlNode root = read_yaml(file);
  for (const YamlNode& entry : root.children) {
    if (entry.name == "near" || entry.name == "far") {
      (entry.name == "near" ? endpoints.near : endpoints.far) = read_endpoint(entry);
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
