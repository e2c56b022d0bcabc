#include "model/base/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include "model/base/clean_text.h"
#include "model/base/error.h"

namespace wiretwin {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

std::string last_error() { return std::generic_category().message(errno); }

/// Windows PowerShell's `>` writes it, with a byte order mark.
bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

/// What people most often give in place of text, by its first bytes.
void refuse_known_format(std::string_view bytes, const Location& where) {
  using namespace std::string_view_literals;
  constexpr auto kFormats = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"PK\x03\x04",
       "a workbook (.xlsx, .ods) or a zip archive; save the sheet as CSV, or unpack it"},
      {"\xD0\xCF\x11\xE0", "an Excel workbook (.xls); save the sheet as CSV"},
      {"\x1F\x8B",
       "compressed with gzip; unpack it, or pipe it in with `zcat FILE | wiretwin ... -`"},
      {"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it"},
      {"\xFD\x37zXZ\0"sv, "compressed with xz; unpack it"},
      {"BZh91AY", "compressed with bzip2; unpack it"},
      {"PAR1\x15", "a Parquet file; save it as CSV"},
      {"%PDF-", "a PDF file; copy its text into a text file"},
      {"\x89PNG", "a PNG image; copy the text itself from the terminal"},
  });
  for (const auto& [start, advice] : kFormats) {
    if (bytes.starts_with(start)) {
      throw InputError(where, fmt::format("this is {}", advice));
    }
  }
}

std::string from_utf16(std::string bytes, const Location& where) {
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw InputError(where, "the C library cannot convert UTF-16; save it as UTF-8");
  }
  std::string text(bytes.size() / 2 * 3, '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  if (unread > 0) {
    throw InputError(where, "this UTF-16 text is cut off or damaged");
  }
  text.resize(text.size() - room);
  require_text(text, where);
  return text;
}

bool write_all(std::FILE* file, std::string_view text) {
  return file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
         std::fflush(file) == 0;
}

void replace_file(const fs::path& path, std::string_view text) {
  const fs::path draft = path.parent_path() / fmt::format(".wiretwin-{}.part", getpid());
  const File file(std::fopen(draft.c_str(), "w"));
  std::error_code ignored;
  if (const auto old = fs::status(path, ignored); fs::exists(old)) {
    fs::permissions(draft, old.permissions(), ignored);
  }
  if (!write_all(file.get(), text) || fsync(fileno(file.get())) != 0 ||
      std::rename(draft.c_str(), path.c_str()) != 0) {
    const std::string cause = last_error();
    fs::remove(draft, ignored);
    throw HostError(fmt::format("cannot write {}: {}", path.string(), cause));
  }
}

/// Two runs that replace one file would lose each other's rows. The lock is a file beside it, since
/// the file itself is replaced, and a POSIX one, which NFS honours and any death releases.
class WritersLock {
 public:
  explicit WritersLock(const fs::path& target)
      : path_(target.parent_path() / ("." + target.filename().string().substr(0, 200) + ".lock")) {
    // The last holder may remove the file between its opening and its locking.
    for (bool is_current = false; !is_current;) {
      file_.reset(std::fopen(path_.c_str(), "ae"));
      struct flock whole{.l_type = F_WRLCK};
      if (!file_ || fcntl(fileno(file_.get()), F_SETLK, &whole) != 0) {
        if (file_ && (errno == EAGAIN || errno == EACCES)) {
          throw InputError({target.string()},
                           "another run is writing this file; give each its own, and join them "
                           "with `wiretwin import`");
        }
        return;  // This file system has no locks.
      }
      struct stat status{};
      is_current = fstat(fileno(file_.get()), &status) != 0 || status.st_nlink > 0;
    }
  }
  WritersLock(const WritersLock&) = delete;
  WritersLock& operator=(const WritersLock&) = delete;
  ~WritersLock() {
    if (file_) {
      unlink(path_.c_str());
    }
  }

 private:
  fs::path path_;
  File file_;
};

}  // namespace

TextFile read_text_file(const std::string& path, Bytes limit) {
  const bool piped = path == "-";
  TextFile file{piped ? "standard input" : path, {}};
  const Location where{file.name};
  const File opened(piped ? nullptr : std::fopen(path.c_str(), "rb"));
  std::FILE* const stream = piped ? stdin : opened.get();
  if (stream == nullptr) {
    throw InputError(where, "cannot read it: " + last_error());
  }
  std::array<char, 65536> block{};
  while (std::feof(stream) == 0) {
    const std::size_t size = std::fread(block.data(), 1, block.size(), stream);
    if (std::ferror(stream) != 0) {
      throw InputError(where, "cannot read it: " + last_error());
    }
    const std::string_view piece(block.data(), size);
    file.text += piece;
    refuse_known_format(file.text, where);
    if (!is_utf16(file.text)) {
      require_text(piece, where);
    }
    if (std::ssize(file.text) > limit.count()) {
      throw InputError(where, fmt::format("larger than the limit of {} MiB", limit / mebibytes(1)));
    }
  }
  file.text = text_of_file(is_utf16(file.text) ? from_utf16(std::move(file.text), where)
                                               : std::move(file.text));
  return file;
}

std::string found_beside(const std::string& other, const std::string& name) {
  const std::filesystem::path path = std::filesystem::path(other).parent_path() / name;
  std::error_code error;
  const bool is_path = name.find_first_of("./") != std::string::npos;
  return is_path && std::filesystem::is_regular_file(path, error) ? path.string() : name;
}

Output::Output(const std::string& path) {
  if (path.empty() || path == "-" || path == "/dev/stdout") {
    return;
  }
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::is_directory(status)) {
    throw InputError({path}, "cannot write it: it is a directory");
  }
  replace_ = !fs::exists(status) || fs::is_regular_file(status);
  // Resolved, so that a link's target is replaced and not the link.
  const fs::path target =
      replace_ ? fs::weakly_canonical(fs::absolute(path), error) : fs::path(path);
  if ((fs::exists(status) && access(path.c_str(), W_OK) != 0) ||
      (replace_ && access((target.parent_path() / ".").c_str(), W_OK) != 0) || target.empty()) {
    if (errno == EACCES || errno == EPERM || errno == EROFS) {
      throw HostError(fmt::format("cannot write {}: {}", path, last_error()));
    }
    throw InputError({path}, "cannot write it: " + last_error());
  }
  if (replace_) {
    lock_ = std::make_shared<WritersLock>(target);
  }
  path_ = target.string();
}

void Output::write(std::string_view text) const {
  if (replace_) {
    replace_file(path_, text);
    return;
  }
  const File opened(path_.empty() ? nullptr : std::fopen(path_.c_str(), "a"));
  if (!write_all(path_.empty() ? stdout : opened.get(), text)) {
    throw HostError("cannot write the output: " + last_error());
  }
}

}  // namespace wiretwin
