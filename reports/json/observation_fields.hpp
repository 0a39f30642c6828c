#pragma once

#include "models/data/observation.hpp"
#include "reports/json/field_macro.hpp"
#include "reports/json/simulation_fields.hpp"

namespace warpbound {

void fields(auto& field, Counters& value) {
  for (const Counter counter : all_of<Counter>()) field.if_set(name_of(counter), value[counter]);
}

void fields(auto& field, Resources& value) {
  WARPBOUND_FIELD(registers);
  WARPBOUND_FIELD(static_shared_bytes);
  WARPBOUND_FIELD(stack_bytes);
  WARPBOUND_FIELD(spill_store_bytes);
  WARPBOUND_FIELD(spill_load_bytes);
  WARPBOUND_FIELD(barriers);
  WARPBOUND_FIELD(max_threads);
  field.unless_usual("unbounded_stack", value.unbounded_stack, false);
  field.unless_usual("tensor_memory", value.tensor_memory, false);
  field.unless_usual("tensor_columns", value.tensor_columns, std::optional<int>());
  field.unless_usual("debug_build", value.debug_build, false);
  field.added("callee_spill_bytes", value.callee_spill_bytes);
  field.unless_usual("from_linker", value.from_linker, false);
}

void fields(auto& field, Tiling& value) {
  WARPBOUND_FIELD(stages);
  WARPBOUND_FIELD(tile);
  WARPBOUND_FIELD(products);
  WARPBOUND_FIELD(depth);
  WARPBOUND_FIELD(element_bytes);
  WARPBOUND_FIELD(is_chained);
  field.added("reduces", value.reduces);
  field.added("grid_axes", value.grid_axes);
}

void fields(auto& field, LaunchShape& value) {
  WARPBOUND_FIELD(grid);
  WARPBOUND_FIELD(block);
  WARPBOUND_FIELD(dynamic_shared_bytes);
  WARPBOUND_FIELD(carveout_bytes);
  WARPBOUND_FIELD(cluster);
  field.unless_usual("cooperative", value.cooperative, false);
}

void fields(auto& field, ReportedResidency& value) {
  WARPBOUND_FIELD(blocks_per_sm);
  WARPBOUND_FIELD(limits);
  WARPBOUND_FIELD(active_clusters);
  field.added("achieved_occupancy", value.achieved_occupancy);
}

void fields(auto& field, Caller& value) {
  WARPBOUND_FIELD(file);
  WARPBOUND_FIELD(line);
  WARPBOUND_FIELD(source);
  WARPBOUND_FIELD(function);
  WARPBOUND_FIELD(module);
  field("operator", value.operator_name);
  WARPBOUND_FIELD(shapes);
  WARPBOUND_FIELD(backward);
  WARPBOUND_FIELD(total_us);
  field.unless_usual("compiled", value.is_compiled, false);
  field.unless_usual("optimizer", value.in_optimizer, false);
}

void fields(auto& field, StepShare& value) {
  WARPBOUND_FIELD(row);
  WARPBOUND_FIELD(launch_count);
  WARPBOUND_FIELD(time_us);
}

void fields(auto& field, Timing& value) {
  WARPBOUND_FIELD(launch_count);
  WARPBOUND_FIELD(spread);
  WARPBOUND_FIELD(cache);
  WARPBOUND_FIELD(total_us);
  field.added("timed_count", value.timed_count);
  field.unless_usual("refilled", value.refilled, false);
}

void fields(auto& field, DeclaredWork& value) {
  WARPBOUND_FIELD(bytes);
  WARPBOUND_FIELD(written_bytes);
  WARPBOUND_FIELD(flops);
  WARPBOUND_FIELD(pipe);
  WARPBOUND_FIELD(bytes_in_flight);
}

void fields(auto& field, Experiment& value) {
  WARPBOUND_FIELD(blocks_per_sm);
  WARPBOUND_FIELD(sms);
  WARPBOUND_FIELD(time_us);
  WARPBOUND_FIELD(predicted_time_us);
}

void fields(auto& field, BufferCheck& value) {
  WARPBOUND_FIELD(argument);
  WARPBOUND_FIELD(bytes);
  WARPBOUND_FIELD(changed_elements);
  WARPBOUND_FIELD(non_finite_elements);
}

void fields(auto& field, LineStalls& value) {
  WARPBOUND_FIELD(file);
  WARPBOUND_FIELD(line);
  WARPBOUND_FIELD(share);
  WARPBOUND_FIELD(reasons);
  WARPBOUND_FIELD(source);
}

void fields(auto& field, Scope& value) {
  WARPBOUND_FIELD(name);
  WARPBOUND_FIELD(total_us);
}

void fields(auto& field, Sampling& value) {
  WARPBOUND_FIELD(launches);
  WARPBOUND_FIELD(samples);
  WARPBOUND_FIELD(interval_us);
  WARPBOUND_FIELD(own_share);
}

void fields(auto& field, OutputCheck& value) {
  WARPBOUND_FIELD(close_values);
  WARPBOUND_FIELD(different_values);
  WARPBOUND_FIELD(untyped_bytes);
  WARPBOUND_FIELD(unwritten_bytes);
}

void fields(auto& field, Replay& value) {
  WARPBOUND_FIELD(is_edited);
  WARPBOUND_FIELD(program_time_us);
  WARPBOUND_FIELD(outputs);
  WARPBOUND_FIELD(original_time_us);
  WARPBOUND_FIELD(original_outputs);
  field.added("is_fixed_point", value.is_fixed_point);
}

void fields(auto& field, Observation& value) {
  WARPBOUND_FIELD(name);
  WARPBOUND_FIELD(demangled);
  WARPBOUND_FIELD(arch);
  WARPBOUND_FIELD(origin);
  WARPBOUND_FIELD(parameters);
  WARPBOUND_FIELD(resources);
  WARPBOUND_FIELD(launch);
  WARPBOUND_FIELD(time_us);
  WARPBOUND_FIELD(timing);
  WARPBOUND_FIELD(declared);
  WARPBOUND_FIELD(reported);
  WARPBOUND_FIELD(experiments);
  WARPBOUND_FIELD(buffers);
  WARPBOUND_FIELD(matches_reference);
  WARPBOUND_FIELD(lines);
  WARPBOUND_FIELD(notes);
  WARPBOUND_FIELD(error);
  WARPBOUND_FIELD(counters);
  field.unless_usual("counter_source", value.counters.source, CounterSource::counted);
  WARPBOUND_FIELD(extra_metrics);
  field.added("scopes", value.scopes);
  field.added("callers", value.callers);
  field.if_set("step", value.step);
  field.added("sampling", value.sampling);
  field.added("simulation", value.simulation);
  field.unless_usual("from_python", value.from_python, false);
  field.added("unread", value.unread);
  field.unless_usual("is_collective", value.is_collective, false);
  field.added("not_simulated", value.not_simulated);
  field.added("tiling", value.tiling);
  field.added("replay", value.replay);
  field.if_set("launch_file", value.launch_file);
}

}  // namespace warpbound
