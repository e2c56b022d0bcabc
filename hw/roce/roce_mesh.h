// A rank's RoCE connections: a queue pair for each route.
#pragma once

#include "hw/collective/mesh.h"

namespace wiretwin::hw::roce {

std::unique_ptr<Mesh> open_mesh(const Job& job, std::span<const MeshRoute> routes);

}  // namespace wiretwin::hw::roce
