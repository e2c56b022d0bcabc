#include "model/run/backend.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

namespace wiretwin {

Row run_row(const Plan& plan, std::size_t index, const Backend& backend) {
  Row row = backend.run(plan.setups[index]);
  row.outcome.rep = plan.setups[index].rep;
  row.extras = plan.rows[index].extras;
  return row;
}

std::vector<Row> run_plan(const Plan& plan, const Backend& backend, const RunOptions& options) {
  std::vector<Row> rows(plan.rows.size());
  std::atomic<std::size_t> next = 0;
  std::mutex progress_mutex;
  std::size_t done = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < rows.size(); i = next++) {
      try {
        rows[i] = run_row(plan, i, backend);
      } catch (const std::exception& error) {
        rows[i] = {.cell = plan.rows[i].cell,
                   .outcome = {.status = Status::failed, .note = error.what()},
                   .extras = plan.rows[i].extras};
      }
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
