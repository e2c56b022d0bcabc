// Hosts whose platform is not the cell's.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/scenario/setup.h"

namespace wiretwin {

/// Every platform that a cell's hosts name, and every profile that it runs, as on each of them.
struct NamedDescriptions {
  std::map<std::string, Platform> platforms;
  std::map<std::pair<std::string, std::string>, Software> software;  ///< By profile and platform.
};

/// Throws InputError unless `Catalog::resolve` has found them.
const NamedDescriptions& descriptions_of(const Cell& cell);

/// For each NIC of the resolved cell, the name of its host's platform.
std::vector<std::string> host_platforms(const Cell& cell);

/// The set-up as it is on a host of another of those platforms. That has its own PCIe slot, and
/// the cell's changes to platform values do not reach it.
Setup on_platform(const Setup& setup, const std::string& platform);

/// Why a host that is only a port can take no part in that stream or collective; otherwise empty.
std::string unfit_for_port(const Cell& cell, bool receives);

/// For `make_setup`: whether each host can do its part of the pattern or the collective. Throws
/// SettingError.
void check_hosts(const Cell& cell, const Platform& platform);

/// Throws SettingError if the cell has settings for hosts that only send, and no such host.
void check_senders(const Cell& cell);

}  // namespace wiretwin
