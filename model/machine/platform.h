// A machine's hardware. `platform.cc` documents each value.
#pragma once

#include <string>
#include <vector>

#include "model/base/units.h"
#include "model/machine/description.h"
#include "model/scenario/cell.h"

namespace wiretwin {

enum class CpuMaker { intel, amd, arm };
enum class GpuGeneration { ampere, hopper, blackwell };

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
  CpuMaker maker{};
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
  Duration doorbell_latency{};
  Duration read_spread{};
  Duration packet_time{};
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
  Duration duplex_time{};
  LinkLayer layer{};
  Duration ack_timeout{};
  Duration first_timeout{};
  bool slow_restart = false;
  Bytes blueflame;
  Duration turn_time{};
  Count waiting_packets = 0;
  Duration completion_time{};
};

struct SwitchSpec {
  Duration latency{};
  Duration cable_delay{};
  Bytes buffer;
  double queue_share = 0;
  double pause_share = 0;
  Bytes ecn_min;
  Bytes ecn_max;
  double ecn_probability = 0;
};

struct DcqcnSpec {
  double gain = 0;
  Duration notify_interval{};
  Duration alpha_timer{};
  Duration increase_timer{};
  Bytes increase_bytes;
  Count recovery_steps = 0;
  Rate additive_step;
  Rate hyper_step;
  Rate least_rate;
};

struct NodeSpec {
  Count gpus = 0;
  Rate nvlink;
  Duration nvlink_latency{};
  bool port_only = false;
  bool switch_reduces = false;
};

struct GpuSpec {
  Count sms = 0;
  double fp32_tflops = 0;
  double fp16_tflops = 0;
  Rate memory;
  bool integrated = false;
  bool gpudirect = false;
  Rate copy;
  Duration launch_cost{};
  Duration sync_latency{};
  double dma_slowdown = 0;
  Duration shortest_kernel{};
  GpuGeneration generation{};
  Bytes capacity;
  Rate sm_copy;
  Rate reported_link;
};

/// How far measurements stray from predictions, in percent, where no fitted cells tell.
struct ErrorSpec {
  double link = 0;
  double polled = 0;
  double sockets = 0;
  double stalls = 0;
  double collectives = 0;
  double latency = 0;
  double rails = 0;
  double compute = 0;
};

/// The settings of the cells that one transport's values were fitted to, without their figures.
struct FittedCells {
  std::string software;
  Transport transport{};
  /// Of the cells that the link did not limit, allowing for the values fitted; one sigma.
  std::optional<double> error_pct;
  std::map<std::string, std::vector<Value>> settings;
};

struct Platform {
  CpuSpec cpu;
  PcieSpec pcie;
  NicSpec nic;
  GpuSpec gpu;
  NodeSpec node;
  SwitchSpec switches;
  DcqcnSpec dcqcn;
  ErrorSpec error;
  Provenances provenance;
  std::shared_ptr<const std::vector<FittedCells>> fitted_cells;
};

void visit_values(Platform& platform, ValueVisitor& visitor);

/// Throws InputError.
Platform bind_platform(const StatedValues& values, const std::string& file);

}  // namespace wiretwin
