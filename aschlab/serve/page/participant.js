// Draws the screens that the server sends.
import { connect, keep, kept, send } from "./connection.js";
import { control } from "./controls.js";
import { h, hint, prose } from "./elements.js";

const main = document.querySelector("main");
const problem = h("p", { className: "problem", role: "alert" });
const clock = h("span", { className: "clock" });
let drawn, room, deadline, reconnected;

const heading = (text) => h("h1", { tabIndex: -1 }, text);
const actions = (...buttons) => h("div", { className: "actions" }, buttons);
const button = (text, message, className = "") =>
  h("button", { type: "button", className, onclick: () => send(message) }, text);

function form(onsubmit, ...children) {
  const element = h("form", {}, ...children);
  element.onsubmit = (event) => {
    event.preventDefault();
    onsubmit();
  };
  return element;
}

const duration = (seconds) => (seconds >= 120 ? `${Math.floor(seconds / 60)} minutes` : `${seconds} seconds`);

const PAGES = {
  notice: (screen) => [heading(screen.title), prose(screen.text)],

  consent: (screen) => [
    heading("Before you begin"),
    prose(screen.text),
    problem,
    actions(button("I agree to take part", { do: "consent" }), button("No, thank you", { do: "decline" }, "plain")),
  ],

  instructions(screen) {
    const questions = screen.check.map((one) => control({ kind: "choice", options: one.options }, one.text));
    const ready = () => send({ do: "ready", failed: screen.failed, answers: questions.map((one) => one.get()) });
    const left = screen.tries - screen.failed;
    if (screen.failed) screen.problem ??= `Not all were correct. Please read again. Tries left: ${left}.`;
    return [
      heading("Instructions"),
      prose(screen.text),
      hint(`You have ${duration(screen.seconds)} for each answer.`),
      form(
        ready,
        questions.length > 0 && h("h2", {}, "Check your understanding"),
        questions.map((one) => one.element),
        problem,
        actions(h("button", {}, "I am ready")),
      ),
    ];
  },

  lobby: (screen) => [
    heading("Waiting for others"),
    h("p", { role: "status" }, `${screen.present} of ${screen.needed} are here. Please keep this page open.`),
    h("progress", { value: screen.present, max: screen.needed, ariaLabel: "People here" }),
    hint("You will wait at most ", clock, ` more. ${screen.text}`),
  ],

  ended: (screen) => [
    heading(screen.title),
    prose(screen.text),
    (screen.debriefing || screen.partners?.length > 0) && h("h2", {}, "About this study"),
    prose(screen.debriefing),
    screen.partners?.length > 0 && [
      h("p", {}, "Some of those you met were not people taking part with you."),
      h("ul", {}, screen.partners.map(([kind, names]) => h("li", {}, `${kind}: ${names.join(", ")}`))),
    ],
    h("div", { className: "card" }, hint("Your completion code"), h("p", { id: "code" }, screen.code)),
  ],
};

function answerForm(ask) {
  const answer = control(ask.control, "Your answer");
  const reason =
    ask.explain &&
    control({ kind: "text", long: true, optional: true, most: 2000 }, "Your reason (optional; others may see it)");
  const submit = h("button", {}, "Send");
  const draft = (sent) => {
    const message = { do: "answer", ask: ask.id, value: answer.get(), reason: reason ? reason.get() : "" };
    keep({ draft: { message, sent } });
    return message;
  };
  if (kept.draft?.message.ask === ask.id) {
    answer.set(kept.draft.message.value);
    if (reason) reason.set(kept.draft.message.reason);
  }
  const element = form(
    () => {
      send(draft(true));
      submit.textContent = "Sending…";
    },
    prose(ask.cue),
    answer.element,
    reason && reason.element,
    problem,
    actions(submit, hint(clock, " left")),
  );
  element.className = "card";
  element.oninput = () => draft(false);
  return element;
}

function lineOf(line) {
  const className = line.own ? "said own" : line.speaker === null ? "told" : "said";
  const pictures = (line.images ?? []).map((name) => h("img", { src: `picture/${name}`, alt: "A picture of the study" }));
  const speaker = line.speaker && h("b", {}, line.own ? "You" : line.speaker);
  return h("div", { className }, speaker, pictures, prose(line.text));
}

