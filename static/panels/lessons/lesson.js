/** The open lesson's step. */

/** @import { Lesson } from "frames" */

import { withText } from "draw/cells";
import { find, setData, setText } from "draw/dom";
import { setMarkdown, setProse } from "draw/prose";
import { keepProgress } from "panels/lessons/progress";

/**
 * @param {Element} list
 * @param {string[]} sentences
 */
function fillList(list, sentences) {
  list.replaceChildren(...sentences.map(() => document.createElement("li")));
  for (const [at, sentence] of sentences.entries()) setProse(list.children[at], sentence);
}

/** @type {import("types").Mount} */
export function mount(element, store, send) {
  const [dots, choices, hint] = [".dots", ".choices", "#lesson-hint"].map((it) =>
    find(element, it),
  );
  const [on, help, again] = ["on", "help", "again"].map((name) => find(element, `#lesson-${name}`));
  const goTo = keepProgress(store, send);
  let goOn = () => {};
  let shownStep = "";
  const task = find(element, ".task");

  // On a phone, a step is often finished further down the page, or with the settings open.
  const wayBack = find(document, "#to-lesson");
  let [wasWaiting, isUnread, isInSight] = [false, false, true];
  function showWayBack() {
    isUnread &&= !(isInSight || element.hidden);
    wayBack.hidden = !isUnread;
  }
  new IntersectionObserver((changes) => {
    isInSight = Boolean(changes.at(-1)?.isIntersecting);
    showWayBack();
  }).observe(task);
  wayBack.addEventListener("click", () => {
    const undo = document.querySelector(".has-sheet #close-settings, .filling .fill-screen");
    if (undo instanceof HTMLElement) undo.click();
    scrollTo(0, 0);
  });

  /** @param {boolean} isShown */
  function showHint(isShown) {
    [hint.hidden, help.ariaExpanded] = [!isShown, String(isShown)];
    if (isShown) task.scrollTop = task.scrollHeight;
  }
  // The second half of a double click would skip the step that the first has opened.
  on.addEventListener("click", ({ detail }) => detail < 2 && goOn());
  help.addEventListener("click", () => showHint(hint.hidden === true));
  again.addEventListener("click", () => send({ type: "set-up" }));
  find(element, ".close").addEventListener("click", () => {
    send({ type: "dismiss" });
    find(document, "#play").focus({ preventScroll: true }); // This button is about to go.
  });

  /** @param {Required<Lesson>} lesson */
  function showStep({ title, count, step, place }) {
    const hadFocus = element.contains(document.activeElement);
    setText(find(element, "h2"), title);
    setText(find(element, "h3"), step.title);
    setMarkdown(find(element, ".text"), step.text);
    setMarkdown(find(hint, ".prose"), step.hint);
    fillList(find(element, ".rules"), step.rules);
    fillList(find(hint, "ul"), step.waitsFor);
    find(hint, ".note").hidden = step.waitsFor.length === 0;
    showHint(false);
    dots.replaceChildren(
      ...Array.from({ length: count > 1 ? count : 0 }, (_, at) =>
        withText("button", String(at + 1), {
          ariaCurrent: at === place.step ? "step" : null,
          onclick: () => goTo(at),
        }),
      ),
    );
    choices.replaceChildren(
      ...step.choices.map((prose, choice) => {
        const [label, words] = [document.createElement("label"), document.createElement("div")];
        const onclick = () => send({ type: "answer", step: place.step, choice });
        setMarkdown(words, prose, false);
        words.className = "prose";
        label.append(withText("input", "", { type: "radio", name: "choice", onclick }), words);
        return label;
      }),
    );
    task.scrollTop = 0;
    [wasWaiting, isUnread] = [false, false];
    if (hadFocus) find(element, "h3").focus({ preventScroll: true });
  }

  /** @param {Required<Lesson>} lesson */
  function showProgress({ count, step, place, met, hasSetup, next }) {
    const [isDone, isAllDone] = [place.done.includes(place.step), place.done.length === count];
    const answer = new Map(place.answers).get(place.step);
    setData(element, "step", String(place.step + 1));
    setData(element, "stepDone", String(isDone));
    setData(element, "done", String(isAllDone));
    for (const [at, dot] of [...dots.children].entries()) {
      dot.classList.toggle("done", place.done.includes(at));
      dot.ariaLabel = `Part ${at + 1}${place.done.includes(at) ? ", done" : ""}`;
    }
    for (const [at, box] of choices.querySelectorAll("input").entries()) {
      Object.assign(box, { checked: at === answer, disabled: isDone });
      box.parentElement?.classList.toggle("is-right", isDone && step.right.includes(at));
    }
    for (const [at, item] of [...find(hint, "ul").children].entries())
      item.classList.toggle("met", met[at]);

    let outcome = step.waitsFor.length > 0 ? "Done." : "";
    if (answer !== undefined)
      outcome = step.right.includes(answer) ? "You were right." : "Not quite.";
    const ending =
      isAllDone && place.step === count - 1 && count > 1 ? " That completes the lesson." : "";
    setText(find(element, ".outcome strong"), isDone ? (outcome + ending).trim() : "");
    setMarkdown(find(element, ".outcome .prose"), isDone ? step.then : []);
    // A challenge that has been passed can still be bettered.
    const isOver = isDone && step.rules.length === 0;
    if (isOver) showHint(false);
    if (isOver && wasWaiting) {
      task.scrollTop = task.scrollHeight;
      isUnread = true;
    }
    wasWaiting = !isDone;
    showWayBack();

    const left = [...Array(count).keys()].find(
      (at) => !place.done.includes(at) && at !== place.step,
    );
    const to = place.step < count - 1 ? place.step + 1 : left;
    const words =
      place.step < count - 1 ? (isDone ? "Continue" : "Skip") : `Go to part ${Number(to) + 1}`;
    goOn = () =>
      to === undefined ? store.update({ visit: { address: `lesson=${next}` } }) : goTo(to);
    setText(on, to === undefined ? "Next lesson" : words);
    on.hidden = to === undefined && !(next && isDone);
    on.classList.toggle("primary", isOver);
    help.hidden = isOver || step.waitsFor.length + step.hint.length === 0;
    again.hidden = !hasSetup;
    find(element, "#hand-in").hidden = step.rules.length === 0;
  }

  store.watch(["lesson"], ({ lesson: given }) => {
    element.hidden = !given.id;
    const lesson = /** @type {Required<Lesson>} */ (given);
    const key = given.id ? `${lesson.id} ${lesson.place.step}` : "";
    if (key && key !== shownStep) showStep(lesson);
    shownStep = key;
    element
      .closest(".screen")
      ?.classList.toggle("has-challenge", Boolean(given.step?.rules.length));
    if (!key) return showWayBack();
    showProgress(lesson);
  });

  const standing = find(element, "#standing");
  store.watch(
    ["standing"],
    ({ standing: { parameters, score, passed, reason, remark, isOverLimit } }) => {
      standing.toggleAttribute("hidden", parameters === undefined);
      setData(standing, "passed", String(Boolean(passed)));
      const size = `${parameters?.toLocaleString("en")} parameters${isOverLimit ? ", which is too many" : ""}`;
      setText(standing, score ? `Now: ${score}, with ${size}. ${remark}`.trim() : (reason ?? ""));
    },
  );
}
