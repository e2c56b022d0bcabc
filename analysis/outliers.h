// Which rows lie far from the other repeats of their cell.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/rows/row.h"

namespace wiretwin {

/// An entry for each row. It takes three repeats to tell,
/// and neither failed nor pending rows are repeats. An outlier is over 5% from its cell's median,
/// and far beyond the others' scatter.
std::vector<bool> find_outliers(std::span<const Row> rows);
/// The same for the figures of one cell's repeats.
std::vector<bool> find_outliers(std::span<const Figure> repeats);
/// The figure by which a row can be one.
Figure outlier_figure(const Outcome& outcome);

/// A line that names those rows, from 1; empty if there are none.
std::string outlier_summary(std::span<const Row> rows);

}  // namespace wiretwin
