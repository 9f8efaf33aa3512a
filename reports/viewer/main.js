// Opens the report: decodes the trace, builds the page and joins its parts.
import visStyles from "vis-timeline/styles/vis-timeline-graph2d.min.css";
import body from "./body.html";
import { Colours } from "./colours.js";
import { followTheme, showControls } from "./controls.js";
import { byId, el } from "./dom.js";
import { showFailure } from "./failure.js";
import { followFocus } from "./focus.js";
import { followFragment } from "./fragment.js";
import { followKeys } from "./keys.js";
import { showLegend } from "./legend.js";
import { Stepper } from "./matches.js";
import { useCxxForms } from "./names.js";
import { showOverview } from "./overview.js";
import page from "./page.css";
import panel from "./panel.css";
import { followPanelHeight, showPanel } from "./panel.js";
import { followPointer } from "./pointer.js";
import { showStrips } from "./strips.js";
import { showHeadline } from "./summary.js";
import lanes from "./timeline.css";
import { Timeline } from "./timeline.js";
import { Trace } from "./trace.js";

/** @param {HTMLElement} notice */
async function open(notice) {
  document.head.append(el("style", {}, visStyles, page, lanes, panel));
  const trace = new Trace();
  await trace.load((done) => (notice.textContent = `Reading spans: ${Math.round(100 * done)}%`));
  useCxxForms(trace);
  document.body.innerHTML = body;
  document.body.classList.toggle("no-timeline", !trace.count && !trace.series.length);
  // Each frame, the parts are drawn in this order.
  followTheme();
  showHeadline(trace);
  followPanelHeight(trace);
  const timeline = new Timeline(trace, new Colours(trace));
  showFailure(timeline);
  showControls(timeline);
  const stepper = new Stepper(timeline);
  showStrips(timeline);
  showOverview(timeline);
  showLegend(timeline);
  showPanel(stepper);
  followPointer(timeline);
  followKeys(stepper);
  followFocus();
  followFragment(trace);
}

addEventListener("DOMContentLoaded", () => {
  const notice = byId("notice");
  open(notice).catch((error) => {
    notice.textContent = `This report cannot be shown: ${error.message}.`;
    document.body.replaceChildren(notice);
    document.documentElement.dataset.state = "failed";
    reportError(error);
  });
});
