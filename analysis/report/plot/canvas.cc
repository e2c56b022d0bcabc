#include "analysis/report/plot/canvas.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/report/render/words.h"
#include "model/base/wrap.h"
#include "model/quoting/escape.h"
#include "model/quoting/unicode.h"

namespace wiretwin::reporting {
namespace {

constexpr double kMostTicks = 6;
constexpr double kMostSizeTicks = 5;
constexpr double kLineHeight = 18;
constexpr std::size_t kMostLines = 5;

/// Around the origin: a circle, a square, two triangles and a diamond.
constexpr std::array<std::string_view, kSeriesStyles> kFilledMarks{
    "m-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0", "m-3.2-3.2h6.4v6.4h-6.4z",
    "m0-4.6 4.2 7.4h-8.4z", "m0-4.6 4.6 4.6-4.6 4.6-4.6-4.6z", "m0 4.6 4.2-7.4h-8.4z"};
/// Larger, so that each shows around a measurement that agrees with it.
constexpr std::array<std::string_view, kSeriesStyles> kHollowMarks{
    "m-5.4 0a5.4 5.4 0 1 0 10.8 0a5.4 5.4 0 1 0-10.8 0", "m-5-5h10v10h-10z",
    "m0-7.4 6.8 11.8h-13.6z", "m0-7 7 7-7 7-7-7z", "m0 7.4 6.8-11.8h-13.6z"};

Tick plain_tick(double value) { return {value, fmt::format("{:g}", value)}; }

}  // namespace

Scale::Scale(PlotAxis::Kind kind, std::span<const double> values, double from, double to)
    : is_linear_(kind == PlotAxis::Kind::linear), from_(from), to_(to) {
  // No real figure is near these bounds, and within them nothing below overflows.
  constexpr double kLargest = 1e30;
  const double smallest = is_linear_ ? -kLargest : 1 / kLargest;
  const double least =
      std::clamp(values.empty() ? 1 : std::ranges::min(values), smallest, kLargest);
  const double most = std::clamp(values.empty() ? 1 : std::ranges::max(values), smallest, kLargest);
  if (is_linear_) {
    fit_linear(std::min(least, 0.0), std::max(most, 0.0));
  } else if (kind == PlotAxis::Kind::bytes) {
    fit_bytes(least, most);
  } else {
    fit_logarithmic(least, most);
  }
}

void Scale::fit_linear(double least, double most) {
  if (most - least < 1e-12) {
    most = 1;
  }
  const double rough = (most - least) / kMostTicks;
  const double decade = std::pow(10, std::floor(std::log10(rough)));
  double step = 10 * decade;
  for (const double factor : {5.0, 2.5, 2.0, 1.0}) {
    step = factor * decade >= rough ? factor * decade : step;
  }
  const auto first = static_cast<int>(std::floor(least / step));
  const auto last = static_cast<int>(std::ceil(most / step));
  low_ = first * step;
  high_ = last * step;
  for (int i = first; i <= last; ++i) {
    ticks_.push_back(plain_tick(i * step));
  }
}

void Scale::fit_logarithmic(double least, double most) {
  const double margin = std::max(0.04 * std::log2(most / least), most < 2.5 * least ? 0.8 : 0.3);
  low_ = std::log2(least) - margin;
  high_ = std::log2(most) + margin;
  const double decades = (high_ - low_) * std::log10(2);
  const auto stride = static_cast<int>(std::ceil(decades / (kMostTicks + 1)));
  const auto last = static_cast<int>(std::ceil(high_ * std::log10(2)));
  for (auto power = static_cast<int>(std::floor(low_ * std::log10(2))); power <= last; ++power) {
    for (const double factor : {1.0, 2.0, 5.0}) {
      const double value = factor * std::pow(10, power);
      if (power % stride == 0 && (factor == 1 || decades < 2.6) && low_ <= std::log2(value) &&
          std::log2(value) <= high_) {
        ticks_.push_back(plain_tick(value));
      }
    }
  }
}

void Scale::fit_bytes(double least, double most) {
  const auto first = static_cast<int>(std::floor(std::log2(least) + 0.1));
  const int last = std::max(first + 1, static_cast<int>(std::ceil(std::log2(most) - 0.1)));
  const double margin = 0.1 + 0.03 * (last - first);
  low_ = first - margin;
  high_ = last + margin;
  const auto stride = static_cast<int>(std::ceil((last - first + 1) / kMostSizeTicks));
  for (int power = first; power <= last; power += stride) {
    ticks_.push_back({std::exp2(power), size_in_words(std::exp2(power))});
  }
}

double Scale::operator()(double value) const {
  const double share = ((is_linear_ ? value : std::log2(value)) - low_) / (high_ - low_);
  return from_ + (to_ - from_) * std::clamp(share, 0.0, 1.0);
}

Canvas::Canvas(std::string title, const std::string& subtitle) : title_(std::move(title)) {
  paragraph(kCanvasMargin, title_, "title");
  paragraph(kCanvasMargin, subtitle, "soft");
  title_ = listed({title_, subtitle}, ": ");
}

void Canvas::paragraph(double x, std::string_view words, std::string_view classes) {
  const auto room =
      static_cast<std::size_t>((kCanvasWidth - kCanvasMargin - x) / letter_width(classes));
  std::vector<std::string> lines = wrap_text(words, room);
  if (lines.size() > kMostLines) {
    // The last line takes the rest, so that it ends in an ellipsis.
    lines[kMostLines - 1] =
        fmt::to_string(fmt::join(std::span(lines).subspan(kMostLines - 1), " "));
    lines.resize(kMostLines);
  }
  for (const std::string& line : lines) {
    cursor_ += kLineHeight;
    text({x, cursor_ - 4}, shortened(line, room), classes);
  }
}

void Canvas::text(Pixel at, std::string_view words, std::string_view classes) {
  if (!words.empty()) {
    shapes_ += fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" class=\"{}\">{}</text>\n", at.x, at.y,
                           classes, escape_xml(words));
  }
}

