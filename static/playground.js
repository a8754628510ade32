/** The live page, with all its panels. */

import { startPage } from "page";
import { mount as comparison } from "panels/analysis/comparison";
import { mount as curve } from "panels/analysis/curve";
import { mount as landscape } from "panels/analysis/landscape";
import { mount as space } from "panels/analysis/space";
import { mount as starts } from "panels/analysis/starts";
import { mount as steps } from "panels/analysis/steps";
import { mount as tabs } from "panels/analysis/tabs";
import { mount as caption } from "panels/caption";
import { mount as callouts } from "panels/diagram/callouts";
import { mount as editor } from "panels/diagram/editor";
import { mount as features } from "panels/diagram/features";
import { mount as layers } from "panels/diagram/layers";
import { mount as marks } from "panels/diagram/marks";
import { mount as network } from "panels/diagram/network";
import { mount as probe } from "panels/diagram/probe";
import { mount as compare } from "panels/dialogs/compare";
import { mount as exports } from "panels/dialogs/export";
import { mount as lessons } from "panels/dialogs/lessons";
import { mount as matrices } from "panels/dialogs/matrices";
import { mount as room } from "panels/dialogs/room";
import { mount as share } from "panels/dialogs/share";
import { mount as upload } from "panels/dialogs/upload";
import { mount as guidance } from "panels/guidance";
import { mount as help } from "panels/help";
import { mount as hiding } from "panels/hiding";
import { mount as gradebook } from "panels/lessons/gradebook";
import { mount as handIn } from "panels/lessons/hand-in";
import { mount as lesson } from "panels/lessons/lesson";
import { mount as pointer } from "panels/lessons/pointer";
import { mount as writer } from "panels/lessons/writer";
import { mount as notice } from "panels/notice";
import { mount as gallery } from "panels/pictures/gallery";
import { mount as pictureOptions } from "panels/pictures/options";
import { mount as pad } from "panels/pictures/pad";
import { mount as plane } from "panels/pictures/plane";
import { mount as classes } from "panels/results/classes";
import { mount as confusion } from "panels/results/confusion";
import { mount as figures } from "panels/results/figures";
import { mount as fit } from "panels/results/fit";
import { mount as importance } from "panels/results/importance";
import { mount as predict } from "panels/results/predict";
import { mount as rows } from "panels/results/rows";
import { mount as scores } from "panels/results/scores";
import { mount as surface } from "panels/results/surface";
import { mount as table } from "panels/results/table";
import { mount as screen } from "panels/screen";
import { mount as settings } from "panels/settings";
import { mount as transport } from "panels/transport";
import { mount as undo } from "panels/undo";
import { connect } from "sources/live";

const wholePage = { settings, probe, hiding, guidance, help, screen };
const diagram = { transport, undo, figures, network, marks, layers, features, callouts };
const results = { surface, table, rows, scores, confusion, classes, fit, importance, predict };
const pictures = { pad, gallery, plane, "picture-options": pictureOptions };
const studies = { tabs, curve, steps, starts, space, landscape, comparison, compare };
const teaching = { lesson, pointer, handIn, gradebook, writer };
const floating = {
  export: exports,
  editor,
  matrices,
  caption,
  lessons,
  room,
  share,
  upload,
  notice,
};
const panels = {
  ...wholePage,
  ...diagram,
  ...results,
  ...pictures,
  ...studies,
  ...teaching,
  ...floating,
};

/**
 * @param {import("sources/live").OpenChannel} openChannel
 * @param {Record<string, import("types").Mount>} [morePanels]
 */
export function startPlayground(openChannel, morePanels = {}) {
  const store = startPage((store) => connect(store, openChannel), { ...panels, ...morePanels });
  store.watch(["connection", "tab"], ({ connection, tab }) => {
    for (const controls of document.querySelectorAll("fieldset.online, fieldset.live")) {
      const cannotSteer = Boolean(tab.watching) && controls.matches(".live");
      controls.toggleAttribute("disabled", connection !== "online" || cannotSteer);
    }
  });
}
