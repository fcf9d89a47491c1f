/** Finds which objects lead to which: routes to Services, to workloads, to what those read and mount. */

import type { Json, JsonObject } from "charthouse";
import type { Graph } from "../shared/model.js";
import type { Parsed } from "./documents.js";
import { allAt, field, mapOf, textAt } from "./json.js";

const [ROUTES, SERVICES, WORKLOADS, DATA] = [0, 1, 2, 3];
const CLAIM = "PersistentVolumeClaim";

/** Where an object of each kind names another: the other's usual kind, and the path of its name. */
type References = [kind: string, path: string][];

const GATEWAY_ROUTE: References = [["Service", "spec.rules.backendRefs.name"]];
const ROUTE_REFERENCES = new Map<string, References>([
  [
    "Ingress",
    [
      ["Service", "spec.defaultBackend.service.name"],
      ["Service", "spec.rules.http.paths.backend.service.name"],
      ["Service", "spec.backend.serviceName"],
      ["Service", "spec.rules.http.paths.backend.serviceName"],
      ["Secret", "spec.tls.secretName"],
    ],
  ],
  ["HTTPRoute", GATEWAY_ROUTE],
  ["GRPCRoute", GATEWAY_ROUTE],
  ["Route", [["Service", "spec.to.name"]]],
]);

const POD_REFERENCES: References = [
  ...["containers", "initContainers"].flatMap(
    (containers): References => [
      ["ConfigMap", `spec.${containers}.envFrom.configMapRef.name`],
      ["ConfigMap", `spec.${containers}.env.valueFrom.configMapKeyRef.name`],
      ["Secret", `spec.${containers}.envFrom.secretRef.name`],
      ["Secret", `spec.${containers}.env.valueFrom.secretKeyRef.name`],
    ],
  ),
  ["ConfigMap", "spec.volumes.configMap.name"],
  ["ConfigMap", "spec.volumes.projected.sources.configMap.name"],
  ["Secret", "spec.volumes.secret.secretName"],
  ["Secret", "spec.volumes.projected.sources.secret.name"],
  ["Secret", "spec.imagePullSecrets.name"],
  [CLAIM, "spec.volumes.persistentVolumeClaim.claimName"],
];

function podOf(object: JsonObject): Json | undefined {
  if (object.kind === "Pod") return object;
  const templates = ["spec.template", "spec.jobTemplate.spec.template"].flatMap((path) => allAt(object, path));
  return templates.find((template) => allAt(template, "spec.containers").length > 0);
}

function columnOf(kind: string): number {
  return ROUTE_REFERENCES.has(kind) ? ROUTES : kind === "Service" ? SERVICES : DATA;
}

function selects(service: JsonObject, pod: Json): boolean {
  const selector = Object.entries(mapOf(allAt(service, "spec.selector")[0]));
  const [labels] = allAt(pod, "metadata.labels");
  return selector.length > 0 && selector.every(([key, value]) => field(labels, key) === value);
}

/** Routes, Services and workloads are always in the graph; other objects only if something refers to them. */
export function relate(documents: Parsed[], releaseNamespace: string): Graph {
  const objects = documents.flatMap(({ content }, document) =>
    (content.kind === "List" ? allAt(content, "items").map(mapOf) : [content]).map((object) => ({
      object,
      document,
      kind: textAt(object, "kind"),
      name: textAt(object, "metadata.name"),
      namespace: textAt(object, "metadata.namespace") || releaseNamespace,
      pod: podOf(object),
    })),
  );
  const keyOf = (kind: string, namespace: string, name: string) => JSON.stringify([kind, namespace, name]);
  const inChart = new Map(
    objects.map(({ kind, namespace, name, document }) => [keyOf(kind, namespace, name), document]),
  );
  const [nodes, indexes, edges] = [
    [] as Graph["nodes"],
    new Map<string, number>(),
    new Map<string, [number, number]>(),
  ];

  const node = (kind: string, namespace: string, name: string, column = columnOf(kind), owner?: number): number => {
    const key = keyOf(kind, namespace, name);
    if (!indexes.has(key)) {
      const elsewhere = namespace === releaseNamespace ? undefined : namespace;
      indexes.set(
        key,
        nodes.push({ kind, name, namespace: elsewhere, column, document: inChart.get(key) ?? owner }) - 1,
      );
    }
    return indexes.get(key) as number;
  };
  const link = (from: number, to: number) => {
    if ((nodes[from]?.column ?? 0) < (nodes[to]?.column ?? 0)) edges.set(`${from} ${to}`, [from, to]);
  };
  const follow = (from: number, namespace: string, holder: Json, references: References) => {
    for (const [kind, path] of references) {
      const dot = path.lastIndexOf(".");
      for (const reference of allAt(holder, path.slice(0, dot))) {
        const name = textAt(reference, path.slice(dot + 1));
        // A route's backend may be of another kind, or in another namespace.
        const [ownKind, ownNamespace] = [textAt(reference, "kind"), textAt(reference, "namespace")];
        if (name) link(from, node(ownKind || kind, ownNamespace || namespace, name, columnOf(kind)));
      }
    }
  };

  for (const { object, kind, namespace, name } of objects) {
    const references = ROUTE_REFERENCES.get(kind);
    if (references) follow(node(kind, namespace, name), namespace, object, references);
  }
  const services = objects.filter(({ kind }) => kind === "Service");
  for (const { kind, namespace, name } of services) node(kind, namespace, name);
  for (const { object, document, kind, namespace, name, pod } of objects) {
    if (!pod) continue;
    const workload = node(kind, namespace, name, WORKLOADS);
    for (const service of services.filter((other) => other.namespace === namespace && selects(other.object, pod))) {
      link(node("Service", namespace, service.name), workload);
    }
    follow(workload, namespace, pod, POD_REFERENCES);
    for (const claim of allAt(object, "spec.volumeClaimTemplates")) {
      link(workload, node(CLAIM, namespace, `${textAt(claim, "metadata.name")}-${name}-*`, DATA, document));
    }
  }
  return { nodes, edges: [...edges.values()] };
}
