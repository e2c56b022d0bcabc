// Ownership and errors for libibverbs.
#pragma once

#include <infiniband/verbs.h>

#include <cerrno>
#include <memory>
#include <string>

namespace wiretwin::hw::roce {

struct VerbsRelease {
  void operator()(ibv_device** list) const { ibv_free_device_list(list); }
  void operator()(ibv_context* context) const { ibv_close_device(context); }
  void operator()(ibv_pd* domain) const { ibv_dealloc_pd(domain); }
  void operator()(ibv_mr* region) const { ibv_dereg_mr(region); }
  void operator()(ibv_comp_channel* channel) const { ibv_destroy_comp_channel(channel); }
  void operator()(ibv_cq* queue) const { ibv_destroy_cq(queue); }
  void operator()(ibv_qp* pair) const { ibv_destroy_qp(pair); }
};

template <class T>
using Owned = std::unique_ptr<T, VerbsRelease>;

/// Throws HostError if the limit on locked memory may be to blame, and std::system_error if not.
[[noreturn]] void fail_to_create(int error, const std::string& doing);

/// Takes what a call has just created, or throws for `errno`.
template <class T>
Owned<T> created(T* object, const char* doing) {
  if (object == nullptr) {
    const int error = errno;
    fail_to_create(error, doing);
  }
  return Owned<T>(object);
}

/// For the calls that return 0 or an error number.
void check(int error, const char* doing);

/// Raises this process's soft limit on locked memory to its hard limit.
void allow_locked_memory();

/// Such as `libibverbs 1.14.44.0`.
std::string library_version();

}  // namespace wiretwin::hw::roce
