// The parts of a report. A section with no data comes back without tables or pictures.
#pragma once

#include "analysis/report/document.h"
#include "analysis/report/results.h"

namespace wiretwin::reporting {

// summary.cc
Document front_page(const Results& results, const std::string& title);
Section summary(const Results& results, Footnotes& footnotes);
Section matched_comparison(const Results& results, Footnotes& footnotes);

// caveats.cc
std::vector<std::string> caveats(const Results& results, const std::vector<ReportInput>& inputs);

// accuracy.cc
Section against_the_model(const Results& results, Footnotes& footnotes);
/// How many rows agree with the model, and how closely. Empty if none has a prediction.
std::optional<Headline> accuracy_headline(const Results& results);

// curves.cc
Section throughput_against_size(const Results& results, Footnotes& footnotes);
Section drop_curves(const Results& results, Footnotes& footnotes);
Section latency(const Results& results, Footnotes& footnotes);
Section collectives(const Results& results, Footnotes& footnotes);

// matrices.cc
Section batch_matrices(const Results& results, Footnotes& footnotes);
Section target_matrices(const Results& results, Footnotes& footnotes);
Section bottleneck_map(const Results& results, Footnotes& footnotes);
Section pair_matrices(const Results& results, Footnotes& footnotes);

// details.cc
Section processor_use(const Results& results, Footnotes& footnotes);
Section fabrics(const Results& results, Footnotes& footnotes);
Section box_plots(const Results& results, Footnotes& footnotes);
Section cells_not_current(const Results& results, Footnotes& footnotes);

// method.cc
Section system_under_test(const Results& results);
Section how_to_reproduce(const std::vector<ReportInput>& inputs, const ReportOptions& options);

// every_row.cc
Section every_row(const Results& results, const std::vector<ReportInput>& inputs,
                  Footnotes& footnotes);

}  // namespace wiretwin::reporting
