// One observation of one cell: the record that every backend writes and every analysis reads.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/base/field.h"
#include "model/base/histogram.h"
#include "model/rows/note.h"
#include "model/rows/stage.h"
#include "model/rows/timeline.h"
#include "model/scenario/cell.h"

namespace wiretwin {

inline constexpr int kSchemaVersion = 1;
inline constexpr std::string_view kSchemaColumn = "schema_version";

enum class Status { predicted, measured, carried_forward, pending, deferred, failed, timeout };
/// How received data reaches the workload.
enum class ComputePath { in_place, gpudirect, copy, cpu };
enum class Verdict { ok, slow, fast, impossible, unchecked };
inline constexpr auto kVerdictNames =
    std::to_array<std::string_view>({"ok", "slow", "fast", "impossible", "unchecked"});

/// Empty where it is unknown.
using Figure = std::optional<double>;

/// What running a cell gave. `row.cc` documents each member.
struct Outcome {
  bool has_failed() const { return status == Status::failed || status == Status::timeout; }
  Stage limit() const { return stage_named(bottleneck); }

  std::string source;
  std::optional<Count> rep;
  std::optional<Status> status;
  Figure gbps;
  Figure gbps_std;
  Figure gbps_low;
  Figure gbps_high;
  Figure tx_gbps;
  Figure packets;
  Figure pps;
  Figure loss_pct;
  Figure latency_p50_us;
  Figure latency_p99_us;
  Figure latency_p999_us;
  Figure time_us;
  Figure time_us_low;
  Figure time_us_high;
  Figure algbw_gbps;
  Figure busbw_gbps;
  std::string bottleneck;
  Figure drops_nic;
  Figure drops_ring;
  Figure drops_socket;
  Figure drops_switch;
  Figure pause_frames;
  Figure paused_pct;
  Figure ecn_marks;
  Figure flow_gbps_min;
  Figure flow_gbps_max;
  Figure fairness;
  std::string src_host;
  std::string dst_host;
  std::optional<Count> round;
  Figure rnr_retries;
  Figure cpu_tx_pct;
  Figure cpu_rx_pct;
  Figure gpu_pct;
  Figure compute_us;
  Figure compute_hidden_pct;
  std::optional<ComputePath> compute_path;
  Figure retries;
  Figure total_sent;
  Figure total_received;
  Figure drops_sender;
  Figure drops_elsewhere;
  Figure stray_packets;
  Figure corrupt_packets;
  Figure wrong_values;
  Figure phy_packets;
  std::string date;
  std::string host;
  std::string versions;
  std::string cell_id;
  std::string note;
  std::string method;
  Figure simulated_s;
  Figure result_latency_p50_us;
  Figure result_latency_p99_us;
  Figure peak_ring;
  Figure peak_switch_bytes;
  std::string flow_kind;
  Figure flow_bytes;
  Figure flow_start_s;
  Figure slowdown_p50;
  Figure slowdown_p99;
  Figure latency_p50_us_low;
  Figure latency_p50_us_high;
  Figure tokens_per_s;
  Figure network_pct;
};

enum class DropPlace { unknown, sender, fabric, nic, ring, socket, elsewhere };
/// Where most of the lost packets were dropped.
DropPlace drop_place_of(const Outcome& outcome);

/// Fills in the latency percentiles, unless the histogram is empty.
void set_latencies(Outcome& outcome, const Histogram& latencies);
void set_result_latencies(Outcome& outcome, const Histogram& latencies);

/// What `compare` adds.
struct Judgement {
  Figure predicted_gbps;
  Figure predicted_gbps_low;
  Figure predicted_gbps_high;
  Figure predicted_time_us;
  Figure predicted_time_us_low;
  Figure predicted_time_us_high;
  Figure predicted_loss_pct;
  std::string predicted_bottleneck;
  std::string predicted_note;
  Figure error_pct;
  Figure baseline_gbps;
  Figure change_pct;
  std::optional<bool> outlier;
  std::optional<Verdict> verdict;
  std::string reason;
  Figure predicted_latency_p50_us;
  Figure predicted_latency_p50_us_low;
  Figure predicted_latency_p50_us_high;
};

/// What `diagnose` adds.
struct Diagnosis {
  std::string cause;
  std::string evidence;
  std::string confirm;
  std::string fix;
  std::string other_causes;
};

/// How much of a simulated run the busiest instance of a stage worked, or waited.
struct StageUse {
  Stage stage() const { return stage_named(name); }

  std::string_view name;
  std::string_view help;
  double load = 0;
  bool is_wait = false;
};

/// A column that wiretwin does not know, carried along as it came.
struct ExtraColumn {
  std::string name;
  std::string text;
  bool is_json = false;  ///< `text` is a JSON number, flag, list or map rather than a string.
};

/// How many times longer than alone a traffic file's flows took, for those of some sizes.
struct Slowdowns {
  Bytes up_to;
  Count flows = 0;
  double p50 = 0;
  double p95 = 0;
  double p99 = 0;
};

/// The column for nccl-tests' second timing of a size, which is carried among `Row::extras`.
inline constexpr std::string_view kInPlaceColumn = "in_place_time_us";

struct Row {
  Cell cell;
  Outcome outcome;
  Judgement judgement;
  std::optional<Diagnosis> diagnosis;
  std::vector<ExtraColumn> extras;

  // No file holds these.
  std::vector<StageUse> stages;  ///< In the order that data meets them, then the waits.
  /// Effects that some value decides and that were in play, such as `cluster_crossing`.
  std::vector<std::string_view> effects;
  Timeline timeline;
  /// In a fabric, each flow's own figures, in the order that the setting `flow` counts them.
  std::vector<Outcome> flows;
  /// The parts of `outcome.note` that came through `add_note`, or that a file's reader knew.
  std::vector<Note> notes;
  std::vector<Slowdowns> slowdowns;  ///< In order of size.
  /// Of the data that bursts or a sensor held, what never left the senders. It is no `loss_pct`.
  double unsent_pct = 0;
};

void add_note(Row& row, Note note);
/// The first of that kind, or null.
const Note* find_note(const Row& row, Note::Kind kind);
/// 0 if the row has no such stage.
double load_of(const Row& row, Stage stage);

/// The figure by which a row is judged: `gbps`, or a collective's size over its time.
Figure rate_of(const Cell& cell, const Outcome& outcome);
inline Figure rate_of(const Row& row) { return rate_of(row.cell, row.outcome); }

/// Which of its figures a measured row is judged by. A collective's time counts as its rate.
enum class Basis { rate, latency };
/// The latency, if the row has that and no rate.
Basis basis_of(const Row& row);
/// That figure in a form in which more is better: `rate_of`, or one over `latency_p50_us`.
Figure speed_of(const Row& row, Basis basis);

/// Whether the row tells that its traffic passed no real NIC, as on loopback or memif.
bool crossed_no_nic(const Row& row);

/// How the note of a row begins that failed because nothing could be started on that host.
std::string unreachable_note(std::string_view host);

std::span<const Field<Outcome>> outcome_columns();
std::span<const Field<Judgement>> judgement_columns();
std::span<const Field<Diagnosis>> diagnosis_columns();

}  // namespace wiretwin
