#include "hw/roce/verbs/verbs.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <filesystem>
#include <system_error>

#include "hw/host/posix.h"
#include "model/base/error.h"

namespace wiretwin::hw::roce {
namespace {

rlimit locked_memory_limit() {
  rlimit limit{};
  checked(getrlimit(RLIMIT_MEMLOCK, &limit), "reading the limit on locked memory");
  return limit;
}

}  // namespace

void fail_to_create(int error, const std::string& doing) {
  const rlim_t limit = locked_memory_limit().rlim_cur;
  if ((error == ENOMEM || error == EPERM) && limit != RLIM_INFINITY) {
    throw HostError(fmt::format(
        "{}: RDMA needs more locked memory than the limit of {} KiB. Add '* - memlock unlimited' "
        "to /etc/security/limits.conf and log in again; give Docker '--ulimit memlock=-1'",
        doing, limit / 1024));
  }
  throw std::system_error(error, std::generic_category(), doing);
}

void check(int error, const char* doing) {
  if (error != 0) {
    throw std::system_error(error > 0 ? error : errno, std::generic_category(), doing);
  }
}

void allow_locked_memory() {
  rlimit limit = locked_memory_limit();
  limit.rlim_cur = limit.rlim_max;
  checked(setrlimit(RLIMIT_MEMLOCK, &limit), "raising the limit on locked memory");
}

std::string library_version() {
  // The library has no call for this, but its file is named after it.
  constexpr std::string_view kStem = "libibverbs.so.";
  Dl_info library{};
  if (dladdr(ibv_wc_status_str(IBV_WC_SUCCESS), &library) != 0) {
    std::error_code ignored;
    const std::string file = std::filesystem::canonical(library.dli_fname, ignored).filename();
    if (file.starts_with(kStem)) {
      return "libibverbs " + file.substr(kStem.size());
    }
  }
  return "libibverbs";
}

}  // namespace wiretwin::hw::roce
