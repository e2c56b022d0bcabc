#include "analysis/diagnose/set_up/set_up_words.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/print_outs.h"

namespace wiretwin::diagnosing {
namespace {

std::string link_in_words(const Row& row, const Setup& setup) {
  const Cell& cell = row.cell;
  if (cell.platform == "generic") {
    return fmt::format("a {} Gb/s link{}", cell.link.in_gbps(),
                       cell.link <= Rate::gbps(10) ? " (a management port, perhaps)" : "");
  }
  if (cell.link > setup.platform.nic.link) {
    return "two cables";
  }
  return cell.is_collective() ? fmt::format("{} Gb/s of network for each GPU", cell.link.in_gbps())
                              : "half of a shared link";
}

std::string path_in_words(const Row& row, const Setup& setup) {
  const Cell& cell = row.cell;
  std::vector<std::string> parts;
  if (is_inferred(row, "link_gbps")) {
    parts.push_back(link_in_words(row, setup));
  }
  if (cell.is_ping_pong()) {
    return cell.has_fabric() ? "a path through a switch" : "a direct cable";
  }
  const bool knows_rails = !cell.is_collective() || !is_assumed(row, "rails");
  if (is_from_spark(setup, row) && knows_rails && (parts.empty() || cell.rails > 1)) {
    const bool has_one_connection =
        !cell.is_collective() && cell.transport != Transport::dpdk && cell.pairs == 1;
    parts.emplace_back(cell.rails > 1 && !has_one_connection ? "two rails" : "one rail");
  }
  const bool tells_mtu = setup.platform.nic.layer == LinkLayer::ethernet && !parts.empty() &&
                         setup.is_stated("mtu") &&
                         (!is_assumed(row, "mtu") || was_printed(row, "mtu"));
  return fmt::format("{}{}", fmt::join(parts, " and "),
                     tells_mtu ? fmt::format(" at MTU {}", cell.mtu.count()) : "");
}

}  // namespace

std::string set_up_in_words(const Row& row, const Setup& setup) {
  const Cell& cell = row.cell;
  std::string set_up = cell.hosts > 1 ? path_in_words(row, setup) : "";
  if (cell.is_collective() && !is_from_spark(setup, row)) {
    set_up = fmt::format("{} GPUs of the platform {}{}", cell.ranks, cell.platform,
                         set_up.empty() ? "" : ", with " + set_up);
  }
  if (is_inferred(row, "node.switch_reduces")) {
    set_up += ", without NVLS";
  }
  if (set_up.empty()) {
    return {};
  }
  const bool is_guess = find_note(row, Note::Kind::inferred) != nullptr;
  return fmt::format("That {} {}{}.", is_guess ? "fits" : "is normal for", set_up,
                     is_guess ? ", going by the figures" : "");
}

std::string remedy_in_words(const Changes& changes) {
  const Assignment& first = changes.front();
  if (first.name == "mtu") {
    return "MTU " + to_text(first.value);
  }
  return first.name == "rails" ? "both rails" : text_of(changes);
}

}  // namespace wiretwin::diagnosing
