#pragma once

#include <list>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "analyzer/launch/files/arguments.hpp"
#include "analyzer/simulator/code/program.hpp"
#include "analyzer/simulator/machine/lanes.hpp"
#include "support/mapped_file.hpp"

namespace warpbound::sim {

struct LaunchInputs {
  std::vector<Argument> arguments;
  std::vector<Symbol> symbols;
  std::vector<std::string> parameter_names;  // where they are known
};

// A buffer or a variable whose zeros nobody chose, as its index in GlobalMemory::unset() plus 1; 0 for none.
using Unset = std::uint8_t;

struct Buffer {
  std::string label;  // "argument 2"
  std::int64_t bytes = 0;
  Argument contents;
  Bits seed = 0;
  std::string_view given;      // its first bytes, where a file, an initialiser or a symbol gives them
  std::int64_t set_bytes = 0;  // Those after them are `unset`.
  Unset unset = 0;
  mutable bool is_read = false;  // for a value that is needed
  bool is_written = false;
  bool is_stale = false;  // A store went to it whose data were not computed.
};

// A buffer's contents are a function of the index, so only the pages that were written take memory.
class GlobalMemory {
 public:
  // `program` must outlive it.
  GlobalMemory(const Program& program, const LaunchInputs& inputs);

  [[nodiscard]] const std::vector<Buffer>& buffers() const { return buffers_; }
  [[nodiscard]] const std::vector<std::uint8_t>& parameters() const { return parameters_; }
  [[nodiscard]] const std::vector<std::uint8_t>& constants() const { return constants_; }
  // A clause for each that says what was not set, and how to set it.
  [[nodiscard]] const std::vector<std::string>& unset() const { return unset_; }
  // Of the value that a global or constant address had before the launch.
  [[nodiscard]] Unset unset_at(Bits address) const;
  [[nodiscard]] bool holds(Bits address, std::int64_t bytes) const;

  // These take only what holds() allows.
  void read(Bits address, std::size_t bytes, void* data) const;
  void write(Bits address, std::size_t bytes, const void* data);
  void skip_write(Bits address);
  void forget_writes();
  void start_block(std::int64_t block) { block_ = block; }
  // Whether another block than the running one has changed these bytes, which lie in one page.
  [[nodiscard]] bool is_anothers(Bits address, std::size_t bytes) const;

 private:
  static constexpr std::size_t kPageBytes = 128;  // small, since a scatter writes one word to each
  struct Page {
    std::array<std::uint8_t, kPageBytes> bytes;
    std::int64_t writer = 0;  // the last
  };

  Buffer buffer_of(const Argument& contents, std::string label);
  // Returns its bytes, with the addresses of new buffers in them.
  std::vector<std::uint8_t> place(const Argument& value, const std::string& label);
  void set_symbol(const Program& program, const Symbol& symbol);
  Unset add_unset(std::string clause);

  std::vector<Buffer> buffers_;
  std::vector<std::uint8_t> parameters_;
  std::vector<std::uint8_t> constants_;
  std::vector<Unset> unset_constants_;  // by byte
  std::vector<std::string> unset_;
  Bits seeds_ = 0;
  std::int64_t block_ = 0;
  std::list<std::string> symbol_bytes_;
  std::vector<std::unique_ptr<MappedFile>> files_;
  std::unordered_map<Bits, Page> pages_;
};

}  // namespace warpbound::sim
