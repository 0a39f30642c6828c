#pragma once

#include <string>

#include "models/base/errors.hpp"
#include "support/progress.hpp"

// Everything that goes to standard error.
namespace warpbound {

// Prints the message and returns the exit status.
int report_failure(const Error& error);
void warn(const std::string& message);

// Draws a bar on a terminal, and nothing elsewhere.
Progress progress_bar();
void clear_progress_bar();

bool wants_colour(int descriptor);

}  // namespace warpbound
