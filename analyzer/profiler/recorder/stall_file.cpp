#include "analyzer/profiler/recorder/stall_file.hpp"

#include "support/json_codec.hpp"
#include "support/json_file.hpp"

namespace warpbound {

void fields(auto& field, AddressStalls& value) {
  field("function", value.function);
  field("offset", value.offset);
  field("samples", value.samples);
}

void fields(auto& field, KernelStalls& value) {
  field("kernel", value.kernel);
  field("cubin", value.cubin);
  field("addresses", value.addresses);
}

std::string cubin_file_name(std::uint64_t checksum) { return concat(checksum, ".cubin"); }

std::filesystem::path stall_file_of(const std::filesystem::path& folder, const std::filesystem::path& process_file) {
  return folder / process_file.filename();
}

void write_stalls(const std::filesystem::path& path, const std::vector<KernelStalls>& stalls) {
  write_file(path, json_text(encode(stalls)));
}

std::vector<KernelStalls> read_stalls(const std::filesystem::path& path) {
  return read_json_file(path, [](const Json& document) { return decoded<std::vector<KernelStalls>>(document); });
}

}  // namespace warpbound
