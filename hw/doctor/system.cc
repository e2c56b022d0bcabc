// The kernel's settings: memory, cores and sockets.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "hw/doctor/checks.h"
#include "hw/host/posix.h"
#include "hw/host/sysfs.h"

namespace wiretwin::hw {
namespace {

namespace fs = std::filesystem;

/// For both ends of a DPDK cell with jumbo frames and a few queues.
constexpr Bytes kEnoughHugepages = mebibytes(512);
constexpr unsigned kCapIpcLock = 14;

/// The words after `start`, on the first line that has it.
std::vector<std::string> words_after(const fs::path& file, std::string_view start) {
  for (const std::string& line : read_lines(file)) {
    if (line.starts_with(start)) {
      return words_of(line.substr(start.size()));
    }
  }
  return {};
}

Count to_count(const std::string& word) { return std::strtoll(word.c_str(), nullptr, 10); }

bool has_real_nic(const HostState& host) {
  return std::ranges::any_of(host.nics, [](const PciDevice& nic) { return nic.link.has_value(); });
}

void check_memlock(Examination& exam) {
  const HostState& host = exam.host;
  const auto limit = words_after(host.root / "proc/self/limits", "Max locked memory");
  const auto rights = words_after(host.root / "proc/self/status", "CapEff:");
  const Bytes wanted = exam.setup().software.roce.queue_memory * 2;
  if (!rights.empty() &&
      ((std::strtoull(rights[0].c_str(), nullptr, 16) >> kCapIpcLock) & 1U) != 0) {
    exam.add({Severity::ok, "memlock", "", "This user has CAP_IPC_LOCK, so no limit applies."});
  } else if (limit.empty()) {
    exam.add({Severity::note, "memlock", "", "The limit could not be read.", "ulimit -l"});
  } else if (limit[0] == "unlimited" || Bytes{to_count(limit[0])} >= wanted) {
    exam.add({Severity::ok, "memlock", "", "Enough memory may be locked."});
  } else {
    exam.add(
        {host.rdma_ports.empty() ? Severity::note : Severity::warning, "memlock", "",
         fmt::format("Only {} KiB may be locked. RoCE locks all its buffers, up to {} MiB, and "
                     "fails beyond the limit.",
                     Bytes{to_count(limit[0])} / kibibytes(1), wanted / mebibytes(1)),
         "Add `* - memlock unlimited` to /etc/security/limits.conf and log in again; give "
         "Docker `--ulimit memlock=-1`."});
  }
}

fs::path cpufreq_of(const HostState& host, int core) {
  return host.root / fmt::format("sys/devices/system/cpu/cpu{}/cpufreq", core);
}

/// The share of its top clock that a core may reach.
double clock_share(const fs::path& cpufreq) {
  const auto khz = [&](const char* file) { return read_value<double>(cpufreq / file).value_or(0); };
  // The drivers that have a preference treat `powersave` as a hint, and the others as an order.
  const bool is_held_down = read_line(cpufreq / "scaling_governor") == "powersave" &&
                            read_line(cpufreq / "energy_performance_preference").empty();
  const double allowed = khz(is_held_down ? "scaling_min_freq" : "scaling_max_freq");
  const double top = khz("cpuinfo_max_freq");
  return allowed > 0 && top > 0 ? std::min(1.0, allowed / top) : 1;
}

void check_governor(Examination& exam) {
  std::map<std::string, std::set<int>> by_governor;
  std::set<int> capped;
  double share = 1;
  for (const PhysicalCore& core : exam.host.cores) {
    const fs::path cpufreq = cpufreq_of(exam.host, core.id);
    by_governor[read_line(cpufreq / "scaling_governor")].insert(core.id);
    if (core.is_fast() && clock_share(cpufreq) < 0.9) {
      capped.insert(core.id);
      share = std::min(share, clock_share(cpufreq));
    }
  }
  for (const auto& [governor, cores] : by_governor) {
    const std::string subject = "cores " + core_list(cores);
    if (governor.empty() || governor == "performance") {
      exam.add({Severity::ok, "governor", subject,
                governor.empty() ? "This kernel does not set their clock." : "performance."});
    } else {
      exam.add({Severity::warning, "governor", subject,
                fmt::format("{}, which slows a core that sleeps between bursts.", governor),
                "sudo cpupower frequency-set -g performance"});
    }
  }
  if (!capped.empty()) {
    exam.add(
        {Severity::warning, "clock", "cores " + core_list(capped),
         fmt::format("They are held to {:.0f}% of their top clock.", 100 * share),
         "Use the performance governor, and raise scaling_max_freq to cpuinfo_max_freq.",
         exam.small_packet_cost({{"cpu.fast_speed", exam.platform().cpu.fast_speed * share}})});
  }
}

/// The fast cores of one cluster: near the NIC, then isolated, then away from core 0's interrupts.
std::set<int> best_cores(const HostState& host, const std::set<int>& isolated) {
  const auto rank = [&](const PhysicalCore& core) {
    return std::tuple(core.is_fast(),
                      !host.nics.empty() && host.nics.front().local_cores.contains(core.id),
                      isolated.contains(core.id), core.id);
  };
  const PhysicalCore best = std::ranges::max(host.cores, {}, rank);
  std::set<int> cores;
  for (const PhysicalCore& core : host.cores) {
    if (core.cluster == best.cluster && core.is_fast()) {
      cores.insert(core.id);
    }
  }
  return cores;
}

void check_clusters(Examination& exam, const std::set<int>& best) {
  std::set<int> clusters;
  std::set<int> fast;
  for (const PhysicalCore& core : exam.host.cores) {
    clusters.insert(core.cluster);
    if (core.is_fast()) {
      fast.insert(core.id);
    }
  }
  if (clusters.size() == 1 && fast.size() == exam.host.cores.size()) {
    exam.add({Severity::ok, "clusters", "cores " + core_list(fast), "Alike, and in one cluster."});
    return;
  }
  exam.add({Severity::note, "clusters", "cores " + core_list(best),
            fmt::format("Clusters: {}; fast cores: {}. Threads that are unpinned, or in different "
                        "clusters, move small packets more slowly.",
                        clusters.size(), core_list(fast)),
            fmt::format("Pin a queue's threads to cores {} (placement=split, as `measure` does).",
                        core_list(best)),
            exam.small_packet_cost({{"placement", "unpinned"}})});
}

void check_isolation(Examination& exam, const std::set<int>& isolated, std::set<int> best) {
  best.erase(0);
  std::set<int> slow;
  std::set<int> clusters;
  for (const PhysicalCore& core : exam.host.cores) {
    if (isolated.contains(core.id)) {
      clusters.insert(core.cluster);
      if (!core.is_fast()) {
        slow.insert(core.id);
      }
    }
  }
  const std::string fix =
      best.empty()
          ? "Use a machine with more cores."
          : fmt::format("Boot with isolcpus={0} nohz_full={0} rcu_nocbs={0}.", core_list(best));
  const std::string subject = "cores " + core_list(isolated);
  if (isolated.empty()) {
    exam.add({Severity::note, "isolation", "",
              "No core is isolated, so other tasks can stall a polling thread and cost packets.",
              fix});
  } else if (!slow.empty()) {
    exam.add({Severity::warning, "isolation", subject,
              fmt::format("Of the isolated cores, {} are slow ones.", core_list(slow)), fix,
              exam.small_packet_cost({{"cpu.fast_speed", exam.platform().cpu.slow_speed}})});
  } else if (clusters.size() > 1) {
    exam.add({Severity::note, "isolation", subject, "The isolated cores lie in different clusters.",
              "Keep each queue's threads within one cluster.",
              exam.small_packet_cost({{"placement", "cross-cluster"}})});
  } else {
    exam.add({Severity::ok, "isolation", subject, "Isolated, fast and in one cluster."});
  }
}

/// UDP's line of names is followed by its line of counts.
Count datagrams_dropped(const HostState& host) {
  std::vector<std::string> names;
  for (const std::string& line : read_lines(host.root / "proc/net/snmp")) {
    const std::vector<std::string> words = words_of(line);
    const auto at =
        static_cast<std::size_t>(std::ranges::find(names, "RcvbufErrors") - names.begin());
    if (line.starts_with("Udp:") && at < std::min(names.size(), words.size())) {
      return to_count(words[at]);
    }
    names = line.starts_with("Udp:") ? words : std::vector<std::string>{};
  }
  return 0;
}

/// `granted` is as the kernel reports it, and as `socket_buffer_bytes` counts.
void check_buffer(Examination& exam, const std::string& transport, const std::string& name,
                  Bytes granted, const std::string& fix) {
  const Bytes wanted = exam.setup().software.udp.buffer;
  const std::string text =
      fmt::format("{} grants a {} socket at most {} B.", name, transport, granted.count());
  if (granted >= wanted) {
    exam.add({Severity::ok, "sockets", transport, text});
    return;
  }
  const bool is_udp = transport == "udp";
  exam.add({Severity::warning, "sockets", transport,
            text + (is_udp ? " A burst beyond that is dropped, however clean the wire."
                           : " That limits the window."),
            fix,
            exam.cost(joined(exam.bulk_of(transport, is_udp ? Bytes{1472} : kibibytes(128)),
                             {number("socket_buffer_bytes", granted.count())}),
                      {number("socket_buffer_bytes", wanted.count())})});
}

}  // namespace

Bytes free_hugepages(const HostState& host) {
  Bytes total;
  for (const fs::path& size : entries_of(host.root / "sys/kernel/mm/hugepages")) {
    const std::string name = size.filename();
    total += kibibytes(to_count(name.substr(name.find('-') + 1))) *
             read_value<Count>(size / "free_hugepages").value_or(0);
  }
  return total;
}

void check_memory(Examination& exam) {
  const Bytes free = free_hugepages(exam.host);
  const std::string text = fmt::format("{} MiB are free.", free / mebibytes(1));
  if (free >= kEnoughHugepages) {
    exam.add({Severity::ok, "hugepages", "", text});
  } else {
    exam.add({has_real_nic(exam.host) ? Severity::warning : Severity::note, "hugepages", "",
              fmt::format("{} DPDK on a NIC wants {} MiB or more; memif needs none.", text,
                          kEnoughHugepages / mebibytes(1)),
              "echo 2048 | sudo tee /sys/kernel/mm/hugepages/hugepages-2048kB/nr_hugepages"});
  }
  check_memlock(exam);
}

void check_cores(Examination& exam) {
  const std::set<int> isolated =
      parse_core_list(read_line(exam.host.root / "sys/devices/system/cpu/isolated"));
  const std::set<int> best = best_cores(exam.host, isolated);
  check_governor(exam);
  check_clusters(exam, best);
  check_isolation(exam, isolated, best);
}

void check_sockets(Examination& exam) {
  const fs::path net = exam.host.root / "proc/sys/net";
  if (const auto most = read_value<Count>(net / "core/rmem_max")) {
    check_buffer(exam, "udp", "net.core.rmem_max", Bytes{*most} * 2,
                 "sudo sysctl -w net.core.rmem_max=67108864 net.core.wmem_max=67108864");
  } else {
    exam.add({Severity::note, "sockets", "udp",
              "net.core.rmem_max could not be read; a network namespace may hide it.",
              "Run doctor on the host itself."});
  }
  const auto receive = words_of(read_line(net / "ipv4/tcp_rmem"));
  const auto send = words_of(read_line(net / "ipv4/tcp_wmem"));
  if (receive.size() == 3 && send.size() == 3) {
    const bool is_send = to_count(send[2]) < to_count(receive[2]);
    check_buffer(exam, "tcp", is_send ? "net.ipv4.tcp_wmem" : "net.ipv4.tcp_rmem",
                 Bytes{to_count(is_send ? send[2] : receive[2])},
                 "sudo sysctl -w net.ipv4.tcp_rmem='4096 131072 67108864' "
                 "net.ipv4.tcp_wmem='4096 16384 67108864'");
  }
  if (const Count dropped = datagrams_dropped(exam.host); dropped > 0) {
    exam.add(
        {Severity::note, "sockets", "drops",
         fmt::format("{} datagrams since the boot died at a full socket buffer (RcvbufErrors), "
                     "not on the wire.",
                     dropped),
         "Pace the sender: `wiretwin measure --set transport=udp --loss-free` finds the highest "
         "rate without loss."});
  }
}

}  // namespace wiretwin::hw
