// No key gives a model's count of weights, so it is worked out from the shapes.
#include "analysis/import/importers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "analysis/import/paste.h"
#include "model/base/text.h"
#include "model/scenario/variable.h"

namespace wiretwin::importing {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kLargestConfig = 4 << 20;
constexpr int kDeepestConfig = 32;
constexpr auto kExpertKeys = std::to_array<const char*>(
    {"num_local_experts", "num_experts", "n_routed_experts", "moe_num_experts"});
/// Their feed-forward networks have two matrices. All others have a gate too.
constexpr auto kUngatedModels =
    std::to_array<std::string_view>({"gpt_neox", "opt", "phi", "falcon", "starcoder2", "nemotron",
                                     "persimmon", "arcee", "apertus"});

class LlmConfig {
 public:
  LlmConfig(const TextFile& file, Findings& findings) : file_(file.name), findings_(findings) {
    if (file.text.size() > kLargestConfig) {
      refuse("a model's config.json may have at most 4 MiB");
    }
    try {
      root_ = Json::parse(file.text, [&](int depth, Json::parse_event_t, Json&) {
        if (depth > kDeepestConfig) {
          refuse("it nests too deeply for a model's config.json");
        }
        return true;
      });
    } catch (const Json::exception& error) {
      refuse(fmt::format("it is not whole JSON: {}", printable(after(error.what(), "] "))));
    }
    const bool has_more = root_.contains("text_config") && root_["text_config"].is_object();
    text_ = has_more ? root_["text_config"] : root_;
    if (has_more) {
      findings_.warn(0, "only the language model is counted, and not what reads images or sound");
    }
  }

  Sweep sweep() const {
    check_dense();
    const double hidden = number("hidden_size");
    const double layers = number("num_hidden_layers");
    const double vocabulary = number("vocab_size");
    const bool is_tied =
        flag(text_, "tie_word_embeddings")
            .value_or(flag(root_, "tie_word_embeddings")
                          .value_or(word(text_, "model_type").starts_with("gemma")));
    const double weights =
        block_weights(hidden, layers) + (is_tied ? 1 : 2) * vocabulary * hidden + hidden;
    Sweep sweep;
    const auto add = [&](std::string_view name, const Value& value) {
      const Variable& variable = variable_named(name);
      located({file_},
              [&] { sweep.push_back({&variable, {variable.parse(to_text(value))}, {{file_}}}); });
    };
    add("software", "nccl");
    add("llm_layers", layers);
    add("llm_hidden", hidden);
    add("llm_parameters", std::round(weights));
    add("llm_precision", precision());
    add("llm.vocabulary", vocabulary);
    if (is_tied) {
      add("llm.tied_embeddings", "true");
    }
    return sweep;
  }

 private:
  [[noreturn]] void refuse(const std::string& why) const { throw InputError({file_}, why); }

  static const Json& part(const Json& object, const char* key) {
    static const Json none;
    const auto found = object.find(key);
    return found == object.end() ? none : *found;
  }
  static Figure figure(const Json& object, const char* key) {
    const Json& value = part(object, key);
    return value.is_number() && value > 0 ? Figure(value.get<double>()) : std::nullopt;
  }
  static std::optional<bool> flag(const Json& object, const char* key) {
    const Json& value = part(object, key);
    return value.is_boolean() ? std::optional(value.get<bool>()) : std::nullopt;
  }
  static std::string word(const Json& object, const char* key) {
    const Json& value = part(object, key);
    return value.is_string() ? lower_case(value.get<std::string>()) : "";
  }
  double number(const Json& object, const char* key) const {
    const Figure found = figure(object, key);
    if (!found) {
      refuse(
          fmt::format("{} is missing or is no positive number; give llm_layers, llm_hidden and "
                      "llm_parameters in a scenario instead",
                      key));
    }
    return *found;
  }
  double number(const char* key) const { return number(text_, key); }

  void check_dense() const {
    for (const char* const key : kExpertKeys) {
      if (const Figure experts =
              figure(text_, key) ? figure(text_, key) : figure(part(text_, "ffn_config"), key);
          experts > 1) {
        refuse(fmt::format(
            "this is a mixture of {} experts, and wiretwin models only dense transformers",
            experts.value_or(0)));
      }
    }
    const std::string kinds = part(text_, "layer_types").dump();
    if (text_.contains("hybrid_override_pattern") || text_.contains("state_size") ||
        contains(kinds, "mamba") || contains(kinds, "linear_attention")) {
      refuse("this model has state-space layers, and wiretwin models only dense transformers");
    }
  }

