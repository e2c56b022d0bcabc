// Reading users' files within a limit, and replacing them without risk.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "model/base/units.h"

namespace wiretwin {

struct TextFile {
  std::string name;
  std::string text;
};

/// Reads UTF-8 text, or UTF-16 with a byte order mark; `-` is standard input. Throws InputError.
TextFile read_text_file(const std::string& path, Bytes limit);

/// For a file that another names: its path beside that other, if it is there, and else `name`.
std::string found_beside(const std::string& other, const std::string& name);

/// Where a command's data goes. An existing file stays as it is until `write` succeeds. Make one
/// before the work starts: the constructor throws HostError if writing is forbidden, and InputError
/// if the path is wrong or another process is writing there.
class Output {
 public:
  /// An empty path or `-` is standard output.
  explicit Output(const std::string& path);

  /// Whether each `write` replaces what was written before. If not, it adds to it.
  bool replaces() const { return replace_; }

  /// Throws HostError.
  void write(std::string_view text) const;

 private:
  std::shared_ptr<const void> lock_;
  std::string path_;
  bool replace_ = false;  ///< False for pipes and devices, which are written in place.
};

}  // namespace wiretwin
