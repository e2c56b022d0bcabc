// One port of an open RDMA device: one end's way onto one rail.
#pragma once

#include <cstdint>
#include <string>

#include "hw/host/interface.h"
#include "hw/roce/verbs/discovery.h"

namespace wiretwin::hw::roce {

class VerbsDevice {
 public:
  explicit VerbsDevice(const Port& wanted);

  std::string name() const { return context().device->name; }
  ibv_context& context() const { return *attachment_.context; }
  ibv_pd& domain() const { return *domain_; }
  const ibv_gid_entry& gid() const { return attachment_.gid; }
  const ibv_device_attr& limits() const { return limits_; }
  std::uint8_t traffic_class() const { return traffic_class_; }
  ibv_port_attr port() const { return query_port(context(), gid().port_num); }

  /// The same for two processes only if they use the same port.
  std::string identity() const;

  /// Throws std::runtime_error if the link is down.
  void check_running() const;

  /// The port's totals so far, which include other programs' traffic.
  DeviceCounts totals() const;
  Facts facts() const;

 private:
  Attachment attachment_;
  Owned<ibv_pd> domain_;
  Interface interface_;
  std::uint8_t traffic_class_;
  ibv_device_attr limits_{};
};

}  // namespace wiretwin::hw::roce
