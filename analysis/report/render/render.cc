#include "analysis/report/render/render.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <kainjow/mustache.hpp>
#include <numeric>
#include <utility>

#include "analysis/report/render/words.h"
#include "analysis/report/templates.h"
#include "model/base/field.h"
#include "model/base/version.h"
#include "model/quoting/escape.h"

namespace wiretwin::reporting {
namespace {

using Data = kainjow::mustache::data;
using Template = kainjow::mustache::mustache;
using Escape = std::string (*)(std::string_view);

constexpr auto kGrades =
    std::to_array<std::string_view>({"", "good", "fair", "poor", "agrees", "disagrees"});
/// Stands for a table's rows until the page is whole. Escaping keeps it out of all text.
constexpr char kRowsGoHere = '\x01';
constexpr auto kHolds = std::to_array<std::string_view>({"words", "numbers", "prose"});

std::string text_of(const std::string& name) {
  const std::vector<TextFile> files = built_in_templates();
  return find_named(files, "templates/" + name)->text;
}

Template template_of(const std::string& name, Escape escape) {
  Template parsed(text_of(name));
  parsed.set_custom_escape(escape);
  return parsed;
}

/// Mustache takes empty text for true, so that is left unset. A name that is unset is looked for in
/// the enclosing objects, so an optional one is used at one level only.
void put(Data& object, const std::string& name, const std::string& text) {
  if (!text.empty()) {
    object[name] = Data(text);
  }
}

void put_flag(Data& object, const std::string& name, bool is_set) {
  if (is_set) {
    object[name] = Data(true);
  }
}

template <class Items, class Convert>
Data list_of(const Items& items, Convert convert) {
  Data list(Data::type::list);
  for (const auto& item : items) {
    list.push_back(convert(item));
  }
  return list;
}

Data texts_of(const std::vector<std::string>& texts) {
  return list_of(texts, [](const std::string& text) { return Data(text); });
}

std::string anchor_of(std::string title) {
  std::ranges::transform(title, title.begin(), [](unsigned char letter) {
    return std::isalnum(letter) != 0 ? static_cast<char>(std::tolower(letter)) : '-';
  });
  return title;
}

Data field_data(const Text& field, const Column& column, bool is_heading) {
  Data data;
  put(data, "text", field.text);
  put(data, "detail", field.detail);
  put(data, "footnote", field.footnote > 0 ? std::to_string(field.footnote) : "");
  if (const auto* const mark = std::ranges::find(kMarks, field.sign, &Mark::sign);
      mark != kMarks.end()) {
    put(data, "sign", std::string(mark->sign));
    put(data, "sign_meaning", std::string(mark->meaning));
    put(data, "sign_anchor", anchor_of(std::string(mark->section)));
  }
  put_flag(data, "heading", is_heading);
  const bool is_predicted = field.is_predicted && !field.text.empty();
  put_flag(data, "predicted", is_predicted);
  std::string classes(kHolds.at(static_cast<std::size_t>(column.holds)));
  const std::string grade(kGrades.at(static_cast<std::size_t>(field.grade)));
  put_flag(data, grade, !grade.empty());
  for (const std::string& name : {grade, field.tint, std::string(is_predicted ? "model" : "")}) {
    classes += name.empty() ? "" : " " + name;
  }
  put(data, "classes", classes);
  return data;
}

Data commands_data(const Commands& commands) {
  // No run of backticks in a command is as long as the fence.
  std::string fence = "```";
  for (const std::string& line : commands.lines) {
    while (line.find(fence) != std::string::npos) {
      fence += '`';
    }
  }
  Data data;
  put(data, "purpose", commands.purpose);
  put(data, "fence", fence);
  data["lines"] = texts_of(commands.lines);
  return data;
}

class Renderer {
 public:
  /// With a `stem`, the figures are files of their own.
  Renderer(const std::string& extension, Escape escape, std::optional<std::string> stem)
      : page_(template_of("page." + extension, escape)),
        row_(template_of("row." + extension, escape)),
        figure_(template_of("figure.svg", escape_xml)),
        stem_(std::move(stem)) {}

