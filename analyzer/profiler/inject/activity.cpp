#include "analyzer/profiler/inject/activity.hpp"

#include <cmath>
#include <cstdlib>

#include "analyzer/gpu/cupti/cupti.hpp"
#include "analyzer/gpu/driver/cache_evictor.hpp"
#include "analyzer/gpu/driver/resident_counter.hpp"
#include "analyzer/profiler/inject/recording.hpp"
#include "models/base/arithmetic.hpp"

namespace warpbound {
namespace {

// A buffer holds some 1,000 launches. It is delivered only when they have all ended, so a small one arrives sooner.
constexpr std::size_t kBufferBytes = kMiB / 4;

// CUPTI launches this one itself, for each counted range.
constexpr std::string_view kProfilersOwnKernel = "WaitNs";

template <class Record>
Execution execution_of(const Record& record) {
  return {record.correlationId, static_cast<std::int64_t>(record.start), static_cast<std::int64_t>(record.end),
          record.streamId};
}

// Later record versions only add fields at the end.
void take_kernel(TraceCollector& collector, const CUpti_ActivityKernel9& kernel) {
  if (kernel.name == nullptr) return collector.add_unusable_record();
  if (kernel.name == kProfilersOwnKernel || kernel.name == kResidentCounterKernel || kernel.name == kEvictorKernel)
    return;
  if (kernel.start == 0 || kernel.end < kernel.start) return collector.add_unusable_record();
  LaunchRecord launch{.name = kernel.name,
                      .gpu = static_cast<int>(kernel.deviceId),
                      .grid = {kernel.gridX, kernel.gridY, kernel.gridZ},
                      .block = {kernel.blockX, kernel.blockY, kernel.blockZ},
                      .dynamic_shared_bytes = kernel.dynamicSharedMemory,
                      .static_shared_bytes = std::int64_t{kernel.staticSharedMemory},
                      .registers = int{kernel.registersPerThread},
                      .time_us = static_cast<double>(kernel.end - kernel.start) / 1000,
                      .in_graph = kernel.graphId != 0};
  if (kernel.clusterX * kernel.clusterY * kernel.clusterZ > 1)
    launch.cluster = Dim3{kernel.clusterX, kernel.clusterY, kernel.clusterZ};
  if (kernel.sharedMemoryExecuted > 0) launch.carveout_bytes = std::int64_t{kernel.sharedMemoryExecuted};
  collector.add_launch(launch, execution_of(kernel));
}

template <class Record>
void take_copy(TraceCollector& collector, const Record& copy,
               Transfers transfer = {.direction = CopyDirection::on_device}) {
  if (copy.start == 0) return;
  transfer.bytes = static_cast<double>(copy.bytes);
  collector.add_copy(copy.deviceId, execution_of(copy), transfer);
}

Transfers transfer_of(const CUpti_ActivityMemcpy5& copy) {
  const bool to_device =
      copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA;
  const bool to_host =
      copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH || copy.copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH;
  if (!to_device && !to_host) return {.direction = CopyDirection::on_device};
  const int host = to_device ? copy.srcKind : copy.dstKind;
  const bool is_managed =
      host == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED || host == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC;
  return {.direction = to_device ? CopyDirection::to_device : CopyDirection::to_host,
          .pageable = host == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE,
          .kind = host == CUPTI_ACTIVITY_MEMORY_KIND_PINNED ? CopyKind::pinned
                  : is_managed                              ? CopyKind::managed
                                                            : CopyKind::plain};
}

void take(TraceCollector& collector, const CUpti_Activity* record) {
  if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || record->kind == CUPTI_ACTIVITY_KIND_KERNEL) {
    take_kernel(collector, *reinterpret_cast<const CUpti_ActivityKernel9*>(record));
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    take_copy(collector, *reinterpret_cast<const CUpti_ActivityMemset4*>(record));
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    take_copy(collector, *reinterpret_cast<const CUpti_ActivityMemcpyPtoP4*>(record));
  } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = *reinterpret_cast<const CUpti_ActivityMemcpy5*>(record);
    take_copy(collector, copy, transfer_of(copy));
  }
}

void give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::malloc(kBufferBytes));
  *size = *buffer != nullptr ? kBufferBytes : 0;
  *most_records = 0;
}

void take_records(TraceCollector& collector, CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                  std::size_t used) {
  try {
    CUpti_Activity* record = nullptr;
    while (WARPBOUND_CUPTI_RESULT(cuptiActivityGetNextRecord, buffer, used, &record) == CUPTI_SUCCESS)
      take(collector, record);
    std::size_t dropped = 0;
    WARPBOUND_CUPTI_RESULT(cuptiActivityGetNumDroppedRecords, context, stream, &dropped);
    if (dropped > 0) collector.records_were_lost();
  } catch (const std::exception& error) {
    collector.add_note(std::string("Records were lost: ") + error.what());
  }
}

void take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*size*/,
                 std::size_t used) {
  if (const auto recording = Recording::current())
    take_records(recording->recorder().collector(), context, stream, buffer, used);
  std::free(buffer);
}

}  // namespace

// CUPTI cannot be asked, but refuses one kind of kernel record while the other, which profilers use, is on.
bool are_kernels_traced() {
  const CUptiResult result = WARPBOUND_CUPTI_RESULT(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_KERNEL);
  if (result == CUPTI_SUCCESS) WARPBOUND_CUPTI_RESULT(cuptiActivityDisable, CUPTI_ACTIVITY_KIND_KERNEL);
  return result == CUPTI_ERROR_NOT_COMPATIBLE || result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
}

bool is_clock_replaced() {
  constexpr double same_clock_ns = 60e9;
  std::uint64_t now = 0;
  WARPBOUND_CUPTI(cuptiGetTimestamp, &now);
  return std::abs(static_cast<double>(now) - static_cast<double>(wall_clock_ns())) > same_clock_ns;
}

void record_activity() {
  WARPBOUND_CUPTI(cuptiActivityRegisterTimestampCallback, wall_clock_ns);
  WARPBOUND_CUPTI(cuptiActivityRegisterCallbacks, give_buffer, take_buffer);
  for (const CUpti_ActivityKind kind : kTracedKinds) WARPBOUND_CUPTI(cuptiActivityEnable, kind);
}

void stop_activity() {
  for (const CUpti_ActivityKind kind : kTracedKinds) WARPBOUND_CUPTI_RESULT(cuptiActivityDisable, kind);
  flush_activity(true);  // No buffer of ours may reach the next profiler.
}

void flush_activity(bool all) {
  WARPBOUND_CUPTI_RESULT(cuptiActivityFlushAll, all ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
}

}  // namespace warpbound
