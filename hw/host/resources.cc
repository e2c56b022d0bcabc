#include "hw/host/resources.h"

#include <ctime>
#include <fstream>
#include <string>

namespace wiretwin::hw {

Duration thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

Bytes available_memory() {
  std::ifstream figures("/proc/meminfo");
  for (std::string word; figures >> word && word != "MemAvailable:";) {
  }
  Count size = 0;
  figures >> size;
  return kibibytes(size);
}

}  // namespace wiretwin::hw
