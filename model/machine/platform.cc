#include "model/machine/platform.h"

#include "model/rows/stage.h"

namespace wiretwin {
namespace {

constexpr Domain kSpeed = Domain::real(0.01, 100);
constexpr Domain kTransferSize = Domain::whole(128, 4096, Unit::bytes);
constexpr auto kLinkLayers = std::to_array<std::string_view>({"ethernet", "infiniband"});
constexpr auto kCpuMakers = std::to_array<std::string_view>({"intel", "amd", "arm"});
constexpr auto kGenerations = std::to_array<std::string_view>({"ampere", "hopper", "blackwell"});

constexpr std::array kCpu{
    parameter<&CpuSpec::clusters>("clusters", Domain::whole(1, 64), "",
                                  "Groups of cores that share a cache"),
    parameter<&CpuSpec::fast_cores>("fast_cores", Domain::whole(1, 256), "",
                                    "Performance cores in each cluster"),
    parameter<&CpuSpec::slow_cores>("slow_cores", Domain::whole(0, 256), "",
                                    "Efficiency cores in each cluster"),
    parameter<&CpuSpec::fast_speed>(
        "fast_speed", kSpeed,
        "tx_worker tx_poller tx_engine rx_poller rx_engine rx_worker rx_reader",
        "A performance core's speed; profiles give their costs at 1, a 3.9 GHz Cortex-X925"),
    parameter<&CpuSpec::slow_speed>("slow_speed", kSpeed, "slow_core",
                                    "An efficiency core's speed"),
    parameter<&CpuSpec::cluster_crossing>("cluster_crossing", kCostDomain, "cluster_crossing",
                                          "The wait for a cache line from another cluster"),
    parameter<&CpuSpec::wake_latency>("wake_latency", kWaitDomain, "socket_buffer wake_up",
                                      "From data arriving to a blocked thread running"),
    parameter<&CpuSpec::sleep_overshoot>(
        "sleep_overshoot", kWaitDomain, "worker_sleep rnr",
        "How long a timed sleep overruns on average: timer slack, and leaving the idle state"),
    parameter<&CpuSpec::sleep_jitter>("sleep_jitter", kWaitDomain, "rnr",
                                      "How far one overrun may lie from that average"),
    parameter<&CpuSpec::copy_contention>(
        "copy_contention", Domain::real(0.1, 1e6, Unit::gbps), "rx_reader",
        "The copy traffic of all cores at which memory is so loaded that a copy takes twice as "
        "long"),
    parameter<&CpuSpec::maker>("maker", Domain::one_of(kCpuMakers), "", "NCCL's tuner goes by it"),
};

constexpr std::array kPcie{
    parameter<&PcieSpec::rails>("rails", Domain::whole(1, 16), "", "PCIe links to the NIC"),
    parameter<&PcieSpec::gen>("gen", Domain::whole(1, 6), "pcie_tx pcie_rx",
                              "The default `pcie_gen`"),
    parameter<&PcieSpec::lanes>("lanes", Domain::whole(1, 32), "pcie_tx pcie_rx",
                                "The default `pcie_lanes`"),
    parameter<&PcieSpec::max_payload>("max_payload", kTransferSize, "pcie_tx pcie_rx",
                                      "The most data in one PCIe packet"),
    parameter<&PcieSpec::max_read_request>("max_read_request", kTransferSize, "",
                                           "The most data that one read asks for"),
    parameter<&PcieSpec::read_latency>(
        "read_latency", kCostDomain, "tx_depth rx_depth read_depth round_trip fetch",
        "From the NIC asking for a request or for data to the first of it arriving"),
    parameter<&PcieSpec::write_latency>("write_latency", kCostDomain,
                                        "tx_depth rx_depth read_depth round_trip",
                                        "From a write leaving the NIC to a core seeing it"),
    parameter<&PcieSpec::cold_page_stall>(
        "cold_page_stall", kCostDomain, "pcie_tx pcie_rx",
        "A read's wait for address translation, per 4 KiB of buffers not used lately"),
    parameter<&PcieSpec::doorbell_latency>(
        "doorbell_latency", kCostDomain, "tx_depth round_trip",
        "From a core ringing the doorbell to the NIC hearing it"),
    parameter<&PcieSpec::read_spread>(
        "read_spread", kCostDomain, "round_trip",
        "The most that a packet waits for those fetched with it, as their data comes interleaved"),
    parameter<&PcieSpec::packet_time>(
        "packet_time", kCostDomain, "memory_rx",
        "The least time between two packets that the host's memory takes from one rail"),
};

constexpr std::array kNic{
    parameter<&NicSpec::link>("link", Domain::real(1e-3, 1e4, Unit::gbps), "wire",
                              "The default `link_gbps`"),
    parameter<&NicSpec::latency>("latency", kCostDomain,
                                 "tx_depth read_depth socket_buffer congestion_window round_trip",
                                 "Through both NICs' pipelines and the cable"),
    parameter<&NicSpec::packet_time>("packet_time", kCostDomain, "nic",
                                     "The least time between two packets sent through one rail"),
    parameter<&NicSpec::buffer>("buffer", Domain::whole(0x1p17, 0x1p26, Unit::bytes), "",
                                "The NIC's send buffer, and its receive buffer, for each rail"),
    parameter<&NicSpec::burst_packets>(
        "burst_packets", Domain::whole(1, 256), "",
        "Packets fetched from one queue before the next is served, up to 64 KiB"),
    parameter<&NicSpec::pause_frames>(
        "pause_frames", Domain::flag(), "",
        "Whether a full receive buffer pauses the sender; if not, DPDK and UDP lose packets there"),
    parameter<&NicSpec::interrupt_cores>("interrupt_cores", Domain::whole(1, 1024), "rx_softirq",
                                         "Cores over which the kernel spreads receive work"),
    parameter<&NicSpec::outstanding_reads>("outstanding_reads", Domain::whole(1, 32768),
                                           "read_depth",
                                           "RDMA reads that a queue pair may have unanswered"),
    parameter<&NicSpec::duplex_time>("duplex_time", kCostDomain, "nic_duplex",
                                     "A port's time for each packet of data that it sends or "
                                     "receives, on any rail"),
    parameter<&NicSpec::layer>("layer", Domain::one_of(kLinkLayers), "",
                               "Whose headers `roce` traffic carries. InfiniBand's credits also "
                               "make every link lossless, whatever `pfc` and `ecn` are"),
    parameter<&NicSpec::ack_timeout>(
        "ack_timeout", Domain::real(1, 1e7, Unit::microseconds), "retransmit",
        "The longest that a RoCE sender waits for an acknowledgement before it sends again"),
    parameter<&NicSpec::first_timeout>("first_timeout", Domain::real(1, 1e7, Unit::microseconds),
                                       "retransmit",
                                       "Its first such wait, which doubles each time in a row, as "
                                       "with a ConnectX's adaptive retransmission"),
    parameter<&NicSpec::slow_restart>("slow_restart", Domain::flag(), "retransmit",
                                      "Whether a RoCE sender starts again with one packet after a "
                                      "loss, and doubles that in each round trip"),
    parameter<&NicSpec::blueflame>(
        "blueflame", Domain::whole(0, 4096, Unit::bytes), "",
        "The largest RDMA request that a core writes to the NIC with its doorbell, so that the NIC "
        "need not fetch it; 0 without write combining"),
    parameter<&NicSpec::turn_time>("turn_time", Domain::real(1, 1e6, Unit::microseconds), "",
                                   "The longest that the NIC fetches a queue pair's data in one "
                                   "turn. The next turn begins when that has arrived"),
    parameter<&NicSpec::waiting_packets>(
        "waiting_packets", Domain::whole(256, 0x1p20), "",
        "Small packets that can wait in the NIC for the host's memory before it drops any"),
    parameter<&NicSpec::completion_time>(
        "completion_time", kCostDomain, "round_trip",
        "How long a receive's completion follows its data, unless it holds them: up to 32 B"),
};

constexpr Domain kQueueSize = Domain::whole(0, 0x1p34, Unit::bytes);
constexpr Domain kBufferShare = Domain::real(1e-3, 64);

constexpr std::array kSwitch{
    parameter<&SwitchSpec::latency>("latency", kCostDomain, "switch_hop", "Through an idle switch"),
    parameter<&SwitchSpec::cable_delay>("cable_delay", Domain::real(0, 1e6, Unit::nanoseconds), "",
                                        "Along each of a fabric's cables"),
    parameter<&SwitchSpec::buffer>("buffer", Domain::whole(0x1p12, 0x1p34, Unit::bytes),
                                   "retransmit", "The packet memory that all its ports share"),
    parameter<&SwitchSpec::queue_share>(
        "queue_share", kBufferShare, "retransmit",
        "Without PFC, a port's queue may grow to this many times the free memory"),
    parameter<&SwitchSpec::pause_share>(
        "pause_share", kBufferShare, "pause",
        "With PFC, a sender is paused once its packets hold this many times the free memory"),
    parameter<&SwitchSpec::ecn_min>("ecn_min", kQueueSize, "dcqcn",
                                    "The queue at which marking begins"),
    parameter<&SwitchSpec::ecn_max>("ecn_max", kQueueSize, "dcqcn",
                                    "The queue beyond which every packet is marked"),
    parameter<&SwitchSpec::ecn_probability>("ecn_probability", Domain::real(0, 1), "dcqcn",
                                            "The share of packets marked just short of that"),
};

constexpr Domain kTimer = Domain::real(1, 1e6, Unit::microseconds);
constexpr Domain kRateStep = Domain::real(1e-4, 1e4, Unit::gbps);

constexpr std::array kDcqcn{
    parameter<&DcqcnSpec::gain>("gain", Domain::real(1e-6, 1), "dcqcn",
                                "The weight of each interval in a sender's estimate of congestion"),
    parameter<&DcqcnSpec::notify_interval>(
        "notify_interval", kTimer, "dcqcn",
        "The least time between two notifications to one sender"),
    parameter<&DcqcnSpec::alpha_timer>("alpha_timer", kTimer, "dcqcn",
                                       "After this long without one, the estimate decays"),
    parameter<&DcqcnSpec::increase_timer>("increase_timer", kTimer, "dcqcn",
                                          "After this long without one, the rate takes a step up"),
    parameter<&DcqcnSpec::increase_bytes>("increase_bytes",
                                          Domain::whole(1024, 0x1p34, Unit::bytes), "dcqcn",
                                          "And after this much data"),
    parameter<&DcqcnSpec::recovery_steps>("recovery_steps", Domain::whole(0, 100), "dcqcn",
                                          "Steps that only return towards the rate before the cut"),
    parameter<&DcqcnSpec::additive_step>("additive_step", kRateStep, "dcqcn",
                                         "What each later step adds"),
    parameter<&DcqcnSpec::hyper_step>(
        "hyper_step", kRateStep, "dcqcn",
        "The same, once both the timer and the data have taken that many"),
    parameter<&DcqcnSpec::least_rate>("least_rate", kRateStep, "dcqcn", "No cut goes below this"),
};

constexpr Domain kTeraflops = Domain::real(1e-3, 1e5);
constexpr Domain kBandwidth = Domain::real(1, 1e7, Unit::gbps);

constexpr std::array kGpu{
    parameter<&GpuSpec::sms>("sms", Domain::whole(1, 4096), "gpu", "Streaming multiprocessors"),
    parameter<&GpuSpec::fp32_tflops>(
        "fp32_tflops", kTeraflops, "gpu",
        "What cuBLAS sustains in FP32 while every multiprocessor has work"),
    parameter<&GpuSpec::fp16_tflops>("fp16_tflops", kTeraflops, "gpu", "The same in FP16"),
    parameter<&GpuSpec::memory>("memory", kBandwidth, "gpu copy",
                                "How fast kernels read and write memory"),
    parameter<&GpuSpec::integrated>(
        "integrated", Domain::flag(), "",
        "Whether it shares the CPU's memory, and so reads received data in place"),
    parameter<&GpuSpec::gpudirect>(
        "gpudirect", Domain::flag(), "",
        "If not, whether the NIC can write DPDK's and RoCE's data into the GPU's own memory"),
    parameter<&GpuSpec::copy>("copy", kBandwidth, "gpu_copy host_buffers",
                              "Its rate to or from host memory"),
    parameter<&GpuSpec::launch_cost>("launch_cost", kWaitDomain, "overlap",
                                     "A thread's time to launch a kernel or a copy"),
    parameter<&GpuSpec::sync_latency>("sync_latency", kWaitDomain, "overlap",
                                      "From a kernel's end to the thread knowing of it"),
    parameter<&GpuSpec::dma_slowdown>("dma_slowdown", Domain::real(0, 100), "shared_memory",
                                      "How much longer the NIC's transfers take while a kernel "
                                      "fills the memory's bandwidth; 1 is twice as long"),
    parameter<&GpuSpec::shortest_kernel>("shortest_kernel", kWaitDomain, "gpu",
                                         "How long a kernel holds the GPU, however little it does"),
    parameter<&GpuSpec::generation>("generation", Domain::one_of(kGenerations), "",
                                    "Decides NCCL's choices, and which precisions have arithmetic "
                                    "of their own. Ada counts as `ampere`"),
    parameter<&GpuSpec::capacity>("capacity", Domain::whole(0x1p20, 0x1p44, Unit::bytes), "",
                                  "Its memory, which an LLM's weights must fit"),
    parameter<&GpuSpec::sm_copy>(
        "sm_copy", kBandwidth, "copy flags",
        "How fast one multiprocessor would copy if the memory cost no time"),
    parameter<&GpuSpec::reported_link>("reported_link", kBandwidth, "",
                                       "The rate that NCCL believes its link to the host to have"),
};

constexpr std::array kNode{
    parameter<&NodeSpec::gpus>(
        "gpus", Domain::whole(1, 128), "",
        "GPUs in a host, and so its ranks. Each has a NIC and PCIe rails of its own"),
    parameter<&NodeSpec::nvlink>(
        "nvlink", kBandwidth, "nvlink",
        "The data that each GPU can send to the others of its host, and receive"),
    parameter<&NodeSpec::nvlink_latency>("nvlink_latency", kCostDomain, "nvlink_wait",
                                         "From one GPU's store to another seeing it"),
    parameter<&NodeSpec::port_only>("port_only", Domain::flag(), "",
                                    "Whether it is only a port that sends evenly spaced packets, "
                                    "with no threads, bus or send queue"),
    parameter<&NodeSpec::switch_reduces>(
        "switch_reduces", Domain::flag(), "",
        "Whether its NVSwitch can add and multicast, as `nvls` needs"),
};

constexpr std::array kError{
    parameter<&ErrorSpec::link>(
        "link", kErrorDomain, "",
        "The standard deviation of measurements about a prediction that the wire limits"),
    parameter<&ErrorSpec::polled>("polled", kErrorDomain, "",
                                  "The same where DPDK's or RoCE's threads, PCIe or the GPU limit "
                                  "it, if the values are right"),
    parameter<&ErrorSpec::sockets>("sockets", kErrorDomain, "",
                                   "The same for the kernel's sockets"),
    parameter<&ErrorSpec::stalls>("stalls", kErrorDomain, "",
                                  "The same for receiver-not-ready stalls"),
    parameter<&ErrorSpec::collectives>(
        "collectives", kErrorDomain, "",
        "The same for the part of a collective's time that no link accounts for"),
    parameter<&ErrorSpec::latency>("latency", kErrorDomain, "",
                                   "The same for the part of a ping-pong's latency that no link "
                                   "accounts for, with DPDK or RoCE"),
    parameter<&ErrorSpec::rails>(
        "rails", kErrorDomain, "",
        "The same for a collective that links limit, where a host uses several rails or NICs"),
    parameter<&ErrorSpec::compute>(
        "compute", kErrorDomain, "",
        "The same below a stream's rate with work on the GPU, unless such cells were fitted"),
};

static_assert(names_only_stages(kCpu) && names_only_stages(kPcie) && names_only_stages(kNic) &&
              names_only_stages(kSwitch) && names_only_stages(kDcqcn) && names_only_stages(kGpu) &&
              names_only_stages(kNode) && names_only_stages(kError));

}  // namespace

void visit_values(Platform& platform, ValueVisitor& visitor) {
  visitor.visit("cpu.", kCpu, platform.cpu);
  visitor.visit("pcie.", kPcie, platform.pcie);
  visitor.visit("nic.", kNic, platform.nic);
  visitor.visit("gpu.", kGpu, platform.gpu);
  visitor.visit("node.", kNode, platform.node);
  visitor.visit("switch.", kSwitch, platform.switches);
  visitor.visit("dcqcn.", kDcqcn, platform.dcqcn);
  visitor.visit("error.", kError, platform.error);
}

Platform bind_platform(const StatedValues& values, const std::string& file) {
  Platform platform;
  Binder binder(values, file);
  visit_values(platform, binder);
  platform.provenance = binder.finish();
  return platform;
}

}  // namespace wiretwin
