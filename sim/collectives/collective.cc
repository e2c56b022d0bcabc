#include "sim/collectives/collective.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "model/workload/workload.h"
#include "sim/collectives/ranks.h"
#include "sim/devices/compute_queue.h"

namespace wiretwin::sim {
namespace {

constexpr Count kMostRanks = 4096;
constexpr double kMostMessages = 3e8;
/// Those that are queued at once take memory.
constexpr double kMostQueued = 2e7;
/// At the link's rate. Slower stages must still end within the clock's 106 days.
constexpr double kLongestSeconds = 6e4;

/// By default trains grow beyond a NIC's burst, so that a run has about this many.
constexpr double kAmpleTrains = 2e4;
/// A longer run than this is extrapolated, if it has the rounds to.
constexpr double kAmpleMessages = 2e5;
constexpr Count kSettlingRanks = 16;
/// nccl-tests' default.
constexpr double kBroadcastsInARow = 20;

/// A stage this busy is the limit, and otherwise the waiting is.
constexpr double kLimitingLoad = 0.6;
/// Less than this share of the time is not worth fitting or naming.
constexpr double kNotableShare = 0.01;

/// Of one part, over all ranks.
struct Volume {
  double messages = 0;
  double widest_step = 0;
  double blocks = 0;
};

Volume volume_of(const Cell& cell) {
  const Schedule schedule = schedule_of(cell, 0);
  const auto ranks = static_cast<double>(cell.ranks);
  const auto steps = static_cast<double>(schedule.steps());
  if (schedule.blocks() == 1) {
    const double messages = (ranks - 1) * (cell.collective == Collective::all_reduce ? 2 : 1);
    return {messages, ranks, messages};
  }
  const auto hosts = static_cast<double>(cell.hosts);
  double peers = cell.algorithm == Algorithm::ring ? 1 : ranks - 1;
  peers = cell.algorithm == Algorithm::hierarchical ? std::max(hosts, ranks / hosts) - 1 : peers;
  return {ranks * steps * peers, ranks * peers,
          ranks * ranks * bus_factor(cell.collective, cell.ranks)};
}

Duration compute_time(const Setup& setup) {
  if (!computes_first(setup.cell) || setup.cell.workload_time > Duration{}) {
    return setup.cell.workload_time;
  }
  // The bucket is one buffer, already in order.
  Setup call = setup;
  call.cell.transport = Transport::tcp;
  call.cell.payload = bucket_of(setup.cell);
  call.cell.workload_batch = 1;
  if (setup.cell.workload_device == WorkloadDevice::cpu) {
    return scaled(cpu_call_time(call), 1 / setup.platform.cpu.fast_speed);
  }
  World world(Fidelity::fast, 0);
  return Gpu(world, call).call_time();
}

double parts_of(const CollectiveSeries& series) {
  return static_cast<double>(series.collectives * series.channels) *
         static_cast<double>(series.rounds);
}

CollectiveSeries series_of(const Setup& setup, const Volume& volume) {
  const Cell& cell = setup.cell;
  const Cut cut = cut_of(setup, bucket_of(cell));
  const Count channels = std::min(cell.channels, cut.parts);
  CollectiveSeries series{.channels = channels,
                          .rounds = cut.parts / channels,
                          .block = cut.block,
                          .train_size = kLargestBurst,
                          .compute = compute_time(setup)};
  if (computes_first(cell)) {
    series.collectives = cell.workload_buffers;
  } else if (cell.collective == Collective::broadcast) {
    // Its root waits for nobody, so one in a row of them costs less than one alone.
    series.collectives = nearest(
        std::clamp(kAmpleMessages / (volume.messages * parts_of(series)), 1.0, kBroadcastsInARow));
  }
  series.window = std::min(cut.window, series.rounds * series.collectives);
  return series;
}

struct Timing {
  double seconds = 0;
  std::map<Point, double> busy;  ///< The seconds of each stage's busiest instance.
};

Timing time_series(const Setup& setup, const CollectiveSeries& series, Fidelity fidelity,
                   const Tracer& tracer) {
  World world(fidelity, 0, tracer);
  Timing timing{to_seconds(Ranks(world, setup, series).run())};
  for (const Gauge& gauge : world.gauges()) {
    if (const double busy = to_seconds(gauge.total_at(world.now())); busy > 0) {
      timing.busy[gauge.point()] = std::max(timing.busy[gauge.point()], busy);
    }
  }
  return timing;
}

/// The rounds that two short runs take to show what each further one adds; 0 to run them all.
Count settling_rounds(const CollectiveSeries& series, const Volume& volume, Fidelity fidelity) {
  const Count rounds = 4 * series.window;
  const bool is_long =
      volume.messages * parts_of(series) > kAmpleMessages && series.rounds > 4 * rounds;
  return fidelity == Fidelity::fast && is_long && series.compute == Duration{} ? rounds : 0;
}

/// The same for the hosts of a ring whose hosts are all cabled alike: each further one adds the
/// same steps, on blocks of the same size.
Count settling_hosts(const Cell& cell, const CollectiveSeries& series, Fidelity fidelity) {
  const Count hosts = std::max<Count>(4, kSettlingRanks * cell.hosts / cell.ranks);
  const Topology::Shape shape = shape_of(cell, cell.ranks);
  const bool is_uniform = cell.algorithm == Algorithm::ring &&
                          cell.collective != Collective::broadcast &&
                          (shape == Topology::Shape::one_switch || shape == Topology::Shape::ring);
  return fidelity == Fidelity::fast && is_uniform && cell.hosts > 4 * hosts &&
                 series.compute == Duration{}
             ? hosts
             : 0;
}

Setup with_hosts(Setup setup, Count hosts) {
  setup.cell.ranks = setup.cell.ranks / setup.cell.hosts * hosts;
  setup.cell.hosts = hosts;
  return setup;
}

/// From the timings of `count` and twice as many, that of `whole`.
Timing extrapolated(Timing brief, Timing timing, Count count, Count whole) {
  const double further = static_cast<double>(whole - 2 * count) / static_cast<double>(count);
  timing.seconds += (timing.seconds - brief.seconds) * further;
  for (auto& [point, busy] : timing.busy) {
    busy += (busy - brief.busy[point]) * further;
  }
  return timing;
}

Timing time_rounds(const Setup& setup, const CollectiveSeries& series, Count settling,
                   Fidelity fidelity, const Tracer& tracer) {
  const auto time = [&](Count rounds, const Tracer& hearer) {
    CollectiveSeries part = series;
    part.rounds = rounds;
    return time_series(setup, part, fidelity, hearer);
  };
  return settling > 0
             ? extrapolated(time(settling, {}), time(2 * settling, tracer), settling, series.rounds)
             : time(series.rounds, tracer);
}

std::string beyond_limits(const Cell& whole, const Setup& setup, const CollectiveSeries& run,
                          const Volume& volume) {
  if (whole.ranks > kMostRanks) {
    return fmt::format("the simulator takes at most {} ranks", kMostRanks);
  }
  const double bits =
      run.block.bits() * volume.blocks * parts_of(run) / static_cast<double>(setup.cell.ranks);
  if (bits / (setup.cell.link.in_gbps() * 1e9) +
          to_seconds(run.compute) * static_cast<double>(run.collectives) >
      kLongestSeconds) {
    return "it would last longer than the simulator's clock runs";
  }
  const bool is_too_much =
      volume.messages * parts_of(run) > kMostMessages ||
      volume.widest_step * static_cast<double>(run.channels * run.window) > kMostQueued;
  return is_too_much ? "that is too many messages to simulate; use fewer channels or ranks, or "
                       "another algorithm"
                     : "";
}

double load_of(const Row& row, Point point) {
  const StageUse* const stage = find_named(row.stages, name_of(point));
  return stage != nullptr ? stage->load : 0;
}

/// Returns the share of the time in which the busiest stage was idle.
double read_stages(Row& row, const Timing& timing, double compute_seconds) {
  const auto add = [&](Point point, double load) {
    row.stages.push_back(
        {name_of(point), help_of(point), std::clamp(load, 0.0, 1.0), is_wait(point)});
  };
  for (const auto& [point, busy] : timing.busy) {
    add(point, busy / timing.seconds);
  }
  const double computing = compute_seconds / timing.seconds;
  if (computing > 0) {
    add(row.cell.workload_device == WorkloadDevice::gpu ? Point::gpu : Point::cpu_workload,
        computing);
  }
  const StageUse busiest = std::ranges::max(row.stages, {}, &StageUse::load);
  const double idle = 1 - busiest.load;
  const bool takes_turns = computing > 0 && !row.cell.overlap;
  const Point wait = takes_turns ? Point::overlap : Point::latency;
  add(wait, idle);
  const double limiting = takes_turns ? 1 - kLimitingLoad / 4 : kLimitingLoad;
  row.outcome.bottleneck = busiest.load >= limiting ? busiest.name : name_of(wait);
  return idle;
}

/// A collective's waits add to its time even where a link is the limit.
void read_effects(Row& row, double idle) {
  const Cell& cell = row.cell;
  const auto add_if = [&](bool is_in_play, std::initializer_list<std::string_view> effects) {
    if (is_in_play) {
      row.effects.insert(row.effects.end(), effects);
    }
  };
  const bool waits = idle > kNotableShare;
  const bool is_bulk = cell.protocol == Protocol::bulk;
  const bool moves =
      waits || row.outcome.bottleneck == "channel" || row.outcome.bottleneck == "proxy";
  const bool reduces =
      cell.collective == Collective::all_reduce || cell.collective == Collective::reduce_scatter;
  add_if(waits, {"launch", "latency"});
  add_if(waits && cell.hosts > 1, {"proxy_wait"});
  add_if(waits && cell.hosts < cell.ranks, {"nvlink_wait"});
  add_if(waits && is_bulk, {"fence"});
  add_if(moves && is_bulk, {"copy"});
  add_if(moves && is_bulk && reduces, {"reduce"});
  add_if(moves && !is_bulk, {"flags"});
  add_if(cell.transport == Transport::tcp && load_of(row, Point::proxy) > kLimitingLoad,
         {"tx_worker", "rx_reader"});
}

std::string ignored_settings(const Cell& cell) {
  std::vector<std::string_view> names;
  for (const auto& [is_set, name] : {std::pair{cell.pairs > 1, "pairs"},
                                     {cell.is_paced(), "target_gbps"},
                                     {cell.direction == Direction::both, "direction"},
                                     {cell.has_fabric() && !cell.pfc, "pfc"}}) {
    if (is_set) {
      names.emplace_back(name);
    }
  }
  return names.empty()
             ? ""
             : fmt::format("a collective's prediction ignores {}", fmt::join(names, ", "));
}

}  // namespace

Row simulate_collective(const Setup& setup, Fidelity fidelity, const Tracer& tracer) {
  const Cell& cell = setup.cell;
  CollectiveSeries series = series_of(setup, volume_of(cell));
  const Count hosts = settling_hosts(cell, series, fidelity);
  const Setup largest = with_hosts(setup, hosts > 0 ? 2 * hosts : cell.hosts);
  const Volume volume = volume_of(largest.cell);
  const Count settling = settling_rounds(series, volume, fidelity);
  CollectiveSeries longest = series;
  longest.rounds = settling > 0 ? 2 * settling : series.rounds;
  if (const std::string limit = beyond_limits(cell, largest, longest, volume); !limit.empty()) {
    return {.cell = cell, .outcome = {.source = "sim", .status = Status::deferred, .note = limit}};
  }
  if (fidelity == Fidelity::fast) {
    const double bursts =
        series.block.bits() * volume.blocks * parts_of(longest) / kLargestBurst.bits();
    series.train_size = kLargestBurst * std::max<Count>(1, nearest(bursts / kAmpleTrains));
  }
  Timing timing = time_rounds(largest, series, settling, fidelity, tracer);
  if (hosts > 0) {
    timing = extrapolated(time_rounds(with_hosts(setup, hosts), series, settling, fidelity, {}),
                          timing, hosts, cell.hosts);
  }

  Row row{
      .cell = cell,
      .outcome = {.source = "sim", .status = Status::predicted, .note = ignored_settings(cell)}};
  const auto in_a_row = static_cast<double>(computes_first(cell) ? 1 : series.collectives);
  set_collective_time(row.outcome, cell, 1e6 * timing.seconds / in_a_row);
  const double computing = to_seconds(series.compute) * static_cast<double>(series.collectives);
  read_effects(row, read_stages(row, timing, computing));
  if (computing > 0) {
    series.compute = {};
    const double alone = time_series(setup, series, fidelity, {}).seconds;
    row.outcome.compute_us =
        rounded_figure(1e6 * computing / static_cast<double>(series.collectives));
    row.outcome.compute_hidden_pct =
        rounded_figure(100 * hidden_share(computing / timing.seconds, alone / timing.seconds));
    if (cell.workload_device == WorkloadDevice::gpu) {
      row.outcome.gpu_pct = rounded_figure(100 * load_of(row, Point::gpu));
    }
  }
  return row;
}

}  // namespace wiretwin::sim
