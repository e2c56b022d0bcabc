#include "analysis/report/plot/plots.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "analysis/report/render/words.h"

namespace wiretwin::reporting {
namespace {

constexpr double kAxisTitleRoom = 36;
constexpr double kRight = kCanvasWidth - 24;
constexpr double kKeyText = 54;
constexpr auto kGuideLines = std::to_array<std::string_view>({"dotted grey", "chain grey"});

/// Writes a line of the legend, and returns where its sample goes.
Pixel key_line(Canvas& canvas, const std::string& label, const std::string& line_classes) {
  const Pixel middle{kCanvasMargin + 15, canvas.cursor() + 9.5};
  if (!line_classes.empty()) {
    canvas.line({{middle.x - 15, middle.y}, {middle.x + 15, middle.y}}, line_classes);
  }
  canvas.paragraph(kKeyText, label);
  return middle;
}

void explain_signs(Canvas& canvas, const std::set<std::string_view>& signs) {
  for (const Mark& mark : kMarks) {
    if (signs.contains(mark.sign)) {
      canvas.paragraph(kCanvasMargin, std::string(mark.sign).append(" ").append(mark.meaning),
                       "soft");
    }
  }
}

double room_for_ticks(const Scale& scale) {
  std::size_t longest = 2;
  for (const Tick& tick : scale.ticks()) {
    longest = std::max(longest, tick.text.size());
  }
  return static_cast<double>(longest) * letter_width("");
}

class ChartPainter {
 public:
  explicit ChartPainter(const Chart& chart)
      : chart_(chart),
        canvas_(chart.title, chart.subtitle),
        top_(canvas_.cursor() + 14),
        bottom_(top_ + (chart.is_scatter ? 290 : 200)),
        y_(chart.y.kind, extent(false), bottom_, top_),
        left_(kAxisTitleRoom + room_for_ticks(y_)),
        x_(chart.x.kind, extent(true), left_, kRight) {}

  Picture paint(std::string name) {
    canvas_.x_axis(x_, chart_.x.title, top_, bottom_);
    for (const Tick& tick : y_.ticks()) {
      canvas_.line({{left_, y_(tick.value)}, {kRight, y_(tick.value)}}, "grid");
      canvas_.text({left_ - 7, y_(tick.value) + 4}, tick.text, "soft end");
    }
    canvas_.line({{left_, top_}, {left_, bottom_}, {kRight, bottom_}}, "grey");
    canvas_.upright_text({20, std::midpoint(top_, bottom_)}, chart_.y.title);
    for (std::size_t i = 0; i < chart_.guides.size(); ++i) {
      canvas_.line(pixels(chart_.guides[i].points), kGuideLines.at(i));
    }
    for (const bool is_predicted : {true, false}) {
      for (std::size_t i = 0; i < chart_.series.size() && !chart_.is_scatter; ++i) {
        paint_line(is_predicted ? chart_.series[i].predicted : chart_.series[i].measured, i,
                   is_predicted);
      }
    }
    for (std::size_t i = 0; i < chart_.series.size() && chart_.has_marks; ++i) {
      paint_points(chart_.series[i].predicted, i, true);
      paint_points(chart_.series[i].measured, i, false);
    }
    paint_legend();
    return canvas_.finish(std::move(name));
  }

 private:
  std::vector<double> extent(bool is_x) const {
    std::vector<double> values;
    const auto add = [&](const std::vector<PlotPoint>& points) {
      for (const PlotPoint& point : points) {
        if (is_x || chart_.is_scatter) {
          values.push_back(point.x);
        }
        if (!is_x || chart_.is_scatter) {
          values.insert(values.end(), {point.y, std::max(point.y, point.high.value_or(0))});
        }
      }
    };
    for (const PlotSeries& series : chart_.series) {
      add(series.measured);
      add(series.predicted);
    }
    for (const Guide& guide : chart_.guides) {
      add(guide.points);
    }
    return values;
  }

  /// A stale figure is not of the same set-up as the others, so no line joins it to them.
  std::vector<Pixel> pixels(std::span<const PlotPoint> points) const {
    std::vector<Pixel> line;
    for (const PlotPoint& point : points) {
      if (point.status != Status::pending) {
        line.push_back({x_(point.x), y_(point.y)});
      }
    }
    return line;
  }

