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
import { setUpTabs } from "./tabs.js";

const session = new Session();
const inputs = new Inputs(session);
const objects = new ObjectsPanel(session, inputs);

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
  // Only now, so that it finds the engine in the cache. Where it is refused, the page works on, online.
  navigator.serviceWorker?.register(scriptUrl("../service-worker.js")).catch(() => {});
} else {
  startEmbedded(session);
}
