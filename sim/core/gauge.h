// Adds up how long one instance of a stage was busy or blocked.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include "model/base/units.h"
#include "model/rows/stage.h"
#include "sim/core/train.h"

namespace wiretwin::sim {

class Gauge;

/// Hears of every busy or blocked span.
using Tracer = std::function<void(const Gauge& gauge, Span span)>;

class Gauge {
 public:
  /// `info` must outlive it.
  Gauge(Stage stage, const StageInfo& info, std::size_t track, const Tracer* tracer)
      : stage_(stage), info_(&info), track_(track), tracer_(tracer) {}

  Stage stage() const { return stage_; }
  const StageInfo& info() const { return *info_; }
  /// Its place among the run's gauges.
  std::size_t track() const { return track_; }

  /// The span may reach into the future.
  void add(Span span) {
    total_ += span.end - span.begin;
    booked_until_ = span.end;
    if (tracer_ != nullptr) {
      (*tracer_)(*this, span);
    }
  }

  /// The part of the span that lies after all that was added before.
  void extend(Span span) {
    if (span.end > std::max(span.begin, booked_until_)) {
      add({std::max(span.begin, booked_until_), span.end});
    }
  }

  /// For a wait whose end is not known when it begins.
  void set_waiting(bool waiting, Instant now) {
    if (waiting && !since_) {
      since_ = now;
      ++waits_;
    } else if (!waiting && since_) {
      add({*since_, now});
      since_.reset();
    }
  }
  /// How many such waits have begun, and when one that still lasts did.
  Count waits() const { return waits_; }
  std::optional<Instant> waiting_since() const { return since_; }

  Duration total_at(Instant now) const {
    return total_ - std::max(booked_until_ - now, Duration{}) + (now - since_.value_or(now));
  }

 private:
  Stage stage_;
  const StageInfo* info_;
  std::size_t track_;
  const Tracer* tracer_;
  Duration total_{};
  Instant booked_until_;
  std::optional<Instant> since_;
  Count waits_ = 0;
};

}  // namespace wiretwin::sim
