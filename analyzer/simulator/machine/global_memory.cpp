#include "analyzer/simulator/machine/global_memory.hpp"

#include <cstring>

#include "analyzer/simulator/code/address_map.hpp"
#include "analyzer/simulator/machine/stops.hpp"
#include "models/base/demangle.hpp"
#include "models/base/number_text.hpp"
#include "models/base/strings.hpp"

namespace warpbound::sim {
namespace {

constexpr std::size_t kMostPages = 600'000;  // about 100 MiB with their index

void read_initial(const Buffer& buffer, Bits offset, std::size_t bytes, std::uint8_t* data) {
  std::memset(data, 0, bytes);
  if (offset < buffer.given.size()) buffer.given.copy(reinterpret_cast<char*>(data), bytes, offset);
  const FillFormula& formula = buffer.formula;
  if (formula.fill == Fill::file || formula.fill == Fill::bytes) return;
  const std::size_t size = formula.element_bytes;
  for (std::size_t done = 0; done < bytes && offset + done < formula.elements * size;) {
    const std::size_t skipped = (offset + done) % size;
    const Bits element = initial_element(formula, (offset + done) / size) >> 8 * skipped;
    const std::size_t taken = std::min(size - skipped, bytes - done);
    std::memcpy(data + done, &element, taken);
    done += taken;
  }
}

Bits page_key(const Buffer& buffer, Bits page) { return buffer.index * kBufferSpacing + page; }

std::string unset_variable(std::string_view space, const std::string& symbol) {
  const std::string name = variable_name(symbol);
  return concat("The ", space, " variable ", name, " was not set (--symbol ", name,
                "=SPEC does that), so it holds zeros");
}

}  // namespace

Bits first_global_address(const Launch& launch) {
  Bits end = 0;
  for (const Region& region : launch.regions) end = std::max(end, region.address + region.contents.size());
  return (end + kLargestBuffer) / kBufferSpacing * kBufferSpacing + kBufferSpacing;
}

GlobalMemory::GlobalMemory(const Program& program, const Launch& launch)
    : constants_(program.constant_memory), unset_constants_(constants_.size()) {
  for (const GlobalVariable& variable : program.globals) {
    buffers_.push_back({.label = concat("the variable ", variable_name(variable.name)),
                        .address = variable.address,
                        .bytes = variable.bytes,
                        .given = {reinterpret_cast<const char*>(variable.initial.data()), variable.initial.size()}});
    if (variable.initial.empty()) buffers_.back().unset = add_unset(unset_variable("__device__", variable.name));
  }
  for (const auto& [name, extent, is_initialised] : program.constant_variables) {
    if (!is_initialised)
      std::fill_n(unset_constants_.begin() + extent.offset, extent.bytes,
                  add_unset(unset_variable("__constant__", name)));
  }
  set_parameters(program, launch);
  for (const Region& region : launch.regions)
    buffers_.emplace_back(buffer_of(region.contents, region.label)).address = region.address;
  check_regions(launch);
  for (const VariableValue& variable : launch.variables) set_variable(program, variable);
  for (Buffer& buffer : buffers_) {
    buffer.index = &buffer - buffers_.data();
    by_address_.push_back(&buffer);
  }
  std::ranges::sort(by_address_, {}, &Buffer::address);
}

void GlobalMemory::set_parameters(const Program& program, const Launch& launch) {
  if (!std::ranges::equal(launch.parameters, program.parameters, {}, std::ranges::ssize, &Extent::bytes))
    throw InputError(concat("the launch's parameters are not those of the PTX of ", demangle(launch.symbol)));
  for (std::size_t index = 0; index < launch.parameters.size(); ++index) {
    parameters_.resize(program.parameters[index].offset);
    parameters_.insert(parameters_.end(), launch.parameters[index].begin(), launch.parameters[index].end());
  }
}

Unset GlobalMemory::add_unset(std::string clause) {
  constexpr std::size_t most = 250;  // Further ones share the last one's name.
  if (unset_.size() < most) {
    unset_.push_back(std::move(clause));
  } else {
    unset_.back() = "A variable or a buffer was not set, so it holds zeros";
  }
  return static_cast<Unset>(unset_.size());
}

Buffer GlobalMemory::buffer_of(const Contents& contents, std::string label) {
  Buffer buffer{.label = std::move(label), .bytes = contents.size(), .formula = contents.formula()};
  if (buffer.bytes > kLargestBuffer)
    throw InputError(concat(buffer.label, " is larger than the simulator's ", bytes_text(kLargestBuffer)));
  buffer.given = stored_.emplace_back(contents).view();
  if (!contents.is_chosen) {
    buffer.unset = add_unset(concat("The buffer of ", buffer.label,
                                    " was given no fill (such as :random, :fill(1) or :zeros), so it holds zeros"));
  }
  return buffer;
}

// The program holds only the variables that its kernel uses.
void GlobalMemory::set_variable(const Program& program, const VariableValue& set) {
  const Buffer value = buffer_of(set.contents, "the variable " + variable_name(set.symbol));
  const auto global = std::ranges::find(program.globals, set.symbol, &GlobalVariable::name);
  if (global != program.globals.end()) {
    Buffer& variable = buffers_[global - program.globals.begin()];
    variable.formula = value.formula;
    if (!value.given.empty()) {
      const std::string_view rest = variable.given.substr(std::min(value.given.size(), variable.given.size()));
      variable.given = rest.empty() ? value.given : joined_bytes_.emplace_back(concat(value.given, rest));
    }
    variable.set_bytes = value.unset == 0 ? value.bytes : 0;
    if (value.unset != 0) variable.unset = value.unset;
  }
  const auto constant = std::ranges::find(program.constant_variables, set.symbol, &ConstantVariable::name);
  if (constant != program.constant_variables.end()) {
    const std::int64_t bytes = std::min(value.bytes, constant->extent.bytes);
    read_initial(value, 0, bytes, &constants_[constant->extent.offset]);
    std::fill_n(unset_constants_.begin() + constant->extent.offset, bytes, value.unset);
  }
}

const Buffer& GlobalMemory::search(Bits address) const {
  latest_ = *std::prev(std::ranges::upper_bound(by_address_, address, {}, &Buffer::address));
  return *latest_;
}

Unset GlobalMemory::unset_at(Bits address) const {
  if (space_at(address) == Space::constant) return unset_constants_[offset_in_window(address)];
  const Buffer& buffer = buffer_at(address);
  return static_cast<std::int64_t>(address - buffer.address) < buffer.set_bytes ? 0 : buffer.unset;
}

void GlobalMemory::read(Bits address, std::size_t bytes, void* data) const {
  const Buffer& buffer = buffer_at(address);
  if (buffer.is_stale) throw NeedsStoredValues();
  buffer.is_read = true;
  auto* to = static_cast<std::uint8_t*>(data);
  for (Bits offset = address - buffer.address; bytes > 0;) {
    const std::size_t part = std::min(bytes, kPageBytes - offset % kPageBytes);
    const auto page = buffer.is_written ? pages_.find(page_key(buffer, offset / kPageBytes)) : pages_.end();
    if (page == pages_.end()) {
      read_initial(buffer, offset, part, to);
    } else {
      std::memcpy(to, &page->second.bytes[offset % kPageBytes], part);
    }
    offset += part, to += part, bytes -= part;
  }
}

void GlobalMemory::write(Bits address, std::size_t bytes, const void* data) {
  Buffer& buffer = buffers_[buffer_at(address).index];
  buffer.is_written = true;
  const auto* from = static_cast<const std::uint8_t*>(data);
  for (Bits offset = address - buffer.address; bytes > 0;) {
    const std::size_t part = std::min(bytes, kPageBytes - offset % kPageBytes);
    const auto [page, is_new] = pages_.try_emplace(page_key(buffer, offset / kPageBytes));
    if (is_new) read_initial(buffer, offset - offset % kPageBytes, kPageBytes, page->second.bytes.data());
    std::memcpy(&page->second.bytes[offset % kPageBytes], from, part);
    page->second.writer = block_;
    offset += part, from += part, bytes -= part;
  }
  if (pages_.size() > kMostPages) throw OverBudget("The kernel writes more memory than the simulator keeps.");
}

bool GlobalMemory::was_changed_by_other_block(Bits address, std::size_t bytes) const {
  const Buffer& buffer = buffer_at(address);
  const Bits offset = address - buffer.address;
  const auto page = buffer.is_written ? pages_.find(page_key(buffer, offset / kPageBytes)) : pages_.end();
  if (page == pages_.end() || page->second.writer == block_) return false;
  std::array<std::uint8_t, kPageBytes> initial{};
  bytes = std::min(bytes, kPageBytes - offset % kPageBytes);
  read_initial(buffer, offset, bytes, initial.data());
  return std::memcmp(initial.data(), &page->second.bytes[offset % kPageBytes], bytes) != 0;
}

void GlobalMemory::skip_write(Bits address) { buffers_[buffer_at(address).index].is_stale = true; }

void GlobalMemory::forget_writes() {
  if (!pages_.empty()) pages_ = {};
  for (Buffer& buffer : buffers_) buffer.is_written = buffer.is_stale = false;
}

}  // namespace warpbound::sim
