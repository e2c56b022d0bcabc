#include "model/base/yaml_tree.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include "model/base/clean_text.h"
#include "model/base/field.h"
#include "model/base/python_yaml.h"
#include "model/base/text.h"

namespace wiretwin {
namespace {

enum class YamlDialect { wiretwin, python };

/// Builds the tree from the parser's events, so that a limit stops it before anything expands.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string file, YamlDialect dialect) : file_(std::move(file)), dialect_(dialect) {}

  YamlDocument take_document() { return {std::move(root_), std::move(repeated_keys_)}; }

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
    std::optional<YamlNode> key;                ///< A map's key, until its value comes.
    std::map<std::string, std::size_t> places;  ///< Of a map's entries, by name.
    std::vector<YamlNode> defaults;             ///< The entries that `<<` brought.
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
    for (YamlNode& entry : std::exchange(branch.defaults, {})) {
      if (branch.places.emplace(entry.name, branch.node.children.size()).second) {
        branch.node.children.push_back(std::move(entry));
      }
    }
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
    const bool is_merged =
        dialect_ == YamlDialect::python && parent.key && parent.key->text == "<<";
    parent.depth = std::max(parent.depth, branch.depth + (is_merged ? 0 : 1));
    if (parent.node.kind == YamlNode::Kind::list) {
      parent.node.children.push_back(std::move(branch.node));
    } else if (!parent.key) {
      parent.key = std::move(branch.node);
    } else {
      if (is_merged) {
        add_defaults(parent, *parent.key, std::move(branch.node));
      } else {
        add_entry(parent, *parent.key, std::move(branch.node));
      }
      parent.key.reset();
    }
  }

  /// Of a list of maps, the first that has a key gives its value.
  static void add_defaults(Branch& map, const YamlNode& key, YamlNode value) {
    const bool is_list = value.kind == YamlNode::Kind::list;
    for (YamlNode& other : is_list ? std::span(value.children) : std::span(&value, 1)) {
      if (other.kind == YamlNode::Kind::list || !other.text.empty()) {
        throw InputError(key.where, "`<<` takes the alias of a map, or a list of those");
      }
      std::ranges::move(other.children, std::back_inserter(map.defaults));
    }
  }

  void add_entry(Branch& map, const YamlNode& key, YamlNode value) {
    value.name = dialect_ == YamlDialect::python ? key.text : canonical_name(key.scalar());
    value.where = key.where;
    const auto [place, fresh] = map.places.emplace(value.name, map.node.children.size());
    if (fresh) {
      map.node.children.push_back(std::move(value));
      return;
    }
    YamlNode& earlier = map.node.children[place->second];
    if (dialect_ == YamlDialect::wiretwin) {
      throw InputError(key.where, fmt::format("duplicate key {}, first given on line {}; keep one",
                                              in_quotes(key.text), earlier.where.line));
    }
    repeated_keys_.push_back({key.text, key.where, earlier.where.line});
    earlier = std::move(value);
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
  YamlDialect dialect_;
  std::vector<Branch> open_;
  std::map<YAML::anchor_t, Branch> anchors_;
  std::optional<YamlNode> root_;
  std::vector<RepeatedKey> repeated_keys_;
  Count nodes_ = 0;
};

YamlDocument parse_yaml(const TextFile& file, YamlDialect dialect, std::string_view advice) {
  if (std::ssize(file.text) > kYamlSizeLimit.count()) {
    throw InputError({file.name}, fmt::format("larger than the limit of {} MiB for YAML",
                                              kYamlSizeLimit / mebibytes(1)));
  }
  TreeBuilder builder(file.name, dialect);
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
    if (file.text.find("\n\t") != std::string::npos) {
      advice = "indent with spaces, not tabs";
    }
    throw InputError({file.name, error.mark.line + 1},
                     fmt::format("not valid YAML: {}{}{}", printable(error.msg),
                                 advice.empty() ? "" : "; ", advice));
  }
  return builder.take_document();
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

YamlDocument read_python_yaml(const TextFile& file, std::string_view advice) {
  return parse_yaml(file, YamlDialect::python, advice);
}

YamlNode read_yaml(const TextFile& file) {
  std::optional<YamlNode> root = parse_yaml(file, YamlDialect::wiretwin, "").root;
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
