// The charts of one kernel. Each gives `undefined` where the input lacks its figures.

const thisKernel = (kernel, x, y) => ({ name: "this kernel", ink: kernel.ink, style: "here", points: [[x, y]] });

function littlesLawChart(kernel, device) {
  const law = kernel.littles_law;
  if (!device || (law.bytes_in_flight_per_sm === undefined && kernel.bottleneck.verdict === "unknown"))
    return undefined;
  const curves = [
    ["dram_read", "reads", "unknown"],
    ["dram_copy", "copies", "series-1"],
  ].map(([id, name, ink]) => {
    const measured = device.curves.find((curve) => curve.name === id);
    return measured
      ? { name, ink, style: "line", points: measured.points }
      : { name: `${name}, modelled`, ink, style: "dashed", points: device.modelled[id] };
  });
  // Without a measured rate there is no point to draw, only a place on the axis.
  const measured = kernel.roofline.dram_gb_per_s !== undefined;
  return plot({
    title: "Little's Law",
    x: { label: "reads in flight per SM", log: 2, tick: bytesText, text: (bytes) => `${bytesText(bytes)} in flight` },
    y: { label: "DRAM GB/s", text: bandwidthText },
    series: [...curves, thisKernel(kernel, law.bytes_in_flight_per_sm, kernel.roofline.dram_gb_per_s)],
    guide:
      measured || law.bytes_in_flight_per_sm === undefined
        ? { name: "needed for 95%", at: law.bytes_needed_per_sm }
        : { name: "this kernel, as described", at: law.bytes_in_flight_per_sm },
  });
}

function rooflineChart(kernel) {
  const { flops_per_byte: intensity, ridge_flops_per_byte: ridge, ...rates } = kernel.roofline;
  if (!(intensity > 0 && ridge > 0)) {
    if (kernel.bottleneck.verdict === "unknown") return undefined;
    const why =
      intensity === 0
        ? "It does no floating-point work, so only the bandwidth roof applies."
        : "The input lacks its FLOPs or its DRAM bytes. Counters leave out the tensor pipe's FLOPs: declare them.";
    return figure("Roofline", html("p", { class: "muted" }, why));
  }
  const first = 10 ** Math.floor(Math.log10(Math.min(intensity / 1.5, ridge / 10)));
  const last = 10 ** Math.ceil(Math.log10(Math.max(intensity * 1.5, ridge * 4)));
  const roof = [first, ridge, last].map((x) => [
    x,
    Math.min(x * rates.dram_ceiling_gb_per_s, rates.ceiling_gflop_per_s),
  ]);
  return plot({
    title: "Roofline",
    x: { label: "FLOP per DRAM byte", log: 10 },
    y: { label: "GFLOP/s", log: 10, text: flopsText },
    series: [
      { name: "roof", ink: "unknown", style: "area", points: roof },
      thisKernel(kernel, intensity, rates.gflop_per_s),
    ],
    guide:
      rates.gflop_per_s === undefined
        ? { name: "this kernel, as described", at: intensity }
        : { name: "ridge", at: ridge },
  });
}

function timeChart(kernel, device) {
  const onAllSms = kernel.experiments.filter((experiment) => experiment.sms === device?.sm_count);
  const pointsOf = (list) => list.map((point) => [point.blocks_per_sm, point.time_us]);
  if (kernel.what_if.occupancy.length + onAllSms.length === 0) return undefined;
  const predicted = pointsOf(kernel.what_if.occupancy);
  const [unit, size] =
    Math.max(...[...predicted, ...pointsOf(onAllSms)].map((point) => point[1])) > 2000 ? ["ms", 1000] : ["µs", 1];
  const { blocks_per_sm: blocks, theoretical } = kernel.occupancy;
  return plot({
    title: "Time against occupancy",
    x: {
      label: "blocks per SM",
      whole: true,
      text: (count) => `${plural(count, "block")} (${percentText((theoretical * count) / blocks)})`,
    },
    y: { label: `time, ${unit}`, tick: (time) => compactNumber.format(time / size), text: timeText },
    series: [
      { name: "predicted", ink: "unknown", style: "dashed", points: predicted },
      { name: "experiments", ink: "series-1", style: "dots", points: pointsOf(onAllSms) },
      { ...thisKernel(kernel, blocks, kernel.time_us), name: "measured" },
    ],
  });
}

// Registers are allocated in steps, so each point holds for all counts since the one before it.
const staircase = (points) =>
  points.flatMap(([x, y], index) =>
    index > 0 && points[index - 1][1] !== y
      ? [
          [points[index - 1][0] + 1, y],
          [x, y],
        ]
      : [[x, y]],
  );

function occupancyCharts(kernel, curves) {
  if (!curves) return [];
  return [
    ["block size", curves.block_size, "threads per block", kernel.block_size, 1],
    ["registers", staircase(curves.registers), "registers per thread", kernel.resources.registers, 1],
    ["shared memory", curves.shared_memory, "KiB per block", kernel.shared_bytes, 1024],
  ].map(([name, points, label, amount, unit]) =>
    plot({
      title: `Occupancy against ${name}`,
      x: { label, whole: true, tick: numberText },
      y: { label: "occupancy", top: 1, tick: percentText, text: percentText },
      series: [
        { name: "theoretical", ink: "unknown", style: "area", points: points.map(([x, y]) => [x / unit, y]) },
        thisKernel(kernel, amount / unit, kernel.occupancy.theoretical),
      ],
    }),
  );
}

function otherDevicesChart(kernel) {
  const known = kernel.what_if.devices.filter((other) => other.time_us > 0).sort((a, b) => a.time_us - b.time_us);
  if (known.length === 0) return undefined;
  return figure(
    "On other GPUs",
    html("div", { class: "legend" }, "predicted time"),
    html(
      "div",
      { class: "bars unknown", style: "grid-template-columns:auto 1fr auto;row-gap:0" },
      known.map((other) => [
        html("span", {}, other.device),
        html(
          "span",
          { "data-tip": `${other.device}: ${timeText(other.time_us)}, predicted\nprofile: ${words(other.source)}` },
          meter(other.time_us / known.at(-1).time_us),
        ),
        html("span", { class: "number" }, timeText(other.time_us)),
      ]),
    ),
  );
}

function kernelCharts(kernel, report) {
  const device = report.devices[kernel.device];
  const unitsTitle = kernel.share_of_peak === undefined ? "Busiest units, predicted" : "Busiest units";
  return html(
    "div",
    { class: "charts" },
    littlesLawChart(kernel, device),
    timeChart(kernel, device),
    rooflineChart(kernel),
    occupancyCharts(kernel, report.occupancy_curves[kernel.occupancy_curves]),
    bars(unitsTitle, "% of the ceiling", kernel.utilization, kernel.ink),
    bars("Stall reasons", "% of the warps' time", kernel.stalls, kernel.ink),
    otherDevicesChart(kernel),
  );
}
