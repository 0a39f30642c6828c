#pragma once

#include <filesystem>
#include <streambuf>

#include "analyzer/inputs/traces/trace.hpp"

// These read traces in Chrome's JSON format, as the profilers of PyTorch, JAX and TensorFlow write them.
namespace warpbound {

// Looks only at the file's first bytes, which may be compressed.
bool is_pytorch_trace(const std::filesystem::path& path);

// Streams the file. The events of a long trace are sorted in a temporary folder.
Trace read_pytorch_trace(const std::filesystem::path& path);

// Reads the same format from a stream of UTF-8.
Trace read_trace_events(std::streambuf& text);

}  // namespace warpbound
