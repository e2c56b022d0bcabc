#include "analysis/report/render/words.h"

#include <fmt/format.h>

#include <cmath>

namespace wiretwin::reporting {

std::string number(const Figure& figure) {
  if (!figure) {
    return {};
  }
  const double size = std::abs(*figure);
  if (size < 0.9995 || size >= 1e12) {
    return fmt::format("{:.3g}", *figure);
  }
  if (size < 9.995) {
    return fmt::format("{:.2f}", *figure);
  }
  return fmt::format("{:.{}f}", *figure, size < 999.95 ? 1 : 0);
}

std::string signed_percent(const Figure& figure) {
  if (!figure) {
    return {};
  }
  if (std::abs(*figure) < 0.05) {
    return "0.0%";
  }
  return std::abs(*figure) < 1e6 ? fmt::format("{:+.1f}%", *figure)
                                 : fmt::format("{:+.2g}%", *figure);
}

std::string size_in_words(double bytes) {
  for (const auto& [unit, name] :
       {std::pair{0x1p30, "GiB"}, {1e9, "GB"}, {0x1p20, "MiB"}, {1e6, "MB"}, {0x1p10, "KiB"}}) {
    if (bytes >= unit && std::fmod(bytes, unit) == 0) {
      return fmt::format("{} {}", bytes / unit, name);
    }
  }
  return fmt::format("{} B", bytes);
}

std::string counted(std::size_t count, std::string_view noun) {
  const std::string digits =
      count < 1000 ? std::to_string(count) : fmt::format("{},{:03}", count / 1000, count % 1000);
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (!part.empty()) {
      text.append(text.empty() ? "" : separator).append(part);
    }
  }
  return text;
}

std::string value_in_words(std::string_view setting, const Value& value) {
  const double* const figure = std::get_if<double>(&value);
  if (figure != nullptr && setting.ends_with("_bytes")) {
    return size_in_words(*figure);
  }
  if (figure != nullptr && setting == "llm_parameters") {
    return fmt::format("{:.4g} billion", *figure / 1e9);
  }
  return figure != nullptr && *figure == 0 && setting == "target_gbps" ? "unpaced" : to_text(value);
}

std::string setting_in_words(std::string_view setting, const Value& value) {
  std::string text = value_in_words(setting, value);
  if (setting == "payload_bytes" || (setting == "target_gbps" && text == "unpaced")) {
    return text;
  }
  if (setting.ends_with("_gbps")) {
    return fmt::format("{} {} Gb/s", setting.substr(0, setting.rfind('_')), text);
  }
  return fmt::format("{} {}", setting, text);
}

std::string transport_name(Transport transport) {
  constexpr auto kNames = std::to_array<std::string_view>({"DPDK", "RoCE", "TCP", "UDP"});
  return std::string(kNames.at(static_cast<std::size_t>(transport)));
}

std::string status_name(Status status) {
  return to_text(find_named(outcome_columns(), "status")->get({.status = status}));
}

std::string verdict_name(Verdict verdict) {
  return std::string(kVerdictNames.at(static_cast<std::size_t>(verdict)));
}

}  // namespace wiretwin::reporting
