/** The `<charthouse-preview>` element, for other sites. It fetches the chart itself, as the preview fetches nothing. */

import type { FromPreview, ToPreview } from "./shared/embedding.js";
import { messageOf } from "./shared/model.js";

const page = new URL("./", (document.currentScript as HTMLScriptElement).src);
const STYLE = `:host { display: block; height: 640px } :host([hidden]) { display: none }
  iframe { box-sizing: border-box; width: 100%; height: 100%; border: 1px solid #8885; border-radius: 8px }`;

async function fetchChart(url: string | null): Promise<Blob> {
  if (!url) throw new Error("the element has no chart attribute");
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} gives status ${response.status}`);
  return response.blob();
}

class CharthousePreview extends HTMLElement {
  static observedAttributes = ["chart", "mode", "values", "release-name", "namespace", "kube-version", "helm-version"];

  readonly #root = this.attachShadow({ mode: "open" });
  #frame?: HTMLIFrameElement;

  constructor() {
    super();
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(STYLE);
    this.#root.adoptedStyleSheets = [sheet];
  }

  connectedCallback(): void {
    addEventListener("message", this.#receive);
    this.#show();
  }

  disconnectedCallback(): void {
    removeEventListener("message", this.#receive);
    this.#frame?.remove();
    this.#frame = undefined;
  }

  attributeChangedCallback(_name: string, before: string | null, after: string | null): void {
    if (this.#frame && before !== after) this.#show();
  }

  #show(): void {
    this.#frame = document.createElement("iframe");
    this.#frame.title = "Chart preview";
    this.#frame.allow = "clipboard-write";
    this.#frame.src = new URL(`?${new URLSearchParams({ embed: this.getAttribute("mode") ?? "" })}`, page).href;
    this.#root.replaceChildren(this.#frame);
  }

  readonly #receive = async ({ source, origin, data }: MessageEvent<FromPreview>): Promise<void> => {
    const preview = this.#frame?.contentWindow;
    if (!preview || source !== preview || origin !== page.origin) return;
    if (data.type === "values") {
      this.dispatchEvent(new CustomEvent("valueschange", { detail: data.values, bubbles: true }));
      return;
    }
    const text = (name: string) => this.getAttribute(name) ?? "";
    const message: ToPreview = {
      type: "chart",
      chart: await fetchChart(this.getAttribute("chart")).catch(messageOf),
      values: text("values"),
      settings: {
        name: text("release-name"),
        namespace: text("namespace"),
        kubeVersion: text("kube-version"),
        helmVersion: text("helm-version"),
      },
    };
    preview.postMessage(message, page.origin);
  };
}

if (!customElements.get("charthouse-preview")) customElements.define("charthouse-preview", CharthousePreview);
