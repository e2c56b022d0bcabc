#include "analysis/rules/entry.h"

#include <fmt/format.h>
#include <pcre2.h>

#include <array>

#include "model/base/text.h"

namespace wiretwin::rules {
namespace {

constexpr std::uint32_t kMostSteps = 100'000;

template <class T>
using PcreHandle = std::unique_ptr<T, void (*)(T*)>;

PCRE2_SPTR letters_of(const char* text) { return reinterpret_cast<PCRE2_SPTR>(text); }

std::string message_of(int error) {
  std::array<char, 256> text{};
  pcre2_get_error_message(error, reinterpret_cast<PCRE2_UCHAR*>(text.data()), text.size());
  return text.data();
}

}  // namespace

struct MetricPattern::Compiled {
  PcreHandle<pcre2_code> code;
  PcreHandle<pcre2_match_context> limits{pcre2_match_context_create(nullptr),
                                         pcre2_match_context_free};
};

std::string_view benchmark_of(std::string_view metric) {
  return metric.substr(0, metric.find_first_of("/:"));
}

MetricPattern::MetricPattern(std::string text, Location where)
    : text_(std::move(text)), where_(std::move(where)) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  PcreHandle<pcre2_code> code(
      pcre2_compile(letters_of(text_.c_str()), text_.size(),
                    PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF | PCRE2_NEVER_BACKSLASH_C,
                    &error, &offset, nullptr),
      pcre2_code_free);
  if (!code) {
    throw InputError(where_, fmt::format("{} is not a regular expression: {}", in_quotes(text_),
                                         message_of(error)));
  }
  compiled_ = std::make_shared<Compiled>(Compiled{std::move(code)});
  pcre2_set_match_limit(compiled_->limits.get(), kMostSteps);
}

bool MetricPattern::matches(std::string_view metric) const {
  if (benchmark_of(metric) != benchmark_of(text_)) {
    return false;
  }
  if (metric == text_) {
    return true;
  }
  const PcreHandle<pcre2_match_data> data(pcre2_match_data_create(1, nullptr),
                                          pcre2_match_data_free);
  const int result = pcre2_match(compiled_->code.get(), letters_of(std::to_address(metric.begin())),
                                 metric.size(), 0, 0, data.get(), compiled_->limits.get());
  if (result < PCRE2_ERROR_NOMATCH) {
    throw InputError(where_, fmt::format("{} against {}: {}; simplify the expression",
                                         in_quotes(text_), in_quotes(metric), message_of(result)));
  }
  return result >= 0;
}

}  // namespace wiretwin::rules
