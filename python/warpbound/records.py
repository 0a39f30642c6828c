"""The objects of a report. Made from its schema by scripts/python_records.py."""
from typing import Literal

from .record import Record


class Architecture(Record):
    name: str
    warps_per_sm: int
    blocks_per_sm: int
    threads_per_block: int
    registers_per_sm: int
    registers_per_block: int
    registers_per_thread: int
    register_allocation_unit: int
    register_partitions: int
    launch_check_partitions: int
    shared_bytes_per_sm: int
    shared_bytes_per_block: int
    shared_allocation_unit: int
    reserved_shared_bytes: int
    carveouts_kib: list[int]
    barriers_per_sm: int
    blocks_per_cluster: int
    fp32_lanes: int
    fp64_lanes: int


class Dram(Record):
    bytes: int | None
    peak_gb_per_s: float | None
    read_gb_per_s: float | None
    write_gb_per_s: float | None
    copy_gb_per_s: float | None
    random_gb_per_s: float | None
    latency_cycles: float | None
    far_latency_cycles: float | None
    loaded_latency_cycles: float | None
    read_queueing: float | None
    copy_queueing: float | None


class BulkCopies(Record):
    latency_cycles: float | None
    dram_gb_per_s: float | None
    l2_gb_per_s: float | None
    tiled_l2_gb_per_s: float | None


class Fp32(Record):
    peak_gops: float | None
    measured_gops: float | None
    latency_cycles: float | None


class Pipes(Record):
    fp32: Fp32
    fp64: Fp32
    integer: Fp32
    special: Fp32
    tensor: Fp32


class Host(Record):
    pinned_to_device_gb_per_s: float | None
    pinned_to_host_gb_per_s: float | None
    pageable_to_device_gb_per_s: float | None
    pageable_to_host_gb_per_s: float | None


class Curve(Record):
    name: str
    x: str
    y: str
    points: list[list[float]]


class Device(Record):
    name: str
    display_name: str
    source: Literal["custom", "measured", "data_sheet", "attributes"]
    description: str | None
    arch: str
    architecture: Architecture | None
    sm_count: int
    sm_clock_mhz: float
    memory_clock_mhz: float | None
    dram: Dram
    l2: Dram
    l1: Dram
    shared: Dram
    bulk_copies: BulkCopies | None
    pipes: Pipes
    tensor_clock_mhz: float | None
    random_tensor_clock_mhz: float | None
    tensor_fp32_overlap: float | None
    atomics_per_us: float | None
    block_starts_per_us: float | None
    host: Host
    curves: list[Curve]


class Sweep(Record):
    best: int | None
    noise: float | None
    ties: list[int]
    code: list[str] | None


class Transfer(Record):
    direction: Literal["to_device", "to_host", "on_device"]
    pageable: bool
    count: int
    bytes: float
    time_us: float
    overlapped_us: float
    kind: Literal["plain", "pinned", "managed", "prefetch", "migration"] | None


class TimeShares(Record):
    unknown: float
    bandwidth: float
    compute: float
    latency: float


class Location(Record):
    file: str
    line: int
    source: str | None


class Change(Record):
    tile: list[int] | None
    tile_depth: int | None
    num_warps: int | None
    num_stages: int | None
    split: int | None
    work_factor: int | None
    block: int | None
    blocks: int | None
    load_bytes: int | None
    pad_bytes: int | None
    max_registers: int | None
    max_shared_bytes: int | None


class Finding(Record):
    id: str
    severity: Literal["info", "warning", "error"]
    message: str
    speedup: float | None
    location: Location | str | None
    kernel: str | None
    changes_results: bool | None
    change: Change | None


class Scope(Record):
    name: str
    total_us: float


class Overhead(Record):
    run_us: float
    held_us: float
    exit_us: float
    added_us: float | None
    loop_slowdown: float | None


class EagerLaunch(Record):
    count: int
    time_us: float


