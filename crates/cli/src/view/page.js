// Shows the stages of some functions, which the page holds as JSON. Everything from there is shown as text, never as markup.

/** @typedef {{text: string, parents: number[], node?: string, label?: string[], operands?: [number, string][], note?: string, pattern?: string}} Row */
/** @typedef {[heading: string, start: number, end: number]} Group */
/** @typedef {{title: string, isDag: boolean, isOpen: boolean, groups: Group[]}} Stage */
/** @typedef {{name: string, isFirst?: boolean, absence?: string, stages: Stage[], rows: Row[]}} Listing */
/** @typedef {{architecture: string, explanations: Record<string, string>, functions: Listing[]}} Page */
/** @typedef {{ids: number[], section: HTMLElement, setOpen: (isOpen: boolean) => void, update: () => void}} Column */
/** @typedef {{id: number, rank: number, x: number, width: number, inputs: Box[], users: Box[]}} Box */

/** A graph shows one block, and at most this many of its nodes. */
const MOST_NODES = 40;
const BATCH_ROWS = 100;
const [LETTER_WIDTH, BOX_HEIGHT, RANK_HEIGHT, GAP] = [6.1, 28, 48, 12];

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const page = /** @type {Page} */ (JSON.parse(find("#data").textContent));
const picker = /** @type {HTMLSelectElement} */ (find("#function"));
const search = /** @type {HTMLInputElement} */ (find("#search"));

// All of these belong to the function that is shown.
/** @type {Row[]} */
let rows = [];
/** For each row, those that came from it. @type {number[][]} */
let children = [];
/** For each node, those that use it. @type {number[][]} */
let users = [];
/** The element of each row. @type {HTMLElement[]} */
let lines = [];
/** @type {Column[]} */
let columns = [];
/** The rows that the search has found, and the position of the one that it has reached. @type {number[]} */
let matches = [];
let reached = -1;
/** How each lit row is related to the chosen one. @type {Map<number, string>} */
let lit = new Map();

/** @param {number} start @param {number} end */
function range(start, end) {
  return Array.from({ length: end - start }, (_, index) => start + index);
}

/** @param {Row} row */
function operandsOf(row) {
  return (row.operands ?? []).map(([operand]) => operand);
}

/** For each row, the rows that lead to it. @param {(row: Row) => number[]} next */
function invert(next) {
  const inverse = rows.map(() => /** @type {number[]} */ ([]));
  rows.forEach((row, id) => next(row).forEach((other) => inverse[other].push(id)));
  return inverse;
}

/** The rows that `start` leads to, nearest first. @param {number[]} start @param {(id: number) => number[]} next */
function reach(start, next, limit = Infinity) {
  const found = new Set(start);
  for (const id of found) {
    if (found.size >= limit) break;
    next(id).forEach((other) => found.add(other));
  }
  return [...found].slice(0, limit);
}