// The room is changed in place, so that news never disturbs what is being typed.
function drawRoom(screen) {
  if (room?.part !== screen.part) {
    const [title, profile, lines, turn] = [heading(""), h("div"), h("div", { role: "log" }), h("div")];
    room = { part: screen.part, title, profile, lines, turn, shown: [] };
    const part = screen.parts > 1 ? hint(`Part ${screen.part} of ${screen.parts}`) : "";
    main.replaceChildren(h("header", {}, title, part), profile, lines, turn);
    scrollTo(0, 0);
  }
  const following = room.turn.getBoundingClientRect().top < innerHeight;
  room.title.textContent = screen.name ? `You are ${screen.name}` : "";
  room.profile.replaceChildren(screen.profile ? h("div", { className: "profile" }, prose(screen.profile)) : "");
  const lines = screen.lines.map((line) => JSON.stringify(line));
  const differs = room.shown.findIndex((line, at) => line !== lines[at]);
  while (differs >= 0 && room.lines.children.length > differs) room.lines.lastChild.remove();
  const news = screen.lines.slice(room.lines.children.length).map(lineOf);
  room.lines.append(...news);
  room.shown = lines;

  const state = screen.ask ? `${screen.ask.id} ${screen.ask.step}` : `${screen.reading} ${screen.missed}`;
  const changed = state !== room.state;
  if (changed) {
    room.state = state;
    const missed = screen.missed > 0 ? h("p", { className: "problem" }, "Your last answer came too late.") : "";
    const waiting = h("p", { className: "waiting", role: "status" }, "Please wait…");
    const next = screen.reading ? actions(button("Continue", { do: "continue" })) : waiting;
    room.turn.replaceChildren(missed, screen.ask ? answerForm(screen.ask) : next);
    room.turn.querySelector("input, textarea, button")?.focus({ preventScroll: true });
  }
  // Until their first answer, nobody is scrolled past what they have yet to read, such as a game's rules.
  // After it, a tall form must not push its question off the screen.
  const begun = screen.lines.some((line) => line.own);
  if ((following && (changed || news.length > 0)) || (begun && changed && screen.ask)) {
    room.turn.scrollIntoView({ block: "nearest" });
    const unread = begun ? room.lines.lastChild : news[0];
    if (unread?.getBoundingClientRect().top < 0) unread.scrollIntoView();
  }
}

function show(screen, first) {
  reconnected ||= first;
  deadline = Date.now() + 1000 * screen.seconds_left;
  if (screen.page === "room") {
    drawn = null;
    drawRoom(screen);
    const draft = kept.draft;
    if (screen.problem && draft) {
      keep({ draft: { ...draft, sent: false } });
      if (screen.ask) room.turn.querySelector("button").textContent = "Send";
    } else if (reconnected && screen.ask) {
      reconnected = false; // an answer that was sent into a dead connection is sent again
      if (draft?.sent && draft.message.ask === screen.ask.id) send(draft.message);
    }
  } else {
    const state = JSON.stringify({ ...screen, seconds_left: null, problem: null });
    const page = PAGES[screen.page];
    if (state !== drawn) {
      [drawn, room] = [state, null];
      main.replaceChildren(...page(screen).flat().filter(Boolean));
      main.querySelector("h1").focus({ preventScroll: screen.failed > 0 });
    }
  }
  problem.textContent = screen.problem ?? "";
  main.dataset.page = screen.page;
  document.title = screen.ask ? "Your turn" : "Study";
  document.querySelector("footer").hidden = !["instructions", "lobby", "room"].includes(screen.page);
  tick();
}

function tick() {
  const seconds = Math.max(0, Math.ceil((deadline - Date.now()) / 1000)) || 0;
  clock.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

document.getElementById("leave").onclick = () => {
  if (confirm("Leave the study? You will not be able to come back.")) send({ do: "leave" });
};
setInterval(tick, 500);
connect(show);
