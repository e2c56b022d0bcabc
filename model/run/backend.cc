#include "model/run/backend.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <new>
#include <thread>

namespace wiretwin {

namespace {

Row run_as(const Setup& setup, const Row& planned, const Backend& backend) {
  Row row = backend.run(setup);
  row.outcome.rep = setup.rep;
  row.extras = planned.extras;
  return row;
}

}  // namespace

Row run_row(const Plan& plan, std::size_t index, const Backend& backend) {
  return run_as(plan.setups[index], plan.rows[index], backend);
}

std::vector<Row> run_plan(const Plan& plan, const Backend& backend, const RunOptions& options) {
  std::vector<Row> rows(plan.rows.size());
  std::atomic<std::size_t> next = 0;
  std::mutex progress_mutex;
  std::size_t done = 0;
  const auto work = [&] {
    for (std::size_t i = next++; i < rows.size(); i = next++) {
      const auto fail = [&](const char* cause) {
        rows[i] = {.cell = plan.rows[i].cell,
                   .outcome = {.status = Status::failed, .note = cause},
                   .extras = plan.rows[i].extras};
      };
      try {
        Setup setup = plan.setups[i];
        if (options.on_slow_cell) {
          setup.on_progress = [&](double share) {
            const std::scoped_lock lock(progress_mutex);
            options.on_slow_cell(done, rows.size(), share);
          };
        }
        rows[i] = run_as(setup, plan.rows[i], backend);
      } catch (const std::bad_alloc&) {
        fail("this cell needs more memory than there is; make it smaller, or use fewer --threads");
      } catch (const std::exception& error) {
        fail(error.what());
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
