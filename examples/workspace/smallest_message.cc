// Asks the simulator for the smallest RoCE message with which a Spark gets 90 Gb/s from 100 GbE.
#include <iostream>

#include "model/catalog.h"
#include "model/settings.h"
#include "scenarios/built_in.h"
#include "sim/simulator.h"

int main() {
  using namespace wiretwin;
  Catalog catalog(built_in_descriptions());
  const sim::Simulator simulator;
  Cell cell;
  assign(cell, "transport", Transport::roce);
  assign(cell, "link_gbps", Rate::gbps(100));
  for (Bytes size{256}; size <= mebibytes(1); size = size * 2) {
    assign(cell, "payload_bytes", size);
    const Outcome outcome = simulator.run(catalog.resolve(cell)).outcome;
    if (outcome.gbps >= 90) {
      std::cout << size.count() << " bytes: " << *outcome.gbps << " Gb/s predicted\n";
      return 0;
    }
  }
  std::cout << "No size up to 1 MiB does\n";
  return 1;
}
