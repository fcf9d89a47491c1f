import { setUpDiffPanel } from "./diff-panel.js";
import { byId, scriptUrl } from "./dom.js";
import { mode, startEmbedded } from "./embedded.js";
import { setUpGraphPanel } from "./graph-panel.js";
import { setUpHeader } from "./header.js";
import { Inputs } from "./inputs.js";
import { ObjectsPanel } from "./objects-panel.js";
import { startStandalone } from "./opening.js";
import { setUpProblemsPanel } from "./problems-panel.js";
import { Session } from "./session.js";
import { setUpTabs, showPanel, showSide } from "./tabs.js";
import { UsesPanel } from "./uses-panel.js";

const session = new Session();
const uses = new UsesPanel(session, (document, line) => objects.showDocument(document, line));
const inputs = new Inputs(session, (path) => uses.show(path));
const objects: ObjectsPanel = new ObjectsPanel(session, inputs);

document.body.dataset.mode = mode;
setUpTabs();
setUpHeader(session);
setUpProblemsPanel(session, inputs);
setUpDiffPanel(session);
setUpGraphPanel(session, (document) => objects.showDocument(document));

for (const toggle of document.querySelectorAll(".secrets-toggle")) {
  toggle.addEventListener("click", () => session.showSecrets(!session.showsSecrets));
  session.on("secrets", () => toggle.replaceChildren(session.showsSecrets ? "Hide secrets" : "Reveal secrets"));
}

if (mode === "full") {
  await startStandalone(session);
  if (!session.work) byId("no-output").replaceChildren();
  // Only now: it fetches all that the first screen did not need. Where it is refused, the page works on, online.
  navigator.serviceWorker?.register(scriptUrl("../service-worker.js")).catch(() => {});
} else {
  startEmbedded(session);
}
if (mode === "form") {
  showSide("input");
  showPanel("form");
}
