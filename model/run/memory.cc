#include "model/run/memory.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace wiretwin {

Bytes usable_memory() {
  auto most = static_cast<rlim_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
    most = std::min(most, limit.rlim_cur);
  }
  // In a container, the root of the hierarchy is its own group.
  if (rlim_t limit = 0; std::ifstream("/sys/fs/cgroup/memory.max") >> limit) {
    most = std::min(most, limit);
  }
  return Bytes{static_cast<Count>(most)};
}

}  // namespace wiretwin
