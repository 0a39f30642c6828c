// Reads the data and joins the parts of the page.

function prepareKernel(kernel, index, report) {
  kernel.index = index;
  const variant = kernel.variant ?? kernel.key.match(/#\d+$/)?.[0];
  kernel.title = [kernel.label, settingsText(kernel), variant].filter(Boolean).join(" ");
  kernel.verdict = kernel.failure ? kernel.failure.split(":")[0] : kernel.bottleneck.verdict;
  kernel.ink = kernel.failure ? "failed" : kernel.verdict;
  kernel.rank = report.runs[kernel.run].rank;
  kernel.gain = Math.max(0, ...kernel.findings.map((finding) => finding.speedup ?? 0)) || undefined;
  kernel.searched = [
    kernel.key,
    kernel.name,
    kernel.demangled,
    kernel.origin,
    kernel.verdict,
    kernel.verdict_label,
    kernel.basis_label,
    ...kernel.scopes.map((scope) => scope.name),
    ...kernel.findings.map((finding) => words(finding.id)),
  ]
    .join(" ")
    .toLowerCase();
}

function startTheme() {
  const setDark = (dark) => {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
  };
  const preference = matchMedia("(prefers-color-scheme: dark)");
  setDark(preference.matches);
  preference.addEventListener("change", ({ matches }) => setDark(matches));
  byId("theme").addEventListener("click", () => setDark(document.documentElement.dataset.theme !== "dark"));
}

// Gives the function that opens a kernel and brings it into view.
function startKernels(kernels, report) {
  const display = (kernel) => {
    table.select(kernel);
    show(byId("detail"), kernelDetail(kernel, report));
  };
  const open = (kernel) => {
    display(kernel);
    location.replace(`#${encodeURIComponent(kernel.key)}`);
    const { top } = byId("detail").getBoundingClientRect();
    if (top < 0 || top > 0.8 * innerHeight) byId("detail").scrollIntoView();
  };
  const table = new KernelTable(kernels, open);
  const linked = () => kernels.find((kernel) => `#${encodeURIComponent(kernel.key)}` === location.hash);
  addEventListener("hashchange", () => {
    const kernel = linked();
    if (kernel && kernel !== table.selected) display(kernel);
  });
  const promising = mostToGain(kernels);
  show(
    byId("summary"),
    summaryTiles(kernels, (belongs) => table.showOnly(belongs)),
    gainTile(promising, open),
  );
  const atFault = report.gate?.violations[0]?.kernel ?? report.comparison?.changes[0]?.kernel;
  display(linked() ?? kernels[atFault ?? report.runs[0].sweep?.best] ?? promising ?? kernels[0]);
  return open;
}

document.addEventListener("DOMContentLoaded", () => {
  const report = JSON.parse(byId("report-data").textContent);
  const kernels = JSON.parse(byId("kernel-data").textContent);
  kernels.forEach((kernel, index) => prepareKernel(kernel, index, report));
  startTheme();
  followPointerWithTooltip();

  const few = (names) => [...new Set(names.filter(Boolean))].slice(0, 3).join(", ");
  const context = [
    kernels.length > 0 && plural(kernels.length, "kernel"),
    few(report.devices.map((device) => device.label)),
    few(report.runs.map((run) => run.input)),
  ]
    .filter(Boolean)
    .join(" · ");
  byId("context").textContent = context;
  document.title = `warpbound: ${context}`;

  byId("kernels").hidden = byId("summary").hidden = kernels.length === 0;
  const open = kernels.length > 0 ? startKernels(kernels, report) : undefined;
  show(
    byId("outcomes"),
    outcomeCards(report, (index) => open(kernels[index])),
    report.runs.map(
      (run, index) =>
        run.sweep &&
        sweepCard(
          run.sweep,
          kernels.filter((kernel) => kernel.run === index),
          kernels,
          open,
        ),
    ),
  );
  show(
    byId("devices"),
    report.devices.map((device) => deviceCard(device, kernels.length === 0)),
  );
});
