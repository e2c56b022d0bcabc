#include "analysis/report/report.h"

#include <fmt/format.h>

#include <filesystem>

#include "analysis/report/render/render.h"
#include "analysis/report/sections/sections.h"
#include "model/base/text.h"

namespace wiretwin {

PageFormat page_format_of(const std::string& output) {
  const std::string extension = lower_case(std::filesystem::path(output).extension().string());
  if (extension == ".html" || extension == ".htm") {
    return PageFormat::html;
  }
  if (extension == ".md" || extension == ".markdown") {
    return PageFormat::markdown;
  }
  throw InputError(
      fmt::format("-o: {}; name a file that ends in .html or .md",
                  output.empty() ? "the report needs one" : in_quotes(output) + " is no page"));
}

Report make_report(std::vector<ReportInput> inputs, const ReportOptions& options,
                   const Backend& backend, const RunOptions& run_options) {
  namespace r = reporting;
  const PageFormat format = page_format_of(options.output);
  r::ReportData results(r::judge(std::move(inputs), options, backend, run_options));
  r::Document document = r::front_page(results, options.title);
  document.caveats = r::caveats(results);
  for (const auto write :
       {r::summary, r::latest_run, r::matched_comparison, r::against_the_model,
        r::throughput_against_size, r::batch_matrices, r::target_matrices, r::drop_curves,
        r::collectives, r::llm_steps, r::latency, r::completion_times, r::queues_over_time,
        r::bottleneck_map, r::processor_use, r::fabrics, r::pair_matrices, r::box_plots,
        r::cells_not_current}) {
    document.add(write(results, document.footnotes));
  }
  document.add(r::system_under_test(results));
  document.add(r::how_to_reproduce(results.judged(), options));
  document.add(r::every_row(results, document.footnotes));
  results.release_setups();
  return format == PageFormat::html
             ? r::render_html(document)
             : r::render_markdown(document, std::filesystem::path(options.output).stem());
}

}  // namespace wiretwin
