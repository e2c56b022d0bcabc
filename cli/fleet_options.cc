#include "cli/fleet_options.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "cli/context.h"
#include "hw/control/hosts/host_file.h"
#include "hw/fleet/infiniband.h"
#include "hw/fleet/survey.h"
#include "model/base/yaml_tree.h"

namespace wiretwin::cli {
namespace {

constexpr Bytes kFabricSizeLimit = mebibytes(64);
constexpr auto kPatterns = std::to_array<std::string_view>(
    {"pair-wise", "one-to-one", "many-to-one", "incast", "one-to-many", "topo-aware"});

void require(bool holds, const std::string& problem) {
  if (!holds) {
    throw InputError(problem);
  }
}

std::string allocation() {
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread exists yet
  const char* const nodes = std::getenv("SLURM_JOB_NODELIST");
  return nodes == nullptr ? "" : nodes;
}

hw::LaunchOptions launch_options(const FleetOptions& options) {
  hw::LaunchOptions launch{.is_in_allocation = !allocation().empty(),
                           .ssh_config = options.ssh_config,
                           .worker_folder = options.worker_folder};
  if (!options.ssh_config.empty()) {
    require(std::filesystem::exists(options.ssh_config), "--ssh-config: there is no such file");
    launch.is_in_allocation = false;
  }
  if (!options.launcher.empty()) {
    launch.launcher = hw::parse_launcher("--launcher", options.launcher);
  }
  return launch;
}

Count distance_flag(std::string_view name, const std::string& text, Count usual) {
  return text.empty()
             ? usual
             : static_cast<Count>(std::get<double>(Domain::whole(1, 64).parse(name, text)));
}

hw::Rounds by_distance(const FleetOptions& options, const std::vector<hw::Endpoint>& hosts) {
  require(!options.ibnetdiscover.empty() && !options.ibstat.empty(),
          "--pattern topo-aware needs --ibnetdiscover FILE and --ibstat FILE");
  hw::Distances distances;
  distances.least = distance_flag("--min-dist", options.least_distance, distances.least);
  distances.most = distance_flag("--max-dist", options.most_distance, distances.most);
  require(distances.least <= distances.most, "--min-dist is more than --max-dist");
  std::vector<std::string> names(hosts.size());
  std::ranges::transform(hosts, names.begin(), &hw::Endpoint::name);
  const hw::RoundsByDistance found =
      hw::rounds_by_distance(names,
                             {read_text_file(options.ibnetdiscover, kFabricSizeLimit),
                              read_text_file(options.ibstat, kFabricSizeLimit)},
                             distances);
  std::ranges::for_each(found.warnings, warn);
  return found.rounds;
}

bool mentions_a_fabric(const FleetOptions& options) {
  return !(options.ibnetdiscover + options.ibstat + options.least_distance + options.most_distance)
              .empty();
}

}  // namespace

void declare_fleet(Arguments& arguments, FleetOptions& options) {
  arguments.text("--endpoints", "FILE", options.endpoints,
                 "The two ends' hosts and devices; loopback or memif without it");
  arguments.text("--hostfile", "FILE", options.host_file, "A fleet's hosts, one on each line");
  arguments.text("--launcher", "NAME", options.launcher,
                 "ssh, srun, netns or local; srun alone takes the allocation's hosts");
  arguments.text("--ssh-config", "FILE", options.ssh_config, "For ssh, in place of ~/.ssh/config");
  arguments.text("--workers", "FOLDER", options.worker_folder,
                 "Where the hosts have the workers; as on this machine by default");
  arguments.text("--pattern", "NAME", options.pattern,
                 "pair-wise (the default), many-to-one, one-to-many or topo-aware");
  arguments.text("--plan", "FILE", options.plan, "Rounds of your own, a line each: 0,3;1,2");
  arguments.text("--ibnetdiscover", "FILE", options.ibnetdiscover, "For topo-aware: the fabric");
  arguments.text("--ibstat", "FILE", options.ibstat, "For topo-aware: each host's GUIDs");
  arguments.text("--min-dist", "N", options.least_distance, "For topo-aware; 2 cables by default");
  arguments.text("--max-dist", "N", options.most_distance, "For topo-aware; 6 cables by default");
  arguments.flag("--print-plan", options.print_plan, "Print the rounds, and send nothing");
}

hw::Endpoints endpoints_of(const FleetOptions& options, const std::string& output) {
  for (const std::string& input : {options.endpoints, options.host_file, options.ssh_config,
                                   options.plan, options.ibnetdiscover, options.ibstat}) {
    refuse_to_replace(input, output);
  }
  const hw::LaunchOptions launch = launch_options(options);
  if (!options.host_file.empty()) {
    require(options.endpoints.empty(),
            "--endpoints and --hostfile both say where to run; give one. A host file can name "
            "each host's interface");
    return {.hosts = hw::read_host_file(read_text_file(options.host_file, hw::kHostFileSizeLimit),
                                        launch)};
  }
  const bool has_rounds =
      !(options.pattern + options.plan).empty() || mentions_a_fabric(options) || options.print_plan;
  if (!options.endpoints.empty()) {
    require(!has_rounds, "--endpoints has only two ends; patterns and plans need --hostfile FILE");
    return hw::read_endpoints(read_text_file(options.endpoints, kYamlSizeLimit), launch);
  }
  if (!has_rounds && (options.launcher + options.ssh_config + options.worker_folder).empty()) {
    return {};
  }
  require(!allocation().empty(),
          "there are no hosts; give --hostfile FILE, or run inside a Slurm allocation");
  return {.hosts = hw::allocated_hosts(allocation(), launch)};
}

ChosenRounds rounds_of(const FleetOptions& options, const std::vector<hw::Endpoint>& hosts) {
  if (!options.plan.empty()) {
    require(options.pattern.empty() && !mentions_a_fabric(options),
            "--plan gives the rounds itself; leave out --pattern and the flags of topo-aware");
    return {hw::read_rounds(read_text_file(options.plan, hw::kHostFileSizeLimit), hosts.size())};
  }
  const std::string usual = mentions_a_fabric(options) ? "topo-aware" : "pair-wise";
  const std::string pattern = to_text(Domain::one_of(kPatterns).parse(
      "--pattern", options.pattern.empty() ? usual : options.pattern));
  if (pattern == "topo-aware") {
    return {by_distance(options, hosts), true};
  }
  require(!mentions_a_fabric(options),
          "--ibnetdiscover, --ibstat, --min-dist and --max-dist belong to --pattern topo-aware");
  if (pattern == "many-to-one" || pattern == "incast") {
    return {hw::many_to_one(hosts.size())};
  }
  return pattern == "one-to-many" ? ChosenRounds{hw::one_to_many(hosts.size())}
                                  : ChosenRounds{hw::pair_wise(hosts.size()), true};
}

std::optional<hw::FleetRun> fleet_run(const FleetOptions& options, const Plan& cells,
                                      const std::vector<hw::Endpoint>& hosts) {
  if (hosts.empty()) {
    return std::nullopt;
  }
  if (std::ranges::all_of(cells.rows, &Cell::is_collective, &Row::cell)) {
    if (!(options.pattern + options.plan).empty()) {
      throw InputError(
          "--pattern and --plan pair the hosts of a stream; a collective uses them all");
    }
    return std::nullopt;
  }
  const ChosenRounds chosen = rounds_of(options, hosts);
  const bool is_one_way = std::ranges::any_of(
      cells.rows, [](const Row& row) { return row.cell.direction == Direction::one_way; });
  return hw::FleetRun(
      cells, hosts,
      chosen.run_back_too && is_one_way ? hw::there_and_back(chosen.rounds) : chosen.rounds);
}

}  // namespace wiretwin::cli
