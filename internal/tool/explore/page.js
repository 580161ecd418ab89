// A position is the offset of a wasm instruction, then those of the calls through which it was inlined.
const page = JSON.parse(document.getElementById("data").textContent);
const $ = (selector) => document.querySelector(selector);

const lineHeight = 18;
// A chunk of lines is one text node until it nears the view, which keeps huge functions quick and searchable.
const chunkLines = 100;

// The token classes. All but operations, numbers and comments echo within a column.
const token = new RegExp(
  [
    /(?<comment>;;.*|\(;.*?;\)| # .*)/,
    /(?<name>\$?"(?:\\.|[^"\\])*"|\$[^\s()]+)/,
    /(?<value>%\d+)/,
    /(?<label>\b(?:b|L|const|table)\d+\b)/,
    /(?<operation>(?<=^ +|= )[a-z][\w.]*)/,
    /(?<number>-?\b\d[\w.]*)/,
    /(?<word>[a-z_][\w.]*)/,
  ].map((part) => part.source).join("|"),
  "g",
);

function add(parent, tag, className = "", text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

const hex = (offset) => offset.toString(16);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// The line that the others are linked to: {column, index, position, pinned}.
let focus = null;

// relation returns "same" for a line from the focused instruction, and "inlined" for one
// that an inlined call joins to it.
function relation(column, position) {
  const wanted = focus?.position;
  if (!wanted || !position) return "";
  if (column.kind === "wasm") return position[0] === wanted[0] ? "same" : wanted.includes(position[0]) ? "inlined" : "";
  if (focus.column.kind === "wasm") return position[0] === wanted[0] ? "same" : position.includes(wanted[0]) ? "inlined" : "";
  return position.length === wanted.length && position.every((offset, i) => offset === wanted[i]) ? "same" : "";
}

class Column {
  lineElements = new Map(); // by index, of the chunks near the view

  constructor(data, previous, open) {
    Object.assign(this, data);
    this.section = add($("main"), "section", this.kind);
    const heading = add(this.section, "h2", "", this.kind === "ir" ? `IR after ${this.title}` : this.title);
    const unchanged = previous?.lines.length === this.lines.length && previous.lines.every((line, i) => line === this.lines[i]);
    add(heading, "span", "", unchanged ? "no change" : count(this.lines.length, "line"));
    this.linked = add(heading, "span", "linked");
    this.code = add(this.section, "div", "code");
    this.code.addEventListener("mousemove", (event) => this.point(event.target, false));
    this.code.addEventListener("click", (event) => getSelection().isCollapsed && this.point(event.target, true));
    this.button = add($("nav"), "button", "", this.title);
    this.button.addEventListener("click", () => this.show(this.section.hidden));
    this.show(open);
  }

  show(open) {
    this.section.hidden = !open;
    this.button.ariaPressed = open;
    if (!open) return;
    if (!this.code.firstChild) this.fill();
    this.link(true);
  }

  fill() {
    const gutter = this.kind === "wasm" ? hex(Math.max(...page.bodies.map((b) => b.start + b.size))).length + 1 : 0;
    this.code.style.setProperty("--gutter", `${gutter}ch`);
    this.code.style.setProperty("--width", `${gutter + this.lines.reduce((most, line) => Math.max(most, line.length), 0)}ch`);
    const observer = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) {
        if (!isIntersecting) continue;
        observer.unobserve(target);
        this.decorate(target);
      }
    }, { root: this.code, rootMargin: "100% 0px" });
    for (let first = 0; first < this.lines.length; first += chunkLines) {
      const lines = this.lines.slice(first, first + chunkLines);
      const chunk = Object.assign(add(this.code, "div", "chunk", lines.join("\n")), { first });
      chunk.style.height = `${lines.length * lineHeight}px`;
      observer.observe(chunk);
    }
  }

  decorate(chunk) {
    chunk.replaceChildren();
    chunk.classList.add("decorated");
    this.lines.slice(chunk.first, chunk.first + chunkLines).forEach((text, i) => {
      const index = chunk.first + i;
      const line = Object.assign(add(chunk, "div"), { index });
      if (this.positions[index]) line.dataset.offset = hex(this.positions[index][0]);
      let end = 0;
      for (const match of text.matchAll(token)) {
        line.append(text.slice(end, match.index));
        add(line, "span", Object.keys(match.groups).find((kind) => match.groups[kind]), match[0]);
        end = match.index + match[0].length;
      }
      line.append(text.slice(end));
      this.lineElements.set(index, line);
      this.paint(line, index);
    });
  }

  paint(line, index) {
    const position = this.positions[index];
    const pinned = focus?.pinned && focus.column === this && focus.index === index;
    const classes = ["line", relation(this, position), position?.length > 1 && "from-callee", pinned && "pinned"];
    const className = classes.filter(Boolean).join(" ");
    if (line.className !== className) line.className = className;
  }

  // link marks the lines that are related to the focus. If none is in view, it may scroll to the first.
  link(mayScroll) {
    this.lineElements.forEach((line, index) => this.paint(line, index));
    const related = { same: [], inlined: [] };
    this.positions.forEach((position, index) => related[relation(this, position)]?.push(index));
    const total = related.same.length + related.inlined.length;
    this.linked.textContent = focus?.position ? `${total || "none"} linked` : "";
    const best = related.same.length ? related.same : related.inlined;
    if (mayScroll && best.length && !best.some((index) => this.inView(index))) this.scrollTo(best[0]);
  }

  inView(index) {
    const top = index * lineHeight - this.code.scrollTop;
    return top >= 0 && top + lineHeight <= this.code.clientHeight;
  }

  scrollTo(index) {
    this.code.scrollTop = index * lineHeight - this.code.clientHeight / 3;
  }

  pin(index) {
    setFocus(this, index, true);
    if (!this.inView(index)) this.scrollTo(index);
  }

  point(target, clicked) {
    this.echo(target);
    const index = target.closest(".line")?.index;
    const label = clicked && target.matches(".label") ? this.lines.findIndex((line) => line.startsWith(`${target.textContent}:`)) : -1;
    if (label >= 0) return this.pin(label);
    const again = focus?.column === this && focus.index === index;
    if (index === undefined || (!clicked && (again || focus?.pinned))) return;
    setFocus(this, index, clicked && !(again && focus.pinned));
  }

  // echo outlines the other uses of a value, label, register or name.
  echo(target) {
    const text = target.matches(".value, .label, .name, .word") ? target.textContent : "";
    if (text === this.echoed) return;
    this.echoed = text;
    for (const span of this.code.querySelectorAll("span")) span.classList.toggle("echo", span.textContent === text);
  }
}

