// The parts of a report. A section with no data comes back without tables or pictures.
#pragma once

#include "analysis/report/data/results.h"
#include "analysis/report/render/document.h"

namespace wiretwin::reporting {

// summary.cc
Document front_page(const ReportData& results, const std::string& title);
Section summary(const ReportData& results, Footnotes& footnotes);
Section matched_comparison(const ReportData& results, Footnotes& footnotes);

// caveats.cc
std::vector<std::string> caveats(const ReportData& results, const std::vector<ReportInput>& inputs);

// accuracy.cc
Section against_the_model(const ReportData& results, Footnotes& footnotes);
/// How many rows agree with the model, and how closely. Empty if none has a prediction.
std::optional<Headline> accuracy_headline(const ReportData& results);

// curves.cc
Section throughput_against_size(const ReportData& results, Footnotes& footnotes);
Section drop_curves(const ReportData& results, Footnotes& footnotes);
Section latency(const ReportData& results, Footnotes& footnotes);
Section collectives(const ReportData& results, Footnotes& footnotes);
Section llm_steps(const ReportData& results, Footnotes& footnotes);

// matrices.cc
Section batch_matrices(const ReportData& results, Footnotes& footnotes);
Section target_matrices(const ReportData& results, Footnotes& footnotes);
Section bottleneck_map(const ReportData& results, Footnotes& footnotes);
Section pair_matrices(const ReportData& results, Footnotes& footnotes);

// details.cc
Section processor_use(const ReportData& results, Footnotes& footnotes);
Section fabrics(const ReportData& results, Footnotes& footnotes);
Section box_plots(const ReportData& results, Footnotes& footnotes);
Section cells_not_current(const ReportData& results, Footnotes& footnotes);

// method.cc
Section system_under_test(const ReportData& results);
Section how_to_reproduce(const std::vector<ReportInput>& inputs, const ReportOptions& options);

// every_row.cc
Section every_row(const ReportData& results, const std::vector<ReportInput>& inputs,
                  Footnotes& footnotes);

}  // namespace wiretwin::reporting
