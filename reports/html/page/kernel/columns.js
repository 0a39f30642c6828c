// The columns of the list of kernels. One that no kernel has a figure for is left out.

const differsAmong = (kernels, value) => kernels.some((kernel) => value(kernel) !== value(kernels[0]));

function nameCell(kernel, name) {
  return [
    html("span", { class: "name", "data-tip": kernel.key.slice(0, 400) }, breakable(name)),
    kernel.unread && pill("warning", "partly read"),
    kernel.disbelieved.length > 0 && pill("warning", "not believed"),
    kernel.main_scope && html("span", { class: "range muted" }, breakable(kernel.main_scope)),
  ];
}

const parameterNames = (kernels) => [...new Set(kernels.flatMap((kernel) => Object.keys(kernel.parameters)))];

// The points of a sweep have one name, and go by their settings. Those of several sweeps may have other parameters, or
// the same settings, and then go by their titles, which spell all of them out.
function nameColumn(kernels) {
  const swept = parameterNames(kernels).filter((name) => differsAmong(kernels, (kernel) => kernel.parameters[name]));
  const settingsOf = (kernel) => swept.map((name) => kernel.parameters[name]).join(" / ");
  const isOneGrid =
    swept.length > 0 &&
    kernels.every((kernel) => kernel.label === kernels[0].label && swept.every((name) => name in kernel.parameters)) &&
    new Set(kernels.map(settingsOf)).size === kernels.length;
  const [heading, nameOf] = isOneGrid ? [swept.map(words).join(" / "), settingsOf] : ["Kernel", ({ title }) => title];
  return textColumn(heading, nameOf, (kernel) => nameCell(kernel, nameOf(kernel)));
}

function timeColumns(kernels) {
  const hasStep = kernels.some((kernel) => kernel.step);
  const ownTime = (kernel) => (hasStep ? (kernel.step?.time_us ?? 0) : kernel.timing.total_us);
  const programTime = sum(kernels.map((kernel) => ownTime(kernel) ?? 0));
  const share = (kernel) => (ownTime(kernel) >= 0 && programTime > 0 ? ownTime(kernel) / programTime : undefined);
  const slowest = ({ ranks }) =>
    ranks?.spread.median_us > 0 ? ranks.spread.most_us / ranks.spread.median_us : undefined;
  const marked = (name, tip, timeOf) =>
    numberColumn(
      name,
      `${tip}; ~ marks a prediction`,
      (kernel) => timeOf(kernel)?.time_us,
      (_, kernel) => markedTime(timeOf(kernel)),
    );
  const ofOneLaunch = marked("Time", "One launch", (kernel) => kernel.time);
  return [
    numberColumn("Share", hasStep ? "Of a step's kernel time" : "Of the time of all kernels listed", share, percentText),
    numberColumn("Slowest", "The slowest rank's time in it over the median rank's", slowest, speedupText),
    minorColumn(marked("Before", "One launch in the baseline", (kernel) => kernel.before)),
    programTime > 0 ? minorColumn(ofOneLaunch) : ofOneLaunch,
  ];
}

function resourceColumns(kernels) {
  const timed = kernels.some(({ time }) => time.time_us !== undefined);
  const profiled = kernels.some(({ timing }) => timing.total_us !== undefined);
  const ranked = timed ? minorColumn : (column) => column;
  const spills = numberColumn(
    "Spills",
    "Bytes stored per thread, or in a binary the instructions that spill",
    (kernel) => kernel.spills?.amount,
    (amount, kernel) => (amount > 0 ? html("span", { class: "inked warning" }, kernel.spills.brief) : amount),
  );
  return [
    !profiled && ranked(numberColumn("Regs", "Per thread", ({ resources }) => resources.registers, numberText)),
    !timed && minorColumn(numberColumn("Shared", "Per block", (kernel) => kernel.shared_bytes, bytesText)),
    (!timed || kernels.some(hasSpills)) && ranked(spills),
    ranked(numberColumn("Occ.", "Theoretical occupancy", ({ occupancy }) => occupancy.theoretical, percentText)),
  ];
}

function kernelColumns(kernels, report) {
  const ifItDiffers = (column) => differsAmong(kernels, column.value) && column;
  const processOf = ({ run }) => {
    const { program, rank, input } = report.runs[run];
    return program && (rank === undefined ? input : `rank ${rank}`);
  };
  return [
    nameColumn(kernels),
    ifItDiffers(wordColumn("Arch", (kernel) => kernel.arch)),
    ifItDiffers(minorColumn(textColumn("Process", processOf, (kernel) => breakable(processOf(kernel))))),
    ...timeColumns(kernels),
    ...resourceColumns(kernels),
    minorColumn(numberColumn("Peak", "The busiest unit's load", (kernel) => kernel.share_of_peak, percentText)),
    kernels.some((kernel) => kernel.verdict !== "unknown") &&
      wordColumn(
        "Verdict",
        (kernel) => kernel.verdict,
        (kernel) => [pill(kernel.ink, kernel.verdict), html("span", { class: "basis muted" }, kernel.basis_label)],
      ),
    numberColumn(
      "Gain",
      "The kernel's predicted speed-up from its best finding",
      (kernel) => kernel.gain,
      (gain) => gain && html("span", { class: "inked gain" }, speedupText(gain)),
    ),
  ];
}

function kernelList(kernels, report, open) {
  const columns = kernelColumns(kernels, report);
  return new LongList({
    items: kernels,
    columns,
    textsOf: (kernel) => [
      columns[0].value(kernel),
      kernel.title,
      kernel.key,
      kernel.name,
      kernel.demangled,
      kernel.origin,
      kernel.verdict,
      kernel.verdict_label,
      kernel.basis_label,
      kernel.unread && "partly read",
      kernel.disbelieved.length > 0 ? "not believed" : "",
      ...kernel.scopes.map((scope) => scope.name),
      ...kernel.findings.map((finding) => words(finding.id)),
    ],
    settings: ["filter", "sort"],
    prompt: "Filter: name, range, verdict, finding",
    choose: open,
  });
}