class Gaps(Record):
    eager_launch: EagerLaunch
    warm_up: EagerLaunch
    graph_launch: EagerLaunch
    graph_node: EagerLaunch
    tiny_graph_node: EagerLaunch
    copy: EagerLaunch
    long_wait: EagerLaunch


class Line(Record):
    file: str
    line: int
    source: str | None
    module: str | None
    total_us: float
    step_us: float | None
    backward_share: float | None
    floor_us: float | None
    verdict: Literal["unknown", "bandwidth", "compute", "latency"]


class Caller(Record):
    file: str
    line: int
    source: str | None
    function: str
    module: str | None
    operator: str | None
    shapes: list[list[int]]
    backward: bool
    total_us: float
    compiled: bool | None
    optimizer: bool | None


class Read(Record):
    storage: int
    offset: int | None
    type: str
    shape: list[int]
    bytes: float
    contiguous: bool | None


class Work(Record):
    kind: Literal["kernel", "copy", "upload", "download", "wait"]
    row: int | None
    time_us: float
    hidden_us: float | None
    gap_us: float
    host_us: float
    stall_us: float | None
    bytes: float | None
    pageable: bool | None
    in_graph: bool | None


class Operation(Record):
    caller: Caller | None
    name: str | None
    number: int | None
    reads: list[Read]
    writes: list[Read]
    work: list[Work]


class Step(Record):
    count: int
    time_us: float
    idle_time_us: float
    basis: Literal["traced", "untraced"]
    startup_us: float
    shapes_vary: bool
    operations: list[Operation]


class Program(Record):
    process: int | None
    complete: bool
    launch_count: int
    kernel_time_us: float
    span_us: float | None
    idle_time_us: float | None
    tiny_launch_count: int
    transfers: list[Transfer]
    time_shares: TimeShares
    counted_share: float
    findings: list[Finding]
    scopes: list[Scope] | None
    overhead: Overhead | None
    gaps: Gaps | None
    simulated_on: str | None
    lines: list[Line] | None
    step: Step | None


class Run(Record):
    command: str
    input: str | None
    host: str | None
    rank: int | None
    sweep: Sweep | None
    program: Program | None
    notes: list[str]
    unread: list[str] | None
    gpus: list[str] | None
    calls: int | None
    may_omit: Literal["none", "files", "kernels"] | None
    concurrent: bool | None


class Resources(Record):
    registers: int | None
    static_shared_bytes: int | None
    stack_bytes: int | None
    spill_store_bytes: int | None
    spill_load_bytes: int | None
    barriers: int | None
    max_threads: int | None
    unbounded_stack: bool | None
    tensor_memory: bool | None
    tensor_columns: int | None
    debug_build: bool | None
    callee_spill_bytes: int | None
    from_linker: bool | None


class Launch(Record):
    grid: list[int] | None
    block: list[int] | None
    dynamic_shared_bytes: int | None
    carveout_bytes: int | None
    cluster: list[int] | None
    cooperative: bool | None


class Timing(Record):
    launch_count: int | None
    spread: float | None
    cache: Literal["warm", "cold"] | None
    total_us: float | None
    timed_count: int | None
    refilled: bool | None


class Declared(Record):
    bytes: float | None
    written_bytes: float | None
    flops: float | None
    pipe: Literal["fp32", "fp64", "integer", "special", "tensor"] | None
    bytes_in_flight: float | None


class Limits(Record):
    warps: int | None
    blocks: int | None
    registers: int | None
    shared_memory: int | None
    barriers: int | None
    clusters: int | None
    tensor_memory: int | None


class Reported(Record):
    blocks_per_sm: int | None
    limits: Limits
    active_clusters: int | None
    achieved_occupancy: float | None


class Experiment(Record):
    blocks_per_sm: int
    sms: int
    time_us: float
    predicted_time_us: float | None


class Buffer(Record):
    argument: int
    bytes: int
    changed_elements: int
    non_finite_elements: int


class KernelLine(Record):
    file: str
    line: int
    share: float
    reasons: dict[str, float]
    source: str | None


