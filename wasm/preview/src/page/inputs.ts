/** The editable side of the page, and the way to a place in it. */

import { LOOKUP_FILE, type Place, VALUES_FILE } from "../shared/model.js";
import { button, byId, html } from "./dom.js";
import type { Editor } from "./editor/editor.js";
import { mode } from "./embedded.js";
import { FilesPanel } from "./files-panel.js";
import { attempt } from "./notice.js";
import { setUpReleasePanel } from "./release-panel.js";
import type { Session } from "./session.js";
import { showPanel, showSide } from "./tabs.js";
import { DEFAULTS_FILE, ValuesPanel } from "./values-panel.js";

export function placeText({ label, line }: Place): string {
  return line === null ? label : `${label}:${line}`;
}

export function canGoTo(place: Place | null): place is Place {
  return mode !== "form" && place !== null && (place.path !== null || place.field !== undefined);
}

export class Inputs {
  readonly #files: FilesPanel;
  /** The texts that have an editor of their own, with its panel. */
  readonly #fixed: Map<string, [panel: string, editor: Editor]>;

  constructor(session: Session, showUses: (path: string[]) => void) {
    const { values, defaults } = new ValuesPanel(session, showUses);
    this.#files = new FilesPanel(session);
    this.#fixed = new Map([
      [VALUES_FILE, ["values", values]],
      [DEFAULTS_FILE, ["defaults", defaults]],
      [LOOKUP_FILE, ["release", setUpReleasePanel(session)]],
    ]);
  }

  /** Shows a place without taking the focus. */
  async reveal({ path, line, column }: Place): Promise<Editor | undefined> {
    if (path === null) return undefined;
    const [panel, editor] = this.#fixed.get(path) ?? ["files", this.#files.editor];
    if (panel === "files") await this.#files.show(path);
    showPanel(panel);
    editor.goTo(line, column);
    return editor;
  }

  /** A control that goes to the place. */
  link(place: Place, text = placeText(place)): HTMLElement {
    const attributes = { class: "place" };
    return canGoTo(place) ? button(attributes, () => this.goTo(place), text) : html("span", attributes, text);
  }

  async goTo(place: Place): Promise<void> {
    showSide("input");
    if (place.field) {
      showPanel("release");
      return byId("release").querySelector<HTMLElement>(`[name=${place.field}]`)?.focus();
    }
    return attempt("show the place", async () => (await this.reveal(place))?.view.focus());
  }
}
