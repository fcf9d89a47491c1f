/** Places a graph's nodes in rows. Their columns are given. */

import type { Graph } from "../shared/model.js";

/** The row of each node. Connected nodes stay together, each as near as it can to the middle of its neighbours. */
export function rowsOf({ nodes, edges }: Graph): number[] {
  const neighbours = nodes.map((): number[] => []);
  for (const [from, to] of edges) {
    neighbours[from]?.push(to);
    neighbours[to]?.push(from);
  }
  const rows: number[] = [];
  let top = 0;
  for (const first of nodes.keys()) {
    if (rows[first] !== undefined) continue;
    const group = new Set([first]);
    // The loop also meets the nodes that it adds.
    for (const node of group) for (const other of neighbours[node] ?? []) group.add(other);
    const columns = [0, 1, 2, 3].map((column) => [...group].filter((node) => nodes[node]?.column === column));
    const height = Math.max(...columns.map((column) => column.length));
    const place = (column: number[]) => {
      for (const [index, node] of column.entries()) rows[node] = top + (height - column.length) / 2 + index;
    };
    const middle = (node: number) => {
      const around = neighbours[node] ?? [];
      return around.reduce((sum, other) => sum + (rows[other] ?? 0), 0) / (around.length || 1);
    };
    columns.forEach(place);
    for (const column of [...columns, ...columns.toReversed()])
      place(column.sort((one, other) => middle(one) - middle(other)));
    top += height + 0.4;
  }
  return rows;
}