class Counters(Record):
    duration_us: float | None
    cycles: float | None
    active_cycles: float | None
    warp_cycles: float | None
    instructions: float | None
    thread_instructions: float | None
    dram_bytes_read: float | None
    dram_bytes_written: float | None
    dram_busy: float | None
    l2_bytes_read: float | None
    l2_tag_busy: float | None
    l2_data_busy: float | None
    l2_output_busy: float | None
    l2_input_busy: float | None
    l2_busy: float | None
    l2_hit_rate: float | None
    l1_data_busy: float | None
    l1_request_busy: float | None
    l1_writeback_busy: float | None
    l1_miss_busy: float | None
    l1_busy: float | None
    l1_hit_rate: float | None
    issue_busy: float | None
    alu_busy: float | None
    fma_busy: float | None
    fma_heavy_busy: float | None
    fp64_busy: float | None
    special_busy: float | None
    tensor_busy: float | None
    sm_busy: float | None
    loads: float | None
    load_cycles: float | None
    global_load_requests: float | None
    global_load_sectors: float | None
    global_store_requests: float | None
    global_store_sectors: float | None
    global_load_bytes_per_sector: float | None
    global_store_bytes_per_sector: float | None
    local_load_sectors: float | None
    local_store_sectors: float | None
    shared_wavefronts: float | None
    shared_bank_conflicts: float | None
    fp32_fma: float | None
    fp32_add: float | None
    fp32_mul: float | None
    fp64_fma: float | None
    fp64_add: float | None
    fp64_mul: float | None
    stall_memory: float | None
    stall_short_memory: float | None
    stall_dependency: float | None
    stall_issuing: float | None
    stall_not_selected: float | None
    stall_pipe_full: float | None
    stall_shared_queue: float | None
    stall_global_queue: float | None
    stall_barrier: float | None
    stall_memory_barrier: float | None
    stall_drain: float | None
    stall_branch: float | None
    stall_dispatch: float | None
    stall_no_instruction: float | None
    stall_constant: float | None
    stall_sleeping: float | None
    stall_warpgroup: float | None
    l2_bytes_written: float | None
    bulk_bytes_read: float | None
    shared_loads: float | None
    shared_load_cycles: float | None
    fp16_busy: float | None
    conversions: float | None
    atomic_sectors: float | None
    reduction_sectors: float | None
    shared_atomic_wavefronts: float | None
    l2_atomic_busy: float | None
    hottest_l2_atomic_busy: float | None
    hottest_l2_tag_busy: float | None
    tensor_fp16_ops: float | None
    tensor_fp16_sum_ops: float | None
    tensor_bf16_ops: float | None
    tensor_tf32_ops: float | None
    tensor_fp64_ops: float | None
    tensor_fp8_ops: float | None
    tensor_int8_ops: float | None
    fp32_fma_pairs: float | None
    fp32_add_pairs: float | None
    fp32_mul_pairs: float | None
    memory_busy: float | None
    tensor_fp4_ops: float | None


class KernelStep(Record):
    row: int
    launch_count: int
    time_us: float


class Sampling(Record):
    launches: int
    samples: float
    interval_us: float
    own_share: float


class Life(Record):
    cycles: float
    longest_cycles: float
    sectors_per_wait: float
    shares_sm: bool | None


class Traffic(Record):
    blocks_per_sm: int
    l2_bytes: float
    dram_bytes: float


class Costs(Record):
    instructions: float
    excess_sectors: float
    dram_bytes: float
    bank_conflicts: float
    local_sectors: float
    atomics: float
    idle_lanes: float
    fp64: float
    special: float
    memory_wait: float
    barrier_wait: float
    constant_replays: float
    argument_copies: float
    shared_atomics: float
    divisions: float


