#include "model/yaml_tree.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <map>
#include <optional>
#include <sstream>

#include "model/field.h"
#include "model/text.h"

namespace wiretwin {
namespace {

/// Builds the tree from the parser's events, so that a limit stops it before anything expands.
class TreeBuilder final : public YAML::EventHandler {
 public:
  explicit TreeBuilder(std::string file) : file_(std::move(file)) {}

  std::optional<YamlNode> take_root() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchors_.clear(); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    OnScalar(mark, {}, anchor, {});
  }
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& value) override {
    close({.node = {.text = value, .where = at(mark)},
           .anchor = anchor,
           .size = count(mark, 1 + std::ssize(value) / kLettersPerNode)});
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      throw InputError(at(mark), "an alias may not stand inside its own anchor");
    }
    count(mark, found->second.size);
    check_depth(mark, found->second.depth);
    Branch copy = found->second;
    copy.anchor = YAML::NullAnchor;
    close(std::move(copy));
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor, YamlNode::Kind::list);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor, YamlNode::Kind::map);
  }
  void OnSequenceEnd() override { close_innermost(); }
  void OnMapEnd() override { close_innermost(); }

 private:
  /// Long text counts as several nodes, or aliases of it could fill the memory.
  static constexpr Count kLettersPerNode = 256;

  struct Branch {
    YamlNode node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    Count size = 0;
    Count depth = 0;
    std::optional<YamlNode> key;  ///< A map's key, until its value comes.
    std::map<std::string, int> key_lines;
  };

  Location at(const YAML::Mark& mark) const { return {file_, mark.line + 1}; }

  Count count(const YAML::Mark& mark, Count nodes) {
    nodes_ += nodes;
    if (nodes_ > kYamlNodeLimit) {
      throw InputError(at(mark), fmt::format("more than the limit of {} values, with aliases "
                                             "counted in full",
                                             kYamlNodeLimit));
    }
    return nodes;
  }

  void check_depth(const YAML::Mark& mark, Count more) const {
    if (std::ssize(open_) + more > kYamlDepthLimit) {
      throw InputError(at(mark),
                       fmt::format("nested deeper than the limit of {} levels", kYamlDepthLimit));
    }
  }

  void open(const YAML::Mark& mark, YAML::anchor_t anchor, YamlNode::Kind kind) {
    check_depth(mark, 1);
    open_.push_back({.node = {.kind = kind, .where = at(mark)},
                     .anchor = anchor,
                     .size = count(mark, 1),
                     .depth = 1});
  }

  void close_innermost() {
    Branch branch = std::move(open_.back());
    open_.pop_back();
    close(std::move(branch));
  }

  void close(Branch branch) {
    if (branch.anchor != YAML::NullAnchor) {
      anchors_[branch.anchor] = branch;
    }
    if (open_.empty()) {
      set_root(std::move(branch.node));
      return;
    }
    Branch& parent = open_.back();
    parent.size += branch.size;
    parent.depth = std::max(parent.depth, branch.depth + 1);
    if (parent.node.kind == YamlNode::Kind::list) {
      parent.node.children.push_back(std::move(branch.node));
    } else if (!parent.key) {
      parent.key = std::move(branch.node);
    } else {
      add_entry(parent, *parent.key, std::move(branch.node));
      parent.key.reset();
    }
  }

  static void add_entry(Branch& map, const YamlNode& key, YamlNode value) {
    value.name = canonical_name(key.scalar());
    value.where = key.where;
    const auto [first, fresh] = map.key_lines.emplace(value.name, key.where.line);
    if (!fresh) {
      throw InputError(key.where, fmt::format("duplicate key {}, first given on line {}; keep one",
                                              in_quotes(key.text), first->second));
    }
    map.node.children.push_back(std::move(value));
  }

  void set_root(YamlNode node) {
    if (node.kind == YamlNode::Kind::scalar && node.text.empty()) {
      return;  // A stray `---`.
    }
    if (root_) {
      throw InputError(node.where, "a second YAML document starts here; a file holds one");
    }
    root_ = std::move(node);
  }

  std::string file_;
  std::vector<Branch> open_;
  std::map<YAML::anchor_t, Branch> anchors_;
  std::optional<YamlNode> root_;
  Count nodes_ = 0;
};

/// Text copied from a web page has no-break spaces, which YAML takes for letters.
std::string with_plain_spaces(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  std::string plain;
  for (std::size_t at = 0; (at = text.find(kNoBreakSpace)) != std::string_view::npos;) {
    plain.append(text.substr(0, at)).append(" ");
    text.remove_prefix(at + kNoBreakSpace.size());
  }
  return plain.append(text);
}

void take_version(YamlNode& root) {
  const YamlNode* const version = root.find("version");
  if (version != nullptr && version->scalar() != std::to_string(kFileVersion)) {
    throw InputError(version->where,
                     fmt::format("version: {} is not known; this wiretwin reads version {}",
                                 in_quotes(version->text), kFileVersion));
  }
  std::erase_if(root.children, [](const YamlNode& entry) { return entry.name == "version"; });
}

}  // namespace

const YamlNode* YamlNode::find(std::string_view key) const { return find_named(children, key); }

const std::string& YamlNode::scalar() const {
  if (kind != Kind::scalar) {
    throw InputError(where,
                     fmt::format("{}{}expected a single value, not a {}", printable(name),
                                 name.empty() ? "" : ": ", kind == Kind::list ? "list" : "map"));
  }
  return text;
}

YamlNode read_yaml(const TextFile& file) {
  if (std::ssize(file.text) > kYamlSizeLimit.count()) {
    throw InputError({file.name}, fmt::format("larger than the limit of {} MiB for YAML",
                                              kYamlSizeLimit / mebibytes(1)));
  }
  TreeBuilder builder(file.name);
  try {
    std::istringstream stream(with_plain_spaces(file.text));
    YAML::Parser parser(stream);
    // Bounded, because yaml-cpp finds empty documents for ever after a stray comma.
    for (int documents = 0; parser.HandleNextDocument(builder); ++documents) {
      if (documents > kYamlDepthLimit) {
        throw InputError({file.name}, "not valid YAML: a stray comma, or many empty documents");
      }
    }
  } catch (const YAML::Exception& error) {
    const bool has_tabs = file.text.find("\n\t") != std::string::npos;
    throw InputError({file.name, error.mark.line + 1},
                     "not valid YAML: " + printable(error.msg) +
                         (has_tabs ? "; indent with spaces, not tabs" : ""));
  }
  std::optional<YamlNode> root = builder.take_root();
  if (!root) {
    throw InputError({file.name}, "the file is empty; expected lines of `name: value`");
  }
  if (root->kind != YamlNode::Kind::map) {
    throw InputError(root->where, "expected lines of `name: value`, with a space after the colon");
  }
  take_version(*root);
  return std::move(*root);
}

}  // namespace wiretwin
