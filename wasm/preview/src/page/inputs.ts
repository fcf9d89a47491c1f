/** The editable side of the page, and the way to a place in it. */

import { LOOKUP_FILE, type Place, VALUES_FILE } from "../shared/model.js";
import { button, html } from "./dom.js";
import type { Editor } from "./editor/editor.js";
import { FilesPanel } from "./files-panel.js";
import { attempt } from "./notice.js";
import { setUpReleasePanel } from "./release-panel.js";
import type { Session } from "./session.js";
import { showPanel, showSide } from "./tabs.js";
import { DEFAULTS_FILE, ValuesPanel } from "./values-panel.js";

export function placeText({ label, line }: Place): string {
  return line === null ? label : `${label}:${line}`;
}

export class Inputs {
  readonly #files: FilesPanel;
  /** The texts that have an editor of their own, with its panel. */
  readonly #fixed: Map<string, [panel: string, editor: Editor]>;

  constructor(session: Session) {
    const { values, defaults } = new ValuesPanel(session);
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
    return place.path === null
      ? html("span", { class: "place" }, text)
      : button({ class: "place" }, () => this.goTo(place), text);
  }

  goTo(place: Place): Promise<void> {
    showSide("input");
    return attempt("show the place", async () => (await this.reveal(place))?.view.focus());
  }
}