class WorstRequest(Record):
    cost: Literal[
        "instructions", "excess_sectors", "dram_bytes", "bank_conflicts", "local_sectors", "atomics", "idle_lanes",
        "fp64", "special", "memory_wait", "barrier_wait", "constant_replays", "argument_copies", "shared_atomics",
        "divisions"
    ]
    is_store: bool
    taken: float
    needed: float
    bytes_per_thread: int


class SimulationLine(Record):
    file: str
    line: int
    source: str | None
    costs: Costs
    worst_requests: list[WorstRequest] | None


class Simulation(Record):
    counters: Counters
    blocks_run: int
    assumptions: list[str]
    trust: Literal["full", "partial", "weak", "none"]
    life: Life
    dram_page_openings: float
    scattered_dram_bytes: float
    traffic: list[Traffic]
    lines: list[SimulationLine]
    gaps: list[str] | None
    compiler: str | None
    release: str | None
    touched_bytes: float | None


class Tiling(Record):
    stages: int | None
    tile: list[int]
    products: int
    depth: int
    element_bytes: int
    is_chained: bool
    reduces: bool | None
    grid_axes: int | None


class Outputs(Record):
    close_values: int
    different_values: int
    untyped_bytes: int
    unwritten_bytes: int


class Replay(Record):
    is_edited: bool
    program_time_us: float | None
    outputs: Outputs | None
    original_time_us: float | None
    original_outputs: Outputs | None
    is_fixed_point: bool | None


class Bottleneck(Record):
    verdict: Literal["unknown", "bandwidth", "compute", "latency"]
    limiter: Literal[
        "dram", "l2", "l1_shared", "fp32", "fp16", "fp64", "integer", "special", "tensor", "issue", "block_launch",
        "memory_latency", "execution_latency", "barrier", "small_grid"
    ] | None
    basis: Literal["description", "timing", "simulation", "sampling", "counters", "experiment"]
    confidence: Literal["low", "medium", "high"] | None
    evidence: list[str]
    shares: dict[str, float] | None


class Allocation(Record):
    registers: int
    static_shared_bytes: int
    dynamic_shared_bytes: int
    reserved_shared_bytes: int
    rounding_shared_bytes: int
    total_shared_bytes: int
    shared_bytes_per_sm: int


class Waves(Record):
    count: float
    blocks_per_wave: int
    tail_blocks: int
    efficiency: float


class Cliff(Record):
    resource: Literal["warps", "blocks", "registers", "shared_memory", "barriers", "clusters", "tensor_memory"]
    direction: Literal["gain", "loss"]
    value: int
    change: int
    blocks_per_sm: int
    message: str


class Occupancy(Record):
    blocks_per_sm: int | None
    warps_per_sm: int | None
    theoretical: float | None
    achieved: float | None
    limiters: list[Literal["warps", "blocks", "registers", "shared_memory", "barriers", "clusters", "tensor_memory"]]
    limits: Limits
    assumed_block_size: int | None
    allocation: Allocation | None
    waves: Waves | None
    active_clusters: int | None
    cliffs: list[Cliff]
    best_block_sizes: list[int]
    problems: list[str]
    notes: list[str]
    curves: list[Curve]


class Utilization(Record):
    dram: float | None
    l2: float | None
    l1_shared: float | None
    fp32: float | None
    fp64: float | None
    integer: float | None
    special: float | None
    tensor: float | None
    issue: float | None
    block_start: float | None


class LittlesLaw(Record):
    latency_cycles: float | None
    idle_latency_cycles: float | None
    bytes_in_flight_per_sm: float | None
    ideal_bytes_per_sm: float | None
    bytes_needed_per_sm: float | None
    warps_needed_per_sm: float | None
    bytes_needed_per_thread: float | None


class Roofline(Record):
    dram_gb_per_s: float | None
    dram_ceiling_gb_per_s: float | None
    gflop_per_s: float | None
    ceiling_gflop_per_s: float | None
    flops_per_byte: float | None
    ridge_flops_per_byte: float | None
    share_of_roof: float | None
    flops_basis: Literal["counted", "declared", "estimated"] | None


