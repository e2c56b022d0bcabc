#include "model/base/clean_text.h"
#include "model/base/python_yaml.h"
#include "model/base/wrap.h"
#include "model/quoting/escape.h"
#include "model/quoting/unicode.h"
#include "tests/support/checks.h"

namespace wiretwin {
namespace {

TEST_CASE("lines are filled up to the width, and a longer word stands alone") {
  using Wrapped = std::vector<std::string>;
  CHECK(wrap_text("ab cd ef", 5) == Wrapped{"ab cd", "ef"});
  CHECK(wrap_text("ab cd ef", 4) == Wrapped{"ab", "cd", "ef"});
  CHECK(wrap_text("a toolong b c", 4) == Wrapped{"a", "toolong", "b c"});
  CHECK(wrap_text("", 4).empty());
  CHECK(wrap_words(Wrapped{"a b", "c d"}, 5) == Wrapped{"a b", "c d"});
}

TEST_CASE("plain text has line feeds, plain spaces and no colour") {
  CHECK(plain_text("a\u00a0b\r\n\x1b[0m") == "a b\n\x1b[0m");
  CHECK(plain_terminal_text("a\u00a0b\r\n\x1b[31mc\x1b[0m\rd\u00b5") == "a b\nc\nd\u00b5");
  CHECK(text_of_file("\xEF\xBB\xBF```csv\ra\u00a0b\r```") == "\na\u00a0b\n");
}

TEST_CASE("only valid and harmless UTF-8 is shown") {
  CHECK(showable("\u00b5s \U0001F600\tx") == "\u00b5s \U0001F600 x");
  // Cut off, overlong, a surrogate, beyond Unicode, a C1 control, and a right-to-left override.
  for (const std::string& bad : std::vector<std::string>{"\xE2\x82",
                                                         "\xC0\xAF",
                                                         "\xED\xA0\x80",
                                                         "\xF4\x90\x80\x80",
                                                         "\xC2\x9B",
                                                         {'\xE2', '\x80', '\xAE'}}) {
    std::string marks;
    for (std::size_t i = 0; i < bad.size(); ++i) {
      marks += "\uFFFD";
    }
    CHECK(showable("a" + bad) == "a" + marks);
  }
  CHECK(shortened("\u00b5\u00b5\u00b5", 3) == "\u00b5\u00b5\u00b5");
  CHECK(shortened("\u00b5\u00b5\u00b5\u00b5", 3) == "\u00b5\u00b5…");
}

TEST_CASE("words for a POSIX shell keep their line ends, and use none of bash's quotes") {
  CHECK(shell_arguments(std::vector<std::string>{"-c", "a\nb", "", "it's", "~"}) ==
        "-c 'a\nb' '' 'it'\\''s' '~'");
}

TEST_CASE("Python's YAML merges maps, in which the first and a map's own keys win") {
  const YamlDocument document = read_python_yaml(
      {"a.yaml", "A: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: 0\nc: {<<: [*a, *b], x: 3}\n"}, "");
  const YamlNode root = document.root.value_or(YamlNode{});
  REQUIRE(root.children.size() == 3);
  CHECK(root.children[0].name == "A");
  std::string merged;
  for (const YamlNode& entry : root.children[2].children) {
    merged += entry.name + entry.text;
  }
  CHECK(merged == "x3y1z2");
  REQUIRE(document.repeated_keys.size() == 1);
  CHECK(document.repeated_keys[0].earlier_line == 3);
}

}  // namespace
}  // namespace wiretwin
