#pragma once

#include <optional>

#include "models/base/errors.hpp"
#include "models/base/strings.hpp"
#include "models/data/report.hpp"

namespace warpbound {

// A report, and the first failure among its kernels, which did not stop the others.
struct Outcome {
  Report report;
  std::optional<Error> failure;
};

// The failures of work that carries on after them. The first one decides the exit status.
struct Failures {
  std::optional<Error> first;

  // Records the error in `observation` instead of throwing it.
  template <class Work>
  bool attempt(Observation& observation, Work work) {
    try {
      work();
      return true;
    } catch (const Error& error) {
      observation.error = error.what();
      if (!first) first.emplace(error.failure(), concat(observation.name, ": ", error.what()));
      return false;
    }
  }
};

}  // namespace warpbound
