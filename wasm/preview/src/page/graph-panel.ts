/** The picture of how the objects relate. */

import { type Graph, messageOf } from "../shared/model.js";
import { button, byId, emptyState, html, svg } from "./dom.js";
import { ask } from "./engine.js";
import { followOutput } from "./following.js";
import { rowsOf } from "./graph-layout.js";
import type { Session } from "./session.js";

const TITLES = ["Ingress", "Services", "Workloads", "Config and storage"];
const MOST_EDGES = 5000;
/** Down the page in pixels; across it in parts of a column, which stretches. */
const [TOP, ROW, HEIGHT, WIDTH] = [32, 70, 58, 0.8];

function draw(graph: Graph, open: (document: number) => void): HTMLElement {
  const { nodes, edges } = graph;
  const used = [...new Set(nodes.map(({ column }) => column))].sort();
  const rows = rowsOf(graph);
  const x = (node: number) => used.indexOf(nodes[node]?.column ?? 0);
  const y = (node: number) => TOP + (rows[node] ?? 0) * ROW;
  const [width, height] = [used.length - 1 + WIDTH, TOP + Math.max(...rows) * ROW + HEIGHT];
  const put = (element: HTMLElement, column: number, top: number) => {
    Object.assign(element.style, {
      left: `${(100 * column) / width}%`,
      width: `${(100 * WIDTH) / width}%`,
      top: `${top}px`,
    });
    return element;
  };

  const lines = edges.map(([from, to]) => {
    const [left, right, start, end] = [x(from) + WIDTH, x(to), y(from) + HEIGHT / 2, y(to) + HEIGHT / 2];
    const bend = (1 - WIDTH) / 2;
    // A line that skips columns runs beneath the boxes of its row, or it would seem to join them.
    const [under, skips] = [start + ROW / 2, right - left > 1];
    const detour = skips
      ? `C${left + bend} ${start} ${left + bend} ${under} ${left + 2 * bend} ${under} H${right - 2 * bend}`
      : "";
    return svg("path", {
      d: `M${left} ${start} ${detour} C${right - bend} ${skips ? under : start} ${right - bend} ${end} ${right} ${end}`,
    });
  });
  const boxes = nodes.map(({ kind, name, column, document }, index) => {
    const targets = edges.filter(([from]) => from === index).map(([, to]) => `${nodes[to]?.kind} ${nodes[to]?.name}`);
    const title = `${kind} ${name}${targets.length > 0 ? `, which leads to ${targets.join(", ")}` : ""}`;
    const content = [html("small", {}, document === undefined ? `${kind} · external` : kind), html("span", {}, name)];
    const attributes = { class: `node column-${column}`, title, "aria-label": title };
    const box =
      document === undefined
        ? html("div", { ...attributes, role: "img" }, ...content)
        : button(attributes, () => open(document), ...content);
    for (const [type, isOn] of Object.entries({ pointerenter: true, focus: true, pointerleave: false, blur: false })) {
      box.addEventListener(type, () => {
        for (const [edge, ends] of edges.entries()) lines[edge]?.classList.toggle("lit", isOn && ends.includes(index));
      });
    }
    return put(box, x(index), y(index));
  });

  const wires = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": "true" },
    ...lines,
  );
  const titles = used.map((column, index) => put(html("h3", {}, TITLES[column]), index, 0));
  const picture = html("div", { class: "picture" }, wires, ...titles, ...boxes);
  Object.assign(picture.style, { height: `${height}px`, minWidth: `${width * 170}px`, maxWidth: `${width * 300}px` });
  return picture;
}

export function setUpGraphPanel(session: Session, open: (document: number) => void): void {
  const picture = async (): Promise<HTMLElement | string> => {
    if (!session.output) return "";
    const graph = await ask("relations", session.output.input);
    if (graph.nodes.length + graph.edges.length > MOST_EDGES) throw new Error("the chart has too many objects");
    return graph.nodes.length > 0
      ? draw(graph, open)
      : emptyState("Nothing to draw", "There is no Ingress, Service or workload.");
  };
  const redraw = async () => {
    const content = await picture().catch((error) => emptyState("Cannot draw the picture", messageOf(error)));
    byId("graph").replaceChildren(content);
  };
  followOutput(session, "graph", () => [], redraw);
}
