// Every public header and name of version 1. The test is that this compiles and links, so never
// edit it to pass: users have programs like it.
#include <doctest/doctest.h>

#include "model/backend.h"
#include "model/catalog.h"
#include "model/ceilings.h"
#include "model/cell.h"
#include "model/collective.h"
#include "model/description.h"
#include "model/domain.h"
#include "model/error.h"
#include "model/field.h"
#include "model/files.h"
#include "model/histogram.h"
#include "model/influence.h"
#include "model/interval.h"
#include "model/pcie.h"
#include "model/plan.h"
#include "model/platform.h"
#include "model/record.h"
#include "model/row.h"
#include "model/row_log.h"
#include "model/row_reader.h"
#include "model/row_writer.h"
#include "model/scenario.h"
#include "model/schedule.h"
#include "model/settings.h"
#include "model/setup.h"
#include "model/software.h"
#include "model/text.h"
#include "model/timeline.h"
#include "model/topology.h"
#include "model/trace_file.h"
#include "model/units.h"
#include "model/variable.h"
#include "model/version.h"
#include "model/wire.h"
#include "model/workload.h"
#include "model/yaml_tree.h"
#include "scenarios/built_in.h"
#include "sim/simulator.h"

namespace wiretwin {
namespace {

template <class... T>
void exist(const T&... /*things*/) {}

template <class Type, class Owner>
using MemberPointer = Type Owner::*;

template <class Type, class... Owner>
void members(MemberPointer<Type, Owner>... /*pointers*/) {}

template <class Signature>
void functions(std::initializer_list<Signature*> /*pointers*/) {}

template <class Enum>
constexpr bool numbered_in_order(std::initializer_list<Enum> values) {
  int expected = 0;
  return std::ranges::all_of(values,
                             [&](Enum value) { return static_cast<int>(value) == expected++; });
}

static_assert(numbered_in_order({Unit::none, Unit::percent, Unit::bytes, Unit::seconds,
                                 Unit::milliseconds, Unit::microseconds, Unit::nanoseconds,
                                 Unit::gbps}));
static_assert(numbered_in_order({Domain::Kind::real, Domain::Kind::whole, Domain::Kind::choice,
                                 Domain::Kind::flag, Domain::Kind::text}));
static_assert(numbered_in_order({Transport::dpdk, Transport::roce, Transport::tcp,
                                 Transport::udp}));
static_assert(numbered_in_order({Direction::one_way, Direction::both}));
static_assert(numbered_in_order({Placement::split, Placement::shared, Placement::cross_cluster,
                                 Placement::unpinned}));
static_assert(numbered_in_order({RoceOp::send, RoceOp::write, RoceOp::read}));
static_assert(numbered_in_order({Workload::none, Workload::fft, Workload::gemm,
                                 Workload::gemm_fp16}));
static_assert(numbered_in_order({WorkloadDevice::gpu, WorkloadDevice::cpu}));
static_assert(numbered_in_order({Collective::none, Collective::all_reduce, Collective::all_gather,
                                 Collective::reduce_scatter, Collective::broadcast,
                                 Collective::all_to_all}));
static_assert(numbered_in_order({Algorithm::ring, Algorithm::tree, Algorithm::all_pairs,
                                 Algorithm::hierarchical}));
static_assert(numbered_in_order({Protocol::bulk, Protocol::low_latency}));
static_assert(numbered_in_order({LinkLayer::ethernet, LinkLayer::infiniband}));
static_assert(numbered_in_order({Pattern::pairs, Pattern::incast, Pattern::one_to_many,
                                 Pattern::all_to_all}));
static_assert(numbered_in_order({YamlNode::Kind::scalar, YamlNode::Kind::list,
                                 YamlNode::Kind::map}));
static_assert(numbered_in_order({Origin::spec, Origin::fitted, Origin::estimated}));
static_assert(numbered_in_order({DefaultFrom::table, DefaultFrom::platform, DefaultFrom::software,
                                 DefaultFrom::nobody}));
static_assert(numbered_in_order({TrackGroup::cores, TrackGroup::nic, TrackGroup::wire,
                                 TrackGroup::gpu}));
static_assert(numbered_in_order({Status::predicted, Status::measured, Status::carried_forward,
                                 Status::pending, Status::deferred, Status::failed,
                                 Status::timeout}));
static_assert(numbered_in_order({ComputePath::in_place, ComputePath::gpudirect, ComputePath::copy,
                                 ComputePath::cpu}));
static_assert(numbered_in_order({Verdict::ok, Verdict::slow, Verdict::fast, Verdict::impossible,
                                 Verdict::unchecked}));
static_assert(numbered_in_order({Format::table, Format::csv, Format::jsonl}));
static_assert(numbered_in_order({Topology::Shape::direct, Topology::Shape::ring,
                                 Topology::Shape::one_switch, Topology::Shape::leaf_spine,
                                 Topology::Shape::file}));
static_assert(numbered_in_order({sim::Fidelity::fast, sim::Fidelity::exact}));

static_assert(std::is_same_v<Duration, std::chrono::duration<std::int64_t, std::pico>>);
static_assert(std::is_same_v<Instant, std::chrono::time_point<RunClock, Duration>>);
static_assert(std::is_same_v<Count, std::int64_t>);
static_assert(std::is_same_v<Value, std::variant<std::monostate, double, std::string>>);
static_assert(std::is_same_v<StatedValues, std::map<std::string, StatedValue>>);
static_assert(std::is_same_v<Provenances, std::shared_ptr<const std::vector<Provenance>>>);
static_assert(std::is_same_v<decltype(Setup::platform), const Platform&>);
static_assert(std::is_same_v<decltype(Setup::software), const Software&>);
static_assert(std::is_same_v<Figure, std::optional<double>>);
static_assert(std::is_same_v<Sweep, std::vector<Axis>>);
static_assert(std::is_same_v<RecordSink, std::function<void(const Record&)>>);
static_assert(std::is_same_v<ColumnTest, bool (*)(std::string_view)>);

static_assert(std::is_constructible_v<Bytes>);
static_assert(std::is_constructible_v<Bytes, std::int64_t>);
static_assert(std::is_constructible_v<Rate>);
static_assert(std::is_constructible_v<Output, const std::string&>);
static_assert(std::is_constructible_v<InputError, const std::string&>);
static_assert(std::is_constructible_v<InputError, const Location&, const std::string&>);
static_assert(std::is_constructible_v<SettingError, const std::string&, const std::string&>);
static_assert(std::is_constructible_v<Binder, const StatedValues&, std::string>);
static_assert(std::is_constructible_v<Catalog, std::vector<TextFile>>);
static_assert(std::is_constructible_v<Histogram>);
static_assert(std::is_constructible_v<Histogram, std::vector<Count>>);
static_assert(std::is_constructible_v<PcieLink, const Setup&>);
static_assert(
    std::is_constructible_v<RowLog, const Plan&, const Output&, Format, const std::string&>);
static_assert(std::is_constructible_v<Router, const Topology&>);
static_assert(std::is_constructible_v<sim::Simulator, sim::Fidelity>);

void use_functions() {
  functions<Count(Count, Count)>({&ceil_div});
  functions<std::int64_t(double)>({&nearest});
  functions<Duration(double)>({&from_seconds});
  functions<double(Duration)>({&to_seconds, &to_microseconds});
  functions<Duration(Duration, double)>({&scaled});
  functions<double(Duration, Duration)>({&ratio});
  functions<Bytes(Count)>({&kibibytes, &mebibytes, &gibibytes});
  functions<Count(Bytes, Bytes)>({&pieces});
  functions<Rate(double)>({&Rate::gbps});
  functions<Rate(Bytes, Duration)>({&Rate::of});
  functions<TextFile(const std::string&, Bytes)>({&read_text_file});
  functions<bool(const Value&)>({&is_known});
  functions<std::string(const Value&)>({&to_text});
  functions<double(double)>({&tidy});
  functions<std::string_view(Unit)>({&symbol});
  functions<std::vector<std::string_view>(Unit)>({&suffixes_for});
  functions<double(Unit)>({&seconds_in});
  functions<Domain(double, double, Unit)>({&Domain::real, &Domain::whole});
  functions<Domain(std::span<const std::string_view>)>({&Domain::one_of});
  functions<Domain()>({&Domain::flag, &Domain::text});
  functions<bool(std::string_view)>({&looks_like_thousands, &is_arithmetic, &starts_comment});
  functions<std::string_view(Transport)>({&name_of});
  functions<bool(Transport)>({&is_socket});
  functions<YamlNode(const TextFile&)>({&read_yaml});
  functions<StatedValues(std::span<const YamlNode>)>({&read_sections});
  functions<void(StatedValues&, const StatedValues&)>({&inherit});
  functions<void(Platform&, ValueVisitor&)>({&visit_values});
  functions<Platform(const StatedValues&, const std::string&)>({&bind_platform});
  functions<std::span<const Setting>()>({&settings});
  functions<const Setting&(std::string_view)>({&setting_named});
  functions<void(Cell&, std::string_view)>({&forget});
  functions<std::string(const Cell&)>({&identity});
  functions<void(Software&, ValueVisitor&)>({&visit_values});
  functions<Software(const StatedValues&, const std::string&)>({&bind_software});
  functions<Setup(Cell, const Platform&, const Software&)>({&make_setup});
  functions<void(Description&)>({&take_as_estimates});
  functions<Count(Count)>({&levels_for});
  functions<void(Outcome&, const Histogram&)>({&set_latencies});
  functions<Figure(const Cell&, const Outcome&)>({&rate_of});
  functions<Figure(const Row&)>({&rate_of});
  functions<std::string(std::string_view)>({&unreachable_note, &csv_field, &json_string,
                                            &lower_case, &canonical_name, &printable, &in_quotes});
  functions<std::span<const Field<Outcome>>()>({&outcome_columns});
  functions<std::span<const Field<Judgement>>()>({&judgement_columns});
  functions<std::span<const Field<Diagnosis>>()>({&diagnosis_columns});
  functions<bool(const TextFile&)>({&is_results_file});
  functions<ResultsFile(const TextFile&)>({&read_results});
  functions<const Variable*(std::string_view)>({&find_variable});
  functions<const Variable&(std::string_view)>({&variable_named});
  functions<Setup(const Setup&, std::span<const Assignment>)>({&with_changes});
  functions<Sweep(Sweep, const Sweep&)>({&overridden});
  functions<Scenario(const TextFile&)>({&read_scenario});
  functions<Sweep(const std::vector<std::string>&)>({&read_overrides});
  functions<Plan(const Scenario&, const Sweep&, Catalog&)>({&plan_scenario});
  functions<Plan(const ResultsFile&, const Sweep&, Catalog&)>({&plan_results});
  functions<Plan(const TextFile&, const Sweep&, Catalog&)>({&plan_file});
  functions<Plan(const Plan&, std::string_view)>({&shard_of});
  functions<Row(const Plan&, std::size_t, const Backend&)>({&run_row});
  functions<std::vector<Row>(const Plan&, const Backend&, const RunOptions&)>({&run_plan});
  functions<Ceilings(const Setup&)>({&ceilings_of});
  functions<bool(Collective, Algorithm)>({&has_schedule});
  functions<Schedule(const Cell&, Count)>({&schedule_of});
  functions<Cut(const Setup&, Bytes)>({&cut_of});
  functions<double(Collective, Count)>({&bus_factor});
  functions<void(Outcome&, const Cell&, double)>({&set_collective_time});
  functions<bool(const Cell&)>({&computes_first, &needs_reorder});
  functions<Bytes(const Cell&)>({&bucket_of, &counted_bytes});
  functions<void(Cell&, const Platform&, const Software&)>(
      {&place_ranks, &add_collective_defaults});
  functions<bool(const Provenance&, std::string_view)>({&decides});
  functions<std::vector<Influence>(const Setup&, const Row&)>({&influences});
  functions<void(Row&, const Setup&)>({&set_interval});
  functions<Bytes(Bytes)>({&largest_dpdk_payload, &roce_mtu, &tcp_segment_size});
  functions<Packets(Bytes)>({&dpdk_packet});
  functions<Packets(Bytes, Bytes, Bytes, Bytes, RoceOp, LinkLayer)>({&roce_packets});
  functions<Duration(Duration)>({&encodable_rnr_timer});
  functions<Packets(Bytes, Bytes)>({&tcp_packets, &udp_packets});
  functions<Count(Bytes, Count, Bytes)>({&offload_group});
  functions<Count(const Cell&)>({&flows_of, &pattern_size, &buffers_in_use, &receives_in_use});
  functions<bool(const TextFile&, ColumnTest)>({&has_csv_header});
  functions<void(const TextFile&, ColumnTest, const RecordSink&)>({&read_csv});
  functions<void(const TextFile&, const RecordSink&)>({&read_json_lines});
  functions<std::vector<const Variable*>(std::span<const Row>)>({&overridden_in});
  functions<std::string(std::span<const Row>, Format, bool)>({&format_rows});
  functions<std::string(std::span<const Row>)>({&format_table, &format_trace});
  functions<std::string_view(std::string_view)>({&trimmed});
  functions<std::optional<std::string_view>(std::string_view,
                                            const std::vector<std::string_view>&)>({&nearest_name});
  functions<std::string(std::string_view, const std::vector<std::string_view>&)>({&suggestion});
  functions<Topology(const TextFile&)>({&read_topology});
  functions<void(Cell&)>({&load_topology, &count_hosts, &add_fabric_defaults});
  functions<Topology::Shape(const Cell&, Count)>({&shape_of});
  functions<Topology(const Cell&, Count)>({&topology_of});
  functions<PatternFlow(const Cell&, Count)>({&pattern_flow});
  functions<void(Plan&)>({&ask_for_timelines});
  functions<WorkloadShape(const Cell&)>({&workload_shape});
  functions<double(double, double)>({&hidden_share});
  functions<std::vector<TextFile>()>({&built_in_descriptions});
}

void use_members() {
  members<std::int64_t() const>(&Bytes::count);
  members<double() const>(&Bytes::bits);
  members<double() const>(&Rate::in_gbps);
  members<Duration(Bytes) const>(&Rate::time_for);
  members<std::string>(&TextFile::name, &TextFile::text);
  members<bool() const>(&Output::replaces);
  members<void(std::string_view) const>(&Output::write);
  members<bool() const>(&Domain::is_numeric);
  members<Value(std::string_view, std::string_view) const>(&Domain::parse);
  members<std::string() const>(&Domain::describe);
  members<Domain::Kind>(&Domain::kind);
  members<Unit>(&Domain::unit);
  members<double>(&Domain::min, &Domain::max);
  members<bool>(&Domain::or_zero);
  members<std::span<const std::string_view>>(&Domain::choices);
  members<Count() const>(&Cell::directions);
  members<bool() const>(&Cell::is_paced, &Cell::has_workload, &Cell::is_collective,
                        &Cell::has_fabric);
  members<std::string>(&Cell::platform, &Cell::software, &Cell::topology);
  members<Transport>(&Cell::transport);
  members<Bytes>(&Cell::payload, &Cell::mtu, &Cell::socket_buffer);
  members<Count>(&Cell::batch, &Cell::hosts, &Cell::pairs, &Cell::tx_queues, &Cell::rx_queues,
                 &Cell::tx_depth, &Cell::rx_depth, &Cell::repeats, &Cell::seed, &Cell::rails,
                 &Cell::pcie_gen, &Cell::pcie_lanes, &Cell::gemm_n, &Cell::fft_length,
                 &Cell::workload_batch, &Cell::workload_buffers, &Cell::ranks, &Cell::channels,
                 &Cell::hosts_per_leaf, &Cell::spines, &Cell::flow);
  members<Rate>(&Cell::target, &Cell::link);
  members<Direction>(&Cell::direction);
  members<Duration>(&Cell::duration, &Cell::rnr_timer, &Cell::workload_time);
  members<Placement>(&Cell::placement);
  members<RoceOp>(&Cell::roce_op);
  members<Workload>(&Cell::workload);
  members<WorkloadDevice>(&Cell::workload_device);
  members<bool>(&Cell::overlap, &Cell::pfc, &Cell::ecn);
  members<Collective>(&Cell::collective);
  members<Algorithm>(&Cell::algorithm);
  members<Protocol>(&Cell::protocol);
  members<Pattern>(&Cell::pattern);
  members<std::shared_ptr<const Topology>>(&Cell::topology_file);
  members<std::bitset<64>>(&Cell::known);
  members<std::map<std::string, Value>>(&Cell::overrides);
  members<std::string>(&Location::source);
  members<int>(&Location::line);
  members<std::string() const>(&Location::text);
  members<const std::string&() const>(&SettingError::setting);
  members<const YamlNode*(std::string_view) const>(&YamlNode::find);
  members<const std::string&() const>(&YamlNode::scalar);
  members<YamlNode::Kind>(&YamlNode::kind);
  members<std::string>(&YamlNode::name, &YamlNode::text);
  members<std::vector<YamlNode>>(&YamlNode::children);
  members<Location>(&YamlNode::where);
  members<std::string>(&StatedValue::text, &StatedValue::source);
  members<Origin>(&StatedValue::origin);
  members<std::optional<double>>(&StatedValue::uncertainty_pct);
  members<Location>(&StatedValue::where);
  members<std::string>(&Provenance::name, &Provenance::source);
  members<Origin>(&Provenance::origin);
  members<std::optional<double>>(&Provenance::uncertainty_pct);
  members<Value>(&Provenance::value);
  members<Domain>(&Provenance::domain);
  members<std::string_view>(&Provenance::help, &Provenance::stages);
  members<bool(std::string_view) const>(&ValueVisitor::wants_section);
  members<bool(std::string_view) const>(&Binder::wants_section);
  members<Provenances()>(&Binder::finish);
  members<std::vector<Provenance>>(&Lister::values);
  members<Count>(&CpuSpec::clusters, &CpuSpec::fast_cores, &CpuSpec::slow_cores);
  members<double>(&CpuSpec::fast_speed, &CpuSpec::slow_speed);
  members<Duration>(&CpuSpec::cluster_crossing, &CpuSpec::wake_latency, &CpuSpec::sleep_overshoot,
                    &CpuSpec::sleep_jitter);
  members<Rate>(&CpuSpec::copy_contention);
  members<Count>(&PcieSpec::rails, &PcieSpec::gen, &PcieSpec::lanes);
  members<Bytes>(&PcieSpec::max_payload, &PcieSpec::max_read_request);
  members<Duration>(&PcieSpec::read_latency, &PcieSpec::write_latency, &PcieSpec::cold_page_stall);
  members<Rate>(&NicSpec::link);
  members<Duration>(&NicSpec::latency, &NicSpec::packet_time, &NicSpec::duplex_time,
                    &NicSpec::ack_timeout);
  members<Bytes>(&NicSpec::buffer);
  members<Count>(&NicSpec::burst_packets, &NicSpec::interrupt_cores, &NicSpec::outstanding_reads);
  members<bool>(&NicSpec::pause_frames);
  members<LinkLayer>(&NicSpec::layer);
  members<Duration>(&SwitchSpec::latency, &SwitchSpec::cable_delay);
  members<Bytes>(&SwitchSpec::buffer, &SwitchSpec::ecn_min, &SwitchSpec::ecn_max);
  members<double>(&SwitchSpec::queue_share, &SwitchSpec::pause_share, &SwitchSpec::ecn_probability);
  members<double>(&DcqcnSpec::gain);
  members<Duration>(&DcqcnSpec::notify_interval, &DcqcnSpec::alpha_timer,
                    &DcqcnSpec::increase_timer);
  members<Bytes>(&DcqcnSpec::increase_bytes);
  members<Count>(&DcqcnSpec::recovery_steps);
  members<Rate>(&DcqcnSpec::additive_step, &DcqcnSpec::hyper_step, &DcqcnSpec::least_rate);
  members<Count>(&NodeSpec::gpus);
  members<Rate>(&NodeSpec::nvlink);
  members<Duration>(&NodeSpec::nvlink_latency);
  members<Count>(&GpuSpec::sms);
  members<double>(&GpuSpec::fp32_tflops, &GpuSpec::fp16_tflops, &GpuSpec::dma_slowdown);
  members<Rate>(&GpuSpec::memory, &GpuSpec::copy);
  members<bool>(&GpuSpec::integrated, &GpuSpec::gpudirect);
  members<Duration>(&GpuSpec::launch_cost, &GpuSpec::sync_latency);
  members<double>(&ErrorSpec::link, &ErrorSpec::polled, &ErrorSpec::sockets, &ErrorSpec::stalls,
                  &ErrorSpec::collectives);
  members<std::string>(&FittedCells::software);
  members<Transport>(&FittedCells::transport);
  members<std::optional<double>>(&FittedCells::error_pct);
  members<std::map<std::string, std::vector<Value>>>(&FittedCells::settings);
  members<CpuSpec>(&Platform::cpu);
  members<PcieSpec>(&Platform::pcie);
  members<NicSpec>(&Platform::nic);
  members<GpuSpec>(&Platform::gpu);
  members<NodeSpec>(&Platform::node);
  members<SwitchSpec>(&Platform::switches);
  members<DcqcnSpec>(&Platform::dcqcn);
  members<ErrorSpec>(&Platform::error);
  members<Provenances>(&Platform::provenance);
  members<std::shared_ptr<const std::vector<FittedCells>>>(&Platform::fitted_cells);
  members<Value(const Cell&) const>(&Setting::read);
  members<void(Cell&, const Value&) const>(&Setting::write);
  members<Value(std::string_view) const>(&Setting::parse);
  members<DefaultFrom>(&Setting::default_from);
  members<std::string_view>(&Setting::default_text);
  members<Transport>(&SoftwareDefaults::transport);
  members<Bytes>(&SoftwareDefaults::payload);
  members<Count>(&DpdkProfile::batch, &DpdkProfile::tx_depth, &DpdkProfile::rx_depth,
                 &DpdkProfile::pool_buffers, &DpdkProfile::ring_bursts, &DpdkProfile::free_batches,
                 &DpdkProfile::send_burst);
  members<bool>(&DpdkProfile::pollers);
  members<Duration>(&DpdkProfile::starved_sleep, &DpdkProfile::burst_cost, &DpdkProfile::build_cost,
                    &DpdkProfile::send_cost, &DpdkProfile::fetch_cost, &DpdkProfile::consume_cost);
  members<double>(&DpdkProfile::shared_lines);
  members<Count>(&RoceProfile::tx_depth, &RoceProfile::rx_depth, &RoceProfile::max_batch,
                 &RoceProfile::reap_batch);
  members<Bytes>(&RoceProfile::queue_memory);
  members<Duration>(&RoceProfile::rnr_timer, &RoceProfile::idle_sleep, &RoceProfile::worker_cost,
                    &RoceProfile::doorbell_cost, &RoceProfile::post_cost, &RoceProfile::reap_cost);
  members<bool>(&RoceProfile::workers, &RoceProfile::thread_per_pair,
                &RoceProfile::thread_per_direction, &RoceProfile::cold_buffers);
  members<double>(&RoceProfile::shared_lines);
  members<Bytes>(&SocketProfile::buffer);
  members<Count>(&SocketProfile::max_batch);
  members<bool>(&SocketProfile::reader);
  members<Duration>(&SocketProfile::send_call_cost, &SocketProfile::send_segment_cost,
                    &SocketProfile::softirq_packet_cost, &SocketProfile::softirq_segment_cost,
                    &SocketProfile::read_call_cost, &SocketProfile::worker_cost);
  members<Rate>(&SocketProfile::send_copy, &SocketProfile::read_copy);
  members<double>(&SocketProfile::shared_lines);
  members<Bytes>(&TcpProfile::read_size);
  members<Count>(&UdpProfile::rx_depth, &UdpProfile::read_datagrams);
  members<Bytes>(&UdpProfile::send_buffer, &UdpProfile::batch_size, &UdpProfile::buffer_overhead);
  members<bool>(&UdpProfile::offload);
  members<Duration>(&UdpProfile::read_datagram_cost);
  members<Bytes>(&WorkloadProfile::buffer_size);
  members<Count>(&WorkloadProfile::dpdk_batch, &WorkloadProfile::roce_batch,
                 &WorkloadProfile::buffers, &WorkloadProfile::roce_buffers);
  members<bool>(&WorkloadProfile::drains);
  members<Duration>(&WorkloadProfile::stage_cost);
  members<Rate>(&WorkloadProfile::stage_copy, &WorkloadProfile::cpu_reorder);
  members<double>(&WorkloadProfile::cpu_gemm_gflops, &WorkloadProfile::cpu_fft_gflops);
  members<bool>(&CollectiveProfile::on_gpu, &CollectiveProfile::prefers_all_pairs);
  members<Count>(&CollectiveProfile::channels, &CollectiveProfile::window);
  members<Bytes>(&CollectiveProfile::channel_size, &CollectiveProfile::slice,
                 &CollectiveProfile::low_latency_limit, &CollectiveProfile::low_latency_slice);
  members<Duration>(&CollectiveProfile::launch_cost, &CollectiveProfile::step_cost,
                    &CollectiveProfile::fence_cost, &CollectiveProfile::proxy_cost,
                    &CollectiveProfile::proxy_latency);
  members<Rate>(&CollectiveProfile::copy_rate, &CollectiveProfile::reduce_rate,
                &CollectiveProfile::low_latency_rate);
  members<std::vector<Transport>>(&Software::transports);
  members<SoftwareDefaults>(&Software::defaults);
  members<DpdkProfile>(&Software::dpdk);
  members<RoceProfile>(&Software::roce);
  members<TcpProfile>(&Software::tcp);
  members<UdpProfile>(&Software::udp);
  members<WorkloadProfile>(&Software::workload);
  members<CollectiveProfile>(&Software::collective);
  members<Provenances>(&Software::provenance);
  members<bool(const Setting&) const>(&Setup::is_stated);
  members<bool(std::string_view) const>(&Setup::is_stated);
  members<const Provenance*(std::string_view) const>(&Setup::described);
  members<Cell>(&Setup::cell);
  members<decltype(Cell::known)>(&Setup::stated);
  members<Count>(&Setup::rep, &Setup::trace_slices);
  members<std::shared_ptr<const void>>(&Setup::overridden_descriptions);
  members<StatedValues>(&Description::values);
  members<std::map<std::string, StatedValues>>(&Description::software_costs);
  members<std::vector<FittedCells>>(&Description::fitted_cells);
  members<Setup(Cell)>(&Catalog::resolve);
  members<Description(std::string_view, const std::string&) const>(&Catalog::describe);
  members<void(const std::string&, std::string)>(&Catalog::add_platform);
  members<void(const std::string&, std::function<std::string()>)>(&Catalog::add_lazy_platform);
  members<std::vector<std::string_view>(std::string_view) const>(&Catalog::built_in_names);
  members<const TextFile*(std::string_view, std::string_view) const>(&Catalog::built_in);
  members<const std::vector<Count>&() const>(&Histogram::counts);
  members<void(Duration, Count)>(&Histogram::add);
  members<void(const Histogram&)>(&Histogram::add);
  members<Duration(const Histogram&) const>(&Histogram::mean_since);
  members<void(const Histogram&, double)>(&Histogram::extend);
  members<std::optional<Duration>(double) const>(&Histogram::percentile);
  members<Duration>(&Slice::begin, &Slice::end);
  members<TrackGroup>(&Track::group);
  members<std::string>(&Track::name);
  members<std::vector<Slice>>(&Track::slices);
  members<Duration>(&Level::time);
  members<Rate>(&Level::sent, &Level::arrived);
  members<double>(&Level::queued, &Level::calls);
  members<std::vector<Track>>(&Timeline::tracks);
  members<std::vector<Level>>(&Timeline::levels);
  members<bool() const>(&Outcome::has_failed);
  members<std::string>(&Outcome::source, &Outcome::bottleneck, &Outcome::src_host,
                       &Outcome::dst_host, &Outcome::date, &Outcome::host, &Outcome::versions,
                       &Outcome::cell_id, &Outcome::note);
  members<std::optional<Count>>(&Outcome::rep, &Outcome::round);
  members<std::optional<Status>>(&Outcome::status);
  members<Figure>(&Outcome::gbps, &Outcome::gbps_std, &Outcome::gbps_low, &Outcome::gbps_high,
                  &Outcome::tx_gbps, &Outcome::packets, &Outcome::pps, &Outcome::loss_pct,
                  &Outcome::latency_p50_us, &Outcome::latency_p99_us, &Outcome::latency_p999_us,
                  &Outcome::time_us, &Outcome::time_us_low, &Outcome::time_us_high,
                  &Outcome::algbw_gbps, &Outcome::busbw_gbps, &Outcome::drops_nic,
                  &Outcome::drops_ring, &Outcome::drops_socket, &Outcome::drops_switch,
                  &Outcome::pause_frames, &Outcome::paused_pct, &Outcome::ecn_marks,
                  &Outcome::flow_gbps_min, &Outcome::flow_gbps_max, &Outcome::fairness,
                  &Outcome::rnr_retries, &Outcome::cpu_tx_pct, &Outcome::cpu_rx_pct,
                  &Outcome::gpu_pct, &Outcome::compute_us, &Outcome::compute_hidden_pct,
                  &Outcome::retries, &Outcome::total_sent, &Outcome::total_received,
                  &Outcome::drops_sender, &Outcome::drops_elsewhere, &Outcome::stray_packets,
                  &Outcome::corrupt_packets, &Outcome::wrong_values, &Outcome::phy_packets);
  members<std::optional<ComputePath>>(&Outcome::compute_path);
  members<Figure>(&Judgement::predicted_gbps, &Judgement::predicted_gbps_low,
                  &Judgement::predicted_gbps_high, &Judgement::predicted_time_us,
                  &Judgement::predicted_time_us_low, &Judgement::predicted_time_us_high,
                  &Judgement::predicted_loss_pct, &Judgement::error_pct, &Judgement::baseline_gbps,
                  &Judgement::change_pct);
  members<std::string>(&Judgement::predicted_bottleneck, &Judgement::predicted_note,
                       &Judgement::reason);
  members<std::optional<bool>>(&Judgement::outlier);
  members<std::optional<Verdict>>(&Judgement::verdict);
  members<std::string>(&Diagnosis::cause, &Diagnosis::evidence, &Diagnosis::confirm,
                       &Diagnosis::fix, &Diagnosis::other_causes);
  members<std::string_view>(&StageUse::name, &StageUse::help);
  members<double>(&StageUse::load);
  members<bool>(&StageUse::is_wait);
  members<std::string>(&ExtraColumn::name, &ExtraColumn::text);
  members<bool>(&ExtraColumn::is_json);
  members<Cell>(&Row::cell);
  members<Outcome>(&Row::outcome);
  members<Judgement>(&Row::judgement);
  members<std::optional<Diagnosis>>(&Row::diagnosis);
  members<std::vector<ExtraColumn>>(&Row::extras);
  members<std::vector<StageUse>>(&Row::stages);
  members<std::vector<std::string_view>>(&Row::effects);
  members<Timeline>(&Row::timeline);
  members<std::vector<Outcome>>(&Row::flows);
  members<std::vector<Row>>(&ResultsFile::rows);
  members<std::vector<Location>>(&ResultsFile::places);
  members<std::vector<std::string>>(&ResultsFile::warnings);
  members<Value(std::string_view) const>(&Variable::parse);
  members<Value(const Cell&) const>(&Variable::read);
  members<void(Cell&, const Value&) const>(&Variable::write);
  members<Value(const Setup&) const>(&Variable::read);
  members<std::string>(&Variable::name);
  members<Domain>(&Variable::domain);
  members<const Setting*>(&Variable::setting);
  members<std::string>(&Assignment::name);
  members<Value>(&Assignment::value);
  members<const Variable*>(&Axis::variable);
  members<std::vector<Value>>(&Axis::values);
  members<std::vector<Location>>(&Axis::places);
  members<Sweep>(&Scenario::common);
  members<std::vector<Sweep>>(&Scenario::groups);
  members<std::vector<Row>>(&Plan::rows);
  members<std::vector<Setup>>(&Plan::setups);
  members<std::vector<std::string>>(&Plan::warnings);
  members<Row(const Setup&) const>(&Backend::run);
  members<unsigned int>(&RunOptions::threads);
  members<std::function<void(std::size_t, std::size_t)>>(&RunOptions::on_progress);
  members<Rate() const>(&Ceilings::lowest);
  members<Rate>(&Ceilings::wire, &Ceilings::pcie);
  members<Count>(&Transfer::peer, &Transfer::first, &Transfer::blocks, &Transfer::stride);
  members<std::vector<Transfer>>(&Step::sends, &Step::receives);
  members<bool>(&Step::reduces);
  members<Count() const>(&Schedule::blocks, &Schedule::steps);
  members<void(Count, Count, Step&) const>(&Schedule::fill);
  members<Collective>(&Schedule::collective);
  members<Algorithm>(&Schedule::algorithm);
  members<Count>(&Schedule::ranks, &Schedule::ranks_per_host, &Schedule::channel);
  members<Count>(&Cut::parts, &Cut::window);
  members<Bytes>(&Cut::block);
  members<const Provenance*>(&Influence::value);
  members<double>(&Influence::load);
  members<Count>(&Packets::count);
  members<Bytes>(&Packets::wire, &Packets::dma);
  members<Rate() const>(&PcieLink::raw_rate, &PcieLink::usable_rate);
  members<Bytes(const Packets&) const>(&PcieLink::writes, &PcieLink::read_requests,
                                       &PcieLink::completions);
  members<std::vector<ExtraColumn>>(&Record::fields);
  members<Location>(&Record::where);
  members<void(std::vector<Row>)>(&RowLog::resume);
  members<bool(std::size_t) const>(&RowLog::is_done);
  members<void(std::size_t, const Row&)>(&RowLog::add);
  members<void(std::span<const std::size_t>, std::span<const Row>)>(&RowLog::add);
  members<void() const>(&RowLog::finish);
  members<std::vector<Row>() const>(&RowLog::rows);
  members<Count>(&Topology::Cable::a, &Topology::Cable::b);
  members<Rate>(&Topology::Cable::rate);
  members<Count() const>(&Topology::links);
  members<const Topology::Cable&(Count) const>(&Topology::cable_of);
  members<Count(Count) const>(&Topology::source_of, &Topology::target_of);
  members<bool(Count) const>(&Topology::is_switch);
  members<Count>(&Topology::hosts, &Topology::hosts_per_leaf, &Topology::spines);
  members<std::vector<std::string>>(&Topology::names);
  members<std::vector<Topology::Cable>>(&Topology::cables);
  members<Topology::Shape>(&Topology::shape);
  members<std::string>(&Topology::path);
  members<Count>(&PatternFlow::from, &PatternFlow::to, &PatternFlow::connections);
  members<std::span<const Count>(Count, Count, std::uint64_t)>(&Router::route);
  members<Bytes>(&WorkloadShape::gathered, &WorkloadShape::operand, &WorkloadShape::traffic);
  members<Count>(&WorkloadShape::transforms);
  members<double>(&WorkloadShape::flops);
  members<Row(const Setup&) const>(&sim::Simulator::run);
}

/// A designated initialiser must name the members in their order.
void use_order_of_members() {
  exist(TextFile{.name{}, .text{}});
  exist(Domain{.kind{}, .unit{}, .min{}, .max{}, .or_zero{}, .choices{}});
  exist(Cell{.platform{},
             .software{},
             .transport{},
             .payload{},
             .batch{},
             .hosts{},
             .pairs{},
             .tx_queues{},
             .rx_queues{},
             .tx_depth{},
             .rx_depth{},
             .target{},
             .direction{},
             .duration{},
             .repeats{},
             .seed{},
             .link{},
             .mtu{},
             .rails{},
             .pcie_gen{},
             .pcie_lanes{},
             .placement{},
             .roce_op{},
             .rnr_timer{},
             .socket_buffer{},
             .workload{},
             .workload_device{},
             .overlap{},
             .gemm_n{},
             .fft_length{},
             .workload_batch{},
             .workload_buffers{},
             .workload_time{},
             .collective{},
             .ranks{},
             .algorithm{},
             .protocol{},
             .channels{},
             .topology{},
             .hosts_per_leaf{},
             .spines{},
             .pattern{},
             .pfc{},
             .ecn{},
             .flow{},
             .topology_file{},
             .known{},
             .overrides{}});
  exist(Location{.source{}, .line{}});
  exist(YamlNode{.kind{}, .name{}, .text{}, .children{}, .where{}});
  exist(StatedValue{.text{}, .origin{}, .source{}, .uncertainty_pct{}, .where{}});
  exist(Provenance{
      .name{}, .origin{}, .source{}, .uncertainty_pct{}, .value{}, .domain{}, .help{}, .stages{}});
  exist(CpuSpec{.clusters{},
                .fast_cores{},
                .slow_cores{},
                .fast_speed{},
                .slow_speed{},
                .cluster_crossing{},
                .wake_latency{},
                .sleep_overshoot{},
                .sleep_jitter{},
                .copy_contention{}});
  exist(PcieSpec{.rails{},
                 .gen{},
                 .lanes{},
                 .max_payload{},
                 .max_read_request{},
                 .read_latency{},
                 .write_latency{},
                 .cold_page_stall{}});
  exist(NicSpec{.link{},
                .latency{},
                .packet_time{},
                .buffer{},
                .burst_packets{},
                .pause_frames{},
                .interrupt_cores{},
                .outstanding_reads{},
                .duplex_time{},
                .layer{},
                .ack_timeout{}});
  exist(SwitchSpec{.latency{},
                   .cable_delay{},
                   .buffer{},
                   .queue_share{},
                   .pause_share{},
                   .ecn_min{},
                   .ecn_max{},
                   .ecn_probability{}});
  exist(DcqcnSpec{.gain{},
                  .notify_interval{},
                  .alpha_timer{},
                  .increase_timer{},
                  .increase_bytes{},
                  .recovery_steps{},
                  .additive_step{},
                  .hyper_step{},
                  .least_rate{}});
  exist(NodeSpec{.gpus{}, .nvlink{}, .nvlink_latency{}});
  exist(GpuSpec{.sms{},
                .fp32_tflops{},
                .fp16_tflops{},
                .memory{},
                .integrated{},
                .gpudirect{},
                .copy{},
                .launch_cost{},
                .sync_latency{},
                .dma_slowdown{}});
  exist(ErrorSpec{.link{}, .polled{}, .sockets{}, .stalls{}, .collectives{}});
  exist(FittedCells{.software{}, .transport{}, .error_pct{}, .settings{}});
  exist(Platform{.cpu{},
                 .pcie{},
                 .nic{},
                 .gpu{},
                 .node{},
                 .switches{},
                 .dcqcn{},
                 .error{},
                 .provenance{},
                 .fitted_cells{}});
  exist(SoftwareDefaults{.transport{}, .payload{}});
  exist(DpdkProfile{.batch{},
                    .tx_depth{},
                    .rx_depth{},
                    .pollers{},
                    .pool_buffers{},
                    .ring_bursts{},
                    .free_batches{},
                    .starved_sleep{},
                    .send_burst{},
                    .burst_cost{},
                    .build_cost{},
                    .send_cost{},
                    .fetch_cost{},
                    .consume_cost{},
                    .shared_lines{}});
  exist(RoceProfile{.tx_depth{},
                    .rx_depth{},
                    .queue_memory{},
                    .rnr_timer{},
                    .workers{},
                    .thread_per_pair{},
                    .thread_per_direction{},
                    .cold_buffers{},
                    .max_batch{},
                    .reap_batch{},
                    .idle_sleep{},
                    .worker_cost{},
                    .doorbell_cost{},
                    .post_cost{},
                    .reap_cost{},
                    .shared_lines{}});
  exist(SocketProfile{.buffer{},
                      .max_batch{},
                      .reader{},
                      .send_call_cost{},
                      .send_segment_cost{},
                      .send_copy{},
                      .softirq_packet_cost{},
                      .softirq_segment_cost{},
                      .read_call_cost{},
                      .read_copy{},
                      .worker_cost{},
                      .shared_lines{}});
  exist(WorkloadProfile{.buffer_size{},
                        .dpdk_batch{},
                        .roce_batch{},
                        .buffers{},
                        .roce_buffers{},
                        .drains{},
                        .stage_cost{},
                        .stage_copy{},
                        .cpu_gemm_gflops{},
                        .cpu_fft_gflops{},
                        .cpu_reorder{}});
  exist(CollectiveProfile{.on_gpu{},
                          .prefers_all_pairs{},
                          .channels{},
                          .channel_size{},
                          .slice{},
                          .window{},
                          .low_latency_limit{},
                          .low_latency_slice{},
                          .launch_cost{},
                          .step_cost{},
                          .fence_cost{},
                          .copy_rate{},
                          .reduce_rate{},
                          .low_latency_rate{},
                          .proxy_cost{},
                          .proxy_latency{}});
  exist(Software{.transports{},
                 .defaults{},
                 .dpdk{},
                 .roce{},
                 .tcp{},
                 .udp{},
                 .workload{},
                 .collective{},
                 .provenance{}});
  exist(Description{.values{}, .software_costs{}, .fitted_cells{}});
  exist(Slice{.begin{}, .end{}});
  exist(Track{.group{}, .name{}, .slices{}});
  exist(Level{.time{}, .sent{}, .arrived{}, .queued{}, .calls{}});
  exist(Timeline{.tracks{}, .levels{}});
  exist(Outcome{.source{},
                .rep{},
                .status{},
                .gbps{},
                .gbps_std{},
                .gbps_low{},
                .gbps_high{},
                .tx_gbps{},
                .packets{},
                .pps{},
                .loss_pct{},
                .latency_p50_us{},
                .latency_p99_us{},
                .latency_p999_us{},
                .time_us{},
                .time_us_low{},
                .time_us_high{},
                .algbw_gbps{},
                .busbw_gbps{},
                .bottleneck{},
                .drops_nic{},
                .drops_ring{},
                .drops_socket{},
                .drops_switch{},
                .pause_frames{},
                .paused_pct{},
                .ecn_marks{},
                .flow_gbps_min{},
                .flow_gbps_max{},
                .fairness{},
                .src_host{},
                .dst_host{},
                .round{},
                .rnr_retries{},
                .cpu_tx_pct{},
                .cpu_rx_pct{},
                .gpu_pct{},
                .compute_us{},
                .compute_hidden_pct{},
                .compute_path{},
                .retries{},
                .total_sent{},
                .total_received{},
                .drops_sender{},
                .drops_elsewhere{},
                .stray_packets{},
                .corrupt_packets{},
                .wrong_values{},
                .phy_packets{},
                .date{},
                .host{},
                .versions{},
                .cell_id{},
                .note{}});
  exist(Judgement{.predicted_gbps{},
                  .predicted_gbps_low{},
                  .predicted_gbps_high{},
                  .predicted_time_us{},
                  .predicted_time_us_low{},
                  .predicted_time_us_high{},
                  .predicted_loss_pct{},
                  .predicted_bottleneck{},
                  .predicted_note{},
                  .error_pct{},
                  .baseline_gbps{},
                  .change_pct{},
                  .outlier{},
                  .verdict{},
                  .reason{}});
  exist(Diagnosis{.cause{}, .evidence{}, .confirm{}, .fix{}, .other_causes{}});
  exist(StageUse{.name{}, .help{}, .load{}, .is_wait{}});
  exist(ExtraColumn{.name{}, .text{}, .is_json{}});
  exist(Row{.cell{},
            .outcome{},
            .judgement{},
            .diagnosis{},
            .extras{},
            .stages{},
            .effects{},
            .timeline{},
            .flows{}});
  exist(ResultsFile{.rows{}, .places{}, .warnings{}});
  exist(Variable{.name{}, .domain{}, .setting{}});
  exist(Assignment{.name{}, .value{}});
  exist(Axis{.variable{}, .values{}, .places{}});
  exist(Scenario{.common{}, .groups{}});
  exist(Plan{.rows{}, .setups{}, .warnings{}});
  exist(RunOptions{.threads{}, .on_progress{}});
  exist(Ceilings{.wire{}, .pcie{}});
  exist(Transfer{.peer{}, .first{}, .blocks{}, .stride{}});
  exist(Step{.sends{}, .receives{}, .reduces{}});
  exist(Schedule{.collective{}, .algorithm{}, .ranks{}, .ranks_per_host{}, .channel{}});
  exist(Cut{.parts{}, .block{}, .window{}});
  exist(Influence{.value{}, .load{}});
  exist(Packets{.count{}, .wire{}, .dma{}});
  exist(Record{.fields{}, .where{}});
  exist(Topology::Cable{.a{}, .b{}, .rate{}});
  exist(Topology{.hosts{}, .names{}, .cables{}, .shape{}, .hosts_per_leaf{}, .spines{}, .path{}});
  exist(PatternFlow{.from{}, .to{}, .connections{}});
  exist(WorkloadShape{.gathered{}, .operand{}, .transforms{}, .flops{}, .traffic{}});
}

TEST_CASE("the names of version 1 are there") {
  exist(kTransportNames, kYamlSizeLimit, kYamlDepthLimit, kYamlNodeLimit, kFileVersion,
        kOriginNames, kCostDomain, kErrorDomain, kWaitDomain, kTrackGroupNames, kSchemaVersion,
        kSchemaColumn, kVerdictNames, kResultsSizeLimit, kCellLimit, kCeilingMargin, kElement,
        kDpdkHeaders, kLargestDatagram, kMostOffloadedDatagrams, kRoceAck, kRoceReadRequest,
        kTcpAck, kFormatNames, kTraceSliceLimit, kTraceCellLimit, kVersion);
  use_functions();
  use_members();
  use_order_of_members();
  CHECK(tidy(1.23456789) == 1.23457);
}

TEST_CASE("the templates and operators of version 1 work") {
  Cell cell;
  assign(cell, "mtu", Bytes{1000} + Bytes{250} * 2);
  default_to(cell, "mtu", Bytes{9000});
  const std::array<Field<Cell>, 1> table{field<&Cell::mtu>("mtu", Domain::whole(0, 1e4), "")};
  CHECK(find_named(table, names_in(table).front())->get(cell) == Value{1500.0});
  const Parameter<NicSpec> link = parameter<&NicSpec::link>("link", Domain::real(0, 1), "wire", "");
  CHECK(link.get(NicSpec{.link = Rate::gbps(50) * 2}) == Value{100.0});
  CHECK_THROWS_AS(located({"here"}, [] { throw SettingError("mtu", "wrong"); }), InputError);
}

}  // namespace
}  // namespace wiretwin
