#include "tools/fit/platform_fit.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <thread>

#include "analysis/calibrate/calibration.h"
#include "analysis/compare.h"
#include "scenarios/built_in.h"
#include "sim/simulator.h"

namespace wiretwin::fitting {
namespace {

constexpr std::string_view kWorkingName = "being-fitted";

Catalog catalog_with(const std::string& platform_yaml) {
  std::vector<TextFile> files = built_in_descriptions();
  std::erase_if(files, [](const TextFile& file) { return file.name.starts_with("platforms/"); });
  Catalog catalog(std::move(files));
  catalog.add_platform(std::string(kWorkingName), platform_yaml);
  return catalog;
}

/// An earlier step saw more of that program and transport, so its error stands.
void join_fitted_cells(const Description& so_far, Calibration& step) {
  for (FittedCells& cells : step.fitted_cells) {
    for (const FittedCells& earlier : so_far.fitted_cells) {
      if (earlier.software != cells.software || earlier.transport != cells.transport) {
        continue;
      }
      cells.error_pct = earlier.error_pct ? earlier.error_pct : cells.error_pct;
      for (const auto& [name, values] : earlier.settings) {
        std::set<Value> all(values.begin(), values.end());
        all.insert(cells.settings[name].begin(), cells.settings[name].end());
        cells.settings[name].assign(all.begin(), all.end());
      }
    }
  }
}

Figure measured_loss_pct(const Outcome& outcome) {
  if (outcome.loss_pct || !outcome.gbps || !outcome.tx_gbps) {
    return outcome.loss_pct;
  }
  return 100 * (1 - *outcome.gbps / *outcome.tx_gbps);
}

std::vector<double> absolute_errors(const std::vector<Row>& judged) {
  std::vector<double> errors;
  for (const Row& row : judged) {
    if (const Figure error = row.judgement.error_pct) {
      errors.push_back(std::abs(*error));
    }
  }
  return errors;
}

/// The whole fit's predictions and intervals, each moved to where the fit without its size put it.
/// A transport that has only that size was not fitted at all then, and has the priors' interval.
std::vector<Row> recentred(std::vector<Row> predicted, std::span<const Row> held_out) {
  for (Row& row : predicted) {
    const auto unseen = std::ranges::find(held_out, loose_identity(row.cell), [](const Row& other) {
      return loose_identity(other.cell);
    });
    const auto move = [&](Figure Outcome::* middle, Figure Outcome::* low, Figure Outcome::* high) {
      const double factor =
          (unseen->outcome.*middle).value_or(0) / (row.outcome.*middle).value_or(0);
      for (const auto member : {middle, low, high}) {
        Figure& figure = row.outcome.*member;
        figure = figure && std::isnormal(factor) ? *figure * factor : figure;
      }
    };
    const bool has_other_sizes = std::ranges::any_of(held_out, [&](const Row& other) {
      return other.cell.transport == row.cell.transport && other.cell.payload != row.cell.payload;
    });
    if (unseen != held_out.end() && !has_other_sizes) {
      row.outcome = unseen->outcome;
    } else if (unseen != held_out.end()) {
      move(&Outcome::gbps, &Outcome::gbps_low, &Outcome::gbps_high);
      move(&Outcome::time_us, &Outcome::time_us_low, &Outcome::time_us_high);
      move(&Outcome::latency_p50_us, &Outcome::latency_p50_us_low, &Outcome::latency_p50_us_high);
    }
  }
  return predicted;
}

Plan at_two_thirds(Plan measured) {
  for (Row& row : measured.rows) {
    Outcome& outcome = row.outcome;
    for (Figure* rate : {&outcome.gbps, &outcome.gbps_std, &outcome.algbw_gbps, &outcome.busbw_gbps,
                         &outcome.tokens_per_s}) {
      *rate = *rate ? Figure(**rate / 1.5) : std::nullopt;
    }
    for (Figure* time : {&outcome.time_us, &outcome.latency_p50_us}) {
      *time = *time ? Figure(**time * 1.5) : std::nullopt;
    }
  }
  return measured;
}

VerdictCounts verdicts_on(const Plan& measured, std::span<const Row> predicted) {
  const auto count = [](const std::vector<Row>& rows, Verdict verdict) {
    return std::ranges::count(rows, verdict, [](const Row& row) { return row.judgement.verdict; });
  };
  const std::vector<Row> judged = compare(measured, predicted, std::nullopt);
  return {std::ssize(judged), std::ssize(judged) - count(judged, Verdict::ok),
          std::ranges::count_if(judged, is_finding),
          count(compare(at_two_thirds(measured), predicted, std::nullopt), Verdict::slow)};
}

class PlatformFitter {
 public:
  PlatformFitter(const Recipe& recipe, std::filesystem::path folder)
      : recipe_(recipe), folder_(std::move(folder)) {}