  void paint_line(std::span<const PlotPoint> points, std::size_t style, bool is_predicted) {
    const auto begins = [&](const PlotPoint& a, const PlotPoint& b) {
      return chart_.has_onset && (a.y == 0) != (b.y == 0);
    };
    while (!points.empty()) {
      const auto last = std::ranges::adjacent_find(points, begins);
      const std::size_t count = last == points.end()
                                    ? points.size()
                                    : static_cast<std::size_t>(last - points.begin()) + 1;
      canvas_.line(pixels(points.first(count)),
                   (is_predicted ? "dashed " : "solid ") + colour_of(style));
      points = points.subspan(count);
    }
  }

  void paint_points(const std::vector<PlotPoint>& points, std::size_t style, bool is_predicted) {
    for (const PlotPoint& point : points) {
      const Pixel at{x_(point.x), y_(point.y)};
      if (point.low && point.high) {
        canvas_.line({{at.x, y_(*point.low)}, {at.x, y_(*point.high)}},
                     "faint " + colour_of(style));
        has_intervals_ = true;
      }
      canvas_.mark(at, style, is_predicted);
      paint_sign({at.x + 6, at.y - 5}, point.sign);
      statuses_.insert(is_predicted ? Status::predicted : point.status);
    }
  }

  /// Points that crowd together share a sign, and different signs stand side by side.
  void paint_sign(Pixel at, std::string_view sign) {
    constexpr double kRoom = 12;
    if (sign.empty()) {
      return;
    }
    for (const auto& [place, other] : painted_signs_) {
      if (std::abs(place.x - at.x) < kRoom && std::abs(place.y - at.y) < kRoom) {
        if (other == sign) {
          return;
        }
        at.x = place.x - 2 * kRoom;
      }
    }
    canvas_.text(at, sign, "soft sign");
    painted_signs_.emplace_back(at, sign);
    signs_.insert(sign);
  }

  void paint_legend() {
    for (std::size_t i = 0; i < chart_.series.size(); ++i) {
      const PlotSeries& series = chart_.series[i];
      const bool is_predicted = series.measured.empty();
      const std::string line = (is_predicted ? "dashed " : "solid ") + colour_of(i);
      const Pixel sample = key_line(canvas_, series.label, chart_.is_scatter ? "" : line);
      if (chart_.has_marks) {
        canvas_.mark(sample, i, is_predicted);
      }
    }
    for (std::size_t i = 0; i < chart_.guides.size(); ++i) {
      key_line(canvas_, chart_.guides[i].label, std::string(kGuideLines.at(i)));
    }
    const bool has_predictions = statuses_.erase(Status::predicted) > 0;
    const std::string intervals =
        has_intervals_ ? "Upright bars: the prediction's 90% interval" : "";
    if (!chart_.is_scatter) {
      canvas_.paragraph(kCanvasMargin,
                        listed({statuses_.empty() ? "" : "Filled: measured.",
                                has_predictions ? "Hollow and dashed: predicted." : ""},
                               " "),
                        "soft");
    }
    canvas_.paragraph(kCanvasMargin, intervals, "soft");
    explain_signs(canvas_, signs_);
  }

