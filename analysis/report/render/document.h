// What a report says, apart from its format. Every string is plain text, except `Picture::shapes`.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace wiretwin::reporting {

/// Each has a shape of its own, as well as a colour. The first three are of a rate, and the last
/// two of a verdict.
enum class Grade { none, good, fair, poor, agrees, disagrees };

/// One field of a table.
struct Text {
  std::string text;
  std::string detail;  ///< In small print, below.
  Grade grade = Grade::none;
  bool is_predicted = false;
  std::size_t footnote = 0;  ///< From 1.
  std::string tint;          ///< A class of `page.css`, which only repeats what the text says.
  std::string_view sign;     ///< Of one of `kMarks`.
};

struct Column {
  enum class Holds { words, numbers, prose };

  std::string heading;
  Holds holds = Holds::numbers;
};

/// A row's first field is its heading.
struct ReportTable {
  /// Removes the columns in which no row has anything.
  void drop_empty_columns();

  std::string caption;
  std::vector<Column> columns;
  std::vector<std::vector<Text>> rows;
  std::string remark;
  bool is_matrix = false;
  bool is_folded = false;
};

struct Picture {
  std::string name;  ///< Unique in the report, and fit for a file's name.
  std::string title;
  std::string remark;
  std::string shapes;  ///< SVG elements.
  int width = 0;
  int height = 0;
};

struct Commands {
  std::string purpose;
  std::vector<std::string> lines;
};

/// Its parts stand in this order.
struct Section {
  std::string title;
  std::string introduction;
  std::vector<Picture> pictures;
  std::vector<ReportTable> tables;
  /// Each is made only when it is written, since all of them at once could be larger than the rows.
  std::vector<std::function<ReportTable()>> long_tables;
  std::vector<Commands> commands;
  std::vector<std::string> remarks;
};

class Footnotes {
 public:
  /// The number of the footnote that says this. 0 for no text, or once there are too many.
  std::size_t add(const std::string& text);
  const std::vector<std::string>& texts() const { return texts_; }

 private:
  std::map<std::string, std::size_t> numbers_;
  std::vector<std::string> texts_;
};

struct Headline {
  std::string figure;
  std::string meaning;
  std::string qualifier;  ///< What a reader must know before quoting it.
  bool is_predicted = false;
};

struct Document {
  /// Leaves out a section that has nothing to show.
  void add(Section section);

  std::string title;
  std::vector<std::pair<std::string, std::string>> facts;  ///< Such as the machine and the dates.
  std::string subtitle;
  std::vector<std::string> caveats;
  std::vector<Headline> headlines;
  std::vector<Section> sections;
  Footnotes footnotes;
};

}  // namespace wiretwin::reporting
