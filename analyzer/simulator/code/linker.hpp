#pragma once

#include <map>
#include <optional>

#include "analyzer/simulator/code/program.hpp"
#include "analyzer/simulator/ptx/syntax.hpp"

namespace warpbound::sim {

// A number's bits as a value of `type`.
std::uint64_t literal_bits(const Operand& operand, Type type);

// Gives addresses to the variables and functions that a kernel uses, as they are met, and numbers to its constants.
class Linker {
 public:
  Linker(const PtxModule& module, Program& program, std::uint64_t first_global)
      : module_(module), program_(program), first_global_(first_global) {}

  Slot constant(std::uint64_t value);
  // Unset for a name that is no special register's.
  std::optional<Slot> special(const std::string& name);
  // A variable's address in its own state space. It must not be one that lies in a frame.
  Slot address_of(const Variable& variable, std::uint64_t offset);
  std::uint64_t address_of(const Function& function);
  // Null where it has no body.
  [[nodiscard]] const Function* function_named(const std::string& name) const;
  // Null until address_of() has been asked for that many.
  [[nodiscard]] const Function* function(std::size_t routine) const;
  // Writes initial values, which may name further variables and functions.
  void initialise_variables();
  // The dynamic shared memory follows all static variables, so it is placed last.
  void place_dynamic_shared();

 private:
  std::uint64_t place(const Variable& variable);
  std::uint64_t initial_value(const Operand& operand, Type type);

  const PtxModule& module_;
  Program& program_;
  std::uint64_t first_global_;
  std::map<std::uint64_t, int> constants_;
  std::map<const Variable*, std::uint64_t> addresses_;
  std::vector<const Variable*> uninitialised_;
  std::vector<const Function*> functions_;
  std::vector<int> dynamic_shared_constants_;
  std::int64_t dynamic_shared_alignment_ = 1;
  // Cooperative groups that are wider than a warp meet there.
  Variable reserved_shared_{.name = "reserved shared memory", .space = Space::shared, .alignment = 1024, .bytes = 1024};
};

}  // namespace warpbound::sim
