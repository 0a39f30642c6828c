// The list of kernels. Rows are made as they scroll into view, which keeps tens of thousands quick.

const ROWS_AT_ONCE = 100;

function tableColumns(kernels) {
  const column = (name, tip, value, text) => ({
    name,
    tip,
    value,
    numeric: true,
    cell: (kernel) => text(value(kernel), kernel),
  });
  const has = (value) => kernels.some((kernel) => value(kernel) !== undefined);
  const differs = (value) => kernels.some((kernel) => value(kernel) !== value(kernels[0]));
  const word = (name, value, cell = value) => ({ name, value, cell });
  const profiled = has((kernel) => kernel.timing.total_us);
  const timed = has((kernel) => kernel.time_us ?? kernel.predicted_time_us);
  const swept = differs((kernel) => kernel.label)
    ? []
    : Object.keys(kernels[0].parameters).filter((name) => differs((kernel) => kernel.parameters[name]));
  return [
    swept.length > 0
      ? word(swept.map(words).join(" / "), (kernel) => swept.map((name) => kernel.parameters[name]).join(" / "))
      : word("Kernel", (kernel) => kernel.title),
    differs((kernel) => kernel.arch) && word("Arch", (kernel) => kernel.arch),
    differs((kernel) => kernel.rank) && column("Rank", "The process's rank", (kernel) => kernel.rank, numberText),
    profiled && column("Total", "Time of all launches", (kernel) => kernel.timing.total_us, timeText),
    column(
      "Time",
      "One launch; ~ marks a prediction",
      (kernel) => kernel.time_us ?? kernel.predicted_time_us,
      (time, kernel) => time && (kernel.time_us ? "" : "~") + timeText(time),
    ),
    !profiled && column("Regs", "Registers per thread", (kernel) => kernel.resources.registers, numberText),
    !timed && column("Shared", "Shared memory per block", (kernel) => kernel.shared_bytes, bytesText),
    !timed && column("Spills", "Spill stores per thread", (kernel) => kernel.spill_bytes, bytesText),
    column("Occ.", "Theoretical occupancy", (kernel) => kernel.occupancy.theoretical, percentText),
    column("Peak", "The busiest unit's share of its ceiling", (kernel) => kernel.share_of_peak, percentText),
    kernels.some((kernel) => kernel.verdict !== "unknown") &&
      word(
        "Verdict",
        (kernel) => kernel.verdict,
        (kernel) => pill(kernel.ink, kernel.verdict),
      ),
    word(
      "Basis",
      (kernel) => kernel.basis_label,
      (kernel) => muted(kernel.basis_label),
    ),
    word(
      "Range",
      (kernel) => kernel.main_scope,
      ({ main_scope: name }) => name && html("span", { class: "clipped muted", "data-tip": name }, name),
    ),
    column(
      "Gain",
      "The best finding's predicted speed-up",
      (kernel) => kernel.gain,
      (gain) => gain && html("span", { class: "inked gain" }, speedupText(gain)),
    ),
  ].filter((each) => each && has(each.value));
}

class KernelTable {
  constructor(kernels, open) {
    Object.assign(this, {
      kernels,
      open,
      columns: tableColumns(kernels),
      sorted: kernels,
      body: byId("table").tBodies[0],
    });
    byId("table").tHead.append(
      html(
        "tr",
        {},
        this.columns.map((column) => {
          column.heading = html(
            "th",
            { class: column.numeric ? "number" : "", "data-tip": column.tip },
            html("button", { type: "button", click: () => this.sortBy(column) }, column.name),
          );
          return column.heading;
        }),
      ),
    );
    byId("filter").addEventListener("input", () => this.refresh());
    byId("scroller").addEventListener("scroll", ({ target }) => {
      if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) this.addRows();
    });
    this.refresh();
  }

  // Numbers start with the largest, and what is unknown is last either way.
  sortBy(column) {
    const was = column.heading.getAttribute("aria-sort");
    const ascending = was ? was === "descending" : !column.numeric;
    for (const { heading } of this.columns) heading.removeAttribute("aria-sort");
    column.heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const compare = column.numeric ? (a, b) => a - b : new Intl.Collator("en", { numeric: true }).compare;
    this.sorted = [...this.kernels].sort((first, second) => {
      const [a, b] = [column.value(first), column.value(second)];
      if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
      return ascending ? compare(a, b) : compare(b, a);
    });
    this.refresh();
  }

  showOnly(belongs) {
    this.belongs = belongs;
    this.refresh();
  }

  refresh() {
    const wanted = byId("filter").value.toLowerCase().split(/\s+/);
    this.shown = this.sorted.filter(
      (kernel) => (!this.belongs || this.belongs(kernel)) && wanted.every((word) => kernel.searched.includes(word)),
    );
    byId("count").textContent = `${numberText(this.shown.length)} of ${numberText(this.kernels.length)}`;
    this.body.replaceChildren();
    byId("scroller").scrollTop = 0;
    this.addRows();
  }

  addRows() {
    const made = this.body.rows.length;
    fill(
      this.body,
      {},
      this.shown.slice(made, made + ROWS_AT_ONCE).map((kernel) => this.row(kernel)),
    );
  }

  row(kernel) {
    const keydown = (event) => {
      const row = event.currentTarget;
      const target = { ArrowDown: row.nextSibling, ArrowUp: row.previousSibling, Enter: row }[event.key];
      if (!target) return;
      event.preventDefault();
      target.focus();
      target.click();
    };
    return html(
      "tr",
      {
        tabindex: 0,
        "data-index": kernel.index,
        "aria-selected": kernel === this.selected,
        click: () => this.open(kernel),
        keydown,
      },
      this.columns.map((column, place) =>
        html(
          "td",
          { class: column.numeric ? "number" : "", "data-tip": place === 0 ? kernel.key.slice(0, 400) : undefined },
          column.cell(kernel) ?? muted("–"),
        ),
      ),
    );
  }

  select(kernel) {
    this.selected = kernel;
    for (const row of this.body.rows) row.setAttribute("aria-selected", Number(row.dataset.index) === kernel.index);
    const row = this.body.querySelector('[aria-selected="true"]');
    const scroller = byId("scroller");
    const below = row ? row.offsetTop - scroller.scrollTop : 0;
    if (below < 0 || below > scroller.clientHeight) scroller.scrollTop = row.offsetTop - scroller.clientHeight / 3;
  }
}
