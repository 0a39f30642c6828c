// The headline: the one change that saves most time, of a whole program where the report is of one.

function changeText({ message, kernel, kernel_speedup: ownSpeedup, speedup, namesakes, place, source }, kernels, open) {
  if (kernel === undefined) return [place && [html("b", {}, place), " ", source && html("code", {}, source), html("br")], message];
  return [
    link(() => open(kernels[kernel]), kernels[kernel].title),
    namesakes > 0 && ` and ${numberText(namesakes)} more of its name`,
    `: ${message}`,
    ownSpeedup !== speedup && muted(` ${speedupText(ownSpeedup)} for the kernel itself.`),
  ];
}

function bestChangeCard(change, ofWhat, kernels, open) {
  return html(
    "section",
    { class: "card best-change gain" },
    html("b", {}, speedupText(change.speedup)),
    html("div", {}, html("h3", {}, ofWhat), html("p", {}, changeText(change, kernels, open))),
  );
}

function bestChangeCards({ runs, best_change: amongKernels }, kernels, open) {
  const programs = runs.filter((run) => run.program);
  if (programs.length === 0) {
    const title = kernels.length > 1 ? "Predicted for the kernel with most time to gain" : "Predicted for this change";
    return amongKernels && !runs.some((run) => run.sweep) && bestChangeCard(amongKernels, title, kernels, open);
  }
  return programs
    .filter(({ program }) => program.findings[0]?.speedup)
    .map((run) => {
      const name = programs.length > 1 ? ` ${runName(run)}` : "";
      const what = run.program.step ? "a step of the program" : "the GPU time of the whole program";
      const title = `The change worth most: predicted for ${what}${name}`;
      return bestChangeCard(run.program.findings[0], title, kernels, open);
    });
}
