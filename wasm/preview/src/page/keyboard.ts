const STEPS: Record<string, number> = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

/** Lets arrows, Home and End go to, and by default press, the buttons of a group that is a single stop for Tab. */
export function moveByArrows(group: HTMLElement, { presses = true } = {}): void {
  group.addEventListener("keydown", (event) => {
    const buttons = [...group.querySelectorAll<HTMLElement>("button:not([hidden])")];
    const [step, now] = [STEPS[event.key], buttons.indexOf(event.target as HTMLElement)];
    const index = step ? (now + step) % buttons.length : { Home: 0, End: -1 }[event.key];
    if (index === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    buttons.at(index)?.focus();
    if (presses) buttons.at(index)?.click();
  });
}
