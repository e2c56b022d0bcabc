#include "sim/host/task.h"

#include <algorithm>

namespace wiretwin::sim {

void Task::unpark() {
  is_parked_ = false;
  if (last_.kind == TaskStep::Kind::sleep) {
    // It has been sleeping and polling all along, and is somewhere within a sleep.
    world_.after(scaled(last_.time + cpu_.sleep_overshoot, jitter_.draw()),
                 Callback::to<&Task::next>(this));
  } else if (last_.time > Duration{}) {
    world_.after(last_.time, Callback::to<&Task::next>(this));
  } else {
    next();
  }
}

void Task::next() {
  if (const Instant resumes = thread_.resumes_at(world_.now()); resumes > world_.now()) {
    world_.at(resumes, Callback::to<&Task::next>(this));
    return;
  }
  const bool has_slept = last_.kind == TaskStep::Kind::sleep;
  last_ = begin();
  if (sleep_gauge_ != nullptr) {
    sleep_gauge_->set_waiting(last_.kind == TaskStep::Kind::sleep, world_.now());
  }
  if (last_.kind == TaskStep::Kind::work) {
    work_span_ = thread_.run(last_.time);
    world_.at(work_span_.end, Callback::to<&Task::on_work_done>(this));
  } else if (last_.kind == TaskStep::Kind::sleep && !has_slept) {
    const Duration jitter = std::min(cpu_.sleep_jitter, cpu_.sleep_overshoot);
    world_.after(last_.time + cpu_.sleep_overshoot - jitter + scaled(2 * jitter, jitter_.draw()),
                 Callback::to<&Task::next>(this));
  } else {
    // Polls that find nothing need no events.
    is_parked_ = true;
  }
}

void Task::on_work_done() {
  end();
  next();
}

}  // namespace wiretwin::sim
