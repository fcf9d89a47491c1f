/** The release, and the cluster that it is rendered for. */

import { yaml } from "@codemirror/lang-yaml";
import { placeholder } from "@codemirror/view";
import { LOOKUP_FILE, type Settings } from "../shared/model.js";
import { byId } from "./dom.js";
import { Editor } from "./editor/editor.js";
import { mode } from "./embedded.js";
import type { Session } from "./session.js";

/** Returns the editor of the lookup objects. */
export function setUpReleasePanel(session: Session): Editor {
  const lookup = new Editor(byId("lookup-editor"));
  const fields = [...byId("release").querySelectorAll("input")];
  const set = (name: string, text: string) =>
    session.edit({ settings: { ...session.work.input.settings, [name]: text } });
  for (const field of fields) {
    field.readOnly = mode !== "full";
    field.addEventListener("input", () => set(field.name, field.value));
  }
  const helm = byId<HTMLSelectElement>("helm-version");
  helm.disabled = mode !== "full";
  helm.addEventListener("change", () => set("helmVersion", helm.value));
  session.on("work", () => {
    for (const field of fields) {
      const text = session.work.input.settings[field.name as keyof Settings] ?? "";
      if (field.value !== text) field.value = text;
    }
  });
  session.on("opened", () => {
    const { settings } = session.work.input;
    helm.value = settings.helmVersion ?? "4";
    lookup.load(settings.lookup, {
      extensions: [yaml(), placeholder("# Paste what `kubectl get -o yaml` prints.")],
      onEdit: mode === "full" ? (text) => set("lookup", text) : undefined,
    });
  });
  session.on("problems", () => {
    lookup.showProblems(session.problems, LOOKUP_FILE);
    for (const field of fields) {
      field.ariaInvalid = String(session.problems.some(({ place }) => place?.field === field.name));
    }
  });
  return lookup;
}