  /// Queries, keys, values and the output, and a norm.
  double attention_weights(double hidden, double key_value_heads) const {
    const double heads = number("num_attention_heads");
    return hidden *
           (2 * figure(text_, "head_dim").value_or(hidden / heads) * (heads + key_value_heads) + 1);
  }

  double block_weights(double hidden, double layers) const {
    const double heads = number("num_attention_heads");
    const double matrices =
        std::ranges::count(kUngatedModels, word(text_, "model_type")) > 0 ? 2 : 3;
    const Json& blocks = part(text_, "block_configs");
    if (!blocks.is_array() || blocks.empty()) {
      return layers *
             (attention_weights(hidden, figure(text_, "num_key_value_heads").value_or(heads)) +
              hidden * (matrices * number("intermediate_size") + 1));
    }
    // Nemotron's blocks each have a shape of their own.
    findings_.warn(
        0, "its blocks differ; the step takes them all to be alike, each with two all-reduces");
    double weights = 0;
    for (const Json& block : blocks) {
      if (const Json& attention = part(block, "attention"); flag(attention, "no_op") != true) {
        weights += flag(attention, "replace_with_linear") == true
                       ? hidden * hidden
                       : attention_weights(hidden, heads / number(attention, "n_heads_in_group"));
      }
      if (const Json& network = part(block, "ffn"); flag(network, "no_op") != true) {
        const double width =
            flag(network, "replace_with_linear") == true
                ? hidden / matrices
                : 256 * std::ceil(std::floor(2 * number(network, "ffn_mult") * hidden / 3) / 256);
        weights += hidden * (matrices * width + 1);
      }
    }
    return weights;
  }

  std::string precision() const {
    const Json& own = part(root_, "quantization_config");
    const Json& quantisation = own.is_null() ? part(text_, "quantization_config") : own;
    if (!quantisation.is_object()) {
      if (word(root_, "torch_dtype") == "float32" || word(root_, "dtype") == "float32") {
        findings_.warn(0, "its weights are stored in FP32, and are taken to be served in bf16");
      }
      return "bf16";
    }
    const std::string method = word(quantisation, "quant_method") + " " +
                               word(quantisation, "quant_algo") + " " +
                               word(quantisation, "format");
    const Json& groups = part(quantisation, "config_groups");
    const Json& format =
        groups.is_object() && !groups.empty() ? part(groups.front(), "weights") : quantisation;
    double bits = figure(format, "num_bits").value_or(figure(format, "bits").value_or(0));
    bits = contains(method, "fp4") || flag(quantisation, "load_in_4bit") == true ? 4 : bits;
    bits = bits == 0 && (contains(method, "fp8") || flag(quantisation, "load_in_8bit") == true)
               ? 8
               : bits;
    if (bits != 4 && bits != 8) {
      refuse(
          "its quantization_config has weights of neither 4 nor 8 bits; remove that, and set "
          "llm_precision");
    }
    const char* const nearest = bits == 4 ? "nvfp4" : "fp8";
    if (!contains(method, "fp") && word(format, "type") != "float") {
      findings_.warn(0, fmt::format("its weights are {}-bit integers, and are taken as {}, which "
                                    "is about as large. Prefill may be slower than predicted",
                                    bits, nearest));
    }
    return nearest;
  }

  std::string file_;
  Findings& findings_;
  Json root_;
  Json text_;  ///< The language model's keys.
};

bool is_llm_config(const TextFile& file) {
  const std::string_view text = trimmed(file.text);
  return text.starts_with('{') &&
         contains_any(text.substr(0, kLargestConfig),
                      std::to_array<std::string_view>(
                          {R"("hidden_size")", R"("model_type")", R"("architectures")"})) &&
         !contains(text, R"("payload_bytes")");
}

}  // namespace

Importer llm_config_importer() {
  return {.name = "Hugging Face",
          .format = Importer::Format::cells,
          .recognises = is_llm_config,
          .read = [](const TextFile& file,
                     Findings& findings) { findings.cells = LlmConfig(file, findings).sweep(); },
          .owns_json = is_llm_config};
}

}  // namespace wiretwin::importing
