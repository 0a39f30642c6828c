#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpbound {

using TensorShape = std::vector<std::int64_t>;

// The line of the user's Python that led to a launch. For a backward pass it is the line of the forward one.
struct CallSite {
  std::string file;
  int line = 0;
  std::string function;
  std::optional<std::string> module;  // the class of the innermost module, such as LlamaMLP.Linear
  bool is_compiled = false;           // It ran code that torch.compile generated.
  bool in_optimizer = false;
  bool is_tuning = false;  // A compiler or an autotuner was timing its candidates.
};

// Where launches came from, and their time.
struct Caller : CallSite {
  std::optional<std::string> source;
  std::optional<std::string> operator_name;  // the outermost, such as aten::linear
  std::vector<TensorShape> shapes;           // of that operator's tensors
  bool backward = false;
  double total_us = 0;
};

}  // namespace warpbound
