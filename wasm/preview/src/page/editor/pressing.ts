import type { Extension } from "@codemirror/state";
import { Prec } from "@codemirror/state";
import { type EditorView, keymap, ViewPlugin } from "@codemirror/view";

/** A pointer that moves further is selecting or scrolling. */
const SLACK_PX = 6;

/**
 * Calls `press` with the offset of a click or a tap, or with that of the cursor for `key`.
 *
 * It follows the pointer itself. A tap moves the selection only after its `click`, and there is no `click` at all if
 * the editor redraws the line while the button is down.
 */
export function onPress(key: string, press: (offset: number, view: EditorView) => void): Extension {
  const pointer = ViewPlugin.define((view) => {
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    let start: { x: number; y: number; offset: number } | undefined;
    const down = ({ clientX: x, clientY: y, button, shiftKey }: PointerEvent) => {
      start = button === 0 && !shiftKey ? { x, y, offset: view.posAtCoords({ x, y }, false) } : undefined;
    };
    const up = ({ clientX, clientY }: PointerEvent) => {
      if (start && Math.hypot(clientX - start.x, clientY - start.y) <= SLACK_PX) press(start.offset, view);
      start = undefined;
    };
    view.contentDOM.addEventListener("pointerdown", down, options);
    view.contentDOM.addEventListener("pointerup", up, options);
    return { destroy: () => listening.abort() };
  });
  const run = (view: EditorView) => {
    press(view.state.selection.main.head, view);
    return true;
  };
  return [pointer, Prec.high(keymap.of([{ key, run }]))];
}
