#include "model/machine/software.h"

#include "model/rows/stage.h"

namespace wiretwin {
namespace {

constexpr Domain kDepth = Domain::whole(1, 32768);
constexpr Domain kBatch = Domain::whole(1, 0x1p20);
constexpr Domain kLines = Domain::real(0, 1000);
constexpr Domain kCopyRate = Domain::real(0.01, 1e5, Unit::gbps);
constexpr Domain kSlowdown = Domain::real(1, 100);
constexpr Domain kShareOfRate = Domain::real(0.01, 2);
/// A loop that costs nothing would never let the clock move.
constexpr Domain kLoopCost = Domain::real(0.1, 1e7, Unit::nanoseconds);

constexpr std::array kDefaults{
    parameter<&SoftwareDefaults::transport>("transport", Domain::one_of(kTransportNames), "",
                                            "The default `transport`"),
    parameter<&SoftwareDefaults::payload>("payload", Domain::whole(1, 0x1p30, Unit::bytes), "",
                                          "The default `payload_bytes`"),
};

constexpr std::array kDpdk{
    parameter<&DpdkProfile::batch>("batch", kBatch, "", "The default `batch`"),
    parameter<&DpdkProfile::tx_depth>("tx_depth", kDepth, "", "The default `tx_depth`"),
    parameter<&DpdkProfile::rx_depth>("rx_depth", kDepth, "", "The default `rx_depth`"),
    parameter<&DpdkProfile::pollers>(
        "pollers", Domain::flag(), "",
        "Whether each queue has a poller thread beside its worker; if not, the worker does both"),
    parameter<&DpdkProfile::pool_buffers>(
        "pool_buffers", Domain::whole(1, 0x1p22), "",
        "Packet buffers for each queue; grown to the depth plus four batches if that is more"),
    parameter<&DpdkProfile::ring_bursts>("ring_bursts", kBatch, "",
                                         "Batches that the ring between worker and poller holds"),
    parameter<&DpdkProfile::free_batches>("free_batches", Domain::whole(1, 4), "",
                                          "Batches of free buffers that the sender needs to go on"),
    parameter<&DpdkProfile::starved_sleep>("starved_sleep", kWaitDomain, "worker_sleep",
                                           "Its sleep without them; 0 spins"),
    parameter<&DpdkProfile::send_burst>("send_burst", kBatch, "",
                                        "The most packets in one call to the driver"),
    parameter<&DpdkProfile::burst_cost>("burst_cost", kCostDomain, "tx_worker",
                                        "Setting up or taking over one batch"),
    parameter<&DpdkProfile::build_cost>("build_cost", kLoopCost, "tx_worker",
                                        "Taking a buffer and writing its headers"),
    parameter<&DpdkProfile::send_cost>("send_cost", kLoopCost, "tx_poller",
                                       "The driver's work to send a packet and reclaim its buffer"),
    parameter<&DpdkProfile::fetch_cost>("fetch_cost", kLoopCost, "rx_poller",
                                        "The driver's work to fetch a packet and refill its slot"),
    parameter<&DpdkProfile::consume_cost>("consume_cost", kLoopCost, "rx_worker",
                                          "Looking at a received packet and freeing it"),
    parameter<&DpdkProfile::shared_lines>("shared_lines", kLines, "cluster_crossing",
                                          "Cache lines per packet that worker and poller share"),
    parameter<&DpdkProfile::pause_frames>(
        "pause_frames", Domain::flag(), "",
        "Whether it runs with the port's pause frames on; if not, only a fabric's PFC holds its "
        "senders back for a full NIC"),
};

constexpr std::array kRoce{
    parameter<&RoceProfile::tx_depth>("tx_depth", kDepth, "", "The default `tx_depth`"),
    parameter<&RoceProfile::rx_depth>("rx_depth", kDepth, "", "The default `rx_depth`"),
    parameter<&RoceProfile::queue_memory>(
        "queue_memory", Domain::whole(1, 0x1p46, Unit::bytes), "",
        "The default depths shrink until a queue's messages fit in this"),
    parameter<&RoceProfile::rnr_timer>("rnr_timer", Domain::real(0.01, 655.36, Unit::milliseconds),
                                       "", "The default `rnr_timer_ms`"),
    parameter<&RoceProfile::workers>(
        "workers", Domain::flag(), "",
        "Whether a worker thread feeds each engine, the spinning thread that posts and reaps"),
    parameter<&RoceProfile::thread_per_pair>(
        "thread_per_pair", Domain::flag(), "",
        "Whether each queue pair has its own threads; if not, each rail has"),
    parameter<&RoceProfile::thread_per_direction>("thread_per_direction", Domain::flag(), "",
                                                  "Whether each direction has its own threads"),
    parameter<&RoceProfile::cold_buffers>(
        "cold_buffers", Domain::flag(), "",
        "Whether each message has a buffer of its own; if not, one stays in the translation cache"),
    parameter<&RoceProfile::max_batch>("max_batch", kBatch, "",
                                       "The most requests in one post, whatever `batch` is"),
    parameter<&RoceProfile::reap_batch>("reap_batch", kBatch, "",
                                        "The most completions reaped in one loop"),
    parameter<&RoceProfile::idle_sleep>("idle_sleep", kWaitDomain, "worker_sleep rnr",
                                        "The worker's sleep when it has nothing to do; 0 spins"),
    parameter<&RoceProfile::worker_cost>("worker_cost", kCostDomain,
                                         "tx_worker rx_worker worker_sleep",
                                         "The worker taking a completion and making a request"),
    parameter<&RoceProfile::doorbell_cost>("doorbell_cost", kCostDomain, "tx_engine worker_sleep",
                                           "A call that posts sends, with its doorbell"),
    parameter<&RoceProfile::post_cost>("post_cost", kLoopCost, "tx_engine rx_engine",
                                       "Writing one work request"),
    parameter<&RoceProfile::reap_cost>("reap_cost", kCostDomain, "tx_engine rx_engine",
                                       "Reaping one completion"),
    parameter<&RoceProfile::shared_lines>("shared_lines", kLines, "cluster_crossing",
                                          "Cache lines per message that worker and engine share"),
    parameter<&RoceProfile::inline_size>("inline_size", Domain::whole(0, 1024, Unit::bytes), "",
                                         "The largest send or write whose data goes in its "
                                         "request, so that the NIC need not fetch it"),
    parameter<&RoceProfile::inlines_streams>(
        "inlines_streams", Domain::flag(), "",
        "Whether that holds for all traffic; if not, only for ping-pong"),
    parameter<&RoceProfile::signal_every>(
        "signal_every", kDepth, "",
        "An unpaced stream asks for one completion in this many requests, or in `tx_depth` if that "
        "is less. With a `batch` it asks for one in each post"),
    parameter<&RoceProfile::signal_size>("signal_size", Domain::whole(0, 0x1p30, Unit::bytes), "",
                                         "Larger messages have a completion each"),
};

constexpr std::array kSocket{
    parameter<&SocketProfile::buffer>("buffer", Domain::whole(2304, 0x1p31, Unit::bytes), "",
                                      "The default `socket_buffer_bytes`"),
    parameter<&SocketProfile::max_batch>("max_batch", kBatch, "",
                                         "The most messages in one call, whatever `batch` is"),
    parameter<&SocketProfile::reader>(
        "reader", Domain::flag(), "",
        "Whether an unpinned thread reads the socket for the receiving worker"),
    parameter<&SocketProfile::send_call_cost>("send_call_cost", kLoopCost, "tx_worker",
                                              "One call that sends"),
    parameter<&SocketProfile::send_segment_cost>(
        "send_segment_cost", kCostDomain, "tx_worker",
        "The kernel's path to the NIC, for a datagram or for a TCP segment of up to 64 KiB"),
    parameter<&SocketProfile::send_copy>("send_copy", kCopyRate, "tx_worker",
                                         "Filling and copying data to send, on an idle machine"),
    parameter<&SocketProfile::softirq_packet_cost>("softirq_packet_cost", kCostDomain, "rx_softirq",
                                                   "The kernel's work on a packet off the wire"),
    parameter<&SocketProfile::softirq_segment_cost>(
        "softirq_segment_cost", kCostDomain, "rx_softirq",
        "Its work on a whole datagram, or on merged TCP packets"),
    parameter<&SocketProfile::read_call_cost>("read_call_cost", kLoopCost, "rx_reader",
                                              "One call that reads"),
    parameter<&SocketProfile::read_copy>("read_copy", kCopyRate, "rx_reader",
                                         "All copying of received data, on an idle machine"),
    parameter<&SocketProfile::worker_cost>(
        "worker_cost", kCostDomain, "rx_worker",
        "The worker taking one datagram, or the data of one TCP read"),
    parameter<&SocketProfile::shared_lines>(
        "shared_lines", kLines, "cluster_crossing",
        "Cache lines per call that the sender shares with the kernel's cores"),
};

constexpr std::array kTcp{
    parameter<&TcpProfile::read_size>("read_size", Domain::whole(1, 0x1p30, Unit::bytes), "",
                                      "The most data in one read"),
};

constexpr std::array kUdp{
    parameter<&UdpProfile::rx_depth>("rx_depth", kDepth, "", "The default `rx_depth`"),
    parameter<&UdpProfile::send_buffer>("send_buffer", Domain::whole(2304, 0x1p31, Unit::bytes), "",
                                        "The sender's socket buffer"),
    parameter<&UdpProfile::batch_size>(
        "batch_size", Domain::whole(1, 0x1p30, Unit::bytes), "",
        "The default `batch` is as many datagrams as fit in this, from 1 to 64"),
    parameter<&UdpProfile::offload>(
        "offload", Domain::flag(), "",
        "Whether a batch passes the kernel as one segment (GSO and GRO), if it needs no fragments"),
    parameter<&UdpProfile::read_datagrams>(
        "read_datagrams", kBatch, "", "The most datagrams, or merged groups of them, in one read"),
    parameter<&UdpProfile::read_datagram_cost>("read_datagram_cost", kCostDomain, "rx_reader",
                                               "Reading one datagram, apart from copying it"),
    parameter<&UdpProfile::buffer_overhead>(
        "buffer_overhead", Domain::whole(0, 65536, Unit::bytes), "",
        "What the kernel charges to the socket buffer for each packet, beyond its data"),
};

constexpr Domain kBatchOrZero = Domain::whole(0, 0x1p20);
constexpr Domain kGigaflops = Domain::real(1e-3, 1e5);

constexpr std::array kWorkload{
    parameter<&WorkloadProfile::buffer_size>(
        "buffer_size", Domain::whole(1, 0x1p30, Unit::bytes), "",
        "The default `workload_batch` is as many messages as fill this"),
    parameter<&WorkloadProfile::dpdk_batch>("dpdk_batch", kBatchOrZero, "",
                                            "Or for DPDK this many, unless it is 0"),
    parameter<&WorkloadProfile::roce_batch>("roce_batch", kBatchOrZero, "", "Likewise for RoCE"),
    parameter<&WorkloadProfile::buffers>("buffers", Domain::whole(1, 256), "",
                                         "The default `workload_buffers`"),
    parameter<&WorkloadProfile::roce_buffers>(
        "roce_buffers", Domain::whole(1, 256), "",
        "The same for RoCE, where they take at most half of the receives"),
    parameter<&WorkloadProfile::drains>(
        "drains", Domain::flag(), "",
        "Whether a DPDK or socket thread that has used every buffer waits for all calls to end; if "
        "not, for the oldest"),
    parameter<&WorkloadProfile::stage_cost>(
        "stage_cost", kCostDomain, "staging",
        "Moving one message from a socket's buffer to the workload's, apart from its bytes"),
    parameter<&WorkloadProfile::stage_copy>("stage_copy", kCopyRate, "staging",
                                            "The rate of that copy"),
    parameter<&WorkloadProfile::cpu_gemm_gflops>("cpu_gemm_gflops", kGigaflops, "cpu_workload",
                                                 "A GEMM's speed on one core"),
    parameter<&WorkloadProfile::cpu_fft_gflops>("cpu_fft_gflops", kGigaflops, "cpu_workload",
                                                "An FFT's speed on one core"),
    parameter<&WorkloadProfile::cpu_reorder>("cpu_reorder", kCopyRate, "cpu_workload",
                                             "How fast that core puts packets in order"),
};

constexpr Domain kSlice = Domain::whole(1024, 0x1p30, Unit::bytes);

constexpr std::array kCollective{
    parameter<&CollectiveProfile::on_gpu>("on_gpu", Domain::flag(), "",
                                          "Whether kernels move and reduce the data, with a proxy "
                                          "thread for the NIC; if not, one thread does it all"),
    parameter<&CollectiveProfile::prefers_all_pairs>(
        "prefers_all_pairs", Domain::flag(), "",
        "Whether the default `algorithm` is all-pairs or hierarchical; if not, ring or tree"),
    parameter<&CollectiveProfile::channels>("channels", Domain::whole(1, 64), "",
                                            "The most `channels` by default"),
    parameter<&CollectiveProfile::channel_size>("channel_size", kSlice, "",
                                                "By default there is a channel for each this much "
                                                "of the size; with `nccl_tuner`, of the traffic"),
    parameter<&CollectiveProfile::slice>("slice", kSlice, "",
                                         "The largest block that a step moves"),
    parameter<&CollectiveProfile::window>("window", Domain::whole(1, 64), "",
                                          "Slices that a connection buffers"),
    parameter<&CollectiveProfile::low_latency_limit>(
        "low_latency_limit", Domain::whole(0, 0x1p36, Unit::bytes), "",
        "The default `protocol` is `low-latency` while a step moves no more than this, over all "
        "channels"),
    parameter<&CollectiveProfile::low_latency_slice>(
        "low_latency_slice", kSlice, "", "The slice of that protocol, whose window is 1"),
    parameter<&CollectiveProfile::launch_cost>(
        "launch_cost", kWaitDomain, "launch",
        "Starting and ending a collective, one of many in a row"),
    parameter<&CollectiveProfile::step_cost>(
        "step_cost", kWaitDomain, "latency",
        "A channel noticing that a step's data has come, and beginning the next"),
    parameter<&CollectiveProfile::fence_cost>(
        "fence_cost", kWaitDomain, "fence",
        "With `bulk`, making a step's data visible before signalling it"),
    parameter<&CollectiveProfile::copy_rate>("copy_rate", kCopyRate, "copy",
                                             "How fast one channel moves data, at most"),
    parameter<&CollectiveProfile::reduce_rate>("reduce_rate", kCopyRate, "reduce",
                                               "The same while it adds them up"),
    parameter<&CollectiveProfile::low_latency_rate>("low_latency_rate", kCopyRate, "flags",
                                                    "Either, with `low-latency`"),
    parameter<&CollectiveProfile::proxy_cost>(
        "proxy_cost", kCostDomain, "proxy",
        "The thread's work to post a message and reap its completion"),
    parameter<&CollectiveProfile::proxy_latency>(
        "proxy_latency", kWaitDomain, "proxy_wait",
        "How long a message waits for the proxies at both ends to notice it"),
    parameter<&CollectiveProfile::nccl_tuner>(
        "nccl_tuner", Domain::flag(), "",
        "Whether NCCL's own rules choose the algorithm, protocol, channels and slices"),
    parameter<&CollectiveProfile::exchange_slice>(
        "exchange_slice", kSlice, "",
        "With those, the slice of `sendrecv` and `all_to_all` between hosts"),
    parameter<&CollectiveProfile::timed_calls>(
        "timed_calls", Domain::whole(0, 1000), "",
        "A time is the mean over ranks of this many calls in a row, as nccl-tests' `-n`; 0 is the "
        "slowest rank's"),
    parameter<&CollectiveProfile::multiprocessors>(
        "multiprocessors", Domain::whole(0, 4096), "",
        "Those that a channel's kernel runs on, so that the GPU decides its rate; with 0 only the "
        "rates above do"),
    parameter<&CollectiveProfile::low_latency_slowdown>(
        "low_latency_slowdown", kSlowdown, "flags",
        "How many times longer they take over data with `low-latency`"),
    parameter<&CollectiveProfile::ll128_slowdown>("ll128_slowdown", kSlowdown, "lines",
                                                  "The same with `ll128`"),
    parameter<&CollectiveProfile::barrier_cost>(
        "barrier_cost", kWaitDomain, "fence",
        "With `bulk`, a channel's threads waiting for each other in each step"),
    parameter<&CollectiveProfile::ll128_cost>("ll128_cost", kWaitDomain, "lines",
                                              "The same with `ll128`"),
    parameter<&CollectiveProfile::nvls_cost>(
        "nvls_cost", kWaitDomain, "switch_sum",
        "A kernel's wait for the NVSwitch in each step that adds or multicasts there"),
    parameter<&CollectiveProfile::exchange_cost>(
        "exchange_cost", kWaitDomain, "exchange",
        "What `sendrecv` and `all_to_all` take to start, beyond `launch_cost`"),
    parameter<&CollectiveProfile::flag_cost>(
        "flag_cost", kCostDomain, "flag_check",
        "The proxy checking the flags in 128 B before it sends: with `low-latency`, and "
        "with `ll128` unless there is GPUDirect"),
    parameter<&CollectiveProfile::enqueue_cost>(
        "enqueue_cost", kWaitDomain, "enqueue",
        "The launching thread's work for each call and GPU, while earlier calls run"),
    parameter<&CollectiveProfile::enqueue_channel_cost>(
        "enqueue_channel_cost", kWaitDomain, "enqueue",
        "Its further work for each channel but the first"),
    parameter<&CollectiveProfile::enqueue_peer_cost>(
        "enqueue_peer_cost", kWaitDomain, "enqueue",
        "Or for each peer of `sendrecv` and `all_to_all`"),
};

constexpr std::array kLlm{
    parameter<&LlmProfile::vocabulary>(
        "vocabulary", Domain::whole(1, 0x1p24), "",
        "The model's tokens. Its embedding and its output head each have a row in BF16 for each"),
    parameter<&LlmProfile::tied_embeddings>("tied_embeddings", Domain::flag(), "",
                                            "Whether those two are the same weights"),
    parameter<&LlmProfile::arithmetic_share>(
        "arithmetic_share", kShareOfRate, "gpu",
        "The share of `gpu.fp16_tflops` that the server's matrix products reach"),
    parameter<&LlmProfile::tiled_share>("tiled_share", kShareOfRate, "gpu",
                                        "The share of `gpu.memory` at which it reads the weights, "
                                        "unless they are BF16 and there is one token"),
    parameter<&LlmProfile::block_cost>(
        "block_cost", kWaitDomain, "gpu",
        "A block's small kernels, such as its norms and attention, on few tokens"),
};

std::string prefix_of(Transport transport) { return std::string(name_of(transport)) + "."; }

static_assert(names_only_stages(kDefaults) && names_only_stages(kDpdk) &&
              names_only_stages(kRoce) && names_only_stages(kSocket) && names_only_stages(kTcp) &&
              names_only_stages(kUdp) && names_only_stages(kWorkload) &&
              names_only_stages(kCollective) && names_only_stages(kLlm));

}  // namespace

void visit_values(Software& software, ValueVisitor& visitor) {
  visitor.visit("defaults.", kDefaults, software.defaults);
  if (visitor.wants_section("dpdk.")) {
    visitor.visit("dpdk.", kDpdk, software.dpdk);
  }
  if (visitor.wants_section("roce.")) {
    visitor.visit("roce.", kRoce, software.roce);
  }
  if (visitor.wants_section("tcp.")) {
    visitor.visit<SocketProfile>("tcp.", kSocket, software.tcp);
    visitor.visit("tcp.", kTcp, software.tcp);
  }
  if (visitor.wants_section("udp.")) {
    visitor.visit<SocketProfile>("udp.", kSocket, software.udp);
    visitor.visit("udp.", kUdp, software.udp);
  }
  visitor.visit("workload.", kWorkload, software.workload);
  visitor.visit("collective.", kCollective, software.collective);
  visitor.visit("llm.", kLlm, software.llm);
}

Software bind_software(const StatedValues& values, const std::string& file) {
  Software software;
  Binder binder(values, file);
  visit_values(software, binder);
  for (const auto transport : {Transport::dpdk, Transport::roce, Transport::tcp, Transport::udp}) {
    if (binder.wants_section(prefix_of(transport))) {
      software.transports.push_back(transport);
    }
  }
  software.provenance = binder.finish();
  return software;
}

}  // namespace wiretwin
