#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "analyzer/inputs/traces/trace.hpp"

namespace warpbound {

// Reads the SQLite export of Nsight Systems, or the file of `nvprof -o`. Each process that launched a kernel is a
// trace.
std::vector<Trace> read_trace_database(std::string_view bytes);

bool is_nsys_report(std::string_view bytes);

// Reads a .nsys-rep or .qdrep file, by having nsys turn it into such an export.
std::vector<Trace> read_nsys_report(const std::filesystem::path& path);

}  // namespace warpbound
