// The list of utterances, each with a strip that shows where its multimodal frames are.

import { counted, el, refill } from "./dom.mjs";
import { latestOnly, load, withQuery } from "./requests.mjs";

const ROW_HEIGHT = 46; // as in viewer.css
const SPARE_ROWS = 6;

export class UtteranceList {
  utterances = [];
  #latest = latestOnly();

  // `page` gives `hrefOf(name)`, `open(name)` and `filterChanged()`.
  constructor(page) {
    this.page = page;
    this.text = el("input.field", {
      type: "search",
      placeholder: "Filter by text or name  ( / )",
      "aria-label": "Filter the utterances by text or name",
      oninput: () => this.#filter(),
      onkeydown: (event) => this.#leaveField(event),
    });
    this.only = el("input", { type: "checkbox", onchange: () => this.#filter(), onclick: (e) => e.detail && this.only.blur() });
    this.onlyLabel = el("label", { hint: "List only the utterances with multimodal frames." }, this.only, "multimodal");
    this.count = el("span", { role: "status" });
    this.rows = el("ol");
    this.scroller = el("div.pv-rows", { onscroll: () => this.#drawRows() }, this.rows);
    const opener = el("button", { hidden: "", "data-key": "/", onclick: () => this.text.select() });
    const status = el("div.pv-status.note", {}, this.count, this.onlyLabel);
    this.root = el("nav.pv-list", { "aria-label": "Utterances" }, this.text, opener, status, this.scroller);
    new ResizeObserver(() => this.#drawRows()).observe(this.scroller);
  }

  get params() {
    return { q: this.text.value, only: this.only.checked ? 1 : null };
  }

  show(source, { q, only }, hints) {
    Object.assign(this, { source, hints });
    this.text.value = q;
    this.only.checked = only;
    this.onlyLabel.hidden = !(source.multimodal || only);
    this.#fetch();
  }

  #filter() {
    this.page.filterChanged();
    this.#fetch();
  }

  #fetch() {
    const { routes, filters, analysis } = this.source;
    const address = withQuery(routes.list, { ...filters, analysis, ...this.params });
    const deliver = (answer) => {
      Object.assign(this, { utterances: answer.utterances, cells: answer.cells });
      const { length } = answer.utterances;
      const all = counted(answer.total, "utterance");
      this.count.textContent = length === answer.total ? all : `${length} of ${answer.total}`;
      this.rows.style.height = `${length * ROW_HEIGHT}px`;
      this.mark(this.current);
    };
    this.ready = this.#latest(load(address), deliver, (message) => (this.count.textContent = message));
  }

  async #leaveField({ key }) {
    if (key === "Escape" || key === "Enter") this.text.blur();
    if (key !== "Enter") return;
    await this.ready;
    if (this.utterances.length) this.page.open(this.utterances[0].name);
  }

  // The listed utterances after (or before) the one at `index` in the corpus, nearest first.
  beyond(index, direction) {
    const found = this.utterances.filter((row) => (row.index - index) * direction > 0);
    return direction > 0 ? found : found.reverse();
  }

  mark(name) {
    this.current = name;
    const top = this.utterances.findIndex((row) => row.name === name) * ROW_HEIGHT;
    const { scrollTop, clientHeight } = this.scroller;
    if (top >= 0 && (top < scrollTop || top + ROW_HEIGHT > scrollTop + clientHeight)) {
      this.scroller.scrollTop = top - (clientHeight - ROW_HEIGHT) / 2;
    }
    this.#drawRows();
  }

  // Only the rows in sight exist, so the list is as quick for any size of corpus.
  #drawRows() {
    if (!this.cells) return;
    const first = Math.max(Math.floor(this.scroller.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
    const count = Math.ceil(this.scroller.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS;
    this.rows.style.paddingTop = `${first * ROW_HEIGHT}px`;
    const rows = this.utterances.slice(first, first + count).map((row) => this.#row(row));
    refill(this.rows, rows.length ? rows : el("li.note.pv-nothing", {}, "No utterance passes these filters."));
  }

  #row({ name, text, duration, multimodal, strip }) {
    const onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      if (event.detail) event.currentTarget.blur();
      this.page.open(name);
    };
    const share = (cells) => `${(100 * cells) / this.cells}%`;
    const marks = strip.map((cell) => el("i", { style: { left: share(cell), width: share(1) } }));
    const where = this.source.multimodal && [
      el("span.pv-strip", { hint: this.hints.strip }, marks),
      el("span.pv-count", { "aria-label": counted(multimodal, "multimodal frame") }, multimodal ? String(multimodal) : ""),
    ];
    const [above, below] = text ? [name, text] : [`${duration.toFixed(1)} s`, name];
    const link = el(
      "a",
      { href: this.page.hrefOf(name), onclick, "data-focus": name, "aria-current": name === this.current ? "true" : null },
      el("span.pv-line", {}, el("span.pv-stem", { title: above }, above), where),
      el("span.pv-text", { title: below }, below),
    );
    return el("li", {}, link);
  }
}
