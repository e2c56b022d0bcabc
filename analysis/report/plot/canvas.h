// What every plot is made of: scales, and SVG shapes in the classes of `figure.css`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/report/render/document.h"

namespace wiretwin::reporting {

struct PlotAxis {
  /// `bytes` is logarithmic too, with ticks at powers of two.
  enum class Kind { linear, logarithmic, bytes };

  bool can_show(double value) const { return kind == Kind::linear || value > 0; }

  std::string title;  ///< With the unit.
  Kind kind = Kind::linear;
};

struct Tick {
  double value = 0;
  std::string text;
};

/// Places values between two pixels. A linear scale takes in zero.
class Scale {
 public:
  Scale(PlotAxis::Kind kind, std::span<const double> values, double from, double to);

  /// A value beyond the scale lands on its end.
  double operator()(double value) const;
  const std::vector<Tick>& ticks() const { return ticks_; }

 private:
  void fit_linear(double least, double most);
  void fit_logarithmic(double least, double most);
  void fit_bytes(double least, double most);

  bool is_linear_;
  double from_;
  double to_;
  double low_ = 0;  ///< Unless the scale is linear, these are logarithms to base 2.
  double high_ = 1;
  std::vector<Tick> ticks_;
};

struct Pixel {
  double x = 0;
  double y = 0;
};

/// Narrow, so that its text is still legible on a phone.
inline constexpr double kCanvasWidth = 400;
inline constexpr double kCanvasMargin = 16;
/// Each has a colour and a shape.
inline constexpr std::size_t kSeriesStyles = 5;

class Canvas {
 public:
  Canvas(std::string title, const std::string& subtitle);

  /// The first free line, below all that has been written.
  double cursor() const { return cursor_; }
  void move_to(double y) { cursor_ = y; }

  /// Writes at the cursor, over a few lines if need be, and moves it on.
  void paragraph(double x, std::string_view words, std::string_view classes = "");
  void text(Pixel at, std::string_view words, std::string_view classes);
  void upright_text(Pixel at, std::string_view words);
  /// A dashed line first clears its way, or two that coincide would fill each other's gaps.
  void line(const std::vector<Pixel>& points, std::string_view classes);
  void box(Pixel corner, Pixel opposite, std::string_view classes);
  /// A prediction's is hollow.
  void mark(Pixel at, std::size_t style, bool is_predicted, std::string_view colour = "");
  /// Vertical grid lines between two heights, and the axis below them.
  void x_axis(const Scale& scale, const std::string& title, double top, double bottom);

  Picture finish(std::string name) const;

 private:
  std::string title_;
  std::string shapes_;
  double cursor_ = 12;
};

/// Generous, since the reader's font is unknown. DejaVu Sans is among the widest.
double letter_width(std::string_view classes);

/// The class that gives a series its colour.
std::string colour_of(std::size_t style);

}  // namespace wiretwin::reporting
