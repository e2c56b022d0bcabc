// What a backend has to say about a row besides its figures.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wiretwin {

struct Note {
  enum class Kind {
    remark,
    ignored_settings,  ///< Stated settings that had no effect; a warning.
    estimates,         ///< The estimated values that a prediction rests on.
    assumptions,       ///< The settings that an imported print-out left open.
    unreachable,       ///< Nothing could be started on `host`.
    no_nic,            ///< The traffic passed no NIC that the model describes.
  };

  /// `settings` holds `NAME=VALUE` words.
  static Note assuming(std::string_view settings);
  static Note not_reaching(std::string_view host, std::string_view problem);
  /// `why` is such as "both ends have one address".
  static Note passing_no_nic(std::string_view why);

  Kind kind = Kind::remark;
  std::string text;
  std::string host;
};

/// For the reader of files, whose `note` column holds only the texts: those that are assumptions,
/// or say that a host was unreachable or that no NIC was passed.
std::vector<Note> read_notes(std::string_view column);

}  // namespace wiretwin
