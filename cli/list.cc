#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/context.h"
#include "hw/host/this_machine.h"
#include "model/base/text.h"
#include "model/base/yaml_tree.h"
#include "model/rows/table_columns.h"
#include "model/scenario/listing.h"

namespace wiretwin::cli {
namespace {

constexpr auto kTopics =
    std::to_array<std::string_view>({"settings", "platforms", "software", "columns"});

struct ListOptions : RowOptions {
  std::string what;
};

void declare_list(Arguments& arguments, ListOptions& options) {
  arguments.optional_file(
      "WHAT", options.what,
      "settings, platforms, software or columns; or a platform or a profile, for its values");
  arguments.output(options);
}

/// Its last column is prose.
class ListTable {
 public:
  explicit ListTable(std::initializer_list<std::pair<const char*, Need>> columns) {
    for (const auto& [name, need] : columns) {
      columns_.push_back({.name = name, .need = need});
    }
    columns_.back().holds = TextColumn::Holds::prose;
  }

  void add(std::initializer_list<std::string_view> cells) {
    auto column = columns_.begin();
    for (const std::string_view cell : cells) {
      column++->add(cell);
    }
  }

  std::string text(Format format, const TableStyle& style) const {
    if (format == Format::table) {
      return lay_out(chosen_from(columns_, style), style);
    }
    std::string text;
    for (std::size_t row = 0; row < columns_.front().cells.size(); ++row) {
      std::vector<ExtraColumn> fields;
      for (const TextColumn& column : columns_) {
        const std::string& cell = column.cells[row];
        fields.push_back({column.name, cell == TextColumn::kUnknown ? "" : cell});
      }
      text += format_record(fields, format, row == 0);
    }
    return text;
  }

 private:
  std::vector<TextColumn> columns_;
};

ListTable of_settings() {
  ListTable listing{{"name", Need::answer}, {"default", Need::answer}, {"meaning", Need::answer}};
  for (const Setting& setting : settings()) {
    std::string usual = default_of(setting);
    std::erase(usual, '`');
    listing.add(
        {setting.name, usual, fmt::format("{} ({})", setting.help, setting.domain.describe())});
  }
  return listing;
}

ListTable of_columns() {
  ListTable listing{{"name", Need::answer}, {"from", Need::useful}, {"meaning", Need::answer}};
  const auto add = [&](std::string_view from, const auto& columns) {
    for (const auto& column : columns) {
      listing.add({column.name, from, column.help});
    }
  };
  add("settings", settings());
  add("results", outcome_columns());
  add("compare", judgement_columns());
  add("diagnose", diagnosis_columns());
  add("tables", derived_columns());
  return listing;
}

ListTable of_built_in(const Catalog& catalog, std::string_view setting) {
  ListTable listing{{"name", Need::answer}, {"description", Need::answer}};
  for (const std::string_view name : catalog.built_in_names(setting)) {
    const YamlNode file = name.starts_with(hw::kThisMachine)
                              ? YamlNode{}
                              : read_yaml(*catalog.built_in(setting, name));
    const YamlNode* const description = file.find("description");
    const std::string_view own = name == hw::kThisMachine
                                     ? "This machine, as `doctor --describe` finds it"
                                     : "The same machine, with no NIC in the path";
    listing.add({name, description != nullptr ? trimmed(description->text) : own});
  }
  return listing;
}

ListTable of_values(Catalog& catalog, const std::string& name) {
  const bool is_software = catalog.built_in("software", name) != nullptr;
  if (!is_software && catalog.built_in("platform", name) == nullptr &&
      name.find_first_of("./") == std::string::npos) {
    std::vector<std::string_view> names(kTopics.begin(), kTopics.end());
    for (const std::string_view setting : {"platform", "software"}) {
      std::ranges::copy(catalog.built_in_names(setting), std::back_inserter(names));
    }
    throw InputError(
        fmt::format("list: {} is not known; {}", in_quotes(name), suggestion(name, names)));
  }
  ListTable listing{{"name", Need::answer},
                    {"value", Need::answer},
                    {"origin", Need::answer},
                    {"meaning", Need::answer}};
  const Provenances values = values_described(catalog, is_software ? "software" : "platform", name);
  for (const Provenance& value : *values) {
    listing.add({value.name, value_with_unit(value),
                 kOriginNames.at(static_cast<std::size_t>(value.origin)),
                 value.source.empty() || value.source == kNoSource
                     ? std::string(value.help)
                     : fmt::format("{}. Source: {}", value.help, value.source)});
  }
  return listing;
}

ListTable listing_of(const std::string& what, Catalog& catalog) {
  if (what.empty()) {
    throw InputError(fmt::format("list what? Name {}, or a platform such as dgx-spark",
                                 fmt::join(kTopics, ", ")));
  }
  if (what == "settings") {
    return of_settings();
  }
  if (what == "platforms" || what == "software") {
    return of_built_in(catalog, what == "platforms" ? "platform" : "software");
  }
  return what == "columns" ? of_columns() : of_values(catalog, what);
}

ExitCode run_list(const ListOptions& options) {
  refuse_to_replace(options.what, options.output);
  Context context(options);
  context.show(listing_of(options.what, context.catalog()).text(context.format(), context.style()));
  return ExitCode::fine;
}

}  // namespace

Command list_command() {
  return {{.name = "list",
           .summary = "List the settings, platforms, profiles or columns, or a platform's values",
           .example = "dgx-spark"},
          declare_list,
          run_list};
}

}  // namespace wiretwin::cli
