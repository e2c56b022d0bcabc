// The parts of a report. A section with no data comes back without tables or pictures.
#pragma once

#include "analysis/report/data/results.h"
#include "analysis/report/render/document.h"

namespace wiretwin::reporting {

// front_page.cc
Document front_page(const ReportData& results, const std::string& title);

// summary.cc
/// The cell of each kind that the summary and the headlines show.
EntryGroup best_of_each(const std::vector<EntryGroup>& groups);
Section summary(const ReportData& results, Footnotes& footnotes);
Section matched_comparison(const ReportData& results, Footnotes& footnotes);

// caveats.cc
std::vector<std::string> caveats(const ReportData& results);

// accuracy.cc
Section against_the_model(const ReportData& results, Footnotes& footnotes);
/// How many rows agree with the model, and how closely. Empty if none has a prediction.
std::optional<Headline> accuracy_headline(const ReportData& results);

// curves.cc
Section throughput_against_size(const ReportData& results, Footnotes& footnotes);
Section drop_curves(const ReportData& results, Footnotes& footnotes);
Section latency(const ReportData& results, Footnotes& footnotes);

// collectives.cc
Section collectives(const ReportData& results, Footnotes& footnotes);
Section llm_steps(const ReportData& results, Footnotes& footnotes);

// flows.cc
Section completion_times(const ReportData& results, Footnotes& footnotes);
Section queues_over_time(const ReportData& results, Footnotes& footnotes);

// matrices.cc
Section batch_matrices(const ReportData& results, Footnotes& footnotes);
Section target_matrices(const ReportData& results, Footnotes& footnotes);
Section bottleneck_map(const ReportData& results, Footnotes& footnotes);
Section pair_matrices(const ReportData& results, Footnotes& footnotes);

// details.cc
Section processor_use(const ReportData& results, Footnotes& footnotes);
Section fabrics(const ReportData& results, Footnotes& footnotes);
Section box_plots(const ReportData& results, Footnotes& footnotes);
Section latest_run(const ReportData& results, Footnotes& footnotes);
Section cells_not_current(const ReportData& results, Footnotes& footnotes);

// method.cc
/// The values that the rows have for a dimension, `source` or `date`, in words.
std::string values_in_words(const ReportData& results, std::string_view name);
/// Whether no row states that setting.
bool is_default(const ReportData& results, std::string_view name);
Section system_under_test(const ReportData& results);
Section how_to_reproduce(const Judged& judged, const ReportOptions& options);

// every_row.cc
/// Both must outlive the section.
Section every_row(const ReportData& results, Footnotes& footnotes);

}  // namespace wiretwin::reporting
