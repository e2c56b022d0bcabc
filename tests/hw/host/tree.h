// The sysfs and procfs of machines that the tests make up.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace wiretwin::testing {

class Tree {
 public:
  /// Starts empty.
  Tree();

  /// A healthy DGX Spark with a cable in port 0, and both of its rails set up.
  static Tree spark();
  /// Two clusters of four cores with two threads each, a 100G ConnectX and a management port.
  static Tree server();

  const std::filesystem::path& root() const { return root_; }
  void write(const std::string& path, const std::string& text) const;
  void remove(const std::string& path) const;

  /// `megahertz` has an entry for each core. A core's second thread comes after all the first ones.
  void add_cores(const std::vector<int>& megahertz, int per_cluster, int threads = 1) const;

  struct Device {
    /// The bridges above it and then its own address, such as `0000:00:01.0/0000:01:00.0`.
    std::string path;
    std::string kind = "0x020000";
    std::string vendor = "0x15b3";
    std::string driver = "mlx5_core";
    double gigatransfers = 32;
    int lanes = 4;
  };
  /// The bridges that do not exist yet get the same link.
  void add_device(const Device& device) const;
  /// `which` is `current` or `max`.
  void set_link(const std::string& address, const std::string& which, double gigatransfers,
                int lanes) const;
  /// With no speed it has no carrier.
  void add_port(const std::string& address, const std::string& name, int megabits) const;

 private:
  void link(const std::string& path, const std::filesystem::path& target) const;

  std::filesystem::path root_;
};

}  // namespace wiretwin::testing
