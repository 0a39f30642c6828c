#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/data/observation/configuration.hpp"
#include "models/data/observation/details.hpp"
#include "models/data/observation/naming.hpp"
#include "models/data/observation/performance.hpp"

namespace warpbound {

// These explain why facts are missing from an observation.
struct Caveats {
  std::vector<std::string> notes;            // Remarks for the user, such as why there are no counters.
  std::optional<std::string> error;          // Why the launch did not run.
  std::optional<std::string> unread;         // Why the record was only partly read. No gate passes such a kernel.
  std::optional<std::string> not_simulated;  // Why a simulation was asked for and not made.
};

// Plain data about one kernel launch, from any source. Every member is optional, and named as in JSON. A function that
// needs only one part takes that part.
struct Observation : Naming, Configuration, Performance, Details, Caveats {};

}  // namespace warpbound
