#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/data/report.hpp"

// What is most worth changing, by the time that it saves rather than by its factor.
namespace warpbound {

struct WorthwhileChange {
  std::optional<double> speedup;  // of the program where there is one, else of the kernel
  std::string message;
  const KernelReport* kernel = nullptr;  // null for a change to how the program launches or copies
  std::optional<double> kernel_speedup;
  int namesakes = 0;  // other kernels of its name that the same change helps
  std::optional<SourceLine> line;
};

// That of its best finding.
std::optional<double> best_speedup_of(const KernelReport& kernel);

// A program's findings, the best first, each with the kernel that it is about.
std::vector<WorthwhileChange> changes_to_program(const ProgramSummary& program,
                                                 const std::vector<const KernelReport*>& kernels);

// Where no program says how often each kernel runs.
std::optional<WorthwhileChange> change_that_saves_most(const std::vector<const KernelReport*>& kernels);

}  // namespace warpbound
