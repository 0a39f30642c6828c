#pragma once

#include "models/data/program_summary.hpp"
#include "reports/json/field_macro.hpp"

namespace warpbound {

void fields(auto& field, Overhead& value) {
  WARPBOUND_FIELD(run_us);
  WARPBOUND_FIELD(held_us);
  WARPBOUND_FIELD(exit_us);
  field.added("added_us", value.added_us);
  field.added("loop_slowdown", value.loop_slowdown);
}

void fields(auto& field, Tensor& value) {
  WARPBOUND_FIELD(storage);
  field.unless_usual("offset", value.offset, std::int64_t{0});
  WARPBOUND_FIELD(type);
  WARPBOUND_FIELD(shape);
  WARPBOUND_FIELD(bytes);
  field.unless_usual("contiguous", value.is_contiguous, true);
}

void fields(auto& field, StepWork& value) {
  WARPBOUND_FIELD(kind);
  field.if_set("row", value.row);
  WARPBOUND_FIELD(time_us);
  field.unless_usual("hidden_us", value.hidden_us, 0.0);
  WARPBOUND_FIELD(gap_us);
  WARPBOUND_FIELD(host_us);
  field.unless_usual("stall_us", value.stall_us, 0.0);
  field.unless_usual("bytes", value.bytes, 0.0);
  field.unless_usual("pageable", value.pageable, false);
  field.unless_usual("in_graph", value.in_graph, false);
}

void fields(auto& field, StepOperation& value) {
  field.if_set("caller", value.caller);
  field.if_set("name", value.name);
  field.if_set("number", value.number);
  WARPBOUND_FIELD(reads);
  WARPBOUND_FIELD(writes);
  WARPBOUND_FIELD(work);
}

void fields(auto& field, Step& value) {
  WARPBOUND_FIELD(count);
  WARPBOUND_FIELD(time_us);
  WARPBOUND_FIELD(idle_time_us);
  WARPBOUND_FIELD(basis);
  WARPBOUND_FIELD(startup_us);
  WARPBOUND_FIELD(shapes_vary);
  WARPBOUND_FIELD(operations);
}

void fields(auto& field, ProgramLine& value) {
  WARPBOUND_FIELD(file);
  WARPBOUND_FIELD(line);
  WARPBOUND_FIELD(source);
  WARPBOUND_FIELD(module);
  WARPBOUND_FIELD(total_us);
  WARPBOUND_FIELD(step_us);
  WARPBOUND_FIELD(backward_share);
  WARPBOUND_FIELD(floor_us);
  WARPBOUND_FIELD(verdict);
}

void fields(auto& field, Transfers& value) {
  WARPBOUND_FIELD(direction);
  WARPBOUND_FIELD(pageable);
  WARPBOUND_FIELD(count);
  WARPBOUND_FIELD(bytes);
  WARPBOUND_FIELD(time_us);
  WARPBOUND_FIELD(overlapped_us);
  field.unless_usual("kind", value.kind, CopyKind::plain);
}

void fields(auto& field, Gaps& value) {
  WARPBOUND_FIELD(count);
  WARPBOUND_FIELD(time_us);
}

void fields(auto& field, ProgramSummary& value) {
  WARPBOUND_FIELD(process);
  WARPBOUND_FIELD(complete);
  WARPBOUND_FIELD(launch_count);
  WARPBOUND_FIELD(kernel_time_us);
  WARPBOUND_FIELD(span_us);
  WARPBOUND_FIELD(idle_time_us);
  WARPBOUND_FIELD(tiny_launch_count);
  WARPBOUND_FIELD(transfers);
  WARPBOUND_FIELD(time_shares);
  WARPBOUND_FIELD(counted_share);
  WARPBOUND_FIELD(findings);
  field.added("scopes", value.scopes);
  field.added("overhead", value.overhead);
  field.added("gaps", value.gaps);
  field.added("simulated_on", value.simulated_on);
  field.added("lines", value.lines);
  field.added("step", value.step);
}

}  // namespace warpbound