/** @param {Element} parent @param {string} tag */
function add(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

/** @param {Element} parent @param {string} tag @param {Record<string, string | number>} attributes */
function draw(parent, tag, attributes) {
  const shape = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  Object.entries(attributes).forEach(([name, value]) => shape.setAttribute(name, String(value)));
  return shape;
}

/** @param {Box[]} boxes */
function middle(boxes) {
  return boxes.reduce((sum, box) => sum + box.x, 0) / Math.max(boxes.length, 1);
}

/** Puts each node just above its first user, and then as near to the middle of its neighbours as there is room for.
 * @param {number[]} ids In the order of the DAG. */
function layOut(ids) {
  /** @type {Map<number, Box>} */
  const byId = new Map();
  for (const id of ids) {
    const inputs = operandsOf(rows[id]).flatMap((operand) => byId.get(operand) ?? []);
    const width = GAP + LETTER_WIDTH * Math.max(...(rows[id].label ?? []).map((line) => line.length));
    const box = { id, rank: Math.max(0, ...inputs.map((input) => input.rank + 1)), x: 0, width, inputs, users: [] };
    inputs.forEach((input) => input.users.push(box));
    byId.set(id, box);
  }
  const boxes = [...byId.values()];
  for (const box of boxes.toReversed()) {
    if (box.users.length > 0) box.rank = Math.min(...box.users.map((user) => user.rank)) - 1;
  }
  const ranks = [...Map.groupBy(boxes, (box) => box.rank)].toSorted((a, b) => a[0] - b[0]).map(([, rank]) => rank);
  for (const rank of [...ranks, ...ranks.toReversed(), ...ranks]) {
    rank.forEach((box) => (box.x = middle([...box.inputs, ...box.users])));
    const [wanted, inOrder] = [middle(rank), rank.toSorted((a, b) => a.x - b.x)];
    inOrder.reduce((edge, box) => (box.x = Math.max(box.x, edge + box.width / 2)) + box.width / 2 + GAP, -Infinity);
    const shift = wanted - middle(rank);
    rank.forEach((box) => (box.x += shift));
  }
  return boxes;
}

/** An edge that passes other ranks bows out to one side, so that it is not hidden behind their boxes.
 * @param {Box} from @param {Box} to @param {number} offset Its place among the operands, from -0.5 to 0.5. */
function curve(from, to, offset) {
  const [top, bottom] = [from.rank * RANK_HEIGHT + BOX_HEIGHT, to.rank * RANK_HEIGHT];
  const [start, end] = [from.x + offset * from.width * 0.6, to.x + offset * to.width * 0.8];
  const bow = to.rank - from.rank > 1 && Math.abs(from.x - to.x) < 60 ? (offset < 0 ? -110 : 110) : 0;
  return `M${start},${top} C${start + bow},${top + 16} ${end + bow},${bottom - 16} ${end},${bottom}`;
}

/** @param {Element} svg @param {Box} box */
function drawBox(svg, { id, rank, x, width }) {
  const transform = `translate(${x} ${rank * RANK_HEIGHT})`;
  const node = draw(svg, "g", { class: lit.get(id) ?? "", "data-row": id, transform });
  draw(node, "rect", { x: -width / 2, width, height: BOX_HEIGHT, rx: 4 });
  rows[id].label?.forEach((line, index) => (draw(node, "text", { y: 12 + 11 * index }).textContent = line));
}

/** Draws the block that has the first of `focus`: all of it, or the part around those rows.
 * @param {HTMLElement} pane @param {Stage} stage @param {number[]} focus */
function drawGraph(pane, stage, focus) {
  const [heading, start, end] = stage.groups.find((group) => group[2] > focus[0]) ?? stage.groups[0];
  const isInside = (/** @type {number} */ id) => start <= id && id < end;
  const neighbours = (/** @type {number} */ id) => [...operandsOf(rows[id]), ...users[id]].filter(isInside);
  const near = reach(focus.length > 0 ? focus.filter(isInside) : [start], neighbours, MOST_NODES);
  const ids = end - start > MOST_NODES ? near : range(start, end);
  const boxes = layOut(ids.toSorted((a, b) => a - b));

  pane.replaceChildren();
  add(pane, "div", "heading", `${heading} ${ids.length} of ${end - start} nodes`);
  const left = Math.min(...boxes.map((box) => box.x - box.width / 2)) - 3 * GAP;
  const width = Math.max(...boxes.map((box) => box.x + box.width / 2)) + 3 * GAP - left;
  const height = RANK_HEIGHT * (1 + Math.max(...boxes.map((box) => box.rank)));
  const svg = draw(pane, "svg", { width, height, viewBox: `${left} -4 ${width} ${height}` });
  for (const box of boxes) {
    (rows[box.id].operands ?? []).forEach(([operand, link], position, all) => {
      const from = box.inputs.find((input) => input.id === operand);
      if (from) draw(svg, "path", { class: link, d: curve(from, box, (position + 0.5) / all.length - 0.5) });
    });
  }
  boxes.forEach((box) => drawBox(svg, box));
  reveal(pane, svg.querySelector(".earlier, .chosen, .later"));
}

/** Scrolls `pane` alone, if that is needed to show `element`. @param {HTMLElement} pane @param {Element | null} element */
function reveal(pane, element) {
  const [outer, inner] = [pane.getBoundingClientRect(), element?.getBoundingClientRect()];
  if (inner && (inner.top < outer.top || inner.bottom > outer.bottom)) pane.scrollTop += inner.top - outer.top - outer.height / 3;
  if (inner && element instanceof SVGElement) pane.scrollLeft += inner.left + inner.width / 2 - outer.left - outer.width / 2;
}

/** The browser lays out only the batches of rows that are in view, so it is told how large the others are.
 * @param {HTMLElement} text @param {Stage} stage */
function addRows(text, stage) {
  const all = stage.groups.flatMap(([heading, start, end]) => [heading, ...range(start, end)]);
  for (let start = 0; start < all.length; start += BATCH_ROWS) {
    const batch = add(text, "div", "batch");
    const texts = all.slice(start, start + BATCH_ROWS).flatMap((id) => {
      if (typeof id === "string") return id ? add(batch, "div", "heading", id).textContent.split("\n") : [];
      lines[id] = add(batch, "div", "row", rows[id].text);
      lines[id].dataset.row = String(id);
      if (rows[id].pattern) lines[id].dataset.pattern = rows[id].pattern;
      return `${rows[id].text}  ${rows[id].pattern ?? ""}`.replaceAll("\t", " ".repeat(8)).split("\n");
    });
    batch.style.height = `${texts.length}lh`;
    batch.style.width = `${4 + texts.reduce((most, line) => Math.max(most, line.length), 0)}ch`;
  }
}

/** Adds a stage, and the button that opens and closes it. @param {Stage} stage @returns {Column} */
function addColumn(stage) {
  const section = add(find("main"), "section");
  const [title, text] = [add(section, "button", "", stage.title), add(section, "div", "text")];
  const pane = stage.isDag ? add(section, "div", "graph") : null;
  const button = add(find("nav"), "button", "", stage.title);
  const ids = stage.groups.flatMap(([, start, end]) => range(start, end));
  addRows(text, stage);
  button.classList.toggle("unchanged", text.textContent === section.previousElementSibling?.children[1].textContent);

  /** Brings its lit rows into view. */
  function update() {
    if (section.hidden) return;
    const focus = ids.filter((id) => lit.has(id));
    reveal(text, lines[focus.find((id) => lit.get(id) === "chosen") ?? focus[0]] ?? null);
    if (pane) drawGraph(pane, stage, focus);
  }
  /** @param {boolean} isOpen */
  function setOpen(isOpen) {
    section.hidden = !isOpen;
    button.setAttribute("aria-pressed", String(isOpen));
    update();
    if (isOpen) section.scrollIntoView({ inline: "nearest", block: "nearest" });
  }
  title.addEventListener("click", () => setOpen(false));
  button.addEventListener("click", () => setOpen(section.hidden === true));
  return { ids, section, setOpen, update };
}

/** Shows the function that the picker names. */
function showFunction() {
  const listing = page.functions[picker.selectedIndex];
  document.title = `@${listing.name} for ${page.architecture}`;
  rows = listing.rows;
  [children, users] = [invert((row) => row.parents), invert(operandsOf)];
  [lines, matches, lit] = [[], [], new Map()];
  find("main").replaceChildren();
  find("nav").replaceChildren();
  columns = listing.stages.map(addColumn);
  columns.forEach((column, index) => column.setOpen(listing.stages[index].isOpen));
  find("main").scrollLeft = 0;
  markMatches();
}

/** Marks the rows that have the text of the search box, in themselves or in their rules and patterns. */
function markMatches() {
  matches.forEach((id) => lines[id].classList.remove("found"));
  const wanted = search.value.toLowerCase();
  const has = (/** @type {number} */ id) => `${rows[id].text}\n${rows[id].note ?? ""}`.toLowerCase().includes(wanted);
  // What is in view comes first.
  const inOrder = columns.toSorted((a, b) => Number(a.section.hidden) - Number(b.section.hidden));
  matches = wanted ? inOrder.flatMap((column) => column.ids.filter(has)) : [];
  matches.forEach((id) => lines[id].classList.add("found"));
  reached = -1;
  find("output").textContent = wanted ? `${matches.length} found` : "";
}

/** Chooses the next match, or the one before, and opens its stage. @param {number} step */
function goToMatch(step) {
  if (matches.length === 0) return;
  reached = reached < 0 && step < 0 ? matches.length - 1 : (reached + step + matches.length) % matches.length;
  choose(matches[reached]);
  columns.find((column) => column.ids.includes(matches[reached]))?.setOpen(true);
  find("output").textContent = `${reached + 1} of ${matches.length}`;
}

/** Lights up a row, all that it came from, and all that it became. @param {number} chosen */
function choose(chosen) {
  lit.forEach((kind, id) => lines[id].classList.remove(kind));
  lit = new Map();
  if (chosen in rows) {
    reach([chosen], (id) => rows[id].parents).forEach((id) => lit.set(id, "earlier"));
    reach([chosen], (id) => children[id]).forEach((id) => lit.set(id, "later"));
    lit.set(chosen, "chosen").forEach((kind, id) => lines[id].classList.add(kind));
  }
  columns.forEach((column) => column.update());
}

/** The row under the pointer, or NaN. @param {Event} event */
function rowAt({ target }) {
  return Number((target instanceof Element && target.closest("[data-row]")?.getAttribute("data-row")) || NaN);
}

/** @param {MouseEvent} event */
function explain(event) {
  const [row, tip] = [rows[rowAt(event)], find("#tip")];
  tip.hidden = !row?.node;
  if (!row?.node) return;
  tip.textContent = [row.text, "", page.explanations[row.node], row.note ?? ""].join("\n").trimEnd();
  const fits = event.clientY + 20 + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 16, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${fits ? event.clientY + 20 : Math.max(0, event.clientY - 20 - tip.offsetHeight)}px`;
}

find("h1 span").textContent = `for ${page.architecture}`;
for (const { name, isFirst, absence } of page.functions) {
  const option = new Option(absence ? `@${name}: ${absence}` : `@${name}`, name, isFirst, isFirst);
  picker.add(Object.assign(option, { disabled: absence !== undefined }));
}
picker.addEventListener("change", showFunction);
search.addEventListener("input", markMatches);
search.addEventListener("keydown", (event) => event.key === "Enter" && goToMatch(event.shiftKey ? -1 : 1));
find("main").addEventListener("click", (event) => rowAt(event) in rows && choose(rowAt(event)));
document.addEventListener("mousemove", explain);
document.addEventListener("keydown", (event) => event.key === "Escape" && choose(NaN));
showFunction();
