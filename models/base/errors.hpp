#pragma once

#include <stdexcept>
#include <string>

namespace warpbound {

// The values are the program's exit statuses.
enum class Failure { rejected = 1, bad_input = 2, machine_lacks = 3 };

class Error : public std::runtime_error {
 public:
  Error(Failure failure, const std::string& message) : std::runtime_error(message), failure_(failure) {}
  [[nodiscard]] Failure failure() const { return failure_; }
  void add_context(const std::string& where) {
    std::runtime_error::operator=(std::runtime_error(where + ": " + what()));
  }

 private:
  Failure failure_;
};

// The GPU cannot run this launch, whatever its arguments are.
struct ImpossibleLaunch : Error {
  explicit ImpossibleLaunch(const std::string& message) : Error(Failure::rejected, message) {}
};

// The caller made a mistake: a bad flag or file, or a kernel that faults.
struct InputError : Error {
  explicit InputError(const std::string& message) : Error(Failure::bad_input, message) {}
};

// The machine lacks something: a driver, a compiler, memory, permission.
struct MachineError : Error {
  explicit MachineError(const std::string& message) : Error(Failure::machine_lacks, message) {}
};

// Runs `work`, putting "where: " before the message of any Error that it throws.
template <class Work>
auto with_context(const std::string& where, Work&& work) {
  try {
    return work();
  } catch (Error& error) {
    error.add_context(where);
    throw;
  }
}

}  // namespace warpbound
