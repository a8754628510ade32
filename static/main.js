import { startPage } from "page";
import { mount as caption } from "panels/caption";
import { mount as classes } from "panels/classes";
import { mount as confusion } from "panels/confusion";
import { mount as curve } from "panels/curve";
import { mount as editor } from "panels/editor";
import { mount as exports } from "panels/export";
import { mount as features } from "panels/features";
import { mount as figures } from "panels/figures";
import { mount as fit } from "panels/fit";
import { mount as guidance } from "panels/guidance";
import { mount as help } from "panels/help";
import { mount as hiding } from "panels/hiding";
import { mount as importance } from "panels/importance";
import { mount as landscape } from "panels/landscape";
import { mount as layers } from "panels/layers";
import { mount as matrices } from "panels/matrices";
import { mount as network } from "panels/network";
import { mount as notice } from "panels/notice";
import { mount as predict } from "panels/predict";
import { mount as probe } from "panels/probe";
import { mount as room } from "panels/room";
import { mount as scores } from "panels/scores";
import { mount as settings } from "panels/settings";
import { mount as share } from "panels/share";
import { mount as space } from "panels/space";
import { mount as starts } from "panels/starts";
import { mount as steps } from "panels/steps";
import { mount as surface } from "panels/surface";
import { mount as table } from "panels/table";
import { mount as tabs } from "panels/tabs";
import { mount as transport } from "panels/transport";
import { mount as upload } from "panels/upload";
import { connect } from "sources/socket";

// A stored link or a given file has a path of its own; the page works from the fragment.
const { root, opens, fileUrl } = document.body.dataset;
if (opens || fileUrl) history.replaceState(null, "", opens ? `${root}#${opens}` : root);

const wholePage = { settings, probe, hiding, guidance, help };
const diagram = { transport, figures, network, layers, features };
const results = { surface, table, scores, confusion, classes, fit, importance, predict };
const studies = { tabs, curve, steps, starts, space, landscape };
const floating = { export: exports, editor, matrices, caption, room, share, upload, notice };
const store = startPage(connect, { ...wholePage, ...diagram, ...results, ...studies, ...floating });
store.watch(["connection", "tab"], ({ connection, tab }) => {
  for (const controls of document.querySelectorAll("fieldset.online, fieldset.live")) {
    const cannotSteer = Boolean(tab.watching) && controls.matches(".live");
    controls.toggleAttribute("disabled", connection !== "online" || cannotSteer);
  }
});
