// What stands above the table: the tiles, and the outcome of a gate, a comparison or a profiled program.

const sum = (values) => values.reduce((total, value) => total + value, 0);
const spentTime = (kernel) => kernel.timing.total_us ?? kernel.time_us ?? 0;
const violationText = ({ message, reason }) => (reason ? `${message} (exempt: ${reason})` : message);

// Groups of [title, ink, test]: by verdict, or for code that has not run, by what limits its occupancy.
function tileGroups(kernels) {
  const byVerdict = (title, ink, verdict) => [title, ink, (kernel) => kernel.verdict === verdict];
  const failures = ["cannot launch", "failed"].map((verdict) => byVerdict(verdict, "failed", verdict));
  if (kernels.some((kernel) => kernel.bottleneck.verdict !== "unknown")) {
    return [
      ...["bandwidth", "compute", "latency"].map((verdict) => byVerdict(`${verdict}-bound`, verdict, verdict)),
      byVerdict("without a verdict", "unknown", "unknown"),
      ...failures,
    ];
  }
  const limitedBy = (resource, ink) => [
    `limited by ${words(resource)}`,
    ink,
    ({ occupancy, failure }) => !failure && occupancy.theoretical < 1 && occupancy.limiters.includes(resource),
  ];
  return [
    ["at full occupancy", "passed", (kernel) => kernel.occupancy.theoretical === 1],
    limitedBy("registers", "series-0"),
    limitedBy("shared_memory", "series-2"),
    ["with spills", "warning", (kernel) => kernel.spill_bytes > 0],
    ...failures,
  ];
}

// Pressing a tile narrows the table to its kernels.
function summaryTiles(kernels, showOnly) {
  const total = sum(kernels.map(spentTime));
  const tiles = tileGroups(kernels).flatMap(([title, ink, belongs]) => {
    const group = kernels.filter(belongs);
    if (group.length === 0) return [];
    const share = total > 0 ? sum(group.map(spentTime)) / total : group.length / kernels.length;
    const click = ({ currentTarget: tile }) => {
      const pressed = tile.getAttribute("aria-pressed") !== "true";
      for (const each of tiles) each.setAttribute("aria-pressed", pressed && each === tile);
      showOnly(pressed ? belongs : undefined);
    };
    return html(
      "button",
      { type: "button", class: `card tile ${ink}`, "aria-pressed": false, click },
      html("span", {}, html("b", {}, numberText(group.length)), title),
      meter(share),
      muted(`${percentText(share)} of the ${total > 0 ? "measured time" : "kernels"}`),
    );
  });
  return tiles;
}

// The kernel whose best finding saves the most time.
function mostToGain(kernels) {
  const saving = (kernel) =>
    kernel.gain ? (spentTime(kernel) || (kernel.predicted_time_us ?? 0)) * (1 - 1 / kernel.gain) : 0;
  const best = kernels.reduce((a, b) => (saving(b) > saving(a) ? b : a));
  return saving(best) > 0 ? best : undefined;
}

function gainTile(kernel, open) {
  return (
    kernel &&
    html(
      "button",
      { type: "button", class: "card tile gain", click: () => open(kernel) },
      html("span", {}, html("b", {}, speedupText(kernel.gain)), "predicted"),
      muted(`Most time to gain: ${kernel.title}`),
    )
  );
}

function outcomeCard(ink, headline, entries, cellsOf, notes, openIndex) {
  const mostRows = 500;
  const subject = ({ kernel, subject: name }) =>
    kernel === undefined
      ? name
      : html("button", { type: "button", class: "link", click: () => openIndex(kernel) }, name);
  return html(
    "section",
    { class: "card" },
    html("h2", { class: `inked ${ink}` }, headline),
    entries.length > 0 &&
      html(
        "div",
        { class: "scrolls" },
        html(
          "table",
          {},
          entries.slice(0, mostRows).map((entry) => {
            const [kind, rule, text] = cellsOf(entry);
            return html(
              "tr",
              {},
              html("td", {}, pill(kind, kind)),
              html("td", {}, subject(entry)),
              rule && html("td", { class: "muted" }, rule),
              html("td", {}, text),
            );
          }),
        ),
      ),
    entries.length > mostRows &&
      muted(`And ${numberText(entries.length - mostRows)} more, which the JSON report lists.`),
    notes.map((note) => muted(note)),
  );
}

function programCard(run) {
  const { program } = run;
  const where = [run.input, run.host, run.rank !== undefined && `rank ${run.rank}`].filter(Boolean).join(", ");
  return html(
    "section",
    { class: "card" },
    html("h3", {}, "Where the GPU's time went ", muted(where)),
    facts([
      ["in kernels", timeText(program.kernel_time_us)],
      ["idle", timeText(program.idle_time_us)],
      ["launches", numberText(program.launch_count)],
      ...program.transfers.map((copies) => [
        `${copies.pageable ? "pageable " : ""}copies ${words(copies.direction)}`,
        `${bytesText(copies.bytes)} in ${timeText(copies.time_us)}`,
      ]),
    ]),
    !program.complete && remark("warning", "incomplete", "The process ended before all its records were written."),
    program.gaps_sentence && html("p", {}, program.gaps_sentence),
    program.scopes.length > 0 && [html("h3", {}, "Time by range"), scopeTable(program.scopes, ({ share }) => share)],
    program.findings.map(findingRemark),
    program.overhead_sentence && muted(program.overhead_sentence),
  );
}

function outcomeCards({ gate, comparison, runs }, openIndex) {
  const notes = [...new Set(runs.flatMap((run) => run.notes))];
  return [
    gate &&
      outcomeCard(
        gate.passed ? "passed" : "failed",
        gate.headline,
        gate.violations,
        (violation) => [violation.ruling, violation.rule ?? "policy", violationText(violation)],
        gate.notes,
        openIndex,
      ),
    comparison &&
      outcomeCard(
        "strong",
        comparison.headline,
        [...comparison.program_changes, ...comparison.changes],
        (change) => [change.kind, undefined, change.summary],
        [],
        openIndex,
      ),
    runs.filter((run) => run.program).map(programCard),
    notes.length > 0 &&
      html(
        "section",
        { class: "card" },
        notes.map((note) => muted(note)),
      ),
  ];
}
