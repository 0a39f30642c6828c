#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "models/data/address_stalls.hpp"

namespace warpbound {

// For --lines, a process saves the addresses at which its kernels stalled, and the cubins that have line information.
// `profile` joins the two once the program has ended.
struct KernelStalls {
  int kernel = 0;     // an index into the process's report
  std::string cubin;  // a file's name
  std::vector<AddressStalls> addresses;
};

std::string cubin_file_name(std::uint64_t checksum);
std::filesystem::path stall_file_of(const std::filesystem::path& folder, const std::filesystem::path& process_file);

void write_stalls(const std::filesystem::path& path, const std::vector<KernelStalls>& stalls);
std::vector<KernelStalls> read_stalls(const std::filesystem::path& path);

}  // namespace warpbound
