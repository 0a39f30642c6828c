#pragma once

#include <span>

#include "models/loop/step_event.hpp"
#include "models/program/launch_groups.hpp"

namespace warpbound {

using StepEvents = std::span<const StepEvent>;

double busy_us(StepEvents events);
double idle_us(StepEvents events);
// A graph's nodes share a call.
std::int64_t calls_in(StepEvents step);
bool has_lines(StepEvents step);

// Returns true if the profiler changed the step's times, or those of its host.
bool is_disturbed(StepEvents events);

// Returns the events of a usual one of the steps, each with its median times over all that are like it.
std::vector<StepEvent> typical_step(const std::vector<StepEvents>& steps);

// Joins the events of each operator's call. Gives the rows that have launches in the step their share of it.
std::vector<StepOperation> operations_of(StepEvents step, std::vector<GroupRow>& rows);

}  // namespace warpbound
