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
    printed,           ///< The row is from a tool's print-out, which showed these settings.
    inferred,          ///< Settings that a print-out left open, as its figures suggest them.
    beside_others,     ///< Other clients may have run at the same time.
    stand_in,          ///< A setting is unknown, and the row cannot be judged with its value.
    loss_free,         ///< The row is the result of a search for the highest rate without loss.
  };

  /// `settings` holds `NAME=VALUE` words.
  static Note assuming(std::string_view settings);
  static Note not_reaching(std::string_view host, std::string_view problem);
  /// `why` is such as "both ends have one address".
  static Note passing_no_nic(std::string_view why);
  /// `settings` holds names.
  static Note printing(std::string_view settings);
  /// `settings` holds `NAME=VALUE` words.
  static Note inferring(std::string_view settings);
  static Note beside_others();
  /// `setting` is one `NAME=VALUE` word.
  static Note standing_in(std::string_view setting, std::string_view why);
  static Note highest_rate(double allowed_loss_pct, int trials);

  /// The `settings`, the `why` or the allowed loss that it was made from.
  std::string_view subject() const;

  Kind kind = Kind::remark;
  std::string text;
  std::string host;
};

/// For the reader of files, whose `note` column holds only the texts: those that one of the
/// functions above made.
std::vector<Note> read_notes(std::string_view column);

}  // namespace wiretwin
