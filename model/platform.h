// A machine's hardware. `platform.cc` documents each value.
#pragma once

#include <string>
#include <vector>

#include "model/description.h"
#include "model/units.h"

namespace wiretwin {

struct CpuSpec {
  Count clusters = 0;
  Count fast_cores = 0;
  Count slow_cores = 0;
  double fast_speed = 0;
  double slow_speed = 0;
  Duration cluster_crossing{};
  Duration wake_latency{};
  Duration sleep_overshoot{};
  Duration sleep_jitter{};
  Rate copy_contention;
};

struct PcieSpec {
  Count rails = 0;
  Count gen = 0;
  Count lanes = 0;
  Bytes max_payload;
  Bytes max_read_request;
  Duration read_latency{};
  Duration write_latency{};
  Duration cold_page_stall{};
};

struct NicSpec {
  Rate link;
  Duration latency{};
  Duration packet_time{};
  Bytes buffer;
  Count burst_packets = 0;
  bool pause_frames = false;
  Count interrupt_cores = 0;
  Count outstanding_reads = 0;
};

struct Platform {
  CpuSpec cpu;
  PcieSpec pcie;
  NicSpec nic;
  std::vector<Provenance> provenance;
};

/// Throws InputError.
Platform bind_platform(const StatedValues& values, const std::string& file);

}  // namespace wiretwin
