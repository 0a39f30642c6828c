// A program's GPU time as a tree: the user's lines, their modules, operators and kernels.

function treeLabel({ label, kernel, file, source }, kernels, open) {
  if (kernel !== undefined) return link(() => open(kernels[kernel]), breakable(kernels[kernel].title));
  return [html(file ? "b" : "span", { "data-tip": file }, label), source && html("code", {}, source)];
}

// A node's children are made when it is first opened, since a model has thousands.
function treeNode(node, wholeTime, kernels, open) {
  const verdict = node.verdict ?? kernels[node.kernel]?.verdict;
  const row = [
    meter(Math.min(1, node.time_us / wholeTime)),
    html("span", { class: "number" }, timeText(node.time_us)),
    html(
      "span",
      { class: "what" },
      treeLabel(node, kernels, open),
      verdict && verdict !== "unknown" && pill(verdict, verdict),
      node.floor_us > 0 && muted(`floor ${timeText(node.floor_us)}`),
    ),
  ];
  if (node.children.length === 0) return html("div", { class: "leaf" }, row);
  const addChildren = () => {
    if (details.children.length === 1)
      fill(details, {}, node.children.map((child) => treeNode(child, wholeTime, kernels, open)));
  };
  // The keyboard clicks too. The toggle event would come later, and leave the open node empty until then.
  const details = html("details", {}, html("summary", { click: addChildren }, row));
  return details;
}

function lineTree({ lines, step, kernel_time_us: kernelTime }, kernels, open) {
  if (lines.length === 0) return undefined;
  const nodes = lines.map((line) => treeNode(line, step?.time_us ?? kernelTime, kernels, open));
  return figure(step ? "Time by line, in a step" : "Time by line", html("div", { class: "line-tree" }, nodes));
}
