#include "models/arithmetic.hpp"
#include "models/counters.hpp"
#include "models/curve.hpp"
#include "models/device_profile.hpp"
#include "models/errors.hpp"
#include "models/gpu_names.hpp"
#include "models/launch.hpp"
#include "models/named_enum.hpp"
#include "models/observation.hpp"
#include "models/strings.hpp"
#include "models/wording.hpp"
#include "user.hpp"

using namespace warpbound;

namespace {

WARPBOUND_NAMED_ENUM(Colour, red, green)

// Programs may have stored these numbers, or listed an EnumMap's values in this order.
static_assert(static_cast<int>(Failure::machine_lacks) == 3 && static_cast<int>(Counter::stall_warpgroup) == 64);
static_assert(static_cast<int>(Unit::block_start) == 9 && static_cast<int>(Limiter::small_grid) == 13);
static_assert(static_cast<int>(Basis::experiment) == 3 && static_cast<int>(Rule::max_slowdown) == 11);
static_assert(static_cast<int>(Verdict::latency) == 3 && static_cast<int>(Pipe::tensor) == 4);
static_assert(is_stall(Counter::stall_drain) && !is_stall(Counter::cycles) && is_floating(ValueType::half));

template <class Work>
std::string input_error_of(Work work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

void use_text() {
  CHECK(concat(trim(" a "), 1, lowercase("B")) == "a1b" && contains("abc", "b"));
  CHECK(split("a,b", ',').size() == 2 && join({"a", "b"}, "+") == "a+b" && replace_all("aa", "a", "b") == "bb");
  CHECK(contains(suggestion("gird", {"grid"}), "grid"));
  CHECK(number_text(1120) == "1,120" && fixed_text(0.5, 2) == "0.50" && count_text(1000) == "1,000");
  CHECK(percent_text(0.5) == "50%" && bytes_text(kKiB) == "1 KiB" && time_text(2000) == "2 ms");
  CHECK(rate_text(2000, "B") == "2 TB/s" && speedup_text(1.25) == "1.25x");
  CHECK(plural(2, "block") == "2 blocks" && ordinal_text(5) == "fifth");
}

void use_enums_and_errors() {
  constexpr EnumMap<Colour, int> weights{{1, 2}};
  CHECK(weights[parse_enum<Colour>("Green", "colour")] == 2 && name_of(all_of<Colour>().back()) == "green");
  CHECK(count_of<Colour>() == names_of<Colour>().size() && choose("b", split_enumerators("a, b"), "letter") == 1);
  CHECK(input_error_of([] { with_context("here", [] { throw InputError("bad"); }); }) == "here: bad");
  CHECK(MachineError("").failure() == Failure::machine_lacks && ImpossibleLaunch("").failure() == Failure::rejected);
}

void use_profiles() {
  DeviceProfile profile = hopper();
  profile.curves.push_back(Curve{"dram_read", "bytes", "gb_per_s", {{1, 2}}});
  CHECK(profile.curve("dram_read") != nullptr && profile.limits().name == "sm_90");
  CHECK(describes(profile, {"H100", "", 90, 132, 1980, 2619}));
  profile.sm_count = 0;
  CHECK(contains(input_error_of([&] { validate(profile); }), NotPositive("sm_count").key));
  CHECK(gpu_model("NVIDIA GeForce RTX 4090") == "rtx4090" && capability_of_gpu("A100") == 80);
}

void use_launches() {
  const std::vector<Argument> arguments{buffer_argument(ValueType::float32, 8, Fill::random),
                                        integer_argument(ValueType::int32, 3), floating_argument(ValueType::half, 0.5)};
  CHECK(decode_value(ValueType::half, arguments[2].bits) == 0.5 && size_of(ValueType::half) == 2);
  CHECK(pack(arguments[0]).pointers.size() == 1);
  CHECK(contains(input_error_of([&] { check_arguments(arguments, {8}, "k(float*)"); }), "k(float*)"));
  Observation observation = describe({.name = "k", .block = Dim3{32, 4, 1}}, &architecture_named("sm_90"));
  CHECK(block_needs(observation, architecture_named("sm_90"))->threads == volume({32, 4, 1}));
  observation.buffers = {{1, kMiB}};
  CHECK(buffer_bytes(observation) == kMiB);
}

}  // namespace

void use_basics() {
  CHECK(divide_up(5, 2) == 3 && round_up(5, 2) == 6 && quantile({1, 2, 3}, 0.5) == 2);
  CHECK(bisect(0, 8, 30, [](double value) { return value > 3; }) < 3.001);
  const Readings readings{counted_copy().counters, {{"extra", 1}}};
  const Counters& counters = readings.counters;
  CHECK(!counters.empty() && counters.has(Counter::loads) && counters.or_zero(Counter::fp64_busy) == 0);
  CHECK(counters.ratio(Counter::load_cycles, Counter::loads) == 900 && stall_name(Counter::stall_memory) == "memory");
  CHECK(counters.sum({Counter::loads}) == counters.largest({Counter::loads, Counter::fma_busy}));
  for (const auto use : {use_text, use_enums_and_errors, use_profiles, use_launches}) use();
}
