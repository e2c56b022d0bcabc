workspace(name = "wiretwin")

load("//tools:system_libraries.bzl", "system_libraries")

system_libraries(name = "system")

# Bazel asks for these four even though nothing here needs them. Local stand-ins keep the build
# off the network.
local_repository(
    name = "rules_cc",
    path = "tools/offline/rules_cc",
)

local_repository(
    name = "rules_python",
    path = "tools/offline/rules_python",
)

local_repository(
    name = "bazel_skylib",
    path = "tools/offline/bazel_skylib",
)

local_repository(
    name = "rules_license",
    path = "tools/offline/rules_license",
)
