#pragma once

#include <array>
#include <string>
#include <vector>

namespace warpbound {

// A series of measured or calculated points. The axes are named like JSON fields, with their units.
struct Curve {
  std::string name;
  std::string x;
  std::string y;
  std::vector<std::array<double, 2>> points;
};

}  // namespace warpbound
