"use strict";

// Keys, values and causes are other people's text. They enter the page only as text nodes.

const REFRESH_MILLIS = 1000;
const RATE_MILLIS = 5000;
const STALE_MILLIS = 7000;
const STEP = { width: 190, height: 58, gapX: 36, gapY: 14, chars: 27 };

const byId = (id) => document.getElementById(id);
const count = (n) => (n == null ? "\u2013" : Math.round(n).toLocaleString("en"));
const clock = (millis) => new Date(millis).toLocaleTimeString("en-GB");
const dated = (millis) => new Date(millis).toISOString().slice(0, 19).replace("T", " ");
const shortened = (text, chars) => (text.length > chars ? text.slice(0, chars - 1) + "\u2026" : text);

function filled(node, attributes, children) {
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children);
  return node;
}

const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const cell = (text, kind = "") => html("td", { class: kind }, text ?? "\u2013");

/** Gives a node these children. It keeps those that are unchanged, so that selected text stays selected. */
function show(parent, ...children) {
  children.forEach((child, i) => {
    const fresh = typeof child === "string" ? document.createTextNode(child) : child;
    const old = parent.childNodes[i];
    if (!old) {
      parent.append(fresh);
    } else if (old instanceof Element && old.cloneNode().isEqualNode(fresh.cloneNode())) {
      show(old, ...fresh.childNodes);
    } else if (!old.isEqualNode(fresh)) {
      old.replaceWith(fresh);
    }
  });
  [...parent.childNodes].slice(children.length).forEach((old) => old.remove());
}

/** Says how old the figures of these parts are, once they are no longer current. */
function markAge(selector, millis) {
  for (const part of document.querySelectorAll(selector)) {
    const stale = millis > STALE_MILLIS;
    const seconds = Math.round(millis / 1000);
    part.classList.toggle("stale", stale);
    show(part.querySelector(".age"), stale ? (seconds < 120 ? seconds + " s" : Math.round(seconds / 60) + " min") + " old" : "");
  }
}

/** Puts each step one column after the last that feeds it. Steps come after those that feed them. */
function layOut(steps) {
  const places = new Map();
  const rows = [];
  for (const step of steps) {
    const column = Math.max(-1, ...step.after.map((id) => places.get(id)?.column ?? -1)) + 1;
    const row = Math.max(rows[column] ?? 0, places.get(step.after[0])?.row ?? 0);
    rows[column] = row + 1;
    const x = 1 + column * (STEP.width + STEP.gapX);
    places.set(step.id, { step, column, row, x, y: 1 + row * (STEP.height + STEP.gapY) });
  }
  return places;
}

function drawGraph(page, earlier) {
  const places = layOut(page.plan.steps);
  const seconds = (page.millis - earlier.millis) / 1000;
  const rate = (field, id) => (seconds > 0 ? Math.max(0, page[field][id] - earlier[field][id]) / seconds : 0);
  const parts = [];
  for (const { step, x, y } of places.values()) {
    for (const from of step.after.map((id) => places.get(id)).filter(Boolean)) {
      const [x0, y0, y1] = [from.x + STEP.width, from.y + STEP.height / 2, y + STEP.height / 2];
      const d = `M${x0} ${y0} H${x - STEP.gapX} C${x - STEP.gapX / 2} ${y0} ${x - STEP.gapX / 2} ${y1} ${x} ${y1}`;
      parts.unshift(svg("path", { d, class: from.step.stage === step.stage ? "edge" : "edge shuffle" }));
    }
    const busy = Math.round(100 * rate("stepSeconds", step.id));
    const states = step.states.length ? "state: " + step.states.join(", ") : "";
    parts.push(
      svg("g", { transform: `translate(${x} ${y})` },
        svg("title", {}, `${step.name}, in the stage ${step.stage}`),
        svg("rect", { width: STEP.width, height: STEP.height, rx: 6, class: states ? "step stateful" : "step" }),
        svg("text", { x: 10, y: 18 }, shortened(step.name, STEP.chars)),
        svg("text", { x: 10, y: 34, "font-weight": "bold" }, `${count(rate("stepRecords", step.id))}/s \u00b7 ${busy}%`),
        svg("text", { x: 10, y: 49, class: "quiet" }, shortened(states, STEP.chars))));
  }
  const all = [...places.values()];
  const width = Math.max(...all.map((place) => place.x)) + STEP.width + 1;
  const height = Math.max(...all.map((place) => place.y)) + STEP.height + 1;
  show(byId("graph"), svg("svg", { width, height, role: "img", "aria-label": "The steps" }, ...parts));
}

