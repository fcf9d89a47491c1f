import type { Json } from "charthouse";
import { type Field, messageOf } from "../../shared/model.js";
import { button, html, wrapping } from "../dom.js";
import { mode } from "../embedded.js";
import { type Control, controlOf, type Kind, kindFor } from "./controls.js";
import { isSame } from "./values-text.js";

export interface RowActions {
  /** Undefined stands for the default. */
  write(field: Field, value: Json | undefined): void;
  showUses(path: string[]): void;
}

/** One value of the form. */
export class Row {
  readonly element: HTMLElement;
  readonly #place = html("div", { class: "control" });
  readonly #fault = html("p", { class: "fault", role: "status" });
  readonly #reset: HTMLElement;
  #kind?: Kind;
  #control?: Control;
  /** What the control shows. */
  #value?: Json;
  /** Why what is typed could not be written. */
  #refusal = "";

  constructor(
    readonly field: Field,
    title: string,
    private readonly actions: RowActions,
  ) {
    const name = field.path.join(".");
    const reset = () => {
      actions.write(field, undefined);
      this.#control?.element.focus();
    };
    this.#reset = button({ class: "place", "aria-label": `Reset ${name}` }, reset, "reset");
    const label =
      mode === "form"
        ? html("span", { class: "key" }, ...wrapping(title, "."))
        : button(
            { class: "key", title: "Show what it feeds" },
            () => actions.showUses(field.path),
            ...wrapping(title, "."),
          );
    const description = field.description && html("p", {}, field.description);
    const heading = html("div", {}, label, this.#reset);
    this.element = html("div", { class: "row" }, heading, this.#place, description, this.#fault);
  }

  /** `given` is what the user's values have for it. */
  show(given: Json | undefined): void {
    const value = given === undefined ? this.field.preset : given;
    this.#reset.hidden = given === undefined || mode === "read-only";
    this.element.classList.toggle("given", given !== undefined);
    // What is being typed stays as it is typed.
    if (this.#control && isSame(value, this.#value)) return;
    const kind = kindFor(this.field, value);
    if (kind !== this.#kind) this.#makeControl(kind);
    [this.#value, this.#refusal] = [value, ""];
    this.#control?.show(value);
  }

  showFault(problem: string): void {
    const text = this.#refusal || problem;
    this.#fault.textContent = text;
    this.#control?.element.setAttribute("aria-invalid", String(text !== ""));
  }

  #makeControl(kind: Kind): void {
    const control = controlOf(kind, this.field);
    [this.#kind, this.#control] = [kind, control];
    control.element.ariaLabel = this.field.path.join(".");
    control.element.disabled = mode === "read-only";
    control.element.addEventListener("input", () => {
      try {
        const value = control.read();
        [this.#value, this.#refusal] = [value === undefined ? this.field.preset : value, ""];
        this.actions.write(this.field, value);
      } catch (error) {
        this.#refusal = messageOf(error);
      }
      this.showFault("");
    });
    this.#place.replaceChildren(control.element);
  }
}
