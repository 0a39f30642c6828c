// Where a profiled program's GPU time went.

const runName = (run) => [run.input, run.host, run.rank !== undefined && `rank ${run.rank}`].filter(Boolean).join(", ");

// The first change with a gain is the page's headline.
function furtherChanges({ findings }, kernels, open) {
  const further = findings.slice(findings[0]?.speedup ? 1 : 0);
  const remarks = further.map((change) =>
    remark(change.speedup ? "gain" : "info", speedupText(change.speedup) ?? "info", changeText(change, kernels, open)),
  );
  const title = `${further.length < findings.length ? "Further changes" : "Changes"}, for the whole program`;
  return remarks.length > 0 && figure(title, html("div", { class: "changes" }, remarks));
}

function copiesName({ direction, pageable, kind }) {
  const names = {
    pinned: "pinned copies",
    managed: "copies of managed memory",
    prefetch: "prefetches of managed memory",
    migration: "migrations of managed memory",
  };
  return `${pageable ? "pageable copies" : (names[kind] ?? "copies")} ${words(direction)}`;
}

function programCard(index, report, kernels, open) {
  const run = report.runs[index];
  const { program } = run;
  const { step } = program;
  const own = kernels.filter((kernel) => kernel.run === index);
  const roofline = programRoofline(own, open);
  const allJudged = own.every((kernel) => kernel.verdict !== "unknown");
  return headedCard(
    "Where the GPU's time went",
    [muted(runName(run), report.job?.run === index && `${runName(run) && ", "}summed over all processes`)],
    step &&
      facts([
        ["a step", timeText(step.time_us)],
        ["idle in a step", timeText(step.idle_time_us)],
      ]),
    footnote(step?.sentence, program.nothing_sentence),
    lineTree(program, kernels, open),
    step && html("h3", {}, "The whole run"),
    facts([
      ["in kernels", timeText(program.kernel_time_us)],
      ["idle", timeText(program.idle_time_us)],
      ["launches", numberText(program.launch_count)],
      ...program.transfers.map((copies) => [
        copiesName(copies),
        `${bytesText(copies.bytes)} in ${timeText(copies.time_us)}`,
      ]),
    ]),
    !program.complete && remark("warning", "incomplete", "A process ended before all its records were written."),
    footnote(
      program.gaps_sentence,
      program.overhead_sentence,
      !step && allJudged && program.findings.length === 0 && "No change was found that would gain 3% of the GPU time.",
      !roofline && "There is no roofline, which needs counters or samples and a known GPU.",
    ),
    html(
      "div",
      { class: "panels" },
      furtherChanges(program, kernels, open),
      program.scopes.length > 0 && figure("Time by range", rangeBars(program.scopes, program.kernel_time_us)),
      roofline,
    ),
  );
}
