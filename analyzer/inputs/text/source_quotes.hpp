#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warpbound {

// Reads the lines of source that a report quotes, each file once.
class SourceQuotes {
 public:
  // Returns nothing for a file that cannot be read, or that is shorter.
  std::optional<std::string> line_of(const std::string& file, int line);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace warpbound
