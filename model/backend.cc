#include "model/backend.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

namespace wiretwin {
namespace {

Outcome run_cell(const Backend& backend, const Setup& setup) {
  Outcome outcome;
  try {
    outcome = backend.run(setup);
  } catch (const std::exception& error) {
    outcome = {.status = Status::failed, .note = error.what()};
  }
  outcome.rep = setup.rep;
  return outcome;
}

}  // namespace

std::vector<Row> run_plan(const Plan& plan, const Backend& backend, const RunOptions& options) {
  std::vector<Row> rows(plan.rows.size());
  std::atomic<std::size_t> next = 0;
  std::mutex progress_mutex;
  std::size_t done = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < rows.size(); i = next++) {
      rows[i] = {.cell = plan.rows[i].cell,
                 .outcome = run_cell(backend, plan.setups[i]),
                 .extras = plan.rows[i].extras};
      if (options.on_progress) {
        const std::scoped_lock lock(progress_mutex);
        options.on_progress(++done, rows.size());
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (std::size_t i = 1; i < std::min<std::size_t>(options.threads, rows.size()); ++i) {
      helpers.emplace_back(work);
    }
    work();
  }
  return rows;
}

}  // namespace wiretwin