  Report render(const Document& document) {
    Data data;
    put(data, "page_title", document.title);
    put(data, "subtitle", document.subtitle);
    data["facts"] = list_of(document.facts, [](const auto& fact) {
      Data item;
      put(item, "name", fact.first);
      put(item, "values", fact.second);
      return item;
    });
    data["caveats"] = texts_of(document.caveats);
    put(data, "version", std::string(kVersion));
    put(data, "gap", "\n");  // A blank line, which the library would drop after a tag.
    put(data, "style", text_of("page.css") + text_of("figure.css"));
    data["headlines"] = list_of(document.headlines, [](const Headline& headline) {
      Data item;
      put(item, "figure", headline.figure);
      put(item, "meaning", headline.meaning);
      put(item, "qualifier", headline.qualifier);
      put_flag(item, "predicted", headline.is_predicted);
      return item;
    });
    data["sections"] =
        list_of(document.sections, [&](const Section& section) { return section_data(section); });
    int number = 0;
    data["footnotes"] = list_of(document.footnotes.texts(), [&](const std::string& text) {
      Data item;
      put(item, "number", std::to_string(++number));
      put(item, "text", text);
      return item;
    });
    put_flag(data, "has_footnotes", number > 0);
    return {with_rows(page_.render(data)), std::move(figures_)};
  }

 private:
  /// The library would copy them into each part that holds them.
  std::string with_rows(std::string_view outline) {
    std::string page;
    page.reserve(std::transform_reduce(rows_.begin(), rows_.end(), outline.size(), std::plus(),
                                       [](const std::string& rows) { return rows.size(); }));
    for (std::string& rows : rows_) {
      const std::size_t place = outline.find(kRowsGoHere);
      page.append(outline.substr(0, place)).append(std::exchange(rows, {}));
      rows.shrink_to_fit();
      outline.remove_prefix(place + 1);
    }
    page += outline;
    return page;
  }

  Data section_data(const Section& section) {
    Data data;
    put(data, "section_title", section.title);
    put(data, "anchor", anchor_of(section.title));
    put(data, "introduction", section.introduction);
    put_flag(data, "has_pictures", !section.pictures.empty());
    data["pictures"] =
        list_of(section.pictures, [&](const Picture& picture) { return picture_data(picture); });
    data["tables"] =
        list_of(section.tables, [&](const ReportTable& table) { return table_data(table); });
    for (const auto& make_table : section.long_tables) {
      data["tables"].push_back(table_data(make_table()));
    }
    data["commands"] = list_of(section.commands, commands_data);
    data["remarks"] = texts_of(section.remarks);
    return data;
  }

  Data picture_data(const Picture& picture) {
    Data data;
    put(data, "title", picture.title);
    put(data, "remark", picture.remark);
    put(data, "shapes", picture.shapes);
    put(data, "width", std::to_string(picture.width));
    put(data, "height", std::to_string(picture.height));
    if (stem_) {
      put(data, "own_style", text_of("figure.css"));
      figures_.push_back({fmt::format("{}-{}.svg", *stem_, picture.name), figure_.render(data)});
      put(data, "url", escape_url(figures_.back().name));
    } else {
      put(data, "svg", figure_.render(data));
    }
    return data;
  }

  Data table_data(const ReportTable& table) {
    Data data;
    put(data, "caption", table.caption);
    put(data, "remark", table.remark);
    put_flag(data, "matrix", table.is_matrix);
    put_flag(data, "folded", table.is_folded);
    data["columns"] = list_of(table.columns, [](const Column& column) {
      Data item = field_data({column.heading}, column, true);
      put_flag(item, "right", column.holds == Column::Holds::numbers);
      return item;
    });
    std::string& rows = rows_.emplace_back();
    for (const std::vector<Text>& row : table.rows) {
      std::size_t i = 0;
      Data fields;
      fields["fields"] = list_of(row, [&](const Text& field) {
        ++i;
        return field_data(field, table.columns.at(i - 1), i == 1);
      });
      rows += row_.render(fields);
    }
    rows.pop_back();
    rows.shrink_to_fit();
    put(data, "rows", {kRowsGoHere});
    return data;
  }

  Template page_;
  Template row_;
  Template figure_;
  std::optional<std::string> stem_;
  std::vector<TextFile> figures_;
  std::vector<std::string> rows_;  ///< Of each table.
};

}  // namespace

Report render_html(const Document& document) {
  return Renderer("html", escape_xml, std::nullopt).render(document);
}

Report render_markdown(const Document& document, const std::string& stem) {
  Report report = Renderer("md", escape_markdown, stem).render(document);
  // The library leaves a blank line for each part that is left out.
  std::string& page = report.page;
  std::size_t kept = 0;
  for (const char letter : page) {
    if (letter != '\n' || !std::string_view(page).substr(0, kept).ends_with("\n\n")) {
      page[kept++] = letter;
    }
  }
  page.resize(page.find_last_not_of('\n', kept - 1) + 1);
  page += '\n';
  return report;
}

}  // namespace wiretwin::reporting
