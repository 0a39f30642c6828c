#pragma once

#include "analyzer/launch/launch.hpp"

namespace warpbound {

inline std::string bytes_of(std::initializer_list<std::uint64_t> words) {
  return {reinterpret_cast<const char*>(words.begin()), words.size() * sizeof(std::uint64_t)};
}

// A launch that no launch file can describe. `table` holds a pointer into the middle of `counts`, and the variable
// `more` one to its start. Each thread adds the two counts that it finds so, 7 and 3. It stores the sum through
// `first`, reads it back through `second`, which is the same buffer, and adds 1 to its word of `out` that many times.
// The regions touch each other, as an allocator's do.
inline Launch linked_launch(std::uint64_t start = 0x3000'0000'0200) {
  constexpr const char* ptx = R"(.version 8.0
.target sm_75
.address_size 64
.visible .global .u64 more;
.visible .entry linked(.param .u64 table, .param .u64 first, .param .u64 second, .param .u64 out) {
  .reg .b32 %r<6>; .reg .b64 %d<9>; .reg .pred %p;
  ld.param.u64 %d0, [table]; ld.param.u64 %d1, [first]; ld.param.u64 %d2, [second]; ld.param.u64 %d3, [out];
  ld.global.u64 %d4, [%d0+8]; ld.global.u32 %r0, [%d4];
  ld.global.u64 %d5, [more]; ld.global.u32 %r1, [%d5+12];
  add.u32 %r0, %r0, %r1;
  mov.u32 %r2, %tid.x;
  mad.wide.u32 %d6, %r2, 4, %d1; st.global.u32 [%d6], %r0;
  mad.wide.u32 %d7, %r2, 4, %d2; ld.global.u32 %r3, [%d7];
  mad.wide.u32 %d8, %r2, 4, %d3;
  mov.u32 %r4, 0;
NEXT:
  ld.global.u32 %r5, [%d8]; add.u32 %r5, %r5, 1; st.global.u32 [%d8], %r5;
  add.u32 %r4, %r4, 1; setp.lt.u32 %p, %r4, %r3; @%p bra NEXT;
  ret;
})";
  const std::uint64_t counts = start, shared = counts + 256, out = shared + 128, table = out + 128;
  return {.code = std::make_shared<const Code>(Code{.ptx = ptx}),
          .symbol = "linked",
          .resources = {.registers = 16, .static_shared_bytes = 0},
          .block = {32, 1, 1},
          .parameters = {bytes_of({table}), bytes_of({shared}), bytes_of({shared}), bytes_of({out})},
          .variables = {{"more", contents_of_bytes(bytes_of({counts}))}},
          .regions = {{table, contents_of_bytes(bytes_of({0, counts + 28}), ValueType::uint64), "the table"},
                      {counts, {ValueType::uint32, 64, Fill::iota}, "the counts"},
                      {shared, {ValueType::uint32, 32}, "the shared buffer"},
                      {out, {ValueType::uint32, 32}, "the output"}}};
}

}  // namespace warpbound
