#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/base/version.h"
#include "model/scenario/listing.h"
#include "packaging/help_files.h"

namespace wiretwin::packaging {
namespace {

/// Text as roff, with what stands between backticks in bold.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  bool is_bold = false;
  for (const char letter : text) {
    switch (letter) {
      case '`':
        is_bold = !is_bold;
        escaped += is_bold ? "\\fB" : "\\fR";
        break;
      case '\\':
        escaped += "\\e";
        break;
      case '-':
        escaped += "\\-";
        break;
      case '\'':
        escaped += "\\(aq";
        break;
      default:
        escaped += letter;
    }
  }
  return escaped;
}

void print_entry(std::string_view term, std::string_view meaning) {
  fmt::print(".TP\n{}\n{}\n", roff(term), roff(meaning));
}

void print_command(const cli::Usage& command) {
  std::string synopsis = "wiretwin " + command.text.name;
  for (const cli::Argument& file : command.files) {
    const std::string name = file.names.front() + (file.takes_many ? "..." : "");
    synopsis += file.is_required ? " " + name : " [" + name + "]";
  }
  fmt::print(".SS {}\n{}.\n", roff(synopsis), roff(command.text.summary));
  for (const cli::Argument& file : command.files) {
    print_entry(file.names.front(), file.help);
  }
  for (const cli::Argument& flag : command.flags) {
    print_entry(fmt::format("`{}`{}{}", fmt::join(flag.names, "`, `"), flag.kind.empty() ? "" : " ",
                            flag.kind),
                flag.help);
  }
  print_entry("Example:", fmt::format("`wiretwin {} {}`", command.text.name, command.text.example));
}

constexpr std::string_view kOpening = R"(.nh
.ad l
.SH NAME
wiretwin \- predict and measure throughput from NIC to GPU
.SH SYNOPSIS
\fBwiretwin\fR \fICOMMAND\fR [\fIOPTION\fR]... [\fIFILE\fR]...
.br
\fBwiretwin\fR [\fICOMMAND\fR] \fB\-\-help\fR
.br
\fBwiretwin \-\-version\fR
.SH DESCRIPTION
One scenario runs through a simulator or with real traffic, and both write the same rows.
The other commands read those rows.
Data goes to standard output, and all else to standard error.
.SH COMMANDS
)";

constexpr std::string_view kSettings = R"(.SH SETTINGS
A scenario is a YAML file of these, and \fB\-\-set\fR overrides it.
A list is a sweep, and lists multiply.
Units may be spelled out, as in 64KiB.
Any value of the platform or the profile can be set by its dotted name, such as \fBpcie.max_payload\fR.
)";

constexpr std::string_view kClosing = R"(.SH EXIT STATUS
.TP
0
Fine.
.TP
1
A cell failed or disagreed.
.TP
2
Bad input.
.TP
3
This host lacks something.
.TP
124
A cell timed out.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Unless it is empty, tables have no colour.
They never have any in a pipe or a file.
.SH FILES
These lie under /usr, or under the folder of the tarball.
.TP
share/wiretwin/scenarios
Scenarios, published measurements, and copies of the built-in platforms and profiles.
.TP
share/wiretwin/schemas
JSON Schemas for scenarios and rows.
.TP
lib/wiretwin
The program, and the workers that send real traffic.
)";

}  // namespace

void print_man_page(std::span<const cli::Usage> commands) {
  fmt::print(".TH WIRETWIN 1 \"\" \"wiretwin {}\" \"User Commands\"\n{}", kVersion, kOpening);
  std::ranges::for_each(commands, print_command);
  fmt::print("{}", kSettings);
  for (const Setting& setting : settings()) {
    print_entry(fmt::format("`{}`", setting.name),
                fmt::format("{}.\nTakes {}. Default: {}.", setting.help, setting.domain.describe(),
                            default_of(setting)));
  }
  fmt::print("{}", kClosing);
}

}  // namespace wiretwin::packaging
