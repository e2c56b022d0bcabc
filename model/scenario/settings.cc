#include "model/scenario/settings.h"

#include "model/base/error.h"
#include "model/base/text.h"

namespace wiretwin {
namespace {

constexpr auto kDirections = std::to_array<std::string_view>({"one-way", "both", "ping-pong"});
constexpr auto kBurstPhases = std::to_array<std::string_view>({"together", "staggered", "random"});
constexpr auto kPlacements =
    std::to_array<std::string_view>({"split", "shared", "cross-cluster", "unpinned"});
constexpr auto kRoceOps = std::to_array<std::string_view>({"send", "write", "read"});
constexpr auto kWorkloads = std::to_array<std::string_view>({"none", "fft", "gemm", "gemm_fp16"});
constexpr auto kWorkloadDevices = std::to_array<std::string_view>({"gpu", "cpu"});
constexpr auto kCollectives =
    std::to_array<std::string_view>({"none", "all_reduce", "all_gather", "reduce_scatter",
                                     "broadcast", "all_to_all", "sendrecv", "reduce"});
constexpr auto kAlgorithms = std::to_array<std::string_view>(
    {"ring", "tree", "all-pairs", "hierarchical", "nvls", "nvls-tree", "pat"});
constexpr auto kProtocols = std::to_array<std::string_view>({"bulk", "low-latency", "ll128"});
constexpr auto kNcclProtocols = std::to_array<std::string_view>({"Simple", "LL"});
constexpr auto kPrecisions = std::to_array<std::string_view>({"bf16", "fp8", "nvfp4"});
constexpr auto kParallelisms = std::to_array<std::string_view>({"tensor", "pipeline"});
constexpr auto kPatterns = std::to_array<std::string_view>(
    {"pairs", "incast", "one-to-many", "all-to-all", "permutation"});
constexpr Domain kInterval = Domain::real(0.01, 8.64e10, Unit::microseconds);

constexpr Domain kPacedRate{
    .kind = Domain::Kind::real, .unit = Unit::gbps, .min = 1e-4, .max = 1e4, .or_zero = true};

template <auto Member>
const void* address_in(const Cell& cell) {
  return &(cell.*Member);
}

template <auto Member>
constexpr Setting setting(std::string_view name, Domain domain, std::string_view default_text,
                          std::string_view help) {
  return {field<Member>(name, domain, help), DefaultFrom::table, default_text, address_in<Member>};
}

template <auto Member>
constexpr Setting setting(std::string_view name, Domain domain, DefaultFrom default_from,
                          std::string_view help) {
  return {field<Member>(name, domain, help), default_from, {}, address_in<Member>};
}

constexpr std::array kSettings{
    setting<&Cell::platform>("platform", Domain::text(), "dgx-spark",
                             "The hardware: a built-in name or a file's path"),
    setting<&Cell::software>("software", Domain::text(), "wiretwin",
                             "The program that drives it: a built-in name or a file's path"),
    setting<&Cell::transport>("transport", Domain::one_of(kTransportNames), DefaultFrom::software,
                              "How the data travels"),
    setting<&Cell::payload>(
        "payload_bytes", Domain::whole(1, 0x1p36, Unit::bytes), DefaultFrom::software,
        "Bytes per packet, message or send. At most `mtu` - 50 for DPDK, 65507 for UDP, and 1 GiB "
        "for RoCE and TCP. For a collective, the total size"),
    setting<&Cell::batch>("batch", Domain::whole(1, 0x1p20), DefaultFrom::software,
                          "Packets per DPDK burst; messages per call, where the software can"),
    setting<&Cell::hosts>("hosts", Domain::whole(1, 65536), "1",
                          "1 is a loop on one machine, whose ends share its cores and memory and "
                          "sit on different rails; 2 is two machines; more hang on one switch, "
                          "unless `topology` says otherwise. A collective's follows from `ranks`"),
    setting<&Cell::pairs>("pairs", Domain::whole(1, 256), "1",
                          "Connections, queue pairs or DPDK pipelines, in all"),
    setting<&Cell::tx_queues>("tx_queues", Domain::whole(1, 64), "1",
                              "DPDK send queues in each pipeline"),
    setting<&Cell::rx_queues>("rx_queues", Domain::whole(1, 64), "1",
                              "DPDK receive queues in each pipeline"),
    setting<&Cell::tx_depth>("tx_depth", Domain::whole(1, 32768), DefaultFrom::software,
                             "DPDK descriptors or RoCE requests in each send queue"),
    setting<&Cell::rx_depth>("rx_depth", Domain::whole(1, 32768), DefaultFrom::software,
                             "DPDK or UDP descriptors, or RoCE receives, in each receive queue"),
    setting<&Cell::target>("target_gbps", kPacedRate, "0",
                           "The paced rate of one direction, over all pairs, counted as `gbps` "
                           "is; 0 is unpaced"),
    setting<&Cell::direction>(
        "direction", Domain::one_of(kDirections), "one-way",
        "Whether both ends send. `ping-pong` is one message at a time, there and back"),
    setting<&Cell::duration>("duration_s", Domain::real(1e-6, 86400, Unit::seconds), "30",
                             "How long the traffic runs"),
    setting<&Cell::repeats>("repeats", Domain::whole(1, 1000), "1",
                            "Runs of each cell of a scenario, a row each"),
    setting<&Cell::seed>("seed", Domain::whole(0, 0xffffffff), "1",
                         "Seeds the simulator's random choices: wake-up times, ECN marks, ECMP "
                         "hashes, phases, permutations and arrivals"),
    setting<&Cell::link>("link_gbps", Domain::real(1e-3, 1e4, Unit::gbps), DefaultFrom::platform,
                         "The cable's rate"),
    setting<&Cell::mtu>("mtu", Domain::whole(576, 65536, Unit::bytes), "9000",
                        "The interface MTU, from which the RoCE MTU follows"),
    setting<&Cell::rails>("rails", Domain::whole(1, 16), "1",
                          "PCIe links in use at each end, up to the platform's number. A "
                          "connection stays on one rail; DPDK runs a pipeline on each"),
    setting<&Cell::pcie_gen>("pcie_gen", Domain::whole(1, 6), DefaultFrom::platform,
                             "Each rail's PCIe generation"),
    setting<&Cell::pcie_lanes>("pcie_lanes", Domain::whole(1, 32), DefaultFrom::platform,
                               "Each rail's width: 1, 2, 4, 8, 12, 16 or 32"),
    setting<&Cell::placement>("placement", Domain::one_of(kPlacements), "split",
                              "Where an end's threads, or a socket pair's, run: own cores in one "
                              "cluster, one core, different clusters, or wherever the scheduler "
                              "puts them"),
    setting<&Cell::roce_op>("roce_op", Domain::one_of(kRoceOps), "send", "The RoCE operation"),
    setting<&Cell::rnr_timer>(
        "rnr_timer_ms", Domain::real(0.01, 655.36, Unit::milliseconds), DefaultFrom::software,
        "RoCE's receiver-not-ready wait, rounded up to the next that a NIC can encode"),
    setting<&Cell::socket_buffer>("socket_buffer_bytes", Domain::whole(2304, 0x1p31, Unit::bytes),
                                  DefaultFrom::software,
                                  "Each socket's receive buffer, and for TCP its send buffer, as "
                                  "the kernel reports it (twice what was asked)"),
    setting<&Cell::workload>("workload", Domain::one_of(kWorkloads), "none",
                             "What is computed on the received data"),
    setting<&Cell::workload_device>("workload_device", Domain::one_of(kWorkloadDevices), "gpu",
                                    "Where the workload runs"),
    setting<&Cell::overlap>("overlap", Domain::flag(), "true",
                            "Whether the next buffer is received while the last is computed on"),
    setting<&Cell::gemm_n>("gemm_n", Domain::whole(1, 32768), "1024",
                           "A GEMM multiplies a buffer's first n × n elements by as many weights"),
    setting<&Cell::fft_length>(
        "fft_length", Domain::whole(2, 0x1p24), "1024",
        "An FFT transforms a whole buffer, this many complex FP32 samples at a time"),
    setting<&Cell::workload_batch>("workload_batch", Domain::whole(1, 0x1p20),
                                   DefaultFrom::software,
                                   "Packets or messages in the buffer of one compute call"),
    setting<&Cell::workload_buffers>(
        "workload_buffers", Domain::whole(1, 256), DefaultFrom::software,
        "With `overlap`, the most buffers that a receiving thread has in flight or is filling"),
    setting<&Cell::workload_time>(
        "workload_us", Domain::real(0.1, 1e8, Unit::microseconds), DefaultFrom::nobody,
        "A compute call's timed cost, such as a measured `compute_us`, "
        "for the simulator to use in place of its own. For an LLM, all the compute of one step"),
    setting<&Cell::collective>("collective", Domain::one_of(kCollectives), DefaultFrom::nobody,
                               "A collective operation, in place of a stream"),
    setting<&Cell::ranks>(
        "ranks", Domain::whole(1, 65536), DefaultFrom::nobody,
        "The collective's ranks, one for each GPU. Only an LLM's step may have 1"),
    setting<&Cell::algorithm>("algorithm", Domain::one_of(kAlgorithms), DefaultFrom::software,
                              "The collective's schedule"),
    setting<&Cell::protocol>(
        "protocol", Domain::one_of(kProtocols, kNcclProtocols), DefaultFrom::software,
        "`low-latency` sends a flag with every four bytes, and `ll128` with every 120, so that "
        "they need no fence. NCCL's `LL` and `Simple` are read as `low-latency` and `bulk`"),
    setting<&Cell::channels>(
        "channels", Domain::whole(1, 64), DefaultFrom::software,
        "Shares of a collective that run side by side. They take the rails in turn"),
    setting<&Cell::topology>("topology", Domain::text(), DefaultFrom::nobody,
                             "How the hosts are cabled: `direct`, `ring`, `switch`, `leaf-spine`, "
                             "`fat-tree` or a file's path"),
    setting<&Cell::hosts_per_leaf>("hosts_per_leaf", Domain::whole(1, 4096), DefaultFrom::nobody,
                                   "With `leaf-spine`, the host ports of each leaf"),
    setting<&Cell::spines>("spines", Domain::whole(1, 256), DefaultFrom::nobody,
                           "With `leaf-spine`, the spines; each has one cable to every leaf"),
    setting<&Cell::pattern>("pattern", Domain::one_of(kPatterns), DefaultFrom::nobody,
                            "Who sends to whom in a fabric"),
    setting<&Cell::pfc>("pfc", Domain::flag(), DefaultFrom::nobody,
                        "Whether a filling switch pauses its senders; if not, it drops packets"),
    setting<&Cell::ecn>(
        "ecn", Domain::flag(), DefaultFrom::nobody,
        "Whether switches mark packets in long queues, so that RoCE senders slow down (DCQCN)"),
    setting<&Cell::flow>("flow", Domain::whole(1, 1e9), DefaultFrom::nobody,
                         "Makes the row's figures those of this one flow of the `pattern` or the "
                         "`traffic`, counted from 1"),
    setting<&Cell::traffic>("traffic", Domain::text(), DefaultFrom::nobody,
                            "A file of flows, in place of `pattern`"),
    setting<&Cell::sender_platform>(
        "sender_platform", Domain::text(), DefaultFrom::nobody,
        "The platform of the hosts that only send, where it is not `platform`; such as `fpga`"),
    setting<&Cell::sender_link>("sender_link_gbps", Domain::real(1e-3, 1e4, Unit::gbps),
                                DefaultFrom::nobody,
                                "The rate of those hosts' cables. It implies a switch"),
    setting<&Cell::burst_time>(
        "burst_us", kInterval, DefaultFrom::nobody,
        "Senders send for this long in each period, at `target_gbps` or else at their cable's "
        "rate. `gbps` stays the mean over the duration"),
    setting<&Cell::burst_period>("burst_period_us", kInterval, DefaultFrom::nobody,
                                 "From the start of one burst to the next"),
    setting<&Cell::burst_phase>(
        "burst_phase", Domain::one_of(kBurstPhases), DefaultFrom::nobody,
        "When in the period each sender begins: all `together` (the default), `staggered` evenly, "
        "or at a `random` time that it keeps"),
    setting<&Cell::stall_time>("stall_us", kInterval, DefaultFrom::nobody,
                               "Each receiving thread stops for this long at the start of each "
                               "period, as when it is descheduled"),
    setting<&Cell::stall_period>("stall_period_us", kInterval, DefaultFrom::nobody,
                                 "From the start of one stall to the next"),
    setting<&Cell::workload_timeout>(
        "workload_timeout_us", kInterval, DefaultFrom::nobody,
        "A partly filled buffer is padded and computed on this long after its first message; "
        "otherwise it waits until it is full"),
    setting<&Cell::gpus_per_thread>(
        "gpus_per_thread", Domain::whole(1, 128), DefaultFrom::nobody,
        "How many GPUs one thread launches a collective for, as nccl-tests' `-g`; 1 by default"),
    setting<&Cell::llm_layers>(
        "llm_layers", Domain::whole(1, 4096), DefaultFrom::nobody,
        "A dense transformer's blocks. The cell is then one forward step on `ranks` GPUs"),
    setting<&Cell::llm_hidden>("llm_hidden", Domain::whole(1, 0x1p18), DefaultFrom::nobody,
                               "Its hidden size"),
    setting<&Cell::llm_parameters>("llm_parameters", Domain::whole(1e5, 1e14), DefaultFrom::nobody,
                                   "All its weights, such as 70.6e9"),
    setting<&Cell::llm_precision>("llm_precision", Domain::one_of(kPrecisions), DefaultFrom::nobody,
                                  "Of the blocks' weights; `bf16` by default"),
    setting<&Cell::llm_parallel>("llm_parallel", Domain::one_of(kParallelisms), DefaultFrom::nobody,
                                 "Whether each rank has a share of every block (`tensor`, the "
                                 "default) or some whole blocks"),
    setting<&Cell::llm_tokens>(
        "llm_tokens", Domain::whole(1, 0x1p17), DefaultFrom::nobody,
        "The tokens in the step: the sequences being decoded, or a prompt's length; 1 by default"),
};
static_assert(kSettings.size() <= decltype(Cell::known)().size());

std::size_t index_of(const Setting* setting) {
  return static_cast<std::size_t>(setting - kSettings.data());
}

}  // namespace

Value Setting::read(const Cell& cell) const {
  return cell.known.test(index_of(this)) ? get(cell) : Value{};
}

void Setting::write(Cell& cell, const Value& value) const {
  put(cell, value);
  cell.known.set(index_of(this));
}

std::span<const Setting> settings() { return kSettings; }

const Setting& setting_named(std::string_view name) {
  const Setting* const found = find_named(kSettings, canonical_name(name));
  if (found == nullptr) {
    throw SettingError(in_quotes(name),
                       "no such setting; " + suggestion(name, names_in(kSettings)));
  }
  return *found;
}

bool has_setting(const Cell& cell, std::string_view name) {
  return is_known(setting_named(name).read(cell));
}

void forget(Cell& cell, std::string_view name) { cell.known.reset(index_of(&setting_named(name))); }

std::string identity(const Cell& cell) {
  std::string key;
  for (const Setting& setting : kSettings) {
    key += to_text(setting.get(cell));
    key += '\n';
  }
  for (const auto& [name, value] : cell.overrides) {
    key += name + '=' + to_text(value) + '\n';
  }
  return key;
}

}  // namespace wiretwin
