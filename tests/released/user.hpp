#pragma once

#include "models/report.hpp"

#define CHECK(...) check(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__)

void check(bool holds, const char* what);

warpbound::DeviceProfile hopper();
// A copy that waits on DRAM, with 72 registers, as its counters show it.
warpbound::Observation counted_copy();
warpbound::Report report_of(const warpbound::Observation& observation);

void use_basics();
void use_occupancy();
void use_model();
void use_gates();
void use_programs();
