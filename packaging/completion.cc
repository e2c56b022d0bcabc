#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/rows/row_writer.h"
#include "model/scenario/catalog.h"
#include "model/scenario/listing.h"
#include "packaging/help_files.h"
#include "scenarios/built_in.h"

namespace wiretwin::packaging {
namespace {

using WordList = std::vector<std::string>;

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) {
      result += '\\';
    }
    result += letter;
  }
  return result;
}

/// One case of the function `_wiretwin_table`, which both shells read alike.
template <class Range>
void print_case(std::string_view key, const Range& words) {
  fmt::print("    '{}') reply=(", key);
  for (const std::string_view word : words) {
    fmt::print(" \"{}\"", escaped(word, "\"$`\\"));
  }
  fmt::print(" ) ;;\n");
}

void print_values() {
  const Catalog catalog(built_in_descriptions());
  print_case("value FORMAT", cli::kOutputFormats);
  for (const auto& [name, domain, help] : settables()) {
    const std::string key = "setting " + name;
    if (domain.kind == Domain::Kind::choice) {
      print_case(key, domain.choices);
    } else if (domain.kind == Domain::Kind::flag) {
      print_case(key, WordList{"true", "false"});
    } else if (name == "platform" || name == "software") {
      print_case(key, catalog.built_in_names(name));
    }
    if (domain.kind == Domain::Kind::text) {
      print_case("takes-file " + name, WordList{"yes"});
    }
  }
}

/// `label` makes a word of a name and its meaning.
template <class Label>
void print_table(std::span<const cli::Usage> commands, Label label,
                 void (*print_arguments)(const cli::Usage&)) {
  fmt::print("# Generated. Sets the array `reply`.\n_wiretwin_table() {{\n  case $1 in\n");
  WordList words;
  for (const cli::Usage& command : commands) {
    words.push_back(label(command.text.name, command.text.summary));
    print_arguments(command);
  }
  print_case("commands", words);
  words.clear();
  for (const Settable& settable : settables()) {
    words.push_back(label(settable.name, settable.help));
  }
  print_case("settings", words);
  print_values();
  fmt::print("    *) reply=() ;;\n  esac\n}}\n\n");
}

void print_bash_arguments(const cli::Usage& command) {
  WordList names{"--help"};
  for (const cli::Argument& flag : command.flags) {
    for (const std::string& name : flag.names) {
      names.push_back(name);
      if (!flag.kind.empty()) {
        print_case(fmt::format("kind {} {}", command.text.name, name), WordList{flag.kind});
      }
    }
  }
  print_case("flags " + command.text.name, names);
}

/// As `_arguments` takes them.
void print_zsh_arguments(const cli::Usage& command) {
  WordList specs{"--help[Show the help]"};
  for (const cli::Argument& flag : command.flags) {
    const std::string value =
        flag.kind.empty() ? ""
                          : fmt::format(":{0}:{{_wiretwin_value '{0}'}}", escaped(flag.kind, ":"));
    for (const std::string& name : flag.names) {
      const std::string_view joint = name.starts_with("--") ? "=" : "+";
      specs.push_back(fmt::format("*{}{}[{}]{}", name, value.empty() ? "" : joint,
                                  escaped(flag.help, "[]\\"), value));
    }
  }
  if (!command.files.empty()) {
    specs.emplace_back("*:file:_files");
  }
  print_case("arguments " + command.text.name, specs);
}

}  // namespace

void print_bash_tables(std::span<const cli::Usage> commands) {
  print_table(
      commands, [](const std::string& name, std::string_view /*meaning*/) { return name; },
      print_bash_arguments);
}

void print_zsh_tables(std::span<const cli::Usage> commands) {
  fmt::print("#compdef wiretwin\n");
  print_table(
      commands,
      [](const std::string& name, std::string_view meaning) {
        return fmt::format("{}:{}", name, meaning);
      },
      print_zsh_arguments);
}

}  // namespace wiretwin::packaging
