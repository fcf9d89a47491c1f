/** The picture of how the objects relate. */

import { type GraphNode, messageOf, type Picture, type Point } from "../shared/model.js";
import { button, byId, emptyState, html, svg, wrapping } from "./dom.js";
import { ask } from "./engine.js";
import { followOutput } from "./following.js";
import type { Session } from "./session.js";

const TITLES = ["Ingress", "Services", "Workloads", "Config and storage"];
/** The width of a column, in pixels. */
const [NARROWEST, WIDEST] = [205, 300];

/** Each curve keeps between its two points. */
function pathThrough(points: Point[]): string {
  const steps = points.map(([x, y], index) => {
    const [fromX, fromY] = points[index - 1] ?? [];
    return fromX === undefined ? `M${x} ${y}` : `C${(fromX + x) / 2} ${fromY} ${(fromX + x) / 2} ${y} ${x} ${y}`;
  });
  return steps.join(" ");
}

function titleOf({ kind, name, namespace }: GraphNode): string {
  return namespace ? `${kind} ${name} in ${namespace}` : `${kind} ${name}`;
}

function draw({ columns, boxes, lines, width, height }: Picture, open: (document: number) => void): HTMLElement {
  const across = (part: number) => `${(100 * part) / width}%`;
  const paths = lines.map(({ points }) => svg("path", { d: pathThrough(points) }));
  const elements = boxes.map((box, index) => {
    const { kind, name, namespace, column, document } = box;
    const targets = lines.filter(({ from }) => from === index).map(({ to }) => titleOf(boxes[to] as GraphNode));
    const title = `${titleOf(box)}${targets.length > 0 ? `, which leads to ${targets.join(", ")}` : ""}`;
    const about = [kind, namespace, document === undefined && "external"].filter(Boolean).join(" · ");
    const content = [html("small", {}, about), html("span", {}, ...wrapping(name, "-"))];
    const attributes = { class: `node column-${column}`, title, "aria-label": title };
    const element =
      document === undefined
        ? html("div", { ...attributes, role: "img" }, ...content)
        : button(attributes, () => open(document), ...content);
    for (const [type, isOn] of Object.entries({ pointerenter: true, focus: true, pointerleave: false, blur: false })) {
      element.addEventListener(type, () => {
        for (const [at, { from, to }] of lines.entries()) {
          paths[at]?.classList.toggle("lit", isOn && (from === index || to === index));
        }
      });
    }
    const place = { left: across(box.x), width: across(box.width), top: `${box.y}px`, height: `${box.height}px` };
    Object.assign(element.style, place);
    return element;
  });

  const frame = { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none", "aria-hidden": "true" };
  const titles = columns.map((column, index) => {
    const title = html("h3", {}, TITLES[column]);
    title.style.left = across(index);
    return title;
  });
  const picture = html("div", { class: "picture" }, svg("svg", frame, ...paths), ...titles, ...elements);
  const size = { height: `${height}px`, minWidth: `${width * NARROWEST}px`, maxWidth: `${width * WIDEST}px` };
  Object.assign(picture.style, size);
  return picture;
}

export function setUpGraphPanel(session: Session, open: (document: number) => void): void {
  const picture = async (): Promise<HTMLElement | string> => {
    if (!session.output) return "";
    const laidOut = await ask("relations", session.output.input);
    return laidOut.boxes.length > 0
      ? draw(laidOut, open)
      : emptyState("Nothing to draw", "There is no Ingress, Service or workload.");
  };
  const redraw = async () => {
    const content = await picture().catch((error) => emptyState("Cannot draw the picture", messageOf(error)));
    byId("graph").replaceChildren(content);
  };
  session.on("opened", () => byId("graph").replaceChildren());
  followOutput(session, "graph", () => [], redraw);
}
