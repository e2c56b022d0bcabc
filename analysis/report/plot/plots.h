// The kinds of plot. A measurement is filled and solid; a prediction is hollow and dashed.
#pragma once

#include <string>
#include <vector>

#include "analysis/report/plot/canvas.h"
#include "model/rows/row.h"

namespace wiretwin::reporting {

struct PlotPoint {
  double x = 0;
  double y = 0;
  Figure low;  ///< The prediction's interval, along y.
  Figure high;
  Status status = Status::measured;
  std::string_view sign;
};

struct PlotSeries {
  std::string label;
  std::vector<PlotPoint> measured;
  std::vector<PlotPoint> predicted;
};

/// A line to read the points against, such as a ceiling.
struct Guide {
  std::string label;
  std::vector<PlotPoint> points;
};

struct Chart {
  std::string title;
  std::string subtitle;
  PlotAxis x;
  PlotAxis y;
  std::vector<PlotSeries> series;
  std::vector<Guide> guides;
  /// The points are not joined, and both axes have one range.
  bool is_scatter = false;
  /// No line leads from a zero to more: nobody knows where between them it begins.
  bool has_onset = false;
  bool has_marks = true;
};

/// The axes must be able to show every point.
Picture draw_chart(const Chart& chart, std::string name);

struct Bar {
  std::string label;
  std::string_view sign;
  Figure measured;
  Figure predicted;
};

/// In Gb/s.
Picture draw_bars(const std::string& title, const std::vector<Bar>& bars, std::string name);

struct Box {
  std::string label;
  bool is_predicted = false;
  std::vector<double> usual;  ///< Not empty.
  std::vector<double> outliers;
};

/// The box holds the middle half of all the figures, and the whiskers reach the usual ones.
Picture draw_boxes(const std::string& title, const std::string& axis, const std::vector<Box>& boxes,
                   std::string name);

}  // namespace wiretwin::reporting
