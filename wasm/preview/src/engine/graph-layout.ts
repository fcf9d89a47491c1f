/** Places a graph's boxes, and leads each line around them. */

import dagre from "@dagrejs/dagre";
import type { Graph, Picture, Point } from "../shared/model.js";

/** Across the page in parts of a column, which stretches; down it in pixels. */
const WIDTH = 0.8;
const [TOP, GAP, FRAME, LINE] = [32, 12, 28, 15];
/** How many characters of a name fit on a line of the narrowest box. */
const CHARACTERS = 21;

/** A name breaks after its hyphens, and within a word only if that is longer than a line. */
function lineCountOf(name: string): number {
  let [lines, used] = [1, 0];
  for (const { length } of name.split(/(?<=-)/)) {
    if (used > 0 && used + length > CHARACTERS) [lines, used] = [lines + 1, 0];
    for (used += length; used > CHARACTERS; used -= CHARACTERS) lines++;
  }
  return lines;
}

/** The sets of nodes that lines connect. */
function groupsOf({ nodes, edges }: Graph): Set<number>[] {
  const neighbours = nodes.map((): number[] => []);
  for (const [from, to] of edges) {
    neighbours[from]?.push(to);
    neighbours[to]?.push(from);
  }
  const [groups, seen] = [[] as Set<number>[], new Set<number>()];
  for (const first of nodes.keys()) {
    if (seen.has(first)) continue;
    const group = new Set([first]);
    // The loop also meets the nodes that it adds.
    for (const node of group) for (const other of neighbours[node] ?? []) group.add(other);
    for (const node of group) seen.add(node);
    groups.push(group);
  }
  return groups;
}

export function layOut(graph: Graph): Picture {
  const columns = [...new Set(graph.nodes.map(({ column }) => column))].sort();
  const boxes = graph.nodes.map((node) => {
    const height = FRAME + LINE * lineCountOf(node.name);
    return { ...node, x: columns.indexOf(node.column), y: 0, width: WIDTH, height };
  });
  const box = (node: number) => boxes[node] as Picture["boxes"][number];
  const lines: Picture["lines"] = [];
  let top = TOP;
  for (const group of groupsOf(graph)) {
    const edges = graph.edges.filter(([from]) => group.has(from));
    const layout = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: GAP, edgesep: GAP });
    for (const node of group) layout.setNode(`n${node}`, { width: 1, height: box(node).height });
    // A line as long as its columns are apart keeps each node in its column.
    for (const [from, to] of edges) layout.setEdge(`n${from}`, `n${to}`, { minlen: box(to).x - box(from).x });
    dagre.layout(layout);

    const bends = edges.map(([from, to]): number[] => {
      const points: { y: number }[] = layout.edge(`n${from}`, `n${to}`).points;
      // After its start, a line has one point in each gap and one in each column, where room is kept for it.
      return points.slice(1, -1).flatMap(({ y }, index) => (index % 2 ? y : []));
    });
    for (const node of group) box(node).y = layout.node(`n${node}`).y - box(node).height / 2;
    const heights = [...bends.flat(), ...[...group].flatMap((node) => [box(node).y, box(node).y + box(node).height])];
    const shift = top - Math.min(...heights);
    for (const node of group) box(node).y += shift;
    top = Math.max(...heights) + shift + 2 * GAP;

    const middle = (node: number) => box(node).y + box(node).height / 2;
    for (const [index, [from, to]] of edges.entries()) {
      const across = (y: number, step: number): Point[] => [
        [box(from).x + step + 1, y + shift],
        [box(from).x + step + 1 + WIDTH, y + shift],
      ];
      const through = bends[index]?.flatMap(across) ?? [];
      lines.push({ from, to, points: [[box(from).x + WIDTH, middle(from)], ...through, [box(to).x, middle(to)]] });
    }
  }
  return { columns, boxes, lines, width: columns.length - 1 + WIDTH, height: top };
}
