// The highest rate that a cell carries without loss, searched for as in RFC 2544.
#pragma once

#include "model/run/backend.h"

namespace wiretwin {

/// Tries the cell as it is, then halves the interval of `target_gbps` until it is within 1%. Its
/// row is that of the fastest trial that lost no more than allowed, or of the first that failed.
class LossFreeSearch final : public Backend {
 public:
  LossFreeSearch(const Backend& trials, double allowed_loss_pct)
      : trials_(trials), allowed_loss_pct_(allowed_loss_pct) {}

  Row run(const Setup& setup) const override;

 private:
  const Backend& trials_;
  double allowed_loss_pct_;
};

}  // namespace wiretwin