function describe(offset) {
  const body = page.bodies.find((b) => b.start <= offset && offset < b.start + b.size);
  return `${body?.name ?? "?"} at 0x${hex(offset)}`;
}

function setFocus(column, index, pinned) {
  focus = column ? { column, index, pinned, position: column.positions[index] } : null;
  $("#position").textContent = focus?.position?.map(describe).join(", inlined into ") ?? "";
  for (const other of columns) if (!other.section.hidden) other.link(other !== column);
}

const [own, ...inlined] = page.bodies;
document.title = `${own.name} · ${page.file}`;
document.body.style.setProperty("--line", `${lineHeight}px`);
$("h1").textContent = $("h1").title = own.name;
$("#summary").textContent = [
  `Function ${own.index} of ${page.file}`,
  `${count(own.size, "byte")} of wasm`,
  ...(inlined.length ? [`${count(inlined.length, "function")} inlined`] : []),
  `${count(page.codeSize, "byte")} of machine code`,
].join(" · ");

// At first the page shows the wasm, the first and the last IR, and the machine code.
const columns = page.columns.map((data, i, all) => new Column(data, all[i - 1], i < 2 || i >= all.length - 2));

document.addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (event.key === "Escape") setFocus(null);
  if (!step || !focus?.pinned) return;
  event.preventDefault();
  focus.column.pin(Math.min(Math.max(focus.index + step, 0), focus.column.lines.length - 1));
});
