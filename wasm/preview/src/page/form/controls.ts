/** The control for each type of value. */

import type { Json } from "charthouse";
import type { Field } from "../../shared/model.js";
import { html } from "../dom.js";
import { isSame, readYaml, writeYaml } from "./values-text.js";

export interface Control {
  element: HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;
  show(value: Json | undefined): void;
  /** Undefined stands for the default. It throws if what is typed is no value. */
  read(): Json | undefined;
}

const AS_CODE = { spellcheck: "false", autocapitalize: "off", autocomplete: "off" };
const MOST_ROWS = 10;

function toggle(): Control {
  const element = html("input", { type: "checkbox", role: "switch" });
  return {
    element,
    show(value) {
      [element.checked, element.indeterminate] = [value === true, value === undefined];
    },
    read: () => element.checked,
  };
}

function choice({ choices, preset }: Field): Control {
  const offered = choices.some((one) => isSame(one, preset)) ? choices : [preset, ...choices];
  const label = (value: Json | undefined) =>
    value === undefined ? "(not set)" : typeof value === "string" && value ? value : JSON.stringify(value);
  const element = html("select", {}, ...offered.map((value) => html("option", {}, label(value))));
  return {
    element,
    show(value) {
      element.selectedIndex = offered.findIndex((one) => isSame(one, value));
    },
    read: () => offered[element.selectedIndex],
  };
}

function number({ type, preset }: Field): Control {
  const element = html("input", {
    type: "number",
    step: type === "integer" ? 1 : "any",
    placeholder: `${preset ?? ""}`,
  });
  return {
    element,
    show(value) {
      element.value = String(value ?? "");
    },
    read() {
      if (element.validity.badInput) throw new Error("this is not a number");
      return element.value === "" ? undefined : element.valueAsNumber;
    },
  };
}

function line({ preset }: Field): Control {
  const element = html("input", { type: "text", ...AS_CODE });
  return {
    element,
    show(value) {
      element.value = String(value ?? "");
    },
    read: () => (element.value === "" && typeof preset !== "string" ? undefined : element.value),
  };
}

function area(write: (value: Json) => string, read: (text: string) => Json | undefined, placeholder = ""): Control {
  const element = html("textarea", { ...AS_CODE, wrap: "off", rows: 1, placeholder });
  const fit = () => {
    element.rows = Math.min(MOST_ROWS, element.value.split("\n").length);
  };
  element.addEventListener("input", fit);
  return {
    element,
    show(value) {
      element.value = value === undefined ? "" : write(value);
      fit();
    },
    read: () => read(element.value),
  };
}

const CONTROLS = {
  toggle,
  choice,
  number,
  line,
  text: () => area(String, String),
  yaml: ({ preset }: Field) =>
    area(
      (value) => (value === null && preset === null ? "" : writeYaml(value).replace(/\n$/, "")),
      (text) => (text.trim() ? readYaml(text) : undefined),
      "YAML",
    ),
};

export type Kind = keyof typeof CONTROLS;

/** A value that does not fit its field is shown as YAML, so that the form never hides what the text says. */
export function kindFor({ type, choices, preset }: Field, value: Json | undefined): Kind {
  const isUnset = value === undefined || (value === null && preset === null);
  const isText = type === "string" && (isUnset || typeof value === "string");
  if (choices.length > 0 && [preset, ...choices].some((one) => isSame(one, value))) return "choice";
  if (type === "boolean" && (isUnset || typeof value === "boolean")) return "toggle";
  if (["number", "integer"].includes(type) && (isUnset || typeof value === "number")) return "number";
  return isText ? (`${value}${preset}`.includes("\n") ? "text" : "line") : "yaml";
}

export function controlOf(kind: Kind, field: Field): Control {
  return CONTROLS[kind](field);
}