void Canvas::upright_text(Pixel at, std::string_view words) {
  shapes_ += fmt::format(
      "<text transform=\"translate({:.1f} {:.1f}) rotate(-90)\" class=\"middle\">{}</text>\n", at.x,
      at.y, escape_xml(words));
}

void Canvas::line(const std::vector<Pixel>& points, std::string_view classes) {
  if (points.size() < 2) {
    return;
  }
  std::string path;
  for (const Pixel& point : points) {
    path += fmt::format("{}{:.1f} {:.1f}", path.empty() ? 'M' : 'L', point.x, point.y);
  }
  for (const std::string_view layer :
       {classes.starts_with("dashed") ? std::string_view("halo") : "", classes}) {
    shapes_ += layer.empty() ? "" : fmt::format("<path class=\"{}\" d=\"{}\"/>\n", layer, path);
  }
}

void Canvas::box(Pixel corner, Pixel opposite, std::string_view classes) {
  line({corner, {opposite.x, corner.y}, opposite, {corner.x, opposite.y}, corner}, classes);
}

void Canvas::mark(Pixel at, std::size_t style, bool is_predicted, std::string_view colour) {
  shapes_ += fmt::format("<path class=\"{} {}\" d=\"M{:.1f} {:.1f}{}\"/>\n",
                         is_predicted ? "hollow" : "filled",
                         colour.empty() ? colour_of(style) : std::string(colour), at.x, at.y,
                         (is_predicted ? kHollowMarks : kFilledMarks).at(style % kSeriesStyles));
}

void Canvas::x_axis(const Scale& scale, const std::string& title, double top, double bottom) {
  double free_from = 0;
  for (const Tick& tick : scale.ticks()) {
    const double x = scale(tick.value);
    const double half = static_cast<double>(tick.text.size()) * letter_width("") / 2;
    line({{x, top}, {x, bottom}}, "grid");
    if (x - half >= free_from && x + half <= kCanvasWidth) {
      text({x, bottom + 17}, tick.text, "soft middle");
      free_from = x + half + 4;
    }
  }
  text({kCanvasWidth / 2 + kCanvasMargin, bottom + 37}, title, "middle");
  cursor_ = bottom + 46;
}

Picture Canvas::finish(std::string name) const {
  return {.name = std::move(name),
          .title = title_,
          .shapes = shapes_,
          .width = static_cast<int>(kCanvasWidth),
          .height = static_cast<int>(cursor_ + 12)};
}

double letter_width(std::string_view classes) {
  if (classes == "title") {
    return 9.6;
  }
  return classes == "soft" ? 7 : 7.6;
}

std::string colour_of(std::size_t style) { return fmt::format("s{}", style % kSeriesStyles); }

}  // namespace wiretwin::reporting