  const Chart& chart_;
  Canvas canvas_;
  double top_;
  double bottom_;
  Scale y_;
  double left_;
  Scale x_;
  std::set<std::string_view> signs_;
  std::vector<std::pair<Pixel, std::string_view>> painted_signs_;
  std::set<Status> statuses_;
  bool has_intervals_ = false;
};

/// Of sorted figures, by interpolation.
double quantile(const std::vector<double>& figures, double share) {
  const double place = share * static_cast<double>(figures.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(figures[below], figures[std::min(below + 1, figures.size() - 1)],
                   place - std::floor(place));
}

/// Lays out labelled strips one below another, over a shared axis. Returns the top of each.
std::vector<double> lay_out_strips(Canvas& canvas, const std::vector<std::string>& labels,
                                   double height, const Scale& scale, const std::string& axis) {
  std::vector<double> tops;
  for (const std::string& label : labels) {
    canvas.move_to(canvas.cursor() + 6);
    canvas.paragraph(kCanvasMargin, label);
    const double top = tops.emplace_back(canvas.cursor() + 2);
    for (const Tick& tick : scale.ticks()) {
      canvas.line({{scale(tick.value), top}, {scale(tick.value), top + height}}, "grid");
    }
    canvas.move_to(top + height);
  }
  canvas.x_axis(scale, axis, canvas.cursor(), canvas.cursor() + 4);
  return tops;
}

}  // namespace

Picture draw_chart(const Chart& chart, std::string name) {
  return ChartPainter(chart).paint(std::move(name));
}

Picture draw_bars(const std::string& title, const std::vector<Bar>& bars, std::string name) {
  std::vector<double> values;
  std::vector<std::string> labels;
  std::set<std::string_view> signs;
  for (const Bar& bar : bars) {
    values.insert(values.end(), {bar.measured.value_or(0), bar.predicted.value_or(0)});
    labels.push_back(bar.label);
    signs.insert(bar.sign);
  }
  Canvas canvas(title, "Filled: measured. Hollow and dashed: predicted.");
  const Scale x(PlotAxis::Kind::linear, values, kCanvasMargin + 4, kRight - 44);
  const std::vector<double> tops = lay_out_strips(canvas, labels, 32, x, "Throughput (Gb/s)");
  for (std::size_t i = 0; i < bars.size(); ++i) {
    const Bar& bar = bars[i];
    if (bar.measured) {
      canvas.box({x(0), tops[i]}, {x(*bar.measured), tops[i] + 15}, "filled " + colour_of(i));
      canvas.text({x(*bar.measured) + 6, tops[i] + 12}, number(bar.measured).append(bar.sign), "");
    }
    if (bar.predicted) {
      canvas.box({x(0), tops[i] + 19}, {x(*bar.predicted), tops[i] + 31}, "dashed " + colour_of(i));
      canvas.text({x(*bar.predicted) + 6, tops[i] + 29}, "≈ " + number(bar.predicted), "soft");
    }
  }
  explain_signs(canvas, signs);
  return canvas.finish(std::move(name));
}

Picture draw_boxes(const std::string& title, const std::string& axis, const std::vector<Box>& boxes,
                   std::string name) {
  std::vector<double> values;
  std::vector<std::string> labels;
  for (const Box& box : boxes) {
    values.insert(values.end(), box.usual.begin(), box.usual.end());
    values.insert(values.end(), box.outliers.begin(), box.outliers.end());
    labels.push_back(box.label);
  }
  Canvas canvas(title, "Box: the middle half, and the median. Diamonds: outliers.");
  const Scale x(PlotAxis::Kind::linear, values, kCanvasMargin + 14, kRight);
  const std::vector<double> tops = lay_out_strips(canvas, labels, 18, x, axis);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    const Box& box = boxes[i];
    std::vector<double> all = box.usual;
    all.insert(all.end(), box.outliers.begin(), box.outliers.end());
    std::ranges::sort(all);
    const double y = tops[i] + 9;
    const auto [least, most] = std::ranges::minmax(box.usual);
    const std::string line = box.is_predicted ? "dashed s0" : "solid s0";
    canvas.line({{x(least), y}, {x(most), y}}, line);
    for (const auto& [value, reach] : {std::pair{least, 4}, {most, 4}, {quantile(all, 0.5), 9}}) {
      canvas.line({{x(value), y - reach}, {x(value), y + reach}}, line);
    }
    canvas.box({x(quantile(all, 0.25)), y - 7}, {x(quantile(all, 0.75)), y + 7},
               box.is_predicted ? line : "box s0");
    // Those that would land on one another are drawn once.
    std::set<double> places;
    for (const double outlier : box.outliers) {
      places.insert(std::round(x(outlier)));
    }
    for (const double place : places) {
      canvas.mark({place, y}, 3, box.is_predicted, "s1");
    }
  }
  return canvas.finish(std::move(name));
}

}  // namespace wiretwin::reporting