class WhatIfOccupancy(Record):
    blocks_per_sm: int
    time_us: float


class WhatIfDevice(Record):
    device: str
    time_us: float | None
    source: Literal["custom", "measured", "data_sheet", "attributes"]


class Sm(Record):
    sms: int
    time_us: float


class WhatIf(Record):
    occupancy: list[WhatIfOccupancy]
    devices: list[WhatIfDevice]
    advice: str | None
    sms: list[Sm] | None


class Kernel(Record):
    key: str
    device: int | None
    run: int
    name: str
    demangled: str
    arch: str | None
    origin: str | None
    parameters: dict[str, str]
    resources: Resources
    launch: Launch
    time_us: float | None
    timing: Timing
    declared: Declared
    reported: Reported
    experiments: list[Experiment]
    buffers: list[Buffer]
    matches_reference: bool | None
    lines: list[KernelLine]
    notes: list[str]
    error: str | None
    counters: Counters
    counter_source: Literal["counted", "sampled", "simulated"] | None
    extra_metrics: dict[str, float]
    scopes: list[Scope] | None
    callers: list[Caller] | None
    step: KernelStep | None
    sampling: Sampling | None
    simulation: Simulation | None
    from_python: bool | None
    unread: str | None
    is_collective: bool | None
    not_simulated: str | None
    tiling: Tiling | None
    replay: Replay | None
    launch_file: str | None
    predicted_time_us: float | None
    bottleneck: Bottleneck
    findings: list[Finding]
    occupancy: Occupancy
    utilization: Utilization
    littles_law: LittlesLaw
    roofline: Roofline
    what_if: WhatIf
    headroom: float | None
    floor_us: float | None
    predicted_range_us: list[float] | None
    stop: str | None
    disbelieved: list[str] | None


class ViolationProgram(Record):
    run: int
    figure: Literal["kernel_time", "idle_time", "launch_gaps", "scope"]
    scope: str | None


class Violation(Record):
    kernel: int | None
    rule: Literal[
        "launchable", "min_occupancy", "min_blocks_per_sm", "max_registers", "max_shared_bytes", "max_stack_bytes",
        "max_spill_bytes", "verdicts", "min_share_of_peak", "max_lost_blocks", "max_new_spill_bytes", "max_slowdown",
        "optimized"
    ] | None
    ruling: Literal["failed", "undecided", "exempt"]
    message: str
    reason: str | None
    program: ViolationProgram | None
    unread: bool | None


class Gate(Record):
    passed: bool
    rules: list[Literal[
        "launchable", "min_occupancy", "min_blocks_per_sm", "max_registers", "max_shared_bytes", "max_stack_bytes",
        "max_spill_bytes", "verdicts", "min_share_of_peak", "max_lost_blocks", "max_new_spill_bytes", "max_slowdown",
        "optimized"
    ]]
    violations: list[Violation]
    notes: list[str]


class Figure(Record):
    name: str
    before: float
    after: float


class ComparisonChange(Record):
    kernel: int | None
    baseline_key: str | None
    kind: Literal["worse", "better", "changed", "added", "removed"]
    summary: str
    figures: list[Figure]
    new_spills: bool | None


class ProgramChange(Record):
    run: int
    figure: Literal["kernel_time", "idle_time", "launch_gaps", "scope"]
    scope: str | None
    kind: Literal["worse", "better", "changed", "added", "removed"]
    summary: str
    before_us: float | None
    after_us: float | None


class OldTime(Record):
    kernel: int
    time_us: float
    predicted: bool


class Comparison(Record):
    unchanged: int
    changes: list[ComparisonChange]
    program_changes: list[ProgramChange] | None
    baseline_inputs: list[str] | None
    baseline_gpus: list[str] | None
    old_times: list[OldTime] | None
    notes: list[str] | None


class Document(Record):
    devices: list[Device]
    runs: list[Run]
    kernels: list[Kernel]
    gate: Gate | None
    comparison: Comparison | None
    format: str
    version: int
