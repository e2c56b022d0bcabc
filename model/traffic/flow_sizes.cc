#include "model/traffic/flow_sizes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/base/error.h"
#include "model/base/text.h"

namespace wiretwin {
namespace {

/// Distributions often begin at a size of 0, and may come from a fit.
constexpr Domain kListedSize = Domain::real(0, kFlowSize.max, Unit::bytes);
constexpr Domain kCumulativeShare = Domain::real(0, 100, Unit::percent);
constexpr std::string_view kSizeLine =
    "write a size and then the share of flows that are no larger, such as `10000,0.15`";
/// The last share may be this far off, for rounding.
constexpr double kShareRounding = 1e-4;

/// Published distributions have spaces between their fields as often as commas.
std::vector<std::string_view> size_fields(std::string_view line) {
  for (const std::string_view separator : {";", "\t", ","}) {
    if (line.find(separator) != std::string_view::npos) {
      return words_of(line, std::string(separator) + '"');
    }
  }
  return words_of(line, " \"");
}

}  // namespace

FlowSizes::FlowSizes(const TextFile& file) {
  Location where{file.name};
  Location last = where;
  for (std::string_view rest = file.text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
    rest.remove_prefix(std::min(
        rest.size(), line.size() + (rest.substr(line.size()).starts_with("\r\n") ? 2 : 1)));
    ++where.line;
    const std::vector<std::string_view> fields = size_fields(line.substr(0, line.find('#')));
    if (fields.empty() || (points_.empty() && fields[0].find_first_of("0123456789.-+") != 0)) {
      continue;  // Empty, or a heading.
    }
    if (fields.size() != 2) {
      throw InputError(where, fmt::format("this line has {} fields; {}", fields.size(), kSizeLine));
    }
    Point point;
    try {
      point = {std::get<double>(kListedSize.parse("size", with_plain_decimal(fields[0]))),
               std::get<double>(kCumulativeShare.parse("share", with_plain_decimal(fields[1])))};
    } catch (const InputError& error) {
      throw InputError(where, fmt::format("{}; {}", error.what(), kSizeLine));
    }
    if (!points_.empty() &&
        (point.bytes < points_.back().bytes || point.share < points_.back().share)) {
      throw InputError(where,
                       "sizes and shares must not fall; sort by size, and give each the share of "
                       "flows that are no larger");
    }
    points_.push_back(point);
    last = where;
  }
  if (points_.empty() || points_.back().bytes < 1) {
    throw InputError(last, "there are no sizes; give lines such as `10000,0.15`");
  }
  const double whole = points_.back().share;
  if (std::abs(whole - 1) > kShareRounding && std::abs(whole / 100 - 1) > kShareRounding) {
    throw InputError(
        last,
        fmt::format("the shares end at {}; a cumulative distribution ends at 1, or at 100", whole));
  }
  for (Point& point : points_) {
    point.share /= whole;
  }
  points_.insert(points_.begin(), {points_.front().bytes, 0});
}

double FlowSizes::mean_bytes() const {
  double mean = 0;
  for (std::size_t i = 1; i < points_.size(); ++i) {
    mean +=
        (points_[i].share - points_[i - 1].share) * (points_[i].bytes + points_[i - 1].bytes) / 2;
  }
  return std::max(mean, 1.0);
}

Bytes FlowSizes::at(double share) const {
  const auto high = std::ranges::upper_bound(points_, share, {}, &Point::share);
  const Point& low = *(high - 1);
  const double bytes =
      std::lerp(low.bytes, high->bytes, (share - low.share) / (high->share - low.share));
  return Bytes{std::max<Count>(1, nearest(bytes))};
}

}  // namespace wiretwin
