#pragma once

#include "analyzer/inputs/binary/cubin.hpp"
#include "analyzer/launch/files/arguments.hpp"
#include "analyzer/simulator/ptx/syntax.hpp"

namespace warpbound {

// What is known of a kernel's parameter or of a variable. No one source has it all, so any part but `bytes` may be
// missing.
struct Declaration {
  enum class Kind : std::uint8_t { unknown, integer, floating, pointer };
  std::string name;
  std::string type;  // as C++ spells it
  std::int64_t bytes = 0;
  Kind kind = Kind::unknown;
  std::optional<ValueType> value_type;           // its own, or that of the elements that it points to
  bool may_hold_address = false;                 // as a CUdeviceptr does, although it is an integer
  std::vector<Declaration> members;              // of a structure whose members are all numbers or pointers
  std::map<std::int64_t, int> floating_members;  // that the PTX loads as such: their sizes, by offset
};

struct Signature {
  std::string name;
  std::vector<Declaration> parameters;

  // "spin(float* x, float until)", with what is known of that.
  [[nodiscard]] std::string text() const;
};

// Types come from a C++ symbol, names from `source`, and what is then still open from the PTX.
Signature signature_of(const CompiledKernel& kernel, std::string_view source, const sim::PtxModule& ptx);

// Adds its type as `source` declares it.
void add_variable_type(std::string_view source, Declaration& variable);

// Adds what its type in PTX says.
void add_ptx_type(const sim::Variable& variable, Declaration& declaration);

}  // namespace warpbound
