// Which backends can run, and the state of RDMA and the GPU.
#include <fmt/format.h>

#include <algorithm>

#include "hw/doctor/checks.h"
#include "hw/host/posix.h"
#include "hw/host/sysfs.h"

namespace wiretwin::hw {
namespace {

Finding dpdk_state(const HostState& host) {
  Finding finding{Severity::ok, "backend", "dpdk",
                  "Runs on memif; a NIC needs root and hugepages."};
  if (host.nics.empty()) {
    finding.text = "Runs on memif; there is no NIC on the PCI bus.";
  } else if (free_hugepages(host) > Bytes{}) {
    finding.text = "Runs on memif, and as root on a NIC that is mlx5 or bound to vfio-pci.";
  }
  return finding;
}

Finding roce_state(const HostState& host) {
  const auto missing = [](std::string text, std::string fix) {
    return Finding{Severity::missing, "backend", "roce", std::move(text), std::move(fix)};
  };
  const auto usable = std::ranges::find_if(
      host.rdma_ports, [](const RdmaPort& port) { return port.is_active && port.gid; });
  if (host.rdma_ports.empty()) {
    return missing("There is no RDMA device.",
                   std::ranges::any_of(host.nics, &PciDevice::is_connectx)
                       ? "sudo modprobe mlx5_ib"
                       : "Connect an RDMA NIC. Without one, tools/vm/run.sh gives Soft-RoCE.");
  }
  if (usable == host.rdma_ports.end()) {
    return missing("No RDMA port is active with a RoCE v2 GID for IPv4.",
                   "Bring its interface up with an IPv4 address; `rdma link` names it.");
  }
  if (entries_of(host.root / "dev/infiniband").empty()) {
    return missing("The kernel has an RDMA device, but /dev/infiniband is empty.",
                   "sudo modprobe ib_uverbs; give Docker `--device /dev/infiniband`.");
  }
  return {Severity::ok, "backend", "roce", fmt::format("Runs on {}.", usable->device)};
}

Finding gpu_state(const HostState& host, const Installation& installation) {
  if (!gpu_driver(host).empty()) {
    try {
      installation.check_gpu_plugin();
      return {Severity::ok, "backend", "gpu",
              "NVIDIA's driver is loaded, and the plugin is built."};
    } catch (const HostError& error) {
      return {Severity::missing, "backend", "gpu", "Its plugin is not built.", error.what()};
    }
  }
  return {Severity::missing, "backend", "gpu",
          host.gpus.empty() ? "There is no NVIDIA GPU." : "NVIDIA's driver is not loaded.",
          "Until there is one, run workloads with workload_device=cpu."};
}

void check_stalls(Examination& exam, const RdmaPort& port) {
  const auto counter = port.counters.find("out_of_buffer");
  const Count refused = counter == port.counters.end() ? 0 : counter->second;
  if (refused > 0) {
    exam.add({Severity::note, "rnr", port.device,
              fmt::format("{} packets since the boot found no receive posted (out_of_buffer). Each "
                          "stalls its sender, for 655 ms where the RNR timer is left at code 0.",
                          refused),
              "Post more receives (rx_depth), and shorten the timer (rnr_timer_ms)."});
  }
}

void check_gpu_link(Examination& exam, const PciDevice& gpu) {
  if (!gpu.link || !gpu.capable || gpu.link == gpu.capable) {
    return;
  }
  if (gpu.link->lanes < gpu.capable->lanes) {
    exam.add({Severity::warning, "gpu", gpu.address,
              fmt::format("Its PCIe link is x{} of x{}, which slows copies and GPUDirect.",
                          gpu.link->lanes, gpu.capable->lanes),
              "Reseat it, or move it to a slot with all its lanes."});
  } else {
    exam.add({Severity::note, "gpu", gpu.address,
              fmt::format("Its PCIe link is at Gen{} of Gen{}, as is usual while it idles.",
                          gpu.link->gen, gpu.capable->gen),
              "Look again under load."});
  }
}

}  // namespace

std::string gpu_driver(const HostState& host) {
  // A container may have the driver's procfs without its sysfs.
  for (const std::string& word : words_of(read_line(host.root / "proc/driver/nvidia/version"))) {
    if (word.find('.') != std::string::npos &&
        word.find_first_not_of("0123456789.") == std::string::npos) {
      return word;
    }
  }
  return read_line(host.root / "sys/module/nvidia/version");
}

void check_backends(Examination& exam, const Installation& installation) {
  const std::string sockets = "Runs on loopback and on any interface.";
  const std::vector<std::pair<Transport, Finding>> states{
      {Transport::tcp, {Severity::ok, "backend", "tcp", sockets}},
      {Transport::udp, {Severity::ok, "backend", "udp", sockets}},
      {Transport::dpdk, dpdk_state(exam.host)},
      {Transport::roce, roce_state(exam.host)}};
  for (const auto& [transport, state] : states) {
    try {
      installation.check_worker(transport);
      exam.add(state);
    } catch (const HostError& error) {
      exam.add({Severity::missing, "backend", state.subject,
                "Its worker cannot start." + (state.level == Severity::ok ? "" : " " + state.text),
                error.what()});
    }
  }
  exam.add(gpu_state(exam.host, installation));
}

void check_rdma(Examination& exam) {
  for (const RdmaPort& port : exam.host.rdma_ports) {
    if (!port.is_active) {
      continue;
    }
    if (port.gid) {
      exam.add({Severity::ok, "gid", port.device,
                fmt::format("RoCE v2 over IPv4 is index {0}: use `-x {0}` with perftest and "
                            "NCCL_IB_GID_INDEX={0}.",
                            *port.gid)});
    } else if (port.is_ethernet) {
      exam.add({Severity::warning, "gid", port.device, "It has no RoCE v2 GID for IPv4.",
                "Give its interface an IPv4 address; `rdma link` names the interface."});
    } else {
      exam.add({Severity::note, "gid", port.device,
                "The port is InfiniBand, which carries no RoCE.",
                "For RoCE, set its LINK_TYPE to ETH with mlxconfig."});
    }
    check_stalls(exam, port);
  }
}

void check_gpus(Examination& exam) {
  const HostState& host = exam.host;
  const std::string driver = gpu_driver(host);
  for (const PciDevice& gpu : host.gpus) {
    if (gpu.driver != "nvidia") {
      exam.add({Severity::warning, "gpu", gpu.address,
                fmt::format("It is bound to {}, so CUDA cannot use it.",
                            gpu.driver.empty() ? "no driver" : gpu.driver),
                "Install NVIDIA's driver for this kernel, and reboot."});
      continue;
    }
    exam.add({Severity::ok, "gpu", gpu.address,
              fmt::format("Driver {}.", driver.empty() ? "of unknown version" : driver)});
    if (!host.is_spark()) {
      check_gpu_link(exam, gpu);
    }
  }
  if (host.is_spark()) {
    exam.add({Severity::harmless, "gpu", "GB10",
              "nvidia-smi shows the GPU at Gen1 x1. It shares the CPU's memory, and its data does "
              "not cross that link."});
    exam.add({Severity::harmless, "gpu", "GB10",
              "There is no GPUDirect RDMA and no nvidia_peermem. The GPU reads cudaHostAlloc "
              "buffers in place."});
  } else if (!driver.empty() && !host.rdma_ports.empty() &&
             entries_of(host.root / "sys/module/nvidia_peermem").empty()) {
    exam.add({Severity::note, "gpu", "GPUDirect",
              "nvidia_peermem is not loaded, so the NIC reaches GPU memory only through dma-buf.",
              "sudo modprobe nvidia_peermem, for programs that do not use dma-buf."});
  }
}

}  // namespace wiretwin::hw