/** Returns what `measure` makes of each two points in a row, where that is a number. */
const changes = (history, measure) =>
  history.slice(1).map((point, i) => [point.millis, measure(point, history[i])]).filter(([, value]) => Number.isFinite(value));

/** Draws points of a time and a value, up to the time `last`. */
function drawChart(id, points, last) {
  const [width, height, left, top, bottom] = [360, 140, 70, 8, 120];
  const greatest = Math.max(1, ...points.map(([, value]) => value));
  const unit = 10 ** Math.floor(Math.log10(greatest));
  const ceiling = [2, 4, 6, 8, 10].map((n) => n * unit).find((n) => n >= greatest);
  const first = Math.min(points[0]?.[0] ?? last, last - 10000);
  const x = (millis) => left + ((millis - first) / (last - first)) * (width - left - 2);
  const y = (value) => bottom - (value / ceiling) * (bottom - top);
  show(byId(id),
    svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Latest: " + count(points.at(-1)?.[1]) },
      ...[0, ceiling / 2, ceiling].flatMap((value) => [
        svg("path", { d: `M${left} ${y(value)} H${width}`, class: "grid" }),
        svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end", class: "quiet" }, count(value))]),
      svg("text", { x: left, y: height - 4, class: "quiet" }, clock(first)),
      svg("text", { x: width, y: height - 4, "text-anchor": "end", class: "quiet" }, clock(last)),
      svg("polyline", { points: points.map(([millis, value]) => `${x(millis)},${y(value)}`).join(" "), class: "curve" })));
}

function bar(committed, position, end) {
  const part = (kind, length) => {
    const span = html("span", { class: kind });
    span.style.width = (end > 0 ? (100 * length) / end : 0) + "%";
    return span;
  };
  return html("td", { class: "bar" }, html("div", {}, part("committed", committed), part("position", position - committed)));
}

function drawPartitions(status, instances) {
  const positions = new Map(instances.flatMap((one) => one.positions).map((at) => [at.topic + "-" + at.partition, at.position]));
  show(byId("partitions"), ...status.partitions.map((row) => {
    const name = row.topic + "-" + row.partition;
    const committed = row.committed ?? 0;
    // An instance and Kafka are asked at different moments.
    const position = positions.has(name) ? Math.min(row.end ?? Infinity, Math.max(committed, positions.get(name))) : null;
    const watermark = row.watermark == null ? null : new Date(row.watermark).toISOString() + (row.idle ? ", idle" : "");
    return html("tr", {}, cell(name), cell(row.owner), bar(committed, position ?? committed, row.end),
      ...[row.committed, position, row.end, row.lag].map((n) => cell(count(n), "number")), cell(watermark));
  }));
}

function drawHolds(status, stale, instances) {
  const holds = [...(stale ? ["Kafka does not answer."] : []), ...instances.flatMap((one) => one.holds), ...(status?.notes ?? [])];
  holds.push(...(status?.sinks ?? []).filter((sink) => sink.failing).map((sink) => sink.text));
  for (const open of status?.blocking ?? []) {
    const writer = open.transactionalId || "producer " + open.producerId;
    holds.push(`An open transaction of ${writer} blocks readers of ${open.topic}-${open.partition} at offset ${open.offset}.`);
  }
  show(byId("holds"), ...holds.map((text) => html("li", {}, text)));
  byId("holds").hidden = holds.length === 0;
}

/** Something always waits in a pipeline with windows, so this is no warning. Late records are one. */
function drawEventTime(status) {
  const lines = [
    ...status.waits.map((wait) => html("p", {}, wait.text)),
    ...status.late.map((late) => html("p", { class: "warn" }, late.text))];
  show(byId("time"), ...lines);
  byId("time").parentElement.hidden = lines.length === 0;
}

function drawSinks(status) {
  show(byId("sinks"), ...status.sinks.map((sink) =>
    html("tr", {}, cell(sink.name), cell(sink.failing ? "failing" : "writing", sink.failing ? "warn" : ""), cell(count(sink.lag), "number"),
      cell(sink.lastErrorMillis && new Date(sink.lastErrorMillis).toISOString()), cell(sink.lastError, "text"))));
  byId("sinks").closest("section").hidden = status.sinks.length === 0;
}

function drawDeadLetters(page) {
  const found = page.deadLetters?.value;
  const labels = [...document.querySelectorAll("#letters th")].map((heading) => heading.textContent);
  byId("letters").closest("section").hidden = !page.hasDeadLetters;
  byId("letters").hidden = !found?.latest.length;
  show(byId("dead"), ...(found?.latest ?? []).map((letter) =>
    html("tr", {}, ...[dated(letter.millis), letter.place, letter.origin, letter.step, letter.cause, letter.key, letter.value]
      .map((text, i) => html("td", { class: i < 2 ? "" : "text", "data-label": labels[i] }, text ?? "\u2013")))));
  if (!found?.total) {
    show(byId("total"), found?.whole ? "None." : "Not known yet.");
    return;
  }
  const shown = found.total > found.latest.length ? ` These are the latest ${found.latest.length}.` : "";
  show(byId("total"),
    `${found.whole ? "" : "At least "}${count(found.total)} in the topic, with any that were fed back.${shown} To list them by cause and feed them back, run `,
    html("code", {}, "semel redrive " + page.pipeline), ".");
}

function showHealth(text, kind) {
  show(byId("health"), text);
  byId("health").className = "badge " + kind;
}

let recent = [];
let drawnAt = 0;

/** Ages are counted on the instance's clock, and since the last page on the browser's. */
function markAges() {
  const page = recent.at(-1);
  const since = performance.now() - drawnAt;
  markAge(".of-instance", since);
  markAge(".of-status", since + page.millis - (page.status?.millis ?? page.millis));
  markAge(".of-letters", since + page.millis - (page.deadLetters?.millis ?? page.millis));
}

function draw(page) {
  recent = [...recent.filter((old) => page.millis - old.millis <= RATE_MILLIS), page];
  drawnAt = performance.now();
  const instances = [page.instance, ...page.peers];
  const status = page.status?.value;
  showHealth(page.instance.ready ? "ready" : "not ready", page.instance.ready ? "good" : "");
  show(byId("name"), page.pipeline);
  document.title = page.pipeline + " \u00b7 Semel";
  if (status) {
    const workers = status.members.length;
    const lag = (status.partitions.every((row) => row.lag != null) ? "" : "at least ") + count(status.lag);
    show(byId("summary"), `lag ${lag} \u00b7 ${workers} worker${workers === 1 ? "" : "s"} \u00b7 this is the instance `, page.instance.instance);
    drawPartitions(status, instances);
    drawEventTime(status);
    drawSinks(status);
  }
  if (byId("state").options.length !== page.states.length) {
    show(byId("state"), ...page.states.map((name) => html("option", {}, name)));
  }
  byId("lookup").parentElement.hidden = page.states.length === 0;
  drawHolds(status, !status || page.millis - page.status.millis > STALE_MILLIS, instances);
  drawGraph(page, recent[0]);
  drawChart("lag", page.lags.map((point) => [point.millis, point.lag]), page.millis);
  drawChart("throughput", changes(page.history, (now, before) => (1000 * (now.records - before.records)) / (now.millis - before.millis)), page.millis);
  drawChart("commits", changes(page.history, (now, before) => (now.commitNanos - before.commitNanos) / 1e6 / (now.commits - before.commits)), page.millis);
  drawDeadLetters(page);
}

/** A browser refuses to fetch a relative address from a page whose own has a password in it. */
const ask = (path) => fetch(location.origin + location.pathname + path, { signal: AbortSignal.timeout(15000) });

async function refresh() {
  let page;
  try {
    const response = await ask("overview");
    page = response.ok ? await response.json() : null;
  } catch {
    page = null;
  }
  setTimeout(refresh, REFRESH_MILLIS);
  if (page) {
    draw(page);
  } else {
    showHealth("no answer", "bad");
  }
}

let lookups = 0;

byId("lookup").addEventListener("submit", async (event) => {
  event.preventDefault();
  const number = ++lookups;
  show(byId("asked"), `The key \u201c`, html("bdi", {}, byId("key").value), `\u201d in ${byId("state").value}:`);
  show(byId("answer"), "\u2026");
  byId("answer").hidden = false;
  // In hex, since a browser would take a key of dots for a part of the path.
  const key = [...new TextEncoder().encode(byId("key").value)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  let answer;
  try {
    const response = await ask(`state/${byId("state").value}/${key}?keys=hex`);
    // Not parsed, which would round long numbers.
    answer = response.ok ? await response.text() : (await response.json()).error;
  } catch {
    answer = "The instance does not answer.";
  }
  if (number === lookups) {
    show(byId("answer"), answer);
  }
});

setInterval(() => recent.length && markAges(), REFRESH_MILLIS / 2);
refresh();