  PlatformFit run() {
    PlatformFit fit{.recipe = recipe_};
    std::vector<std::vector<Row>> held_out;
    for (const FitStep& step : recipe_.steps) {
      Calibration calibration = take(step);
      fit.fitted_values += calibration.fitted.size();
      fit.report += format_report(calibration) + "\n";
      HeldOut* const by_size =
          calibration.held_out.empty() ? nullptr : &calibration.held_out.front();
      held_out.push_back(by_size != nullptr && by_size->setting == "payload_bytes"
                             ? std::move(by_size->rows)
                             : std::vector<Row>{});
    }
    fit.yaml = yaml();
    Catalog catalog = catalog_with(fit.yaml);
    for (std::size_t i = 0; i < held_out.size(); ++i) {
      for (const DataSet& data : recipe_.steps[i].data) {
        fit.errors.push_back(errors_of(data, held_out[i], catalog));
      }
    }
    for (const DataSet& data : recipe_.unfitted) {
      DataSetErrors& errors = fit.errors.emplace_back(errors_of(data, {}, catalog));
      errors.left_out.swap(errors.fitted);
    }
    for (const auto& [file, healthy] : healthy_) {
      fit.verdicts[file] = verdicts_on(healthy.measured, healthy.predicted);
    }
    return fit;
  }

 private:
  struct HealthyRows {
    Plan measured;
    std::vector<Row> predicted;
  };

  std::string yaml() const {
    return "# Written by `./bazelw run //scenarios:fit`. Change the priors, and not this file.\n" +
           format_description(fitted_,
                              fmt::format("{}, fitted to published measurements", recipe_.machine),
                              fmt::format("{}{}", kPriorsPrefix, recipe_.platform));
  }

  Plan plan_of(std::span<const DataSet> sets, Catalog& catalog) const {
    ResultsFile chosen;
    for (const DataSet& data : sets) {
      const ResultsFile file = read_results(read_text_file(folder_ / data.file, kResultsSizeLimit));
      for (std::size_t i = 0; i < file.rows.size(); ++i) {
        const Row& row = file.rows[i];
        if (row.cell.platform == recipe_.platform && (data.holds == nullptr || data.holds(row))) {
          chosen.rows.push_back(row);
          chosen.places.push_back(file.places[i]);
        }
      }
    }
    return plan_results(chosen, read_overrides({fmt::format("platform={}", kWorkingName)}),
                        catalog);
  }

  Calibration take(const FitStep& step) {
    Catalog catalog = catalog_with(yaml());
    Calibration calibration = calibrate(
        plan_of(step.data, catalog), simulator_,
        {.run = options_, .profiles = catalog.built_in_names("software"), .only = step.moves});
    // What a data set's rows share, such as their link layer, is no fact about the platform.
    calibration.given.clear();
    if (fitted_.values.contains("error.link")) {
      calibration.link_error_pct.reset();
    }
    join_fitted_cells(fitted_, calibration);
    std::set<std::string_view> files;
    for (const DataSet& data : step.data) {
      files.insert(data.file);
    }
    apply_calibration(fitted_, calibration, fmt::to_string(fmt::join(files, ", ")));
    return calibration;
  }

  DataSetErrors errors_of(const DataSet& data, std::span<const Row> held_out, Catalog& catalog) {
    const Plan measured = plan_of({&data, 1}, catalog);
    const std::vector<Row> predicted = predict_measured(measured, simulator_, options_);
    const std::vector<Row> judged = compare(measured, predicted, std::nullopt);
    DataSetErrors errors{.title = data.title, .fitted = absolute_errors(judged)};
    if (data.is_healthy) {
      HealthyRows& healthy = healthy_[data.file];
      std::ranges::copy(measured.rows, std::back_inserter(healthy.measured.rows));
      std::ranges::copy(measured.setups, std::back_inserter(healthy.measured.setups));
      std::ranges::move(recentred(predicted, held_out), std::back_inserter(healthy.predicted));
    }
    for (const Row& row : judged) {
      const Figure loss = measured_loss_pct(row.outcome);
      if (loss && row.judgement.predicted_loss_pct) {
        errors.of_loss.push_back(std::abs(*loss - *row.judgement.predicted_loss_pct));
      }
    }
    if (!held_out.empty()) {
      std::vector<Row> unseen = compare(measured, held_out, std::nullopt);
      // The fit set the others aside as outliers, so it has not seen them either.
      for (std::size_t i = 0; i < unseen.size(); ++i) {
        unseen[i] = unseen[i].judgement.error_pct ? unseen[i] : judged[i];
      }
      errors.left_out = absolute_errors(unseen);
    }
    return errors;
  }

  const Recipe& recipe_;
  std::filesystem::path folder_;
  sim::Simulator simulator_;
  RunOptions options_{.threads = std::max(1U, std::thread::hardware_concurrency())};
  Description fitted_;
  std::map<std::string_view, HealthyRows> healthy_;  ///< By file.
};

}  // namespace

PlatformFit fit_platform(const Recipe& recipe, const std::filesystem::path& measured_folder) {
  return PlatformFitter(recipe, measured_folder).run();
}

}  // namespace wiretwin::fitting
