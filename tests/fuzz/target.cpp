#include "tests/fuzz/parsers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  warpbound::parsers::accepts(warpbound::parsers::WARPBOUND_FUZZED_PARSER, {data, size});
  return 0;
}
