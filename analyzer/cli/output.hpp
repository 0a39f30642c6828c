#pragma once

#include "analyzer/api/flags/command.hpp"
#include "reports/formats.hpp"

namespace warpbound {

// Declares --format, -o and -v.
std::vector<Flag> output_flags();

// Where a command's report goes. It is made before the work starts, so that a bad path is refused at once.
class Output {
 public:
  Output(const Usage& usage, const Arguments& arguments);

  [[nodiscard]] bool is_only_summary() const { return format_->name == "text" && !verbose_ && files_.empty(); }

  // One output that fails does not keep the others from being written.
  void write(const Report& report) const;

 private:
  const Format* format_;
  bool verbose_;
  std::vector<std::string> files_;
};

}  // namespace warpbound
