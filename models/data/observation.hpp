#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/data/observation/configuration.hpp"
#include "models/data/observation/details.hpp"
#include "models/data/observation/naming.hpp"
#include "models/data/observation/performance.hpp"

namespace warpbound {

// Why facts are missing.
struct Caveats {
  std::vector<std::string> notes;            // what the source wants said, such as why it has no counters
  std::optional<std::string> error;          // why the launch did not run
  std::optional<std::string> unread;         // why its record is only partly read, which no gate passes
  std::optional<std::string> not_simulated;  // why a launch that was to be simulated has no simulation
};

// Plain data about one kernel launch, from any source. Every member is optional, and named as in JSON. A function that
// needs only one part takes that part.
struct Observation : Naming, Configuration, Performance, Details, Caveats {};

}  // namespace warpbound
